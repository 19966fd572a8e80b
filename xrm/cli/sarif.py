"""Problems as a SARIF 2.1.0 log."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from xrm.base.messages import printable
from xrm.errors import Problem


def sarif_log(problems: Sequence[Problem], errors: Sequence[str]) -> dict[str, object]:
    """Describe one run. Each of the `errors` says why a file could not be checked at all."""
    from importlib.metadata import version

    codes = sorted({problem.code for problem in problems})
    driver = {"name": "xrm", "version": version("xrm"), "rules": [{"id": code} for code in codes]}
    notifications = [{"level": "error", "message": _message(error)} for error in errors]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
        "results": [_result(problem) for problem in problems],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(problem: Problem) -> dict[str, object]:
    path = Path(problem.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    location = {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": problem.line or 1}},
        "logicalLocations": [{"fullyQualifiedName": problem.xpath, "kind": "element"}],
    }
    return {"ruleId": problem.code, "level": "error", "message": _message(problem.message), "locations": [location]}


def _message(text: str) -> dict[str, str]:
    """Spell a plain text message, in which nothing may be taken for a placeholder or a link.

    Braces are doubled (section 3.11.5). Brackets get a backslash, and so does a backslash, which could otherwise undo
    the escape of a bracket after it (section 3.11.6).
    """
    without_links = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": without_links.replace("{", "{{").replace("}", "}}")}
