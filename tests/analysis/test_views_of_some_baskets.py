"""Rules that were counted only on the baskets that meet a view's condition."""

from dataclasses import replace

import pytest

import xrm
from xrm.kinds.itemsets import BASKET_VIEW, item_atom
from xrm.logic.formulas import And, Not

BASKETS = [["north", "tea"], ["south", "tea"], ["tea"], ["north"]]


def counted_where(file, condition):
    document = xrm.read(file('rules,support,confidence,count\n"{tea} => {jam}",0.5,1.0,2\n', "rules.csv"))
    return replace(document, views=(replace(BASKET_VIEW, query=And((BASKET_VIEW.query, condition))),))


def test_apply_recommends_only_to_the_baskets_in_the_view(file):
    document = counted_where(file, item_atom("north"))
    assert xrm.apply(document, BASKETS)["item"].to_list() == ["jam"]
    assert xrm.apply(document, BASKETS[1:]).is_empty()


def test_apply_refuses_a_view_that_asks_for_more_than_items(file):
    with pytest.raises(xrm.InputError, match="only for the baskets in the view 'basket'"):
        xrm.apply(counted_where(file, Not(item_atom("north"))), BASKETS)


@pytest.mark.parametrize("format", ["pmml", "spmf", "arules", "mlxtend"])
def test_a_format_of_all_baskets_is_refused(cli, file, tmp_path, format):
    counted_where(file, item_atom("north")).write(tmp_path / "north.xrm")
    ran = cli("convert", tmp_path / "north.xrm", tmp_path / "out.txt", "--to", format)
    assert "only the baskets in the view" in ran.err
    assert not (tmp_path / "out.txt").exists()


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_table_does_not_come_back_as_results_on_all_baskets(file, tmp_path, name):
    counted_where(file, item_atom("north")).write(tmp_path / name)
    with pytest.raises(xrm.InputError, match="gives back only"):
        xrm.read(tmp_path / name)
