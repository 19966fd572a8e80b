"""What every miner must do, tested through the command line as a user would run it."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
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

_STATUS_OF_BAD_INPUT = 2  # How the command line ends after an InputError.


class _Breach(Exception):
    """The miner breaks a clause of the contract. The message says how."""


def run_contract(name: str) -> dict[str, str]:
    """Test an installed miner. For each clause, give how the miner breaks the clause, or "" if the miner keeps it."""
    miner = plugins.load(plugins.find(name))
    breaches = {}
    with tempfile.TemporaryDirectory() as folder:
        trial = _Trial(name, miner, Path(folder))
        clauses = {
            "valid output": trial.test_valid_output,
            "the same bytes twice": trial.test_same_bytes,
            "empty input": trial.test_empty_input,
            "awkward item names": trial.test_awkward_names,
        }
        for clause, test in clauses.items():
            try:
                test()
                breaches[clause] = ""
            except _Breach as breach:
                breaches[clause] = str(breach)
    return breaches


@dataclass(frozen=True)
class _Trial:
    """Runs of one miner on its own samples, each in a subfolder. Each test raises a `_Breach` if the miner fails."""

    name: str
    miner: type[plugins.Miner]
    folder: Path

    def test_valid_output(self) -> None:
        document = read(self._run("plain", _PLAIN))
        if not document.query_table.height:
            raise _Breach("it found nothing in its sample, so nothing was tested; see Miner.sample")

    def test_same_bytes(self) -> None:
        outputs = [
            self._run("plain", _PLAIN),
            self._run("one-thread", _PLAIN, PYTHONHASHSEED="2", XRM_THREADS="1"),
            self._run("three-threads", _PLAIN, PYTHONHASHSEED="4", XRM_THREADS="3"),
        ]
        if len({output.read_bytes() for output in outputs}) > 1:
            raise _Breach("the output changes with the folder, the hash seed, the thread count or the time")

    def test_empty_input(self) -> None:
        output = self._run("empty", [], may_refuse=True)
        if output.exists() and read(output).rule_table.height:
            raise _Breach("it found rules in no data")

    def test_awkward_names(self) -> None:
        plain = read(self._run("plain", _PLAIN))
        awkward = read(self._run("awkward", _AWKWARD))
        for plain_name, awkward_name in zip(_PLAIN, _AWKWARD, strict=True):
            if _mentions(plain, plain_name) != _mentions(awkward, awkward_name):
                raise _Breach(f"{quoted(awkward_name)} is not reported as a plain name is")
        has_as_many_queries = plain.query_table.height == awkward.query_table.height
        has_as_many_rules = plain.rule_table.height == awkward.rule_table.height
        if not (has_as_many_queries and has_as_many_rules):
            raise _Breach("renaming the items changes the number of results")

    def _run(self, label: str, names: list[str], *, may_refuse: bool = False, **variables: str) -> Path:
        """Mine a sample that uses these names, once for each label, and give the output's path."""
        output = self.folder / label / "out.xrm"
        if output.exists():
            return output
        data_folder = self.folder / label / "data"
        data_folder.mkdir(parents=True, exist_ok=True)
        data, flags = self.miner.sample(data_folder, names)

        command = [sys.executable, "-m", "xrm", "mine", self.name, str(data), *flags, "-o", str(output)]
        environment = {**os.environ, "PYTHONHASHSEED": "1", **variables}
        run = subprocess.run(command, capture_output=True, env=environment)
        is_allowed_refusal = may_refuse and run.returncode == _STATUS_OF_BAD_INPUT
        if run.returncode and not is_allowed_refusal:
            raise _Breach(_error_line(run.stderr) or f"it exited with {run.returncode}")
        return output


def _error_line(stderr: bytes) -> str:
    """Give the command's error on one line, without the notes that came before the error."""
    _, _, message = stderr.decode(errors="replace").rpartition("xrm: error:")
    return " ".join(message.split())


def _mentions(document: Document, name: str) -> bool:
    """Tell whether any constant of the document has this name in it."""
    terms = (term for atom in Scope(document).distinct_atoms for term in subterms(atom.terms))
    return any(isinstance(term, Constant) and name in term.value for term in terms)
