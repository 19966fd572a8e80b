import operator
import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import product

import duckdb
import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from xrm.plugin import And, Atom, Constant, Function, Iff, Implies, Not, Or, Quantified, Truth, Variable
from xrm.sql.engine import Engine
from xrm.sql.sources import open_source

SHOP = EXAMPLES / "shop"
FRAMES = {path.stem: pl.read_csv(path) for path in SHOP.iterdir()}

VALUES = ["1", "2", "3", "10", "a'"]
DECLARED = xrm.parse("""
    table P(a)
    table Q(a, b)
    linked(u) :- Q(u, w), not P(w)
    above(u, w) :- u > w
""")
COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
COMPUTE = {"+": operator.add, "-": operator.sub, "min": min, "max": max}


def value_of(term, scope):
    """Text, a number, or None for no value."""
    if isinstance(term, Variable):
        return scope[term.name]
    if isinstance(term, Constant):
        return int(term.value) if term.is_number else term.value
    numbers = [as_number(value_of(each, scope)) for each in term.terms]
    return None if None in numbers else COMPUTE[term.symbol](*numbers)


def as_number(value):
    return int(value) if str(value).lstrip("-").isdigit() else None


def compares(symbol, left, right):
    if left is None or right is None:
        return False
    if None not in (numbers := (as_number(left), as_number(right))):
        return COMPARE[symbol](*numbers)
    return symbol == "!=" if int in (type(left), type(right)) else COMPARE[symbol](left, right)


def holds(formula, scope, tables, domain):
    """The textbook definition."""

    def inner(part, more=()):
        return holds(part, {**scope, **dict(more)}, tables, domain)

    match formula:
        case Truth(value):
            return value
        case Not(operand):
            return not inner(operand)
        case And(operands) | Or(operands):
            return (all if isinstance(formula, And) else any)(map(inner, operands))
        case Implies(left, right):
            return not inner(left) or inner(right)
        case Iff(left, right):
            return inner(left) == inner(right)
        case Quantified(((kind, name), *rest), body):
            body = Quantified(tuple(rest), body) if rest else body
            return (any if kind == "Exist" else all)(inner(body, [(name, each)]) for each in domain)
    values = {
        "ab".index(term.attribute) if term.attribute else n: value_of(term, scope)
        for n, term in enumerate(formula.terms)
    }
    if formula.symbol in COMPARE:
        return compares(formula.symbol, *values.values())
    rows = tables.get(formula.symbol)
    if formula.symbol == "linked":
        rows = [(u,) for u, w in tables["Q"] if w is not None and (w,) not in tables["P"]]
    if formula.symbol == "above":
        return compares(">", *(None if each is None else str(each) for each in values.values()))
    return any(all(compares("=", row[n], value) for n, value in values.items()) for row in rows)


def random_formula(rng, names, depth):
    def term():
        plain = rng.choice([*map(Variable, names * 3), Constant(rng.choice(VALUES)), Constant("2", is_number=True)])
        return (
            Function(rng.choice(list(COMPUTE)), (plain, Constant("1", is_number=True))) if rng.random() < 0.1 else plain
        )

    def part(more=()):
        return random_formula(rng, [*names, *more], depth - 1)

    if not depth or rng.random() < 0.15:
        atoms = [
            ("P", term()),
            ("Q", term(), term()),
            ("Q", replace(term(), attribute="b")),
            ("linked", term()),
            ("above", term(), term()),
        ]
        symbol, *terms = rng.choice([*atoms, (rng.choice(list(COMPARE)), term(), term())])
        return Atom(symbol, tuple(terms)) if rng.random() < 0.95 else Truth(rng.random() < 0.5)
    name = rng.choice("xyz")
    guard = Atom("Q", (term(), Variable(name)))
    return rng.choice(
        [
            lambda: Not(part()),
            lambda: rng.choice([And, Or])((part(), part())),
            lambda: rng.choice([Implies, Iff])(part(), part()),
            lambda: Quantified((("Exist", name),), And((part([name]), guard))),
            lambda: Quantified((("Forall", name),), Implies(guard, part([name]))),
            lambda: Quantified(((rng.choice(["Exist", "Forall"]), name),), part([name])),
        ]
    )()


@pytest.mark.parametrize("seed", range(6))
def test_sql_equals_the_naive_evaluator(seed):
    rng = random.Random(seed)
    tables = {
        "P": [(each,) for each in rng.sample(VALUES, 3)],
        "Q": [tuple(rng.choices([*VALUES, None], k=2)) for _ in range(9)],
    }
    frames = {name: pl.DataFrame(rows, list("ab")[: len(rows[0])], orient="row") for name, rows in tables.items()}
    document = replace(
        DECLARED, predicates=(*DECLARED.predicates, *(xrm.plugin.Predicate(each, 2) for each in COMPARE))
    )
    guards = [Atom("P", (Variable("x"),)), Atom("Q", (Variable("x"), Variable("y"))), Truth(True)]
    formulas = [
        And((random_formula(rng, ["x", "y"][: 1 + n % 2], 3), guards[n % 2 if n % 7 else 2])) for n in range(70)
    ]
    # Wider than the data and than anything computed from it, so an answer that depends on the domain shows.
    domain = [*map(str, range(-3, 14)), "a'", "other"]
    with closing(Engine(document, open_source(frames, document, None, {}))) as engine:
        table, refusals = engine.answer(formulas, ["x"])
        found = engine.fetch(f"FROM {table}").rows()
    assert len(refusals) < 30
    assert all("nothing bounds the variable" in cause for cause in refusals.values())
    for number, formula in enumerate(formulas):
        if number not in refusals:
            ys = domain if "y" in xrm.plugin.free_variables(formula) else [None]
            expected = {
                x
                for x, y in product(domain, ys)
                if holds(And(formula.operands[::-1]), {"x": x, "y": y}, tables, domain)
            }
            assert sorted(x for q, x in found if q == number) == sorted(expected), xrm.format_formula(formula)


def codes(document, data=None, **options):
    return [problem.code for problem in xrm.verify(document, data, **options)]


def test_the_examples():
    assert codes(EXAMPLES / "professors.xrm", SHOP) == codes(EXAMPLES / "baskets.xrm", EXAMPLES / "baskets.csv") == []
    one_store, cheap = xrm.verify(EXAMPLES / "constraints.xrm", SHOP)
    assert (one_store.line, cheap.line) == (19, 34)
    assert "Sale(c2, p3, s2, June)" in one_store.message
    assert "Prod(p4, wine, 12)" in cheap.message


def shop_as(kind, folder):
    if kind == "frames":
        return {**FRAMES, "Cust": FRAMES["Cust"].to_pandas()}
    if kind == "sqlite":
        with closing(sqlite3.connect(folder / "shop.db")) as connection:
            for name, frame in FRAMES.items():
                frame.to_pandas().to_sql(name, connection, index=False)
        return folder / "shop.db"
    if kind == "duckdb":
        with duckdb.connect(folder / "shop.db") as connection:
            for name in FRAMES:
                connection.read_csv(str(SHOP / f"{name}.csv")).create(name)
        return folder / "shop.db"
    FRAMES["Cust"].select("city", "cid", "job", extra=1).write_parquet(folder / "cust.parquet")
    FRAMES["Prod"].write_csv(folder / "Prod.csv", separator=";", decimal_comma=True)
    FRAMES["Sale"].write_csv(folder / "Sale.tsv", separator="\t", include_header=False)
    (folder / "Store.csv").write_text("Our stores\n\n" + FRAMES["Store"].write_csv().replace("sid,city", "SID,City"))
    return folder


@pytest.mark.parametrize("kind", ["frames", "sqlite", "duckdb", "mixed files"])
def test_every_kind_of_data(kind, tmp_path):
    data = shop_as(kind, tmp_path)
    assert codes(EXAMPLES / "professors.xrm", data) == []
    assert xrm.count("r(p) :- Prod(p, k, n)\nquery Prod(p, k, n), n > 9.25", data).query_table["count"].to_list() == [2]


def test_triples_and_a_referential_without_a_view(file):
    triples = file("ann\tparent\tbob\nbob\tparent\tcy\nbob\tparent\tdi\nann\tgrandparent\tcy\n", "family.tsv")
    document = xrm.count("over (a, b)\nparent(a, m), parent(m, b) => grandparent(a, b)", triples)
    assert document.rules.select("count", "confidence", "support").rows() == [(1, 0.5, None)]
    assert codes(document, triples) == []
    sized = replace(document, referentials=[replace(document.referentials[0], size=16)])
    assert codes(sized, triples) == ["not-recounted"]


def test_the_documents_own_facts():
    document = xrm.count('fact p("a", 1)\nfact p("b", 2.0)\nfact p("c", 2)\nr(x) :- p(x, n)\nquery p(x, 2)')
    assert document.query_table["count"].to_list() == [2]


def test_missing_values():
    people = {"P": pl.DataFrame({"id": ["a", "b", "c"], "age": ["30", None, "young"]})}
    queries = ["P(x, n)", "P(id: x)", "not P(x, _)", "P(x, n), n >= 0", "P(x, n), not n >= 0", "P(x, n), n / 0 > 0"]
    document = xrm.count("r(x) :- P(id: x)\n" + "\n".join(f"query {each}" for each in queries), people)
    assert document.query_table["count"].to_list() == [2, 3, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("query", "name"),
    [("not Sale(x, y, s, m)", "[ysm]"), ("Cust(x, j, c), n > 3", "n"), ("forall k: Cust(x, k, _)", "k")],
)
def test_an_unbounded_variable_is_named(query, name):
    with pytest.raises(xrm.InputError, match=f"the text:2: .*nothing bounds the variable '{name}'"):
        xrm.count(f"r(x) :- Cust(cid: x)\nquery {query}", SHOP)


def test_what_cannot_be_recounted_is_not_a_pass(cli, tmp_path):
    shutil.copytree(SHOP, tmp_path / "shop", ignore=shutil.ignore_patterns("Store.csv"))
    status, out, _ = cli("verify", EXAMPLES / "professors.xrm", tmp_path / "shop")
    assert (status, out.count("not-recounted")) == (1, 1)
    assert "no table 'Store'" in out


def test_names_and_constants_stay_text(file):
    file("secret\nswordfish\n", "secret.csv")
    folder = file('"a""; --",b\n\'); DROP TABLE t1; --,1\nplain,2\n', "data/it's.csv").parent
    text = """r(`x"`) :- `it's`(`a"; --`: `x"`)\n"""
    text += """rule true => `it's`(`x"`, n), `x"` = "'); DROP TABLE t1; --\""""
    document = xrm.count(text, folder)
    assert document.rule_table["count"].to_list() == [1]
    with duckdb.connect() as connection:
        connection.read_csv(str(folder / "it's.csv"), header=True).create('"it\'s"')
        assert sorted(row[1] for row in connection.sql(xrm.explain(document, 1, folder).sql).fetchall()) == [
            False,
            True,
        ]
    for symbol in "../secret", f"{folder.parent}/secret", "read_csv('../secret.csv')":
        with pytest.raises(xrm.InputError, match="has no table"):
            xrm.count(f"r(x) :- `{symbol}`(x)\nquery true", folder)


def test_explain():
    explanation = xrm.explain(EXAMPLES / "professors.xrm", "R2", SHOP)
    assert (explanation.supporting["x"].to_list(), explanation.contradicting["x"].to_list()) == (
        ["c1", "c2"],
        ["c3", "c4"],
    )
    with pytest.raises(xrm.InputError, match="did you mean 'R2'"):
        xrm.explain(EXAMPLES / "professors.xrm", "R3", SHOP)


def test_non_overlapped_counts():
    data = {"on": pl.DataFrame({"t": [0, 2, 4, 6, 9]}), "slot": pl.DataFrame({"t": range(10)})}
    document = xrm.parse(
        "gap(a, b) :- a + 2 <= b, b <= a + 3\ntable on(_)\nover (s, e)\n"
        "on(s), gap(s, e), on(e) => on(s), on(e), e = s + 2"
    )
    spans = replace(document, referentials=[replace(document.referentials[0], counting="non-overlapped")])
    counted = xrm.recount(spans, data)
    assert (counted.referentials[0].size, counted.query_table["count"].to_list(), counted.rule_table["count"][0]) == (
        10,
        [2, 2],
        2,
    )


@pytest.mark.parametrize(
    ("miner", "options"),
    [("apriori", {"min_count": 4}), ("apriori", {"target": "closed", "max_consequent": 2}), ("adaptive", {})],
)
def test_a_mined_document_verifies_until_something_changes(miner, options, file):
    text = (EXAMPLES / "bike-shop.csv").read_text()
    document = xrm.mine(miner, file(text), **options)
    assert codes(document, file(text)) == codes(xrm.in_form(document, "full"), file(text)) == []
    assert "wrong-count" in codes(document, file(text.replace("inner tube", "bell", 1)))
    assert codes(replace(document, completeness=()), file(text + "kiwi\n")) == ["wrong-size"]
    alone = replace(
        document,
        completeness=(),
        rule_table=pl.DataFrame(),
        query_table=document.query_table.head(1).with_columns(pl.col("count") + 1, support=None),
    )
    assert codes(alone, file(text)) == ["wrong-count"]


def test_reading_options_come_from_the_provenance(file):
    path = file("who;age\n" + "".join(f"p{n % 3};{n}\n" for n in range(12)))
    document = xrm.mine("apriori", path, layout="table", bins=2, min_count=2)
    assert codes(document, path) == []
    assert set(codes(document, file(path.read_text().replace(";", ";9").replace("9age", "age"), "older"))) == {
        "wrong-count"
    }


def test_drift_and_fresh_figures(file, tmp_path):
    lines = (EXAMPLES / "bike-shop.csv").read_text().splitlines(keepends=True)
    document, new = (
        xrm.mine("apriori", file("".join(lines[:200])), minsup=0.1, minconf=0.8),
        file("".join(lines[200:350]), "new"),
    )
    assert codes(document, new, tolerance=0.3) == []
    assert set(codes(document, new, tolerance=0.02, output=tmp_path / "fresh.xrm")) == {
        "wrong-support",
        "wrong-confidence",
    }
    assert codes(tmp_path / "fresh.xrm", new) == []
    assert xrm.read(tmp_path / "fresh.xrm").referentials[0].size == 150


def test_both_forms_mean_the_same():
    full = xrm.read(EXAMPLES / "professors.xrm")
    short = xrm.in_form(full, "short")
    assert (short.query_formulas, xrm.in_form(short, "full").atoms) == ({}, ())
    assert codes(short, SHOP) == codes(xrm.in_form(short, "full"), SHOP) == []


def test_long_formulas(file):
    path = {"e": pl.DataFrame({"a": range(300), "b": range(1, 301)})}
    chain = ", ".join(f"e(v{n}, v{n + 1})" for n in range(250))
    either = " or ".join(f"v0 = {n}" for n in range(0, 600, 2))
    assert xrm.count(f"r(v0) :- e(v0, y)\nquery {chain}\nquery {either}", path).query_table["count"].to_list() == [
        51,
        150,
    ]
    with pytest.raises(xrm.InputError, match="over 1,000 atoms"):
        xrm.count("r(x) :- e(x, y)\nquery " + "(e(x, 1) <-> " * 30 + "true" + ")" * 30, path)


def test_thresholds_are_held_to_the_true_figures():
    document = xrm.parse(
        'r(x) :- Cust(cid: x)\nminconf 0.5\nCust(cid: x, job: "professor") => Sale(cid: x, month: "May")'
    )
    assert (codes(document, SHOP), codes(document, SHOP, tolerance=0.1)) == (["below-threshold"], [])


def test_empty_data_is_not_within_any_tolerance(file):
    assert set(codes(xrm.mine("apriori", [["a"]], min_count=1), file(""), tolerance=0.5)) == {"wrong-support"}


def test_a_computed_value_is_a_number_wherever_it_goes():
    data = {"A": pl.DataFrame({"a": ["1"]}), "B": pl.DataFrame({"b": ["2.0"]})}
    queries = [
        "y = x + 1, B(y)",
        "y = x + 1, not B(y)",
        "next(x, y), B(y)",
        "next(x, y), not B(y)",
        "1e308 * 10 * 0 > x",
    ]
    text = "r(x) :- A(x)\nnext(a, b) :- A(a), b = a + 1\nover r\n" + "\n".join(f"query {each}" for each in queries)
    assert xrm.count(text, data).query_table["count"].to_list() == [1, 0, 1, 0, 0]


def test_odd_tables(file):
    file("full name\nNew York\nSan Jose\n", "data/City.csv")
    folder = file("id,2020\na,5\nb,6\n", "data/P.csv").parent
    assert xrm.count("r(x) :- P(id: x)\nquery P(id: x, `2020`: n), n > 5", folder).query_table["support"][0] == 0.5
    assert xrm.count('r(x) :- City(x)\nquery x = "New York"', folder).query_table["support"][0] == 0.5
    assert xrm.count('fact p(" a")\nfact p("")\nr(x) :- p(x)\nquery x = " a"').query_table["support"][0] == 0.5


def test_a_rules_sql_agrees_with_its_explanation(tmp_path):
    with duckdb.connect(tmp_path / "db") as connection:
        connection.execute("""CREATE TABLE t2 AS
            FROM (VALUES (' a', 2.0::DOUBLE, INTERVAL 1 DAY), ('b', 3.5, NULL)) t(id, n, wait);
            CREATE TABLE t1 AS SELECT 2 AS n, TIMESTAMP '2020-01-01 10:00:00' AS since""")
    text = 'r(x) :- t2(id: x)\ntrue => t2(id: x, n: n), t1(n, "2020-01-01 10:00:00")'
    explanation = xrm.explain(xrm.count(text, tmp_path / "db"), 1, tmp_path / "db")
    with duckdb.connect(tmp_path / "db") as connection:
        assert sorted(connection.sql(explanation.sql).fetchall()) == [("a", True), ("b", False)]
    assert (explanation.supporting.item(), explanation.contradicting.item()) == ("a", "b")
