"""What every miner must do, tested through the command line as a user would run it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from xrm.base.messages import quoted
from xrm.checks.scope import Scope
from xrm.io import read
from xrm.logic.formulas import Constant, subterms
from xrm.mining import plugins
from xrm.model.document import Document

# Both lists are sorted, so a miner that breaks ties by name treats them alike.
_AWKWARD = ["007", "<b>&amp;\"'", "=1+1, or; not", "NA", "]]>\ttab\nline", "żółć 日本 🙂"]
_PLAIN = [f"plain{letter}" for letter in "abcdef"]


class _Breach(Exception):
    pass


def run_contract(name: str) -> dict[str, str]:
    """For each clause, how the miner breaks it; or nothing."""
    miner = plugins.load(plugins.find(name))
    with tempfile.TemporaryDirectory() as folder:
        trial, results = _Trial(name, miner, Path(folder)), {}
        clauses = {
            "valid output": trial.valid_output,
            "the same bytes twice": trial.same_bytes,
            "empty input": trial.empty_input,
            "awkward item names": trial.awkward_names,
        }
        for clause, test in clauses.items():
            try:
                test()
                results[clause] = ""
            except _Breach as breach:
                results[clause] = str(breach)
    return results


class _Trial:
    def __init__(self, name: str, miner: type[plugins.Miner], folder: Path) -> None:
        self._name, self._miner, self._folder = name, miner, folder

    def _run(self, label: str, names: list[str], *, may_refuse: bool = False, **environment: str) -> Path:
        folder = self._folder / label
        output = folder / "out.xrm"
        if output.exists():
            return output
        (folder / "data").mkdir(parents=True, exist_ok=True)
        data, flags = self._miner.sample(folder / "data", names)
        command = [sys.executable, "-m", "xrm", "mine", self._name, str(data), *flags, "-o", str(output)]
        run = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONHASHSEED": "1", **environment})
        if run.returncode and not (may_refuse and run.returncode == 2):
            said = run.stderr.decode(errors="replace")
            raise _Breach(" ".join(said.rpartition("xrm: error:")[2].split()) or f"it exited with {run.returncode}")
        return output

    def valid_output(self) -> None:
        if not read(self._run("plain", _PLAIN)).query_table.height:
            raise _Breach("it found nothing in its sample, so nothing was tested; see Miner.sample")

    def same_bytes(self) -> None:
        others = [self._run(f"seed{n}", _PLAIN, PYTHONHASHSEED=str(n + 1), XRM_THREADS=str(n)) for n in (1, 3)]
        if len({path.read_bytes() for path in [self._run("plain", _PLAIN), *others]}) > 1:
            raise _Breach("the output changes with the folder, the hash seed, the thread count or the time")

    def empty_input(self) -> None:
        output = self._run("empty", [], may_refuse=True)
        if output.exists() and read(output).rule_table.height:
            raise _Breach("it found rules in no data")

    def awkward_names(self) -> None:
        plain, awkward = read(self._run("plain", _PLAIN)), read(self._run("awkward", _AWKWARD))
        for expected, found in zip(_PLAIN, _AWKWARD, strict=True):
            if _mentions(plain, expected) != _mentions(awkward, found):
                raise _Breach(f"{quoted(found)} is not reported as a plain name is")
        if (plain.query_table.height, plain.rule_table.height) != (
            awkward.query_table.height,
            awkward.rule_table.height,
        ):
            raise _Breach("renaming the items changes the number of results")


def _mentions(document: Document, name: str) -> bool:
    terms = (term for atom in Scope(document).distinct_atoms for term in subterms(atom.terms))
    return any(isinstance(term, Constant) and name in term.value for term in terms)
