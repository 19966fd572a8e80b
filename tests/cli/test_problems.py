"""The formats in which problems are printed."""

import json
import re

from lxml import etree
from sarif_pydantic import Sarif

from tests.conftest import EXAMPLES

BASKETS = (EXAMPLES / "baskets.xrm").read_text()
HOSTILE = BASKETS.replace(">q3<", ">::warning::%0A&#10;##[x]&#x9b;2J]]&gt;<")


def test_text_shows_the_line_and_stays_text(cli, file):
    lines = cli("validate", file(HOSTILE)).out.splitlines()
    assert ":26: dangling-reference: " in lines[0]
    assert lines[1].startswith("    | <Association-Rule")
    assert len(lines) == 3
    assert all(line.isprintable() and "##[" not in line for line in lines)


def test_json(cli, file):
    path = file(BASKETS.replace('"0.8" lift', '"0.9" lift'))
    (problem,) = json.loads(cli("validate", "--format", "json", path).out)
    assert "0.9" in problem.pop("message")
    assert problem == {
        "file": str(path),
        "line": 26,
        "xpath": "/XRM/Association-Rule[1]/@confidence",
        "code": "confidence-mismatch",
    }
    assert json.loads(cli("validate", "--format", "json", EXAMPLES / "baskets.xrm").out) == []


def test_sarif(cli, file):
    path = file(HOSTILE, "a b.xrm")
    (run,) = Sarif.model_validate_json(cli("validate", "--format", "sarif", path, "absent.xrm").out).runs
    place = run.results[0].locations[0].physical_location
    assert (run.results[0].rule_id, place.artifact_location.uri, place.region.start_line) == (
        "dangling-reference",
        path.as_uri(),
        26,
    )
    assert not run.invocations[0].execution_successful


def test_github(cli, file, monkeypatch):
    monkeypatch.chdir(file(HOSTILE, "a,b:c.xrm").parent)
    annotation, _ = cli("validate", "--format", "github", "a,b:c.xrm").out.splitlines()
    assert annotation.startswith("::error file=a%2Cb%3Ac.xrm,line=26,title=dangling-reference::")
    assert "%250A" in annotation


def test_junit(cli, file):
    root = etree.XML(cli("validate", "--format", "junit", file(HOSTILE), EXAMPLES / "baskets.xrm", "absent\x01").out)
    assert dict(root.attrib) == {"tests": "3", "failures": "1", "errors": "1"}
    assert root.find(".//failure").get("type") == "dangling-reference"


def test_a_sarif_message_has_no_placeholder_and_no_link(cli, file):
    name = r"{0}\[click](1)}"
    path = file(BASKETS.replace(">q3<", f">{name}<"))
    (problem,) = json.loads(cli("validate", "--format", "json", path).out)
    (result,) = json.loads(cli("validate", "--format", "sarif", path).out)["runs"][0]["results"]

    # A viewer reads from left to right. Any brace, bracket or backslash outside such a pair would be markup.
    pieces = re.findall(r"\{\{|\}\}|\\[\\\[\]]|.", result["message"]["text"])
    assert set(pieces).isdisjoint("{}[]\\")
    assert "".join(piece[-1] for piece in pieces) == problem["message"]
    assert name in problem["message"]
