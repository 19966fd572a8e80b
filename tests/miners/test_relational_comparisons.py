"""Ranges of numbers, and variables that are kept distinct."""

import random
import re
from itertools import combinations

import polars as pl
import pytest

import xrm

PEOPLE = "r(x) :- P(id: x)"


def counts_of(document):
    return {", ".join(atoms): count for atoms, count in document.queries.select("items", "count").rows()}


def test_a_numeric_column_gives_ranges_that_verify():
    ages = [str(age) for age in range(20, 100, 2)]
    people = pl.DataFrame({"id": range(42), "age": [*ages, "unknown", None], "rich": ["no"] * 30 + ["yes"] * 12})
    sales = pl.DataFrame({"id": [n % 42 for n in range(90)], "price": [n * 0.25 for n in range(90)]})
    tables = {"P": people, "S": sales}
    document = xrm.mine("relational", tables, referential=PEOPLE, join="id", min_count=2)
    counts = counts_of(document)
    assert counts["P(id: x, age: y), y < 40"] == 10
    assert counts["P(id: x, age: y), y >= 40, y < 60"] == 10
    assert counts["P(id: x, age: y), y >= 80"] == 10
    assert any("age" in query and "price" in query for query in counts)
    assert (["P(id: x, age: y)", "y >= 80"], ['P(id: x, rich: "yes")']) in document.rules.select(
        "antecedent", "consequent"
    ).rows()
    assert xrm.verify(document, tables) == []


@pytest.mark.parametrize(
    ("name", "values", "options", "cuts"),
    [
        ("size", [1, 2, 3, 5, 8, 13], {}, ["P.size=3,5,13"]),
        ("size", [1, 2, 3, 5, 8, 13], {"bins": 2}, ["P.size=5"]),
        ("size", [1, 2, 3, 5, 8, 13], {"cuts": "size=2.5"}, ["P.size=2.5"]),
        ("size", [1, 1, 3, 5, 8, 13], {"constant": "size"}, []),
        ("size", [1, 1, 2, 2, 3, 4], {}, []),
        ("type", [1, 1, 3, 5, 8, 13], {}, []),
        ("area", ["01", "02", "13", "75", "91", "91"], {}, []),
        ("line", [1, 2, 3, 4, 5, 6], {}, []),
    ],
)
def test_which_columns_give_ranges(name, values, options, cuts):
    tables = {"P": pl.DataFrame({"id": list("abcdef"), name: values})}
    document = xrm.mine("relational", tables, referential=PEOPLE, min_count=1, **options)
    assert [value for name, value in document.provenance[0].parameters if name == "cuts"] == cuts
    assert any("<" in query for query in counts_of(document)) == bool(cuts)


def test_no_cut_points_keep_a_column_s_values():
    tables = {"P": pl.DataFrame({"id": list("abcdef"), "size": [1, 1, 3, 5, 8, 13]})}
    document = xrm.mine("relational", tables, referential=PEOPLE, min_count=2, cuts="size=")
    assert counts_of(document) == {'P(id: x, size: "1")': 2}
    with pytest.raises(xrm.InputError, match="joins, and so cannot supply ranges"):
        xrm.mine("relational", tables, referential=PEOPLE, cuts="id=3")


def test_distinct_variables_find_siblings():
    parents = pl.DataFrame({"child": list("abcd"), "parent": list("ppqr")})
    options = {"referential": "r(x) :- K(child: x)", "join": ["child", "parent"], "max_values": 0, "min_count": 1}
    tables = {"K": pl.concat([parents, pl.DataFrame({"child": ["a"], "parent": ["s"]})])}
    counts = counts_of(xrm.mine("relational", tables, distinct=True, **options))
    siblings = [
        query
        for query in counts
        if re.fullmatch(r"K\(child: x, parent: (.)\), K\(child: (.), parent: \1\), x != \2", query)
    ]
    assert [counts[query] for query in siblings] == [2]


@pytest.mark.parametrize("seed", range(2))
def test_distinct_variables_all_differ_and_sql_agrees(seed):
    dice = random.Random(seed)
    edges = {(f"n{dice.randrange(7)}", f"n{dice.randrange(7)}") for _ in range(12)}
    tables = {"E": pl.DataFrame(sorted(edges), ["a", "b"], orient="row")}
    options = {"referential": "r(x) :- E(a: x)", "join": "a=b", "max_values": 0, "min_count": 2, "max_rule_atoms": 3}
    document = xrm.mine("relational", tables, distinct=True, all_rules=True, **options)
    counts = counts_of(document)
    assert len(counts) > 10
    for query in counts:
        variables = set(re.findall(r": (\w)", query))
        unequal = set(map(frozenset, re.findall(r"(\w) != (\w)", query)))
        assert unequal == set(map(frozenset, combinations(variables, 2))), query
    assert document.rule_table.height
    assert xrm.verify(document, tables) == []
