import csv
import gzip
import io
import json
import random
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import xrm
from tests.samples.baskets import BASKETS, ITEMS, LONG, ONEHOT, PADDED, SALES, WIDTH, text


def read(data, **options):
    return xrm.read_baskets(data, **options).lists.to_list()


def frame(rows):
    return pl.DataFrame(rows[1:], schema=rows[0], orient="row")


def saved(write):
    out = io.BytesIO()
    write(out)
    return out.getvalue()


def arff(rows):
    head = "".join(f"@ATTRIBUTE '{name}' {{0,1}} % an item\n" for name in rows[0])
    return f"% a shop\n@RELATION shop\n{head}@DATA\n{text(rows[1:])}"


FILES = {
    "baskets": lambda: text(BASKETS),
    "semicolons": lambda: text(BASKETS, ";"),
    "tabs": lambda: text(BASKETS, "\t"),
    "bars": lambda: text(BASKETS, "|"),
    "quoted": lambda: text(BASKETS, quoting=csv.QUOTE_ALL),
    "quoted by spaces": lambda: text(BASKETS, " "),
    "spaces around": lambda: text(BASKETS, quoting=csv.QUOTE_ALL).replace('","', ' " , "'),
    "BOM and blank lines": lambda: "\ufeff" + text(BASKETS).replace("\r\n", "\n\n"),
    "old Mac lines": lambda: text(BASKETS, lineterminator="\r"),
    "repeats": lambda: text(basket * 2 for basket in BASKETS),
    "padded": lambda: text([*PADDED, [""] * WIDTH]),
    "numbered header": lambda: text([[f"Item {n + 1}" for n in range(WIDTH)], *PADDED]),
    "pandas' own CSV": lambda: pd.DataFrame(PADDED).replace("", None).to_csv(),
    "row numbers": lambda: text([n + 1, *basket] for n, basket in enumerate(BASKETS)),
    "gzip": lambda: gzip.compress(text(BASKETS).encode()),
    "SPMF": lambda: (
        "".join(f"@ITEM={n}={item}\n" for n, item in enumerate(ITEMS))
        + text(([ITEMS.index(i) for i in b] for b in BASKETS), " ")
    ),
    "long": lambda: text(LONG),
    "long under a title": lambda: "Sales in March\n\n" + text(LONG, ";"),
    "long with Excel's hint": lambda: "sep=;\n" + text(LONG, ";"),
    "long with bare quotes": lambda: text(LONG).replace('"12"" wheel"', '12" wheel'),
    "long, joined": lambda: text(LONG[:50]) + ",\n" + text([LONG[0], *LONG[50:]]),
    "long Parquet": lambda: saved(frame(LONG).write_parquet),
    "long workbook": lambda: saved(frame(LONG).write_excel),
    "lists in Parquet": lambda: saved(pl.DataFrame({"id": range(len(BASKETS)), "things": BASKETS}).write_parquet),
    "one-hot": lambda: text(ONEHOT),
    "one-hot words": lambda: frame(ONEHOT).cast(pl.Boolean).to_pandas().to_csv(),
    "one-hot, index last": lambda: text([[*ITEMS, ""], *([*row, n] for n, row in enumerate(ONEHOT[1:]))]),
    "one-hot blanks": lambda: text([ITEMS, *(["x" if cell else "" for cell in row] for row in ONEHOT[1:])]),
    "one-hot workbook": lambda: saved(frame(ONEHOT).cast(pl.Boolean).write_excel),
    "JSON": lambda: json.dumps(BASKETS, indent=2),
    "JSON Lines": lambda: "".join(json.dumps(basket) + "\n" for basket in BASKETS),
    "JSON records": lambda: frame(LONG).write_json(),
    "JSON Lines of records": lambda: frame(LONG).write_ndjson(),
    "pandas' own JSON": lambda: frame(LONG).to_pandas().to_json(),
    "pandas' own Parquet": lambda: saved(frame(LONG).to_pandas().rename(index=lambda n: n * n).to_parquet),
    "one-hot ARFF": lambda: arff([[name.replace("'", "") for name in ITEMS], *ONEHOT[1:]]),
}
OBJECTS = {
    "lists": lambda: BASKETS,
    "generators": lambda: (iter(basket) for basket in BASKETS),
    "a mapping": lambda: dict(enumerate(map(set, BASKETS))),
    "a polars series": lambda: pl.Series(BASKETS),
    "a pandas series": lambda: pd.Series(BASKETS),
    "polars": lambda: frame(LONG),
    "lazy polars": lambda: frame(LONG).lazy().with_columns(pl.col("item").cast(pl.Categorical)),
    "pandas": lambda: frame(LONG).to_pandas(),
    "padded pandas": lambda: pd.DataFrame(PADDED).replace("", None),
    "one-hot pandas": lambda: frame(ONEHOT).to_pandas().astype(bool),
    "an index of ids": lambda: frame(LONG).to_pandas().set_index("order"),
    "an index of others": lambda: frame(LONG).to_pandas().rename_axis("line"),
    "a crosstab": lambda: pd.crosstab(*frame(LONG).to_pandas().rename(columns={"order": "Bon"}).T.iloc),
    "sparse pandas": lambda: frame(ONEHOT).to_pandas().astype(pd.SparseDtype(bool, False)),
    "sets in pandas": lambda: pd.DataFrame({"things": list(map(frozenset, BASKETS))}),
    "numbers among text": lambda: frame(LONG).to_pandas().astype(object).replace({"order": {"001": 1}}),
    "an index of ids and items": lambda: frame(LONG).to_pandas().set_index(["order", "item"]),
    "an index of dates": lambda: pd.DataFrame({"things": BASKETS}, index=pd.to_datetime(["2024-01-01"] * len(BASKETS))),
    "a mapping of mappings": lambda: {f"t{n}": dict.fromkeys(basket, 1) for n, basket in enumerate(BASKETS)},
    "records": lambda: frame(LONG).to_dicts(),
    "columns": lambda: frame(LONG).to_dict(as_series=False),
    "Arrow": lambda: pa.table(frame(LONG)),
    "Arrow lists": lambda: pa.array(BASKETS),
}


@pytest.mark.parametrize("kind", [*FILES, *OBJECTS])
def test_every_layout_and_container_gives_the_same_result(kind, file):
    def data():
        return file(FILES[kind](), "data") if kind in FILES else OBJECTS[kind]()

    expected = [[item.replace("'", "") for item in basket] for basket in BASKETS] if "ARFF" in kind else BASKETS
    assert read(data()) == expected
    ours, plain = (xrm.mine("apriori", each, min_count=1) for each in (data(), expected))
    assert ours.queries.equals(plain.queries)
    assert ours.rules.equals(plain.rules)
    recorded = xrm.BasketOptions.from_parameters(ours.provenance[0].parameters)
    assert xrm.read_baskets(data(), recorded).lists.to_list() == expected


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text(LONG).encode())))
    assert "62 baskets" in cli("mine", "apriori", "-", "--min-count", "9").err


def test_ids_are_text_and_rows_may_be_unsorted(file):
    rows = "who,day,what\n17850.0,1,a\n17850,1,b\n17850.0,2,c\n 17850.0 ,1,d\n9,1,\n"
    assert read(file(rows), id=["WHO", "day"], item="what") == [["a", "d"], ["b"], ["c"], []]


@pytest.mark.parametrize("rows", ["a,b\n1,0\n0,0\n\n0,1\n,\n", "a,b\n1,\n,\n\n,1\n"])
def test_a_one_hot_row_with_nothing_set_counts(rows, file):
    assert read(file(rows)) == [["a"], [], ["b"]]


TABLE = "name;age;zip;pets\n" + "".join(f"n{n};{n},5;0{n}7;{n % 2}\n" for n in range(8)) + "x;NA;;1\n"


def test_a_table_is_binned_and_new_data_gets_the_same_bins(file):
    baskets = xrm.read_baskets(file(TABLE), layout="table", ignore="name", bins=2)
    assert baskets.lists[0].to_list() == ["age=[-inf,4.5)", "pets=0", "zip=007"]
    assert baskets.lists[8].to_list() == ["age=NA", "pets=1"]
    later = "name;age;zip;pets\n" + "".join(f"y;{90 + n};;{n}\n" for n in range(9))
    recorded = xrm.BasketOptions.from_parameters(baskets.options.parameters())
    assert xrm.read_baskets(file(later), recorded).lists[7].to_list() == ["age=[4.5,inf)", "pets=7"]
    assert read(file(TABLE), layout="table", column="age", cuts="age=1,7")[3] == ["age=[1,7)"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\ncafé,b\n".encode("cp1252"), {}, "line 2: .*encoding="),
        ("a,b\n".encode("utf-16-le"), {}, "line 1: .*encoding="),
        ("a,b\n", {"encoding": "klingon"}, "not a known text encoding"),
        ('a,b\n"c,d\ne,f\n', {}, "line 2: a quote is not closed"),
        (text(LONG[:2] + LONG[1:] * 30) + "9,nuts,bolts\n", {}, rf"line {30 * len(LONG) - 27}: 3 cells"),
        ("order,item\n1,a\n2,nuts,bolts\n3,b\n", {"id": "order", "item": "item"}, "line 3: 3 cells"),
        ("order,item\n1,a\n\n,b\n", {}, "line 4: 'order' is empty.*skip_missing_ids=True"),
        ("a,b\n1,0\n0,2\n", {"layout": "onehot"}, "line 3: the column 'b' holds '2'"),
        ("order,item\n1,a\n#REF!,b\n", {}, "line 3: 'order' is empty or marked as missing"),
        ("order,item\n1,a\nn/a,b\n", {}, "line 3: 'order' is empty or marked as missing"),
        ("a,b,c\n" + "1,0,1\n" * 12 + "#VALUE!,1,0\n", {}, "line 14: the column 'a' holds '#VALUE!'"),
        ("order,item\n1,a\nNULL,b\n", {}, "line 3: 'order' is empty"),
        ("n\n" + "".join(f"{n}kg\n" for n in range(9)), {"layout": "table", "cuts": "n=4"}, "line 2: .*'0kg'"),
        ('[{"id": 1, "items": [{"sku": "a"}]}]', {}, "the column 'items' holds records"),
        ('{"kunde": [1, 1, 2], "ware": ["a", "b", "c"]}', {}, "id='kunde', item='ware'"),
        (b"SQLite format 3\0", {}, "is a database"),
        ("a,a\n1,0\n0,1\n", {}, "several columns are called 'a'"),
        (SALES, {"id": "Membr", "item": "Thing"}, "did you mean 'Member'"),
        (SALES, {"layout": "table"}, "holds dates"),
        ("k;n\n" + "".join(f"a;{n},000\n" for n in range(1, 9)), {"layout": "table"}, "line 2: .*decimal="),
        ("```csv\na,b\n```\n", {}, "Markdown fence"),
        ("a,b\n# Exported: today\na\nb\na,b\n", {}, "line 2.*may be a title"),
        ("w,h\nkg,cm\n" + "1,2\n" * 9, {"layout": "table"}, "line 2 holds units"),
        (text(LONG) + "Total,190\n", {}, "holds totals"),
        ("order,item\n-----,----\n1,a\n2,b\n", {}, "line 2 holds units, a ruler"),
        ("a,b,2024-03-02\nc,2024-03-03\nc,d,e,2024-03-04\n", {}, "lines end in dates"),
        ("1,apple\n1,pear\n2,apple\n", {"layout": "table"}, "line 1 may be a header or data"),
        ("1 -1 2 -1 -2\n", {}, "SPMF sequences"),
        (b"PAR1\0\0", {}, "damaged Parquet"),
        (b"PK\3\4junk", {}, "workbook"),
        ("@relation r\n@attribute a {x}\n@data\ny\n", {}, "ARFF.*line 4"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_the_place_and_the_cause(content, options, message, file):
    with pytest.raises(xrm.InputError, match=f"(?s){message}"):
        read(file(content), **options)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("order,item\n" + "".join(f"{n},{item}\n" for item in "ab" for n in range(3000)), {}, [["a", "b"]] * 3000),
        ("milk tea\n1 TRUE FALSE\n2 TRUE TRUE\n3 FALSE TRUE\n", {}, [["milk"], ["milk", "tea"], ["tea"]]),
        ("pay,car\n31,0\n52,1\n47,1\n", {"layout": "table", "ignore": "car"}, [["pay=31"], ["pay=52"], ["pay=47"]]),
        (
            "pay,car\n31,0\n52,1\n47,1\n",
            {"layout": "table"},
            [["car=0", "pay=31"], ["car=1", "pay=52"], ["car=1", "pay=47"]],
        ),
        ("Transactions\na,b\nb\n", {}, [["a", "b"], ["b"]]),
        ("TID,Items\nT1,a,b\nT2,a\nT3,c,b,a\n", {}, [["a", "b"], ["a"], ["a", "b", "c"]]),
        ("order,item\n", {}, []),
        ("a,NA,NA\nb,a,NA\nc,b,a\n", {}, [["a"], ["a", "b"], ["a", "b", "c"]]),
        ("order,item\n1,a\n1,-\nx,b\n", {"missing": ["-", "x"], "skip_missing_ids": True}, [["a"]]),
        ("customer,item\nAnn Lee,a\nMary Jo Smith,\n", {}, [["a"], []]),
        ("[]", {}, []),
        ("n\n1\n20\n", {"layout": "table", "cuts": {"n": "18"}}, [["n=[-inf,18)"], ["n=[18,inf)"]]),
        ("order,item\nNA,a\nDE,b\n", {}, [["a"], ["b"]]),
        ("order,item\n1,a\n,b\n2,c\n", {"fill_ids": True}, [["a", "b"], ["c"]]),
        ("order,item\n1,a\n1 Total,\n2,\n", {"skip_empty": True}, [["a"]]),
        ("order,a,b\n1,2,0\n2,-1,0.5\n", {"quantities": True}, [["a"], ["b"]]),
        ("a,b\n,\n1,1\n,\n1,\n", {"layout": "onehot"}, [[], ["a", "b"], [], ["a"]]),
        ("h\n08\n14\n", {"layout": "table", "cuts": {"h": [12]}}, [["h=[-inf,12)"], ["h=[12,inf)"]]),
        ("p\n$8.50\n-$9\n$14\n", {"layout": "table", "cuts": "p=0"}, [["p=[0,inf)"], ["p=[-inf,0)"], ["p=[0,inf)"]]),
        ("n\n\uff17\n9\n", {"layout": "table", "cuts": "n=8"}, [["n=[-inf,8)"], ["n=[8,inf)"]]),
        (",0,1\n0,a,b\n1,a,\n", {}, [["a", "b"], ["a"]]),
        (",a,b\n0,1,0\n1,0,1\n", {}, [["a"], ["b"]]),
        ("\ufefforder,item\n1,a\n\ufefforder,item\n2,b\n", {}, [["a"], ["b"]]),
        (
            'n,tags\n1,"u, v"\n9,\n',
            {"layout": "table", "split": ",", "cuts": "n=5"},
            [["n=[-inf,5)", "tags=u", "tags=v"], ["n=[5,inf)"]],
        ),
        ("['a', 'b']\n['a']\n", {"trim": "[]'"}, [["a", "b"], ["a"]]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_small_and_odd_files(content, options, expected, file):
    assert read(file(content), **options) == expected


def test_pandas_without_pyarrow(monkeypatch):
    def refuse(frame):
        raise ModuleNotFoundError("pyarrow")

    monkeypatch.setattr(pl, "from_pandas", refuse)
    assert read(pd.DataFrame({"order": pd.array([1, 1, 2]), "item": ["a", None, "b"]})) == [["a"], ["b"]]


def test_items_that_differ_in_case_are_pointed_out(caplog):
    assert read([["Oat milk", "oat\xa0milk"]], fold_case=True) == [["oat milk"]]
    assert not caplog.text
    assert read([["Milk", "milk"]]) == [["Milk", "milk"]]
    assert "'Milk' and 'milk' differ only in letter case" in caplog.text


def test_markers_and_lists_taken_as_items_are_pointed_out(caplog):
    read([["NULL", "a"]])
    assert "add missing='NULL'" in caplog.text
    assert read(["a,b", "c"], split=",") == [["a", "b"], ["c"]]
    read([["a;b"], ["a;c"]])
    assert "add split=';'" in caplog.text


def test_pandas_types_that_arrow_lacks():
    people = pd.DataFrame(
        {"age": pd.cut([20, 60], [0, 40, 99]), "since": pd.period_range("2024-01", periods=2, freq="M")}
    )
    assert read(people, layout="table") == [["age=(0, 40]", "since=2024-01"], ["age=(40, 99]", "since=2024-02"]]


def test_a_pandas_index():
    days = pd.DataFrame({"items": ["a,b", "a"]}, index=pd.to_datetime(["2024-01-01"] * 2))
    assert read(days, split=",") == [["a", "b"], ["a"]]
    sales = pd.DataFrame({"order_id": [1, 1], "item": ["a", "b"], "qty": [5, 6]})
    assert (
        read(sales.set_index("order_id"), item="item") == read(sales.set_axis(["x", "y"]), id=1, item=2) == [["a", "b"]]
    )
    assert read(pd.DataFrame({"a": [1, 0]}, index=["x", "y"])) == [["a"], []]
    assert read({"order": {0: 1, 1: 1, 2: 2}, "item": {2: "c", 0: "a", 1: "b"}}) == [["a", "b"], ["c"]]


def test_a_file_without_a_separator_settles_none(file, tmp_path):
    file("tea\nice tea\n", "1.csv"), file("ice tea,jam\n", "2.csv")
    assert read(tmp_path / "*.csv") == [["tea"], ["ice tea"], ["ice tea", "jam"]]
    file("a b\nb c\n", "1.txt"), file("a 1,5l\nb\n", "2.txt")
    assert read(tmp_path / "*.txt")[2] == ["1,5l", "a"]


def test_another_encoding_on_request(file):
    assert read(file(text(BASKETS).encode("utf-16")), encoding="utf-16") == BASKETS


@pytest.mark.parametrize(
    "data",
    [
        ["bread,milk"],
        [[True, False]],
        5,
        [{"a": 1}, ["a"]],
        [(1, ["a"])],
        np.eye(2),
        [[1, 0, 0], [0, 1, 1]],
        pd.DataFrame(LONG).groupby(0)[1],
    ],
)
def test_objects_that_are_not_baskets(data):
    with pytest.raises(xrm.InputError):
        read(data)


def test_plain_basket_files_are_not_doubted(file):
    rng = random.Random(2)
    for _ in range(200):
        items = rng.choice(
            [
                list("abcdefgh"),
                list(map(str, range(12))),
                [f"item{n}" for n in range(9)],
                ["milk", "bread", "jam", "tea", "eggs"],
            ]
        )
        baskets = [sorted(rng.sample(items, rng.randint(1 + (n < 2), 5))) for n in range(rng.randint(5, 30))]
        assert read(file(text(baskets, rng.choice(", ")))) == baskets


def test_many_items_need_no_dense_matrix(file):
    path = file("".join(f"i{n},i{n * 7 % 100_000},i{n // 2}\n" for n in range(100_000)))
    xrm.read_baskets(path)  # so that loading the kernel is not measured
    tracemalloc.start()
    baskets = xrm.read_baskets(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(baskets), len(baskets.items)) == (100_000, 100_000)
    assert peak < 50e6


@pytest.mark.parametrize(
    ("name", "options", "baskets", "items"),
    [
        ("baskets/groceries.csv", {}, 9835, 169),
        ("baskets/Groceries_dataset.csv", {"id": ["Member_number", "Date"], "item": "itemDescription"}, 14963, 167),
        ("baskets/Groceries_dataset.csv", {"id": "Member_number", "item": "itemDescription"}, 3898, 167),
        ("baskets/Market_Basket_Optimisation_padded.csv", {}, 7501, 119),
        ("baskets/online_retail_2010-12-01.csv", {"id": "InvoiceNo", "item": "StockCode"}, 143, 1351),
        ("baskets/basket_analysis.csv", {}, 999, 16),
        ("baskets/mushrooms.csv", {"layout": "table"}, 8124, 119),
        ("baskets/titanic.csv", {"layout": "table", "column": ["Survived", "Pclass", "Sex", "Age"]}, 891, 11),
        ("baskets/supermarket.arff", {}, 4627, 124),
        ("baskets/contextPasquierWithNames.txt", {}, 5, 5),
        ("fimi/chess.dat", {}, 3196, 75),
        ("fimi/mushroom.dat", {}, 8124, 119),
        ("fimi/retail.dat", {}, 88162, 16470),
        ("fimi/T10I4D100K.dat", {}, 100_000, 870),
        ("fimi/connect.dat", {}, 67557, 129),
        ("fimi/BMS-WebView-2.dat", {}, 77512, 3340),
    ],
)
def test_public_files(name, options, baskets, items, public_data):
    found = xrm.read_baskets(public_data / name, **options)
    assert (len(found), len(found.items)) == (baskets, items)
