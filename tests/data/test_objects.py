"""Python's and pandas' objects, which are read in blocks and as whole matrices."""

import random

import numpy as np
import pandas as pd
import pytest

import xrm
from xrm.data.baskets import numbering
from xrm.data.tables import frames


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(frames, "_ITEMS_PER_BLOCK", 16)
    monkeypatch.setattr(numbering, "_BLOCK_CELLS", 8)
    monkeypatch.setattr(numbering, "_CELLS_PER_TASK", 32)


@pytest.mark.parametrize("collection", [list, set, iter, np.array])
def test_an_item_is_the_same_in_every_block_and_of_every_type(collection):
    rng = random.Random(0)
    numbers = [rng.sample(range(30), rng.randrange(5)) for _ in range(90)]
    kinds = [str] * 30 + [int] * 30 + [float] * 30
    baskets = [collection(list(map(kind, basket))) for kind, basket in zip(kinds, numbers, strict=True)]
    assert xrm.read_baskets(baskets).lists.to_list() == [sorted(map(str, basket)) for basket in numbers]


@pytest.mark.parametrize(("item", "fault"), [(True, "true and false"), (["a"], "not a list"), ("\ud800", "Unicode")])
def test_a_faulty_item_in_a_late_block_is_refused(item, fault):
    with pytest.raises(xrm.InputError, match=fault):
        xrm.read_baskets([["tea", "jam"]] * 50 + [[item]])


def test_baskets_that_only_start_with_zeros_and_ones_are_no_matrix():
    assert xrm.read_baskets([[0, 1]] * 600 + [["tea", 1]]).items.to_list() == ["0", "1", "tea"]


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [bool, "uint8", "float32", "Sparse[bool]", "Sparse[int]", "Sparse[float]"])
def test_a_one_hot_frame_of_one_type(dtype, order):
    flags = np.array([[1, 0, 1], [0, 0, 0], [0, 1, 1], [1, 0, 0]], order=order)
    frame = pd.DataFrame(flags, columns=["a", "b", "c"], copy=False).astype(dtype)
    assert xrm.read_baskets(frame).lists.to_list() == [["a", "c"], [], ["b", "c"], ["a"]]


@pytest.mark.parametrize("dtype", ["float32", "Sparse[float32]"])
def test_narrow_floats_keep_their_spelling_and_their_gaps(dtype):
    frame = pd.DataFrame({"x": [0.1, None], "y": [None, 2]}).astype(dtype)
    assert xrm.read_baskets(frame, layout="table").lists.to_list() == [["x=0.1"], ["y=2"]]


@pytest.mark.parametrize("data", [[{}], pd.DataFrame(index=[1, 2])])
def test_rows_without_columns_are_refused(data):
    with pytest.raises(xrm.InputError, match="there are no columns"):
        xrm.read_baskets(data)
