"""Values that are equal, but spelt otherwise by a person or a spreadsheet, still join."""

from decimal import Decimal

import duckdb
import polars as pl
import pytest

import xrm
from tests.samples.workbooks import to_workbook
from xrm.errors import Ambiguous

JOIN = "r(x) :- P(name: x)\nquery P(x, v), Q(v)"


def counts(text, data):
    return xrm.count(text, data).query_table["count"].to_list()


@pytest.mark.parametrize("container", ["float", "decimal", "workbook"])
def test_a_padded_fraction_joins_a_typed_number(container, file):
    prices = file("name,price\na,1.50\nb,2.25\nc,3.10\n", "data/P.csv")
    numbers = pl.DataFrame({"price": [Decimal("1.50"), Decimal("2.25")] if container == "decimal" else [1.5, 2.25]})
    if container == "workbook":
        to_workbook(numbers, prices.with_name("Q.xlsx"))
    else:
        numbers.write_parquet(prices.with_name("Q.parquet"))
    assert counts(JOIN + '\nquery P(x, "1.50")\nquery P(x, "3.10")', prices.parent) == [2, 1, 1]


def test_versions_stay_apart_beside_a_typed_number(file):
    file("version\n1.10\n1.9\n", "data/Q.csv")
    hosts = file("name,version\na,1.1\nb,1.10\nc,1.10\n", "data/P.csv")
    pl.DataFrame({"load": [1.1]}).write_parquet(hosts.with_name("Load.parquet"))
    assert counts(JOIN, hosts.parent) == [2]


def test_lookalike_characters_join(file):
    file("place\nNew York\n12\n", "data/Q.csv")
    people = file("name,place\na,New\xa0York\nb,\uff11\uff12\nc,Oslo\n", "data/P.csv")
    assert counts(JOIN + '\nquery P(x, "New\xa0York")\nquery P(x, "New York")', people.parent) == [2, 1, 1]


def test_the_sql_of_an_explanation_joins_them_too(file):
    path = file("name,price\na,1.50\nb,\uff12\nc,3.10\n", "P.csv")
    data = {"P": path, "Q": pl.DataFrame({"price": [1.5, 2.0]})}
    document = xrm.count("r(x) :- P(name: x)\ntrue => P(x, v), Q(v)", data)
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE P AS FROM read_csv(?, all_varchar = true)", [str(path)])
        connection.execute("CREATE TABLE Q AS SELECT unnest([1.5, 2.0])::DOUBLE AS price")
        rows = connection.sql(xrm.explain(document, 1, data).sql).fetchall()
    assert sorted(rows) == [("a", True), ("b", True), ("c", False)]


def test_full_width_digits_name_the_same_basket(file):
    path = file("order,item\n1,tea\n\uff11,jam\n2,tea\n", "orders.csv")
    assert xrm.read_baskets(path, id="order", item="item").lists.to_list() == [["jam", "tea"], ["tea"]]


@pytest.mark.parametrize("title", ["Groceries", "sales:"])
def test_a_word_above_a_few_baskets_is_asked_about(title, file):
    with pytest.raises(Ambiguous, match="line 1 may be a header"):
        xrm.read_baskets(file(f"{title}\ntea,jam\ntea\nham,jam,tea\neggs\njam\n", "baskets.csv"))


@pytest.mark.parametrize("last", ["7", "NA", ""])
@pytest.mark.parametrize("space", [" ", "\xa0", "\u202f"])
def test_numbers_with_their_digits_in_groups_are_numbers(space, last, file):
    file("price\n2002.5\n", "data/Q.csv")
    prices = file(f"name;price\na;2{space}002,5\nb;3,5\nc;1{space}000\nd;{last}\n", "data/P.csv")
    assert counts(JOIN + "\nquery P(x, v), v > 100", prices.parent) == [1, 2]


def test_a_typed_fraction_is_found_among_a_tables_padded_items(file):
    options = {"layout": "table", "column": "x", "min_count": 1}
    padded = file("x\n1.50\n2.25\n", "padded.csv")
    assert xrm.verify(xrm.mine("apriori", pl.DataFrame({"x": [1.5, 2.25]}), **options), padded) == []
    assert xrm.verify(xrm.mine("apriori", file("x\n1.5\n2.25\n", "versions.csv"), **options), padded) != []


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("order,item\n1.23457E+11,tea\n1.23457E+11,jam\n", {"id": "order", "item": "item"}),
        ("order;item\n1;4,00638E+12\n1;4,00639E+12\n", {"id": "order", "item": "item"}),
        ("4.00638E+12,4.00639E+12\n4.00638E+12\n", {}),
    ],
)
def test_codes_that_a_spreadsheet_has_rounded_are_refused(content, options, file):
    with pytest.raises(xrm.InputError, match="a spreadsheet has rounded"):
        xrm.read_baskets(file(content, "saved.csv"), **options)
