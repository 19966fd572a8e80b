"""FDs, keys and inclusions against their definitions, worked out by brute force."""

import polars as pl
import pytest

import xrm
from tests.oracles.dependencies import borderline_claims, random_tables

SCHEMA = dict.fromkeys("abc", pl.String)


@pytest.mark.parametrize("seed", range(5))
def test_a_claim_holds_at_its_true_error_and_fails_just_below(seed):
    tables = random_tables(seed)
    document, failing = borderline_claims(tables)
    problems = xrm.verify(document, {name: pl.DataFrame(rows, SCHEMA) for name, rows in tables.items()})
    assert {problem.code for problem in problems} == {"violated-dependency"}
    assert {problem.message.split("'")[1] for problem in problems} == failing


def test_the_message_shows_rows_that_break_the_claim(tmp_path):
    (tmp_path / "Cust.csv").write_text("cid,city\nann,Tours\nbob,\nann,Tours\ncy,Blois\n")
    (tmp_path / "Sale.csv").write_text("cid,pid\nann,tea\ndee,jam\n")
    text = "table Cust(cid, city)\ntable Sale(cid, pid)\nkey Cust(cid) within 10% g3\ninclusion Sale(cid) in Cust(cid)"
    assert [problem.message for problem in xrm.verify(xrm.parse(text), tmp_path)] == [
        "'key1' fails with a g3 error of 0.25 (1 of 4 rows), above the allowed 0.1: "
        "cid = 'ann' in Cust(ann, Tours); cid = 'ann' in Cust(ann, Tours)",
        "'inclusion1' fails for 1 row that 'Cust' does not have: cid = 'dee' in Sale(dee, jam)",
    ]


def test_a_claim_about_a_table_that_is_not_there_is_not_a_match():
    document = xrm.parse("table T(a)\ntable U(a)\ninclusion T(a) in U(a)\nkey U(a)")
    assert [problem.code for problem in xrm.verify(document, {"T": pl.DataFrame({"a": ["x"]})})] == [
        "not-recounted"
    ] * 2


def test_a_view_and_the_facts_have_each_row_once():
    text = "table V(a)\ntable T(a, b)\nV(x) :- T(x, _)\nkey V(a)\nkey T(a, b)\nkey broken: T(a)\n"
    facts = 'fact T("x", "p")\nfact T("x", "p")\nfact T("x", "q")'
    assert [problem.message[:8] for problem in xrm.verify(xrm.parse(text + facts))] == ["'broken'"]


def test_explain_lists_every_row_that_breaks_a_dependency():
    rows = pl.DataFrame({"a": ["1", "2", "1", "3", None], "b": ["x", "1", "y", "2", "z"]})
    document = xrm.parse("fd f: T(a -> b) within 50% g3\ninclusion i: T(a) in T(b)")
    clashes = xrm.explain(document, "f", rows)
    assert clashes.contradicting.rows() == [("1", "x"), ("1", "y")]
    assert clashes.supporting.rows() == [("2", "1"), ("3", "2")]
    assert xrm.explain(document, "i", rows).contradicting.rows() == [("3", "2")]


def test_a_table_is_read_once_for_all_its_dependencies(file, monkeypatch):
    path = file("a,b,c\n1,2,3\n\n ,,\n,5,6\n1,7,8\n", "T.csv")
    scans = []
    scan_csv = pl.scan_csv
    monkeypatch.setattr(pl, "scan_csv", lambda *given, **named: scans.append(given) or scan_csv(*given, **named))
    problems = xrm.verify(xrm.parse("key T(b) missing equal\nfd T(a -> c)\ninclusion T(a) in T(a)"), path)
    assert [problem.message for problem in problems] == [
        "'fd1' fails for 1 value of a: a = '1', c = '3' in T(2, 1, 3); a = '1', c = '8' in T(7, 1, 8)"
    ]
    assert len(scans) == 1


def test_a_key_of_more_combinations_than_64_bits_hold():
    columns = {f"c{number}": ["x", "y", "y"] for number in range(70)} | {"c0": ["x", "x", "y"]}
    assert xrm.verify(xrm.parse(f"key T({', '.join(columns)})"), pl.DataFrame(columns)) == []
