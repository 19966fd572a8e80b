"""A recounted document states nothing that its data breaks."""

from dataclasses import replace

import polars as pl

import xrm
from tests.conftest import EXAMPLES
from xrm.logic.formulas import Atom, Constant

TABLES = {"car": pl.DataFrame({"plate": ["a", "b"], "model": ["city", "van"], "seats": [4, 7]})}
LATER = {"car": pl.DataFrame({"plate": ["a", "a"], "model": ["city", "van"], "seats": [4, 7]})}


def test_a_fresh_copy_lacks_the_broken_dependency_and_constraint(cli, tmp_path):
    fresh = tmp_path / "fresh.xrm"
    before = xrm.read(EXAMPLES / "constraints.xrm")
    ran = cli("verify", EXAMPLES / "constraints.xrm", EXAMPLES / "shop", "-o", fresh)
    assert ran.status == 1
    assert "left out of the recounted document: 'cheap' and 1 other claim" in ran.err
    after = xrm.read(fresh)
    assert after.dependencies == tuple(each for each in before.dependencies if each.id != "one-store")
    assert after.constraints == tuple(each for each in before.constraints if each.id != "cheap")
    assert xrm.verify(fresh, EXAMPLES / "shop") == []


def test_broken_keys_past_the_last_listed_problem_are_left_out_too(monkeypatch):
    monkeypatch.setattr("xrm.checks.findings.MAX_PROBLEMS", 1)
    found = xrm.count("key car(plate)\nkey car(model)\n", TABLES)
    broken, true = found.keys
    copies = [replace(broken, id=f"copy{number}") for number in range(3)]
    assert xrm.recount(replace(found, keys=(*copies, true)), LATER).keys == (true,)


def test_a_false_fact_is_left_out():
    false = Atom("car", (Constant("b"), Constant("van"), Constant("7")))
    true = Atom("car", (Constant("a"), Constant("city"), Constant("4")))
    found = replace(xrm.count("key car(model)\n", TABLES), facts=(false, true))
    assert xrm.recount(found, LATER).facts == (true,)
