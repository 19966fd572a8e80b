"""Results in SQLite and DuckDB files, as those engines open them."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import replace

import duckdb
import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from tests.formats import awkward
from xrm.formats import databases

BASKETS = EXAMPLES / "baskets.xrm"


@pytest.fixture(params=["out.sqlite", "out.duckdb"])
def path(request, tmp_path):
    return tmp_path / request.param


def run(path, *statements):
    """Give the rows of the last statement."""
    connection = duckdb.connect(path) if path.suffix == ".duckdb" else sqlite3.connect(path, isolation_level=None)
    with closing(connection):
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def test_a_join_gives_the_rules_and_the_itemsets_back(path):
    document = awkward.mined(minconf=0.1, max_consequent=2)
    document.write(path)
    sides = defaultdict(set)
    for rule, side, item in run(path, "SELECT rule, side, item FROM rule_items"):
        sides[rule, side].add(item)
    rules = run(path, "SELECT rule, count FROM rules")
    counts = {(frozenset(sides[n, "antecedent"]), frozenset(sides[n, "consequent"])): count for n, count in rules}
    assert counts == awkward.rule_counts(document)
    with_007 = "SELECT max(count) FROM queries JOIN query_items USING (query) WHERE item = '007'"
    assert run(path, with_007) == [(sum("007" in basket for basket in awkward.BASKETS),)]
    assert ("Baskets", str(len(awkward.BASKETS))) in run(path, "SELECT name, value FROM xrm_about")


def test_only_the_tables_of_an_earlier_run_are_replaced(path):
    run(path, "CREATE TABLE shop AS SELECT 7 AS n")
    awkward.mined().write(path)
    xrm.convert(BASKETS, path, queries=True)
    assert run(path, "SELECT n FROM shop") == [(7,)]
    assert run(path, "SELECT count(*) FROM queries") == [(xrm.read(BASKETS).is_listed.sum(),)]
    with pytest.raises((sqlite3.Error, duckdb.Error), match="rules"):
        run(path, "SELECT * FROM rules")


@pytest.mark.parametrize("kind", ["TABLE", "VIEW"])
def test_a_table_of_the_user_is_never_replaced(path, kind):
    run(path, f"CREATE {kind} Rules AS SELECT 7 AS n")
    with pytest.raises(xrm.InputError, match="has a table 'rules' that xrm did not write"):
        xrm.convert(BASKETS, path)
    assert run(path, "SELECT n FROM rules") == [(7,)]


def test_a_failure_leaves_the_earlier_results(path, monkeypatch):
    xrm.convert(BASKETS, path)
    before = run(path, "SELECT * FROM rules")

    def fail(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(databases.Sqlite, "insert", fail)
    monkeypatch.setattr(databases.Duckdb, "insert", fail)
    with pytest.raises(KeyboardInterrupt):
        awkward.mined().write(path)
    assert run(path, "SELECT * FROM rules") == before


def test_a_database_of_the_other_engine_is_left_alone(tmp_path):
    path = tmp_path / "shop.db"
    duckdb.connect(path).close()
    before = path.read_bytes()
    with pytest.raises(xrm.InputError, match="cannot be opened as a SQLite database"):
        xrm.convert(BASKETS, path)
    assert path.read_bytes() == before


def test_measures_of_any_name(path):
    document = xrm.read(BASKETS)
    measures = pl.Series([[{"name": "rule", "value": 2.5}, {"name": 'x" real); --', "value": 3.5}]])
    replace(document, rule_table=document.rule_table.with_columns(measures=measures)).write(path)
    assert run(path, 'SELECT rule, "measure:rule", "x"" real); --" FROM rules') == [(1, 2.5, 3.5)]
