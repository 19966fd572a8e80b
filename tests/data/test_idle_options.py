"""No reading option is passed over: an option that could have no effect on the data is refused."""

from dataclasses import replace

import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES

RETURNS = "order,item,qty\n1,tea,1\n1,jam,1\nC2,tea,-1\nC2,jam,-1\n"
LONG = {"id": "order", "item": "item"}
LAYOUTS = {
    "baskets": ("a,b\na\n", {}),
    "long": (RETURNS, LONG),
    "onehot": ("a,b\n1,0\n1,1\n", {"layout": "onehot"}),
    "table": (RETURNS, {"layout": "table"}),
}
USERS = [
    ({"quantities": True}, ["onehot"]),
    ({"fill_ids": True}, ["long"]),
    ({"skip_missing_ids": True}, ["long"]),
    ({"split": ";"}, ["baskets", "long", "table"]),
    ({"bins": 2}, ["table"]),
    ({"decimal": ","}, ["table"]),
    ({"sheet": "March"}, []),
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_options_of_other_layouts(layout, file):
    content, needed = LAYOUTS[layout]
    path = file(content)
    for option, users in USERS:
        options = {**needed, **option, "layout": layout}
        if layout in users:
            assert len(xrm.read_baskets(path, **options)) >= 2
        else:
            with pytest.raises(xrm.InputError, match=f"{next(iter(option))}=.* does not apply"):
                xrm.read_baskets(path, **options)


@pytest.mark.parametrize(
    "options",
    [
        {**LONG, "column": "qty"},
        {**LONG, "ignore": "item"},
        {"layout": "table", "column": ["item", "qty"], "ignore": "qty"},
        {"layout": "table", "column": "item", "cuts": "qty=0"},
        {"layout": "table", "cuts": ["qty=0", "qty=1"]},
    ],
)
def test_options_that_undo_each_other(options, file):
    with pytest.raises(xrm.InputError, match="does not apply"):
        xrm.read_baskets(file(RETURNS), **options)


@pytest.mark.parametrize("option", [{"separator": ";"}, {"skip_rows": 1}, {"header": False}, {"encoding": "cp1252"}])
def test_options_for_text_on_other_containers(option, tmp_path):
    frame = pl.DataFrame({"order": [1, 1], "item": ["a", "b"]})
    frame.write_parquet(tmp_path / "data.parquet")
    for data in frame, tmp_path / "data.parquet":
        for read in xrm.read_baskets, xrm.read_table:
            with pytest.raises(xrm.InputError, match="does not apply"):
                read(data, **option)


def test_a_recorded_option_that_had_no_effect_is_no_obstacle(file):
    path = file(RETURNS, "returns.csv")
    document = xrm.mine("apriori", path, min_count=1, **LONG)
    step = document.provenance[0]
    stored = replace(document, provenance=(replace(step, parameters=(*step.parameters, ("quantities", "true"))),))
    for data in path, path.with_name("*.csv"), pl.read_csv(path):
        assert xrm.verify(stored, data) == []
    with pytest.raises(xrm.InputError, match="quantities=True does not apply"):
        xrm.verify(document, path, quantities=True)


@pytest.mark.parametrize("option", [{"layout": "long"}, {"sheet": "March"}])
def test_options_that_no_table_of_a_folder_takes(option):
    with pytest.raises(xrm.InputError, match=r"does not apply|has no effect"):
        xrm.count('constraint not Cust(cid: "nobody")', EXAMPLES / "shop", **option)
