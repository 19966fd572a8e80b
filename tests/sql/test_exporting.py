"""`--to sql` and `--to dbt`, run on DuckDB, SQLite and dbt itself."""

import csv
import json
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace
from itertools import product

import duckdb
import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from tests.oracles.dependencies import borderline_claims, random_tables
from xrm.errors import InputError
from xrm.logic.formulas import NUMBER
from xrm.sql.exporting.portable import PortableExpressions

ENGINES = {"duckdb": lambda: duckdb.connect(config={"threads": 1}), "sqlite": lambda: sqlite3.connect(":memory:")}


@pytest.fixture(params=ENGINES)
def database(request):
    with closing(ENGINES[request.param]()) as connection:
        yield connection


def sql_name(name):
    return '"' + name.replace('"', '""') + '"'


def load(database, name, header, rows, types=None):
    columns = ", ".join(f"{sql_name(column)} {(types or {}).get(column, 'TEXT')}" for column in header)
    database.execute(f"CREATE TABLE {sql_name(name)} ({columns})")
    values = ", ".join(f"({', '.join('?' for _ in header)})" for _ in rows)
    database.execute(f"INSERT INTO {sql_name(name)} VALUES {values}", [cell for row in rows for cell in row])


def load_shop(database):
    for path in (EXAMPLES / "shop").iterdir():
        header, *rows = csv.reader(path.read_text().splitlines())
        load(database, path.stem, header, rows, {"price": "DOUBLE"})


@pytest.fixture
def broken_by(database, tmp_path):
    """Export a document, and give the sorted rows of each query by the id in the query's comment."""

    def run(document):
        document.write(tmp_path / "checks.sql")
        statements = (tmp_path / "checks.sql").read_bytes().decode().split(";\n\n")[:-1]
        ids = [re.match(r"-- \w+ (.*?): ", statement)[1] for statement in statements]
        answers = [sorted(database.execute(statement).fetchall(), key=repr) for statement in statements]
        return dict(zip(ids, answers, strict=True))

    return run


def test_a_dependency_gives_rows_only_above_its_true_error(database, broken_by):
    tables = random_tables(1)
    for name, rows in tables.items():
        load(database, name, "abc", [list(row.values()) for row in rows])
    document, failing = borderline_claims(tables, just_below=lambda error: error * (1 - 1e-12))
    assert {id for id, rows in broken_by(document).items() if rows} == failing


def test_the_rows_are_those_that_break_the_claim(database, broken_by):
    load(database, "T", "ab", [("1", "x"), ("1.0", "y"), ("2", "x"), (" 2", "x"), ("3", ""), ("3", "z")])
    text = "table T(a, b)\nfd f: T(a -> b)\nfd nulls: T(a -> b) missing equal\nkey k: T(b)\ninclusion i: T(b) in T(a)"
    broken = broken_by(xrm.parse(text + "\ntable V(v)\nV(v) :- T(_, v)\nkey view: V(v)"))
    assert broken["f"] == [("1", "x"), ("1.0", "y")]
    assert broken["nulls"] == [("1", "x"), ("1.0", "y"), ("3", ""), ("3", "z")]
    assert broken["k"] == [(" 2", "x"), ("1", "x"), ("2", "x")]
    assert len(broken["i"]) == 5
    assert broken["view"] == []


SHOP_RULES = """
customer(x) :- Cust(cid: x)
dear(p) :- Prod(pid: p, price: n), n * 2 > 5
over customer
rule joined: Sale(x, y, s, "June"), Prod(pid: y, kind: "dairy") => Cust(x, "professor", v), Sale(cid: x, sid: s), Store(s, v)
rule negated: Cust(cid: x, job: "professor") => not Sale(cid: x, month: "May")
rule either: Cust(cid: x, city: "Tours") or Sale(cid: x, month: "May") => Sale(cid: x, pid: p), dear(p)
rule all: true => forall p: Sale(cid: x, pid: p) -> (exists n: Prod(pid: p, price: n), max(n, 1, 3) / 2 <= 1.5)
rule computed: Sale(cid: x, pid: p), Prod(pid: p, price: n), m = n + 10, Prod(price: m) => false
rule ordered: Cust(cid: x, city: c), c < "Q" => Sale(cid: x, pid: p), Prod(pid: p, price: "9.50")
rule same: Sale(cid: x) <-> Cust(cid: x, job: "professor") => Cust(cid: x, city: c), c != "Paris"
rule holds: Sale(cid: x) => Cust(cid: x)
"""


@pytest.fixture(scope="module")
def explained_rules():
    """Give the rules, and by each rule's id the individuals that contradict the rule."""
    frames = {path.stem: pl.read_csv(path) for path in (EXAMPLES / "shop").iterdir()}
    document = xrm.parse("".join(f"table {name}({', '.join(frames[name].columns)})\n" for name in frames) + SHOP_RULES)
    explanations = {id: xrm.explain(document, id, frames) for id in document.rule_table["id"]}
    return document, {id: sorted(each.contradicting.rows(), key=repr) for id, each in explanations.items()}


def test_a_rule_gives_the_individuals_that_explain_does(database, broken_by, explained_rules):
    load_shop(database)
    document, contradicting = explained_rules
    broken = broken_by(document)
    assert broken == contradicting
    assert [id for id, rows in broken.items() if not rows] == ["holds"]


def test_constraints_give_their_counterexamples(database, broken_by):
    load_shop(database)
    document = xrm.read(EXAMPLES / "constraints.xrm")
    others = xrm.parse('constraint none: exists s: Store(s, "Rome")\nconstraint some: exists s: Store(s, "Tours")')
    broken = broken_by(replace(document, constraints=document.constraints + others.constraints))
    assert {row[0] for row in broken.pop("one-store")} == {"c2", "c3"}
    assert broken == {"home": [], "known-buyer": [], "cheap": [("12",)], "none": [(1,)], "some": []}


def test_basket_rules_run_on_a_long_table(database, broken_by):
    baskets = [line.split(",") for line in (EXAMPLES / "baskets.csv").read_text().splitlines()]
    load(database, "transaction", ["id"], [(number,) for number in range(len(baskets))], {"id": "INTEGER"})
    load(database, "item", ["id", "name"], [(n, item) for n, basket in enumerate(baskets) for item in basket])
    expected = [
        (str(n),) for n, basket in enumerate(baskets) if {"bread", "butter"} <= set(basket) and "milk" not in basket
    ]
    assert list(broken_by(xrm.read(EXAMPLES / "baskets.xrm")).values()) == [expected]


def test_types_do_not_change_what_is_equal(database, broken_by):
    types = {"whole": "INTEGER", "real": "DOUBLE", "money": "DECIMAL(9,2)", "day": "DATE", "instant": "TIMESTAMP"}
    load(database, "T", [*types, "version"], [(3, 3.0, 1.5, "2026-01-02", "2026-01-02T00:00:00", "1.10")], types)
    text = f"""table T({", ".join(types)}, version)
inclusion numbers: T(whole) in T(real)
inclusion days: T(day) in T(instant)
constraint money: T(money: "1.5", real: "3.0", version: "1.10") and not T(version: "1.1")"""
    assert not any(broken_by(xrm.parse(text)).values())


def test_a_text_is_a_number_just_where_xrm_says_so(database):
    texts = ["".join(characters) for length in range(1, 6) for characters in product("1.e-x", repeat=length)]
    texts += ["+1E+10", "+-1", "inf", "1_0", "1 2", "0x1"]
    database.execute("CREATE TABLE t (x TEXT)")
    database.execute("INSERT INTO t VALUES " + ", ".join(f"('{text}')" for text in texts))
    found = dict(database.execute(f"SELECT x, {PortableExpressions({}).parsed('x')} FROM t").fetchall())
    assert found == {text: pytest.approx(float(text)) if NUMBER.fullmatch(text) else None for text in texts}


def test_a_column_that_is_not_there_is_an_error(database, broken_by):
    load(database, "T", "a", [("x",)])
    with pytest.raises((sqlite3.Error, duckdb.Error), match="b"):
        broken_by(xrm.parse("fd T(a -> b)"))


HOSTILE = [
    "x'); DROP TABLE t; --",
    "{{ 6 * 7 }}",
    "{% endraw %}{# {{{",
    "back\\' OR 1=1 \\",
    "two\r\nlines */ c.v1",
    'é "😀" %s ?',
]
ODD_COLUMN = '{{ a }}"; {% b'
ODD_ID = "../{{ 1 / 0 }}; x"


def hostile_document(table):
    known = " or ".join(f"v = {json.dumps(text, ensure_ascii=False)}" for text in HOSTILE)
    return xrm.parse(
        f"table `{table}`(`{ODD_COLUMN}`, `select`)\n"
        f"key `{ODD_ID}`: `{table}`(`{ODD_COLUMN}`)\n"
        f"constraint known: forall v: `{table}`(`{ODD_COLUMN}`: v) -> {known}\n"
    )


@pytest.mark.parametrize("table", ['t"; DROP TABLE t; --', "xrm_texts1"])
def test_names_and_constants_stay_text(database, broken_by, table):
    load(database, table, [ODD_COLUMN, "select"], [(text, "1") for text in [*HOSTILE, "42", "42"]])
    assert broken_by(hostile_document(table)) == {ODD_ID: [("42", "1")] * 2, "known": [("42",)]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("r(x) :- T(x)\nrule open: T(x) => not T(y)", "cannot check 'open': nothing bounds the variable 'y'"),
        ("constraint c: forall x: T(x) -> f(x) = 1", "'f' is not built in"),
        ("r(x) :- T(x)\nquery T(x)", "these results have none"),
    ],
)
def test_what_cannot_be_checked_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        xrm.convert(xrm.parse(text), tmp_path / "tests", to="dbt")
    assert not list(tmp_path.iterdir())


def test_a_folder_of_tests_keeps_the_users_own_files(tmp_path, file):
    own = file("select 1", "checks/checks_b.sql")
    xrm.convert(xrm.parse("key a: T(x)\nkey A: T(y)\nkey old: T(z)"), own.parent, to="dbt")
    xrm.convert(xrm.parse("key a: T(x)\nkey A: T(y)"), own.parent, to="dbt")
    with pytest.raises(InputError, match="is not a test that xrm wrote"):
        xrm.convert(xrm.parse("key b: T(x)"), own.parent, to="dbt")
    assert sorted(path.name for path in own.parent.iterdir()) == ["checks_a.sql", "checks_a_2.sql", "checks_b.sql"]
    assert own.read_text() == "select 1"
    with pytest.raises(InputError, match="give a folder"):
        xrm.convert(xrm.parse("key T(x)"), tmp_path / "schema.yml", to="dbt")


@pytest.mark.skipif(not shutil.which("dbt"), reason="dbt, with dbt-duckdb, is not installed")
@pytest.mark.parametrize("is_spoilt", [False, True])
def test_dbt_runs_the_tests(tmp_path, file, is_spoilt):
    table = "odd{{x}}')}}"
    with closing(duckdb.connect(tmp_path / "shop.duckdb")) as database:
        extra = ["42", "42"] if is_spoilt else []
        load(database, "raw", [ODD_COLUMN, "select"], [(text, "1") for text in [*HOSTILE, *extra]])
    shutil.copytree(EXAMPLES / "shop", tmp_path / "seeds")
    if is_spoilt:
        with (tmp_path / "seeds" / "Sale.csv").open("a") as sales:
            sales.write("c99,p1,s1,June\n")
    file("{{ config(alias='odd') }} select * from raw", f"models/{table}.sql")
    file("name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}\n", "dbt_project.yml")
    file("shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}\n", "profiles.yml")
    text = """
        customer(x) :- Cust(cid: x)
        rule mostly: Cust(cid: x, job: "professor") => not Sale(cid: x, month: "May")
        fd home: Cust(cid -> city) missing equal
        fd nearly: Sale(cid -> sid) within 50% g3
        inclusion buyer: Sale(cid) in Cust(cid)
        constraint priced: forall n: Prod(price: n) -> n > 0
    """
    xrm.convert(xrm.count(text, EXAMPLES / "shop"), tmp_path / "tests" / "shop", to="dbt")
    xrm.convert(hostile_document(table), tmp_path / "tests" / "odd", to="dbt")

    run = subprocess.run(["dbt", "build"], cwd=tmp_path, env=os.environ | {"DO_NOT_TRACK": "1"}, capture_output=True)
    assert run.returncode == int(is_spoilt), run.stdout.decode()
    results = json.loads((tmp_path / "target" / "run_results.json").read_text())["results"]
    tests = [each for each in results if each["unique_id"].startswith("test.")]
    outcomes = {each["unique_id"].split(".")[2]: (each["status"], each["failures"]) for each in tests}
    expected = dict.fromkeys(
        ["shop_home", "shop_nearly", "shop_buyer", "shop_priced", "odd_1_0_x", "odd_known"], ("pass", 0)
    )
    expected["shop_mostly"] = ("warn", 2)
    if is_spoilt:
        expected |= {"shop_buyer": ("fail", 1), "odd_1_0_x": ("fail", 2), "odd_known": ("fail", 1)}
    assert outcomes == expected
