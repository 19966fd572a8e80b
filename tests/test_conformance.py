import os
import re
import shlex
import subprocess
import sys

import pytest
import xmlschema
from lxml import etree

import xrm
from tests.conftest import ROOT, XSD, need
from xrm.checks import amounts, keys, registry, rules
from xrm.cli.conformance import cases
from xrm.mining import plugins
from xrm.model import schema
from xrm.xml import structure

CASES = cases()
XERCES = ["/usr/share/java/xercesImpl.jar", "/usr/share/java/xercesSamples.jar"]
# The XSD's verdict on a case of meaning is "valid", except where a parser refuses the file first.
FOR_THE_XSD = [case for case in CASES if "limit-exceeded" not in case.codes]
REJECTED = {case.document.name for case in CASES if case.level == "schema" and case.codes}


def failures(chosen=CASES):
    return (case for case in chosen if [problem.code for problem in xrm.validate(case.document)] != case.codes)


def test_xrm_passes(cli):
    status, out, warnings = cli("conformance")
    assert (status, warnings) == (0, "")
    assert re.fullmatch(r"schema: (\d+) of \1 cases pass\nmeaning: (\d+) of \2 cases pass\n", out)


def test_the_suite_is_complete():
    assert sorted(case.document for case in CASES) == sorted((CASES[0].document.parent).iterdir())
    valid = {f"cases/{case.document.name}" for case in CASES if not case.codes}
    assert all(case.neighbour in valid for case in CASES if case.codes)
    used = {
        etree.QName(each).localname
        for case in CASES
        if not case.codes
        for each in etree.parse(case.document).iter("{*}*")
    }
    assert used >= set(etree.parse(XSD).xpath("//*[local-name() = 'element']/@name"))
    headings = re.findall(r"(?m)^#+ (.*)", (ROOT / "docs" / "format.md").read_text())
    assert {case.clause for case in CASES} <= {heading.lower().replace(" ", "-") for heading in headings}
    documented = set(
        re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs" / "codes.md").read_text().partition("## From")[0])
    )
    assert {code for case in CASES for code in case.codes} == documented - {"too-many-problems"}


@pytest.fixture(scope="module")
def key_messages():
    of_keys = [case for case in CASES if case.codes in (["dangling-reference"], ["duplicate-key"])]
    return [(case, xrm.validate(case.document)[0].message) for case in of_keys]


@pytest.mark.parametrize("key", schema.identity_constraints(), ids=lambda key: key.name)
def test_a_case_fails_without_each_key(key, key_messages, monkeypatch):
    if key.refers_to:
        monkeypatch.setattr(
            keys, "identity_constraints", lambda: [each for each in schema.identity_constraints() if each != key]
        )
    else:  # keyrefs still need the key's values
        report = keys._Target.report_duplicates
        monkeypatch.setattr(keys._Target, "report_duplicates", lambda self, to: self.key == key or report(self, to))
    monkeypatch.setattr(registry, "OF_SOUND_DOCUMENTS", ())  # these checks rely on the keys
    assert next(failures(case for case, message in key_messages if f"({key.name}" in message), None)


@pytest.mark.parametrize(
    ("group", "check"),
    [(group, check) for group in dir(registry) if group.startswith("OF_") for check in getattr(registry, group)],
)
def test_a_case_fails_without_each_registered_check(group, check, monkeypatch):
    monkeypatch.setattr(registry, group, [each for each in getattr(registry, group) if each is not check])
    assert next(failures(case for case in CASES if case.level == "meaning" and case.codes), None)


@pytest.mark.parametrize(
    ("owner", "name"), [(structure, "_check_function_arities"), (amounts.Amounts, "_settle_sizes")]
)
def test_a_case_fails_without_each_other_check(owner, name, monkeypatch):
    monkeypatch.setattr(owner, name, lambda *_: ())
    assert next(failures(case for case in CASES if case.level == "meaning"), None)


@pytest.mark.parametrize("fault", ["antecedent", "consequent", "overlap", "confidence", "lift", "union", "whole"])
def test_a_case_fails_without_each_check_of_a_rule(fault, monkeypatch):
    faults = rules.RuleFigures.faults.func
    monkeypatch.setattr(
        rules.RuleFigures, "faults", property(lambda self: {k: v for k, v in faults(self).items() if k != fault})
    )
    assert next(failures(case for case in CASES if case.level == "meaning"), None)


def test_xmllint_agrees(cli):
    need("xmllint")
    command = f"xmllint --noout --schema {shlex.quote(str(XSD))} {{}}"
    assert cli("conformance", "--validator", command, "--level", "schema").status == 0
    status, out, _ = cli("conformance", "--validator", command, "--level", "meaning")
    assert status == 1
    assert "FAIL counts-lift.xrm (meaning): accepted, but it has lift-mismatch" in out
    assert "rejected" not in out


def test_xerces_agrees():
    need("java", *XERCES)
    command = ["java", "-cp", os.pathsep.join(XERCES), "jaxp.SourceValidator", "-f", "-a", XSD, "-i"]
    run = subprocess.run(
        [*command, *(case.document for case in FOR_THE_XSD)], capture_output=True, text=True, check=True
    )
    named = run.stderr.replace("] :-1:-1: Premature", "] root-empty-file.xrm: Premature")  # it names no empty file
    assert set(re.findall(r"(?m)^\[(?:Fatal )?Error\] (\S+\.xrm):", named)) == REJECTED


def test_xmlschema_agrees():
    validator = xmlschema.XMLSchema(XSD)

    def is_valid(case):
        try:
            return validator.is_valid(case.document, use_location_hints=False)
        except xmlschema.XMLResourceError:
            return False

    assert {case.document.name for case in FOR_THE_XSD if not is_valid(case)} == REJECTED


def test_a_validator_that_cannot_run_is_not_scored(cli):
    assert cli("conformance", "--validator", "no-such-program {}").status == 2
    assert cli("conformance", "--validator", sys.executable).status == 2


@pytest.mark.parametrize("name", [entry for entry in plugins.installed() if plugins.find(entry).dist.name == "xrm"])
def test_our_miners_keep_the_contract(name, cli):
    status, out, _ = cli("conformance", "--miner", name)
    assert (status, out.count("pass ")) == (0, 4), out
