"""A document meets its data again, or new data, in another shape."""

import pandas as pd
import polars as pl
import pytest

import xrm

BASKETS = [["tea", "jam"], ["tea"], ["tea", "jam"], ["ice cream", "jam"], ["tea", "ice cream"]]
IDS = ["A7", "B2", "C9", "D1", "E4"]
LINES = "".join(",".join(basket) + "\n" for basket in BASKETS)
LONG = "order,item\n" + "".join(f"{id},{item}\n" for id, basket in zip(IDS, BASKETS, strict=True) for item in basket)
SHAPES = {
    "lines": LINES,
    "semicolons": LINES.replace(",", ";"),
    "a header": "item1,item2\n" + LINES,
    "long": LONG,
    "long under a title": "March\n\n" + LONG,
    "one-hot": "tea,jam,ice cream\n1,1,0\n1,0,0\n1,1,0\n0,1,1\n1,0,1\n",
    "lists": BASKETS,
    "a frame": pl.read_csv(LONG.encode()),
}


@pytest.mark.parametrize("mined", SHAPES)
def test_any_shape_verifies_against_any_other(mined, file):
    def data(shape):
        return file(SHAPES[shape], "data.csv") if isinstance(SHAPES[shape], str) else SHAPES[shape]

    document = xrm.mine("apriori", data(mined), min_count=1)
    for shape in SHAPES:
        assert xrm.verify(document, data(shape)) == [], shape
        assert xrm.apply(document, data(shape))["item"].to_list() == xrm.apply(document, BASKETS)["item"].to_list()
    assert xrm.verify(document, iter(BASKETS)) == []


def test_what_the_user_settled_holds_for_the_next_file(file):
    document = xrm.mine("apriori", file(LINES, "old.csv"), min_count=1)
    assert xrm.apply(document, file("ice cream\ntea\n", "new.csv"))["because"].to_list() == ["ice cream"] * 2 + ["tea"]
    numbered = "".join(f"{id},{line}" for id, line in zip(IDS, LINES.splitlines(True), strict=True))
    document = xrm.mine("apriori", file(numbered, "old.csv"), min_count=1, ignore=1)
    assert xrm.verify(document, file(numbered.replace("A7", "A8"), "new.csv")) == []


def test_an_unclear_file_still_gets_its_question(file):
    document = xrm.mine("apriori", file(LINES, "old.csv"), min_count=1)
    with pytest.raises(xrm.InputError, match="id='order', item='item'"):
        xrm.verify(document, file(LONG.replace("item\n", "item,price\n").replace("tea\n", "tea,2.5\n"), "new.csv"))


def test_items_that_cannot_match_are_pointed_out(caplog):
    document = xrm.mine("apriori", BASKETS, min_count=1)
    assert xrm.apply(document, [["Tea"]]).is_empty()
    assert "The results have 'tea' where the data has 'Tea'" in caplog.text
    xrm.apply(document, [["1", "2"]])
    assert "The data has no item of the results" in caplog.text


def test_baskets_keep_their_own_ids(cli, file, tmp_path):
    document = xrm.mine("apriori", BASKETS, min_count=1)
    document.write(path := tmp_path / "rules.xrm")
    out = cli("explain", path, " jam=>tea", file(LONG, "data.csv")).out
    assert out.split("\n") == [
        "jam => tea",
        "Supported by 2 baskets (t):",
        "  A7",
        "  C9",
        "Contradicted by 1 basket (t):",
        "  D1",
        "",
    ]
    assert xrm.explain(xrm.mine("apriori", [["pay=>50", "b"]]), "pay=>50 => b", [["b"]]).rule == "pay=>50 => b"
    assert "there is no rule '0,1'" in cli("explain", path, "0,1").err
    assert "give the data" in cli("explain", path, 1).err
    assert "there is no rule 'jam => jam'" in cli("explain", path, "jam => jam", file(LONG, "data.csv")).err
    carts = {"mine": ["jam"]}
    for data in carts, pd.Series(carts), pd.DataFrame({"jam": [1], "tea": [0]}, index=["mine"]):
        assert xrm.apply(document, data)["basket"].to_list() == ["mine"]


def test_a_recorded_reading_stands_where_its_columns_are_there(file):
    text = "item1,item2,returned\na,b,c\na,b,\nb,c,a\na,c,b\n"
    document = xrm.mine("apriori", file(text, "old.csv"), ignore="returned", layout="baskets", header=True)
    assert xrm.verify(document, file(text.replace("\n", "\r\n"), "new.csv")) == []
    document = xrm.mine("apriori", file(LONG + "F5,\n", "old.csv"), skip_empty=True)
    assert xrm.verify(document, file(LONG.replace(",", ";") + "F5;\n", "new.csv")) == []


def test_new_baskets_may_be_mostly_of_other_items(file):
    document = xrm.mine("apriori", file(LONG, "old.csv"), min_count=2)
    for data in [["tea", "x", "y"]], file("tea,x,y\n", "new.csv"):
        assert xrm.apply(document, data)["item"].to_list() == ["jam"]


def test_a_name_that_another_tool_left_padded_is_found_in_the_data(file):
    baskets = [["tea ", "jam"], ["tea "], ["bun"]]
    assert xrm.verify(file("items,count\n['tea '],2\n", "padded.csv"), baskets) == []
    both = file("items,count\n['tea '],2\n['tea'],2\n", "both.csv")
    assert [problem.code for problem in xrm.verify(both, baskets)] == ["wrong-count"]
