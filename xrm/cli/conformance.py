"""`xrm conformance`: the suite against xrm or another validator, and the contract against a miner."""

import json
import shlex
import subprocess
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import typer

from xrm.base.files import shipped
from xrm.base.messages import printable
from xrm.base.progress import progress
from xrm.base.threads import parallel_map
from xrm.cli import statuses
from xrm.cli.flags import one_of
from xrm.errors import InputError

Level = Literal["schema", "meaning"]

_SECONDS_A_CASE = 60  # each case is a few lines, so a validator that takes longer has hung
_CANNOT_RUN = (126, 127)  # the shell's statuses for a command that is not executable, or not found
_VERDICTS = range(126)  # any other status comes from a signal


class Case(NamedTuple):
    """One document of the suite, with the codes of the problems that a validator must find."""

    document: Path
    shows: str
    clause: str
    level: str
    codes: list[str]
    neighbour: str | None = None


def cases() -> list[Case]:
    """Read the list of the suite's cases."""
    folder = shipped("conformance")
    listed = json.loads((folder / "cases.json").read_text(encoding="utf-8"))
    return [Case(**{**case, "document": folder / case["document"]}) for case in listed]


def conformance(
    validator: Annotated[
        str | None,
        typer.Option(
            metavar="'COMMAND {}'", help="Test this shell command, which exits with 0 if the file {} is valid."
        ),
    ] = None,
    level: Annotated[
        Level | None, typer.Option(metavar=one_of(Level), help="Run only the cases of this level.")
    ] = None,
    miner: Annotated[str | None, typer.Option(metavar="NAME", help="Test this installed miner.")] = None,
) -> None:
    """Test a validator or a miner against the XRM language.

    Without an option, the command runs the conformance suite on xrm's own validator.
    """
    if miner is not None:
        if validator is not None or level is not None:
            raise InputError("--miner cannot go with --validator or --level")
        raise typer.Exit(_test_miner(miner))
    if validator is not None and "{}" not in validator:
        raise InputError("--validator needs {} where the file goes, as in 'xmllint --noout --schema xrm.xsd {}'")
    chosen = [case for case in cases() if level in (None, case.level)]
    faults = _faults(chosen, validator)
    for case, fault in zip(chosen, faults, strict=True):
        if fault:
            print(f"FAIL {case.document.name} ({case.level}): {fault}. {case.shows}")
    levels = [level] if level else ["schema", "meaning"]
    for name in levels:
        of_level = [fault for case, fault in zip(chosen, faults, strict=True) if case.level == name]
        print(f"{name}: {of_level.count('')} of {len(of_level)} cases pass")
    raise typer.Exit(statuses.of_verdict(has_fault=any(faults)))


def _faults(chosen: list[Case], validator: str | None) -> list[str]:
    """Say what the validator, or xrm itself, gets wrong of each case. A case that passes has an empty text."""
    if validator is None:
        results: Iterable[str] = map(_own_fault, chosen)
    else:
        results = parallel_map(partial(_fault, validator), chosen)
    faults = []
    with progress("Running the cases", len(chosen)) as advance:
        for fault in results:
            faults.append(fault)
            advance(1)
    return faults


def _own_fault(case: Case) -> str:
    from xrm.loading import opened

    # `validate` would also warn of the cases that are rounded on purpose.
    with opened(case.document) as loaded:
        found = [problem.code for problem in loaded.problems]
    return "" if found == case.codes else f"expected {case.codes or 'valid'}, found {found or 'valid'}"


def _fault(validator: str, case: Case) -> str:
    command = validator.replace("{}", shlex.quote(str(case.document)))
    try:
        run = subprocess.run(
            command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS_A_CASE
        )
    except subprocess.TimeoutExpired:
        return f"no verdict in {_SECONDS_A_CASE} s"
    if run.returncode in _CANNOT_RUN:
        raise InputError(f"the validator cannot be run: {run.stderr.decode(errors='replace').strip()}")
    if run.returncode not in _VERDICTS:
        return "crashed"
    is_rejected = run.returncode != 0
    if is_rejected == bool(case.codes):
        return ""
    return f"accepted, but it has {case.codes[0]}" if case.codes else "rejected, but it is valid"


def _test_miner(name: str) -> int:
    from xrm.mining.contract import run_contract

    results = run_contract(name)
    for clause, fault in results.items():
        print(printable(f"FAIL {clause}: {fault}" if fault else f"pass {clause}"))
    return statuses.of_verdict(has_fault=any(results.values()))
