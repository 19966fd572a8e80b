"""Problems in the forms that people and CI systems read."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from xrm.base.messages import clipped, counted, printable
from xrm.cli import statuses
from xrm.cli.escaping import respelt_json, respelt_xml
from xrm.cli.printing import complain, print_annotation, print_data
from xrm.cli.sarif import sarif_log
from xrm.errors import Problem

Format: TypeAlias = Literal["text", "json", "sarif", "github", "junit"]

_JSON_FIELDS = ("file", "line", "xpath", "code", "message")
_EXCERPT_WIDTH = 200  # a document may be one line of megabytes


class Outcome(NamedTuple):
    """What checking one file gave."""

    file: str
    problems: Sequence[Problem] = ()
    error: str = ""
    """Why the file could not be checked at all."""
    scope: str = ""
    """What was checked, for the last line."""


def report(outcomes: list[Outcome], format: Format, praise: str) -> int:
    """Print the outcomes, and return the exit status. `praise` is what to say of files without a problem."""
    problems = [problem for outcome in outcomes for problem in outcome.problems]
    errors = [outcome.error for outcome in outcomes if outcome.error]
    for error in errors:
        complain(error)
    match format:
        case "text":
            _print_problems(problems)
            _print_verdict(outcomes, praise)
        case "github":
            _print_annotations(outcomes)
            _print_verdict(outcomes, praise)
        case "json":
            print_json([{name: getattr(problem, name) for name in _JSON_FIELDS} for problem in problems])
        case "sarif":
            print_json(sarif_log(problems, errors))
        case "junit":
            print_data(_junit(outcomes), respelt_xml)
    if errors:
        return statuses.UNUSABLE_INPUT
    return statuses.of_verdict(has_fault=bool(problems))


def print_json(value: object) -> None:
    """Print a value as indented JSON."""
    print_data(json.dumps(value, indent=2) + "\n", respelt_json)


def _print_problems(problems: list[Problem]) -> None:
    for problem in problems:
        print(printable(str(problem)))
        if problem.excerpt:
            print(printable(f"    | {clipped(problem.excerpt, _EXCERPT_WIDTH)}"))


def _print_verdict(outcomes: list[Outcome], praise: str) -> None:
    checked = [outcome for outcome in outcomes if not outcome.error]
    faulty = [outcome for outcome in checked if outcome.problems]
    scope = "".join(f" ({outcome.scope})" for outcome in checked if outcome.scope)
    if faulty:
        print(printable(f"{_number_of_problems(faulty)} in {len(faulty):,} of {counted(len(checked), 'file')}{scope}"))
    elif len(checked) == 1:
        print(printable(f"{checked[0].file}: {praise}{scope}"))
    elif checked:
        print(f"{counted(len(checked), 'file')}: {praise}")


def _number_of_problems(outcomes: list[Outcome]) -> str:
    codes = [problem.code for outcome in outcomes for problem in outcome.problems]
    lists_cut_short = codes.count("too-many-problems")
    listed = counted(len(codes) - lists_cut_short, "problem")
    return f"more than {listed}" if lists_cut_short else listed


def _print_annotations(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        for problem in outcome.problems:
            properties = f"file={_github_property(problem.file)},line={problem.line or 1},title={problem.code}"
            print_annotation(f"::error {properties}::{_github_message(problem.message)}")
        if outcome.error:
            print_annotation(f"::error file={_github_property(outcome.file)}::{_github_message(outcome.error)}")


def _github_message(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _github_property(text: str) -> str:
    return _github_message(text).replace(":", "%3A").replace(",", "%2C")


def _junit(outcomes: list[Outcome]) -> str:
    """Spell the outcomes as JUnit XML, with a test case for each file."""
    from lxml import etree

    totals = {
        "tests": str(len(outcomes)),
        "failures": str(sum(bool(outcome.problems) for outcome in outcomes)),
        "errors": str(sum(bool(outcome.error) for outcome in outcomes)),
    }
    root = etree.Element("testsuites", totals)
    suite = etree.SubElement(root, "testsuite", {"name": "xrm", **totals})
    for outcome in outcomes:
        name = printable(outcome.file)
        case = etree.SubElement(suite, "testcase", classname="xrm", name=name, file=name)
        if outcome.error:
            etree.SubElement(case, "error", message=printable(outcome.error))
        if outcome.problems:
            first = outcome.problems[0]
            failure = etree.SubElement(case, "failure", type=first.code, message=printable(first.message))
            failure.text = "\n".join(printable(str(problem)) for problem in outcome.problems)
    return etree.tostring(root, pretty_print=True).decode()
