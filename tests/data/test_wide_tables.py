"""Tables whose columns are read in several stacks."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import xrm
from xrm.data.tables import stacks

IS_SET = np.random.default_rng(0).random((20, 30)) < 0.3
TYPES = [pl.Boolean, pl.Int8, pl.Float64, pl.String]


@pytest.fixture(autouse=True)
def small_stacks(monkeypatch):
    monkeypatch.setattr(stacks, "_CELLS_PER_STACK", 50)


def flags():
    return pl.DataFrame(pl.Series(f"p{n}", column).cast(TYPES[n % 4]) for n, column in enumerate(IS_SET.T))


def test_one_hot_columns_of_mixed_types():
    expected = [sorted(f"p{n}" for n in np.flatnonzero(row)) for row in IS_SET]
    assert xrm.read_baskets(flags(), layout="onehot").lists.to_list() == expected


def test_a_stray_cell_is_placed():
    frame = flags()
    frame[7, "p17"] = 5
    with pytest.raises(xrm.InputError, match="row 8: the column 'p17' holds '5'"):
        xrm.read_baskets(frame, layout="onehot")


def test_attribute_columns_of_mixed_types():
    words = [("false", "true"), "01", "01", ("false", "true")]
    expected = [sorted(f"p{n}={words[n % 4][int(cell)]}" for n, cell in enumerate(row)) for row in IS_SET]
    assert xrm.read_baskets(flags(), layout="table").lists.to_list() == expected


@pytest.mark.parametrize("dtype", [bool, np.uint8])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_pandas_frame_of_one_type_with_an_index(dtype, order):
    orders = pd.Index([f"o{n}" for n in range(len(IS_SET))], name="order")
    frame = pd.DataFrame(np.array(IS_SET, dtype, order=order), orders, copy=False).add_prefix("p")
    expected = [sorted(f"p{n}" for n in np.flatnonzero(row)) for row in IS_SET]
    assert xrm.read_baskets(frame).lists.to_list() == expected


def test_records_of_one_length_whose_fields_differ():
    records = [{"size": "big", "colour": "red"}, {"size": "small", "shape": "round"}]
    expected = [["colour=red", "size=big"], ["shape=round", "size=small"]]
    assert xrm.read_baskets(records, layout="table").lists.to_list() == expected
