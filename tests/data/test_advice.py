"""A doubt stops the run with offers: the right one first, each working as typed and giving what its preview says."""

import re
import shlex

import polars as pl
import pytest

import xrm
from tests.samples.baskets import BASKETS, LONG, ONEHOT, SALES, WIDTH, text
from xrm.data.baskets import advice
from xrm.errors import Ambiguous, Preview

ORDER_LINES = (
    "line_id;line_name;line_type;order_id\n1;Goose Quill;goods;71\n2;Blue Ink;goods;71\n3;Courier;postage;71\n"
    "4;Goose Quill;goods;72\n5;Red Wax;goods;72\n6;Courier;postage;72\n7;Blue Ink;goods;73\n8;Courier;postage;73\n"
)
COMMAS_IN_NAMES = (
    'SalesOrderNumber,OrderDate,CustomerKey,ProductName\nA-1,2020-01-01,7,"Quill, Black"\nA-1,2020-01-01,7,"Ink, Blue"\n'
    'A-2,2020-01-02,7,"Wax, Black"\nA-3,2020-01-03,8,"Quill, Black"\nA-3,2020-01-03,8,"Seal, Blue"\n'
    'A-4,2020-01-04,9,"Ink, Blue"\n'
)
OWN_NAMES = "id,quill,ink,wax\n1,quill,ink,nil\n2,quill,nil,nil\n3,nil,ink,wax\n4,quill,ink,wax\n5,nil,ink,nil\n"
PLAIN = BASKETS[:60]
ODD_HEADER = list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")[::-1][:WIDTH]

# Each file, with the offer that must come first.
DOUBTS = {
    "order lines": (ORDER_LINES, "--id order_id --item line_name"),
    "commas in names": (COMMAS_IN_NAMES, "--id SalesOrderNumber --item ProductName"),
    "commas in names, two columns": ('order,item\n1,"a, b"\n1,"c, d"\n2,"a, b"\n2,e\n', "--item item"),
    "columns hold their own name": (OWN_NAMES, "--layout baskets --header --ignore id --missing nil"),
    "members and dates": (SALES, "--id Member --id Date --item Thing"),
    "receipts start afresh": (
        "day,receipt,item\n2024-03-01,1,a\n2024-03-01,1,b\n2024-03-01,2,a\n2024-03-02,1,c\n2024-03-02,1,a\n",
        "--id receipt --id day --item item",
    ),
    "clicks": (
        "user,time,page\n1,2024-03-01 09:00,a\n1,2024-03-01 09:01,b\n2,2024-03-01 09:02,a\n2,2024-03-01 09:03,c\n",
        "--id user --item page",
    ),
    "ratings": (
        "userId,movieId,rating\n1,31,2.5\n1,10,3.0\n2,31,4.0\n2,17,5.0\n3,17,3.0\n",
        "--id userId --item movieId",
    ),
    "unknown words": (
        "kauppa,kuitti,tuote\nA,501,omena\nA,501,kahvi\nA,502,omena\nA,502,maito\nB,503,maito\nB,503,kahvi\nB,504,tee\n",
        "--id kuitti --item tuote",
    ),
    "some ids are missing": (
        "order,item,qty\n1,a,1\n1,b,1\n2,a,1\n2,c,1\n,d,1\n3,a,2\n",
        "--id order --item item --skip-missing-ids",
    ),
    "merged cells": ("order,item\n1,a\n,b\n2,a\n,c\n", "--fill-ids"),
    "attributes": ("sky,temp,play\nsun,85,no\nsun,80,no\nrain,70,yes\nfog,83,yes\nrain,65,no\n", "--layout table"),
    "yes and no": ("tea,jam,ham\nyes,no,no\nyes,yes,no\nno,yes,yes\n", "--header --layout onehot"),
    "named slots": (
        "receipt,first,second\nR1,tea,jam\nR2,jam,tea\nR3,ham,\nR4,tea,ham\n",
        "--layout baskets --header --ignore receipt",
    ),
    "no header": (text(LONG[1:]), "--id 1 --item 2"),
    "numbers only": (text(([n // 2, n % 7] for n in range(30)), " "), "--id 1 --item 2"),
    "a title": ("What we sold in March\n" + text(PLAIN), "--skip-rows 1"),
    "an odd header": (text([ODD_HEADER, *PLAIN]), "--header --layout baskets"),
    "a narrow header": ("who,what\n" + text(PLAIN), "--header --layout baskets"),
    "dates": (text([f"2024-01-{n % 28 + 1:02}", *basket] for n, basket in enumerate(BASKETS)), "--ignore 1"),
    "ids": (text([f"T{n * 7}", *basket] for n, basket in enumerate(PLAIN)), "--ignore 1"),
    "hexadecimal ids": ("a3f9c2,milk,tea\nb7e1d0,milk\n9c44aa,jam,tea\nffe012,tea\n", "--ignore 1"),
    "ids last": ("a,1\nb,1\na,2\nb,2\nc,3\n", "--id 2 --item 1"),
    "lists in cells": (text([",".join(basket)] for basket in PLAIN), "--split ,"),
    "words in cells": ("TID,Items\n1,milk bread\n2,milk jam\n3,jam tea\n", "--split ' '"),
    "lists beside others": ('order,shop,items\n1,a,"tea, jam"\n2,a,"tea, ham"\n', "--id order --item items --split ,"),
    "brackets": ("{milk,bread}\n{milk}\n{jam,milk}\n", "--trim " + shlex.quote("[]{}'\"")),
    "two separators": ("a;b,c\na;b,d\n", "--separator ';'"),
    "no header, and prices": ("10,tea,3,8.0\n10,jam,1,2.5\n11,tea,2,8.0\n11,ham,1,3.0\n", "--id 1 --item 2"),
    "subtotals": ("order,item\n1,tea\n1,jam\n1 Total,\n2,tea\n2 Total,\n3,jam\n", "--skip-empty"),
    "a footer": ("order,item\n1,tea\n1,jam\n2,tea\nPrinted on 1 May,\n", "--skip-empty"),
    "quantities": ("order,tea,jam\n1,2,1\n2,0,3\n3,1,0\n", "--quantities"),
    "flags only": (text(ONEHOT[1:]), "--layout onehot --no-header"),
}


def offers_for(data, **options):
    with pytest.raises(Ambiguous) as caught:
        xrm.read_baskets(data, **options)
    return caught.value.offers


@pytest.mark.parametrize("kind", DOUBTS)
def test_the_right_offer_comes_first_and_every_offer_gives_its_preview(kind, cli, file):
    content, right = DOUBTS[kind]
    path = file(content, "data.csv")
    status, _, err = cli("mine", "apriori", path)
    assert status == 2
    assert re.findall(r"(?m)^  (--.*?)   if ", err)[0] == right
    status, _, err = cli("mine", "apriori", path, "--min-count", "99", *shlex.split(right))
    assert status == 0, err
    for offer in offers_for(path):
        baskets = xrm.read_baskets(path, **offer.options)
        assert offer.preview == Preview(len(baskets), len(baskets.items), tuple(baskets.lists[0]))


@pytest.mark.parametrize(
    ("content", "preview"),
    [
        (ORDER_LINES, "3 baskets, 4 items; first basket: 'Blue Ink', 'Courier', 'Goose Quill'"),
        (COMMAS_IN_NAMES, "4 baskets, 4 items; first basket: 'Ink, Blue', 'Quill, Black'"),
        (OWN_NAMES, "5 baskets, 3 items; first basket: 'ink', 'quill'"),
    ],
    ids=["order lines", "commas", "own names"],
)
def test_previews(content, preview, file):
    offers = offers_for(file(content))
    assert str(offers[0].preview) == preview
    assert not any("split" in offer.options for offer in offers)


def test_an_offer_keeps_the_values_of_a_repeatable_option(file):
    path = file("note,day,a,b\nx,2024-03-01,u,v\ny,2024-03-02,u,w\n")
    assert offers_for(path, layout="table", ignore="note")[0].options == {"ignore": ("note", "day")}


def test_a_fault_that_fails_every_offer_is_reported_instead(file):
    rows = "".join(f"{n // 2},{'ab'[n % 2]},1.5\n" for n in range(2000))
    with pytest.raises(xrm.InputError, match="line 2002: 4 cells"):
        xrm.read_baskets(file(f"order,item,price\n{rows}9,nuts,bolts,2.5\n"))


@pytest.mark.parametrize("item", ["b", '"b\nc"'])
def test_figures_of_the_first_rows_say_so(item, file, monkeypatch):
    monkeypatch.setattr(advice, "TRIAL_BYTES", 300)
    path = file("order,item,price\n" + "".join(f"{n},a,1.5\n{n},{item},2.5\n" for n in range(100)))
    preview = offers_for(path)[0].preview
    assert preview.rows < 50
    assert preview.baskets == preview.rows // 2  # the header is one of the rows
    assert f"in the first {preview.rows} rows" in str(preview)


def test_a_large_frame_is_tried_on_its_first_rows():
    numbers = pl.int_range(100_000, eager=True)
    preview = offers_for(pl.DataFrame({"order": numbers // 2, "item": numbers % 2, "price": 1.5}))[0].preview
    assert (preview.rows, preview.baskets) == (87_381, 43_691)


def test_verify_tries_its_offers_too(file):
    document = xrm.mine("apriori", file(ORDER_LINES, "old.csv"), id="order_id", item="line_name", min_count=1)
    renamed = file(ORDER_LINES.replace("order_id", "invoice"), "new.csv")
    with pytest.raises(xrm.InputError, match="no column 'order_id'"):
        xrm.verify(document, renamed)
    document = xrm.mine("apriori", xrm.read_baskets(renamed, id="invoice", item="line_name").lists, min_count=1)
    with pytest.raises(Ambiguous) as caught:
        xrm.verify(document, renamed)
    assert xrm.verify(document, renamed, **caught.value.offers[0].options) == []


def test_missing_values_among_flags_are_unset(file):
    baskets = xrm.read_baskets(file("quill,ink,wax\n1.0,1.0,NaN\n1.0,NaN,0.0\n1.0,1.0,1.0\n0.0,1.0,NaN\n"))
    assert baskets.lists.to_list() == [["ink", "quill"], ["quill"], ["ink", "quill", "wax"], ["ink"]]


def test_no_encoding_is_guessed(cli, file):
    status, _, err = cli("mine", "apriori", file("订单,商品\n1,毛笔\n1,墨水\n".encode("gbk")))
    assert status == 2
    assert "line 1: this is not utf-8 text. Add --encoding with the encoding that the file was saved in" in err
    assert not re.search(r"cp\d|latin|gbk|utf-16", err)


@pytest.mark.parametrize("format", ["xrm", "pmml", "csv", "parquet", "mlxtend", "spmf"])
def test_a_result_is_no_data(format, tmp_path):
    document = xrm.mine("apriori", [["1", "2"], ["1", "2"], ["1"]], min_count=1)
    path = tmp_path / f"result.{format}"
    xrm.convert(document, path, to=format if format in ("mlxtend", "spmf") else None)
    with pytest.raises(xrm.InputError, match="is a result, not data"):
        xrm.read_baskets(path)


@pytest.mark.parametrize(
    "content",
    [
        "[\n[{'quill'}, {'ink'}, 0.75],\n[{'wax'}, {'ink'}, 1.0]\n]\n",
        "(('quill',), ('ink',), 0.75)\n(('wax',), ('ink',), 1.0)\n",
        "==== Closed itemsets ====\n CLOSED : \n   1  #SUP: 5\n   GENERATOR(S) :\n    1 \n",
        "Rules found:\n  antecedents consequents  support\n  (quill)  (ink)  0.6\n  (quill, ink)  (wax)  0.4\n",
        "quill, (4) ----> ink, (4) conf(0.75)\nwax, (2) ----> ink, (4) conf(1.0)\n",
    ],
    ids=["lists", "tuples", "a report", "a frame", "arrows"],
)
def test_a_printed_result_is_no_data(content, file):
    with pytest.raises(xrm.InputError, match="is a result, not data"):
        xrm.read_baskets(file(content, "printed.txt"))


@pytest.mark.parametrize("content", ["<!DOCTYPE html>\n<p>a,b</p>", "<rows>\n<row>a,b</row>\n</rows>\n"])
def test_markup_is_no_data(content, file):
    for read in xrm.read_baskets, xrm.read_table:
        with pytest.raises(xrm.InputError, match="is XML or HTML"):
            read(file(content))


@pytest.mark.parametrize("line", ["<a> <knows> <b>", "age <= 30,pay <= 9", "support,lift,tea"])
def test_items_may_look_a_little_like_results(line, file):
    assert len(xrm.read_baskets(file(f"{line}\n{line}\n"))) == 2


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("Groceries_dataset.csv", {"id": ("Member_number", "Date"), "item": "itemDescription"}),
        ("Groceries.xlsx", {"id": ("Member_number", "Date"), "item": "itemDescription"}),
        ("online_retail_2010-12-01.csv", {"id": ("InvoiceNo",), "item": "Description"}),
        ("mushrooms.csv", {"layout": "table"}),
        ("titanic.csv", {"layout": "table", "ignore": ("PassengerId", "Name")}),
    ],
)
def test_the_first_offer_for_public_files(name, right, public_data):
    assert offers_for(public_data / "baskets" / name)[0].options == right
