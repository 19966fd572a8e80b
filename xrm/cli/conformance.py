"""`xrm conformance`: the suite against xrm or another validator, and the contract against a miner."""

import json
import shlex
import subprocess
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import typer

from xrm.base.files import shipped
from xrm.base.messages import printable
from xrm.base.progress import progress
from xrm.base.threads import parallel_map
from xrm.errors import InputError

_SECONDS_A_CASE = 60


class Case(NamedTuple):
    document: Path
    shows: str
    clause: str
    level: str
    codes: list[str]
    neighbour: str | None = None


def cases() -> list[Case]:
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
        Literal["schema", "meaning"] | None, typer.Option(help="Run only the cases of this level.")
    ] = None,
    miner: Annotated[str | None, typer.Option(metavar="NAME", help="Test this plugin against the contract.")] = None,
) -> None:
    """Run the conformance suite on xrm, on another validator, or on a miner."""
    if miner is not None:
        if validator or level:
            raise InputError("--miner cannot go with --validator or --level")
        raise typer.Exit(_test_miner(miner))
    if validator is not None and "{}" not in validator:
        raise InputError("--validator needs {} where the file goes, as in 'xmllint --noout --schema xrm.xsd {}'")
    chosen = [case for case in cases() if level in (None, case.level)]
    faults = []
    with progress("Running the cases", len(chosen)) as advance:
        for fault in (
            map(_own_fault, chosen) if validator is None else parallel_map(lambda case: _fault(validator, case), chosen)
        ):
            faults.append(fault)
            advance(1)
    for case, fault in zip(chosen, faults, strict=True):
        if fault:
            print(f"FAIL {case.document.name} ({case.level}): {fault}. {case.shows}")
    for each in [level] if level else ["schema", "meaning"]:
        found = [fault for case, fault in zip(chosen, faults, strict=True) if case.level == each]
        print(f"{each}: {found.count('')} of {len(found)} cases pass")
    raise typer.Exit(int(any(faults)))


def _own_fault(case: Case) -> str:
    from xrm.io import validate

    found = [problem.code for problem in validate(case.document)]
    return "" if found == case.codes else f"expected {case.codes or 'valid'}, found {found or 'valid'}"


def _fault(validator: str, case: Case) -> str:
    command = validator.replace("{}", shlex.quote(str(case.document)))
    try:
        run = subprocess.run(
            command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS_A_CASE
        )
    except subprocess.TimeoutExpired:
        return f"no verdict in {_SECONDS_A_CASE} s"
    if run.returncode in (126, 127):
        raise InputError(f"the validator cannot be run: {run.stderr.decode(errors='replace').strip()}")
    if not 0 <= run.returncode < 128:
        return "crashed"
    if bool(run.returncode) == bool(case.codes):
        return ""
    return f"accepted, but it has {case.codes[0]}" if case.codes else "rejected, but it is valid"


def _test_miner(name: str) -> int:
    from xrm.mining.contract import run_contract

    results = run_contract(name)
    for clause, fault in results.items():
        print(printable(f"FAIL {clause}: {fault}" if fault else f"pass {clause}"))
    return int(any(results.values()))
