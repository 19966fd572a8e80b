"""Data goes in as pandas, polars or Arrow, and results come out in pandas as well as in polars."""

import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import xrm
from tests.conftest import EXAMPLES

ORDERS = {"order": [1, 1, 2, 2, 3], "item": ["tea", "jam", "tea", "jam", "tea"]}
READING = {"layout": "long", "id": "order", "item": "item"}
FRAMES = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "batch": pa.record_batch,
}


@pytest.mark.parametrize("library", FRAMES)
def test_any_frame_goes_in(library):
    frame = FRAMES[library]
    document = xrm.mine("apriori", frame(ORDERS), min_count=2, minconf=1, **READING)
    assert document.rules.select("antecedent", "consequent", "count").rows() == [(["jam"], ["tea"], 2)]
    assert xrm.verify(document, frame(ORDERS)) == []
    assert xrm.apply(document, frame({"order": [9], "item": ["jam"]}), **READING)["item"].to_list() == ["tea"]
    assert xrm.read_table(frame(ORDERS)).names == ["order", "item"]
    rules = frame(document.rules.to_dict(as_series=False))
    assert xrm.read(rules).rules["confidence"].to_list() == [1.0]


def test_every_result_comes_out_in_pandas():
    document = xrm.read(EXAMPLES / "baskets.xrm")
    results = [
        document.rules,
        document.queries,
        document.rules.clear(),
        xrm.measures(document),
        xrm.diff(document, xrm.remove(document, rules=[1])),
        xrm.apply(document, [["bread", "butter"]]),
    ]
    for frame in results:
        converted = xrm.to_pandas(frame)
        assert list(converted.columns) == frame.columns
        cells = converted.astype(object).where(converted.notna(), None)
        assert cells.to_dict("records") == frame.fill_nan(None).to_dicts()


def test_counts_stay_whole_and_can_be_subtracted():
    frame = pl.DataFrame({"some": [2**53 + 1, None], "all": pl.Series([1, 2], dtype=pl.UInt32), "closed": [True, None]})
    converted = xrm.to_pandas(frame)
    assert converted["some"].tolist() == [2**53 + 1, pd.NA]
    assert (converted["all"] - 2).tolist() == [-1, 0]
    assert converted["closed"].dtype == "boolean"


def test_pandas_needs_no_pyarrow():
    program = f"""
import sys
class WithoutPyarrow:
    def find_spec(name, path, target=None):
        if name == "pyarrow":
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, WithoutPyarrow)
import pandas, xrm
baskets = xrm.read_baskets(pandas.DataFrame({ORDERS}), **{READING})
print(xrm.to_pandas(baskets.lists.to_frame())["items"].tolist())
print(xrm.to_pandas(xrm.read({str(EXAMPLES / "baskets.xrm")!r}).queries).loc[2, "id"])
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "[['jam', 'tea'], ['jam', 'tea'], ['tea']]\nq3\n", run.stderr
