"""Problems in the forms that people and CI systems read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import quote

from xrm.base.messages import clipped, counted, printable
from xrm.cli.terminal import complain
from xrm.errors import Problem

Format: TypeAlias = Literal["text", "json", "sarif", "github", "junit"]


class Outcome(NamedTuple):
    file: str
    problems: Sequence[Problem] = ()
    error: str = ""
    """Why the file could not be checked at all."""


def report(outcomes: list[Outcome], format: Format, praise: str) -> int:
    """Print the outcomes, and return the exit status."""
    problems = [problem for outcome in outcomes for problem in outcome.problems]
    errors = [outcome for outcome in outcomes if outcome.error]
    for outcome in errors:
        complain(outcome.error)
    match format:
        case "text":
            lines = [*_text(problems), *_verdict(outcomes, praise)]
        case "github":
            lines = [*_annotations(problems, errors), *_verdict(outcomes, praise)]
        case "json":
            fields = ("file", "line", "xpath", "code", "message")
            lines = [json.dumps([{name: getattr(problem, name) for name in fields} for problem in problems], indent=2)]
        case "sarif":
            lines = [json.dumps(_sarif(problems, errors), indent=2)]
        case "junit":
            lines = [_junit(outcomes)]
    for line in lines:
        print(line)
    return 2 if errors else 1 if problems else 0


def inert(line: str) -> str:
    """A line that neither a terminal nor a CI runner will take for a command."""
    line = printable(line).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    return line.replace("::", ":\\:", 1) if line.lstrip().startswith("::") else line


def _text(problems: list[Problem]) -> list[str]:
    lines = []
    for problem in problems:
        lines.append(str(problem))
        if problem.excerpt:
            lines.append(f"    | {clipped(problem.excerpt, 200)}")
    return list(map(inert, lines))


def _verdict(outcomes: list[Outcome], praise: str) -> list[str]:
    checked = [outcome for outcome in outcomes if not outcome.error]
    faulty = [outcome for outcome in checked if outcome.problems]
    if not faulty:
        return (
            [inert(f"{checked[0].file if len(checked) == 1 else counted(len(checked), 'file')}: {praise}")]
            if checked
            else []
        )
    codes = [problem.code for outcome in faulty for problem in outcome.problems]
    unlisted = codes.count("too-many-problems")
    total = ("more than " if unlisted else "") + counted(len(codes) - unlisted, "problem")
    return [f"{total} in {len(faulty):,} of {counted(len(checked), 'file')}"]


def _annotations(problems: list[Problem], errors: list[Outcome]) -> list[str]:
    def data(text: str) -> str:
        return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    def value(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    return [
        *(f"::error file={value(p.file)},line={p.line or 1},title={p.code}::{data(p.message)}" for p in problems),
        *(f"::error file={value(outcome.file)}::{data(outcome.error)}" for outcome in errors),
    ]


def _sarif(problems: list[Problem], errors: list[Outcome]) -> dict[str, object]:
    from importlib.metadata import version

    def message(text: str) -> dict[str, str]:
        return {"text": printable(text).replace("[", "\\[").replace("]", "\\]")}  # brackets would make a link

    def location(problem: Problem) -> dict[str, object]:
        path = Path(problem.file)
        uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
        return {
            "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": problem.line or 1}},
            "logicalLocations": [{"fullyQualifiedName": problem.xpath, "kind": "element"}],
        }

    rules = [{"id": code} for code in sorted({problem.code for problem in problems})]
    notifications = [{"level": "error", "message": message(outcome.error)} for outcome in errors]
    run = {
        "tool": {"driver": {"name": "xrm", "version": version("xrm"), "rules": rules}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
        "results": [
            {"ruleId": each.code, "level": "error", "message": message(each.message), "locations": [location(each)]}
            for each in problems
        ],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _junit(outcomes: list[Outcome]) -> str:
    """A test case for each file."""
    from lxml import etree

    totals = {
        "tests": str(len(outcomes)),
        "failures": str(sum(bool(outcome.problems) for outcome in outcomes)),
        "errors": str(sum(bool(outcome.error) for outcome in outcomes)),
    }
    root = etree.Element("testsuites", totals)
    suite = etree.SubElement(root, "testsuite", {"name": "xrm", **totals})
    for file, problems, error in outcomes:
        case = etree.SubElement(suite, "testcase", classname="xrm", name=printable(file), file=printable(file))
        if error:
            etree.SubElement(case, "error", message=printable(error))
        if problems:
            failure = etree.SubElement(case, "failure", type=problems[0].code, message=printable(problems[0].message))
            failure.text = "\n".join(printable(str(problem)) for problem in problems)
    return etree.tostring(root, pretty_print=True).decode().rstrip()
