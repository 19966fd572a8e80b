"""The guide's commands, on the first day of the real data that the guide's invented export stands in for."""

import re
import shutil

import polars as pl

from tests.conftest import ROOT
from tests.test_docs import run_in_this_process


def test_the_commands_run_on_online_retail(public_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").mkdir()
    shutil.copy(public_data / "baskets" / "online_retail_2010-12-01.csv", "examples/retail.csv")
    products = pl.read_csv("examples/retail.csv", infer_schema=False).select(pl.col("Description").str.strip_chars())
    last_words = pl.col("Description").str.extract(r"(\w+)\W*$").str.to_lowercase()
    products.with_columns(Shelf=last_words).write_csv("examples/retail-categories.csv")

    guide = (ROOT / "docs" / "shop.md").read_text()
    for command, expected in re.findall(r"(?m)^\$ (.*)\n(?=(.*))", guide):
        status, printed = run_in_this_process(command)
        assert bool(status) == expected.startswith("xrm: error"), f"$ {command}\n{printed}"
    assert "offers.xrm: matches the data" in printed
