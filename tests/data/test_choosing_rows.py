"""The option `rows`, held to pandas."""

import pandas as pd
import pytest

import xrm
from tests.oracles.shops import LONG, baskets_of, export, itemsets_of, listed_itemsets

TABLE = """\
item,qty,Unit Price,country,when,gift,customer
a,2,"1,250.50",France,12/1/2010 8:26,yes,17850.0
b,-1,3.5,Côte d'Ivoire,12/13/2010 9:00,no,

c,10,0,a & b,1/5/2011 10:00,no,NA
d,,2,france,2/1/2011 0:00,yes,12583.0
"""


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("qty > 0", "ac"),
        ("QTY between -1 and 2 and country <> 'France'", "b"),
        ('qty < 0 | country == "france"', "bd"),
        ('"Unit Price" * qty > 1000', "a"),
        ("`Unit Price` > 50%", "abd"),
        ("country in ['a & b', \"Côte d'Ivoire\"]", "bc"),
        ("country = 'Côte d''Ivoire'", "b"),
        ("lower(country) = 'france'", "ad"),
        ("length(country) = 6 and country not like 'f%'", "a"),
        ("when >= '2010-12-13' and when < '2011-02-01'", "bc"),
        ("gift", "ad"),
        ("~gift & (qty > '9')", "c"),
        ("customer is not null", "ad"),
        ("customer = 17850", "a"),
        ("qty > `Unit Price`", "c"),
        ("customer = '17850' or customer = ''", "ab"),
        ("true", "abcd"),
    ],
)
def test_a_condition_keeps_its_rows(file, condition, kept):
    baskets = xrm.read_baskets(file(TABLE, "t.csv"), layout="baskets", column="item", rows=condition)
    assert "".join(baskets.items) == kept
    assert baskets.ids.to_list() == ["abcd".index(item) + 1 for item in kept]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("qyt > 0", "no column 'qyt'.*qty"),
        ("country > 0", "line 2: .* needs a number in 'country', which holds 'France'"),
        ("0 < qty < 5", "join two comparisons"),
        ("qty + 1", "not true or false"),
        ("qty >", "cannot be read"),
        ("year(when) = 2010", "a period by its ends"),
        ("country.str.startswith('F')", "calls a method"),
        ("1 > 0", "names no column"),
        ("country = 'France", "open quote"),
        ("qty in (select 1)", "subquery"),
        ("when > '1/1/2011'", "write a date as"),
        ("country > '2011-01-01'", "needs a date in 'country'"),
    ],
)
def test_a_wrong_condition_is_explained(file, condition, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read_baskets(file(TABLE, "t.csv"), layout="baskets", column="item", rows=condition)


def test_dates_that_may_start_with_the_day_or_the_month_are_not_guessed():
    lines = {"order": [1, 2], "item": ["a", "b"], "day": ["1/2/2011", "3/4/2011"]}
    with pytest.raises(xrm.InputError, match="the day or the month"):
        xrm.read_baskets(lines, **LONG, rows="day > '2011-01-15'")


def test_slips_and_rows_without_a_value_are_pointed_out(file, caplog):
    xrm.read_baskets(file(TABLE, "t.csv"), layout="baskets", column="item", rows=["country != 'Frnace'", "qty > 0"])
    assert "no row has 'Frnace' in 'country'" in caplog.text
    assert "keeps 2 of 4 rows; of the others, 1 lack a value" in caplog.text


def test_the_condition_is_recorded_and_replayed(tmp_path, caplog):
    lines = export(1)
    lines.to_csv(tmp_path / "lines.csv", index=False)
    document = xrm.mine("apriori", tmp_path / "lines.csv", **LONG, rows="quantity > 0", min_count=4)
    kept = lines[lines.quantity > 0]
    assert listed_itemsets(document) == itemsets_of(baskets_of(kept), 4)
    assert xrm.verify(document, lines) == xrm.verify(document, tmp_path / "lines.csv", **LONG) == []

    with pytest.raises(xrm.InputError, match="there is no column 'quantity'"):
        xrm.verify(document, kept[["order", "item"]])
    assert xrm.verify(document, kept[["order", "item"]], rows="true") == []
    assert xrm.apply(document, [["tea", "bun", "cake"]]).height
    assert "the condition is not used" in caplog.text


def test_ranges_are_fitted_to_the_kept_rows():
    table = pd.DataFrame({"age": range(100), "sex": ["f", "m"] * 50})
    chosen = xrm.read_baskets(table, layout="table", rows="age >= 60")
    assert chosen.lists.equals(xrm.read_baskets(table[60:].reset_index(drop=True), layout="table").lists)


def test_an_id_is_filled_in_from_a_row_that_is_left_out(file):
    lines = file("order,item,qty,shop\n1,a,1,x\n2,b,-1,y\n,c,1,\n", "merged.csv")
    baskets = xrm.read_baskets(lines, **LONG, fill_ids=True, rows="qty > 0", group_by="shop")
    assert baskets.lists.to_list() == [["a"], ["c"]]
    assert baskets.groups.labels == ["shop=x", "shop=y"]


def test_lines_of_any_length_keep_all_their_items(file):
    lines = file("shop,items\n" + "x,a\n" * 3000 + "y,a,b,c,d\n", "ragged.csv")
    baskets = xrm.read_baskets(lines, layout="baskets", group_by="shop", rows="shop = 'y'")
    assert baskets.lists.to_list() == [["a", "b", "c", "d"]]
