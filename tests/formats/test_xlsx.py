"""Workbooks, as openpyxl opens them and as xrm reads them back."""

import io

import openpyxl
import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from tests.formats import awkward
from xrm.base import limits
from xrm.formats.common.workbooks import write_workbook

BASKETS = EXAMPLES / "baskets.xrm"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.xlsx"


def test_the_layout(path):
    document = xrm.mine("apriori", EXAMPLES / "baskets.csv", minsup=0.2, minconf=0.5)
    document.write(path)
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Rules", "Itemsets", "How it was made"]
    rules = book["Rules"]
    header, *rows = rules.iter_rows()
    assert [cell.value for cell in header[:6]] == list(document.rules.columns)
    assert [row[0].value for row in rows] == document.rules["antecedent"].list.join(", ").to_list()
    assert [row[3].value for row in rows] == pytest.approx(document.rules["confidence"].to_list())
    assert [cell.number_format for cell in rows[0][:6]] == ["@", "@", "0.0%", "0.0%", "#,##0.00", "#,##0"]
    assert (rules.auto_filter.ref, rules.freeze_panes) == (rules.dimensions, "A2")
    facts = dict(book["How it was made"].values)
    assert (facts["Baskets"], facts["Least confidence"], facts["Input"]) == (20, 0.5, "baskets.csv")
    assert facts["Made by"].endswith("apriori")


def test_cells_stay_text_and_read_back(path):
    document = awkward.mined(minconf=0.3)
    document.write(path)
    cells = [row[0] for row in openpyxl.load_workbook(path)["Itemsets"].iter_rows(min_row=2)]
    assert {cell.data_type for cell in cells} == {"s"}
    assert not any(cell.hyperlink for cell in cells)
    assert {"=1+1", "007", "@SUM(A1)", "1e3", "TRUE", "2020-01-01", "<r>&x</r>"} <= {cell.value for cell in cells}
    back = xrm.read(path)
    assert awkward.rule_counts(back) == awkward.rule_counts(document)
    assert back.is_listed.sum() == document.is_listed.sum()
    assert xrm.diff(document, back).is_empty()
    assert xrm.verify(back, awkward.BASKETS) == []


ROUNDED = pl.DataFrame({"antecedents": [["a"], []], "consequents": [["b"], ["a"]], "confidence": [0.667, 0.429], "Line": [1.5, None]})  # fmt: skip
DOCUMENTS = {
    "closed": lambda: awkward.mined(target="closed"),
    "itemsets": lambda: awkward.mined(rules=False),
    "nothing": lambda: xrm.mine("apriori", awkward.BASKETS, minsup=1.0),
    "rounded": lambda: xrm.read(ROUNDED),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_no_diff(path, name):
    document = DOCUMENTS[name]()
    document.write(path)
    back = xrm.read(path)
    assert xrm.diff(document, back).is_empty()
    assert back.referentials[0].size == document.referentials[0].size
    assert back.referentials[0].precision == document.referentials[0].precision
    assert back.query_table["closed"].sum() == document.query_table["closed"].sum()


def test_what_a_person_changed_is_what_comes_back(path):
    document = xrm.read(BASKETS)
    document.write(path)
    book = openpyxl.load_workbook(path)
    book["Rules"].delete_rows(2)
    book.save(path)
    assert xrm.diff(document, path)["change"].to_list() == ["removed"]
    book["Itemsets"]["C2"] = 19
    book.save(path)
    with pytest.raises(xrm.InvalidDocument):
        xrm.read(path)
    book["Rules"]["A1"] = "If"
    book.save(path)
    with pytest.raises(xrm.InputError, match="the sheet 'Rules' has no column 'antecedent'"):
        xrm.read(path)


def test_other_kinds_are_written_but_never_read_as_baskets(path):
    xrm.convert(EXAMPLES / "professors.xrm", path)
    assert openpyxl.load_workbook(path)["Rules"].max_row == 2
    with pytest.raises(xrm.InputError, match="gives back only itemsets"):
        xrm.read(path)


def test_past_the_limits_of_excel_the_old_file_stays(path, monkeypatch):
    path.write_text("old")
    with pytest.raises(xrm.InputError, match="32,767 characters"):
        xrm.mine("apriori", [["x" * 2**15]], min_count=1, rules=False).write(path)
    with pytest.raises(xrm.InputError, match=r"holds 1,048,575 rows .* would need 1,048,576"):
        write_workbook(io.BytesIO(), {"Table": pl.select(n=pl.int_range(2**20))})
    monkeypatch.setattr(limits, "SHEET_ROWS", 2)
    with pytest.raises(xrm.InputError, match="rows below its header"):
        xrm.convert(BASKETS, path)
    assert path.read_text() == "old"


def test_values_that_excel_has_no_number_for():
    table = pl.DataFrame({"id": [2**62 + 1, 7, 8], "conviction": [float("inf"), float("nan"), 2.5]})
    write_workbook(file := io.BytesIO(), {"Table": table})
    assert list(openpyxl.load_workbook(file).active.values)[1:] == [(str(2**62 + 1), "∞"), ("7", None), ("8", 2.5)]


@pytest.mark.parametrize("command", [["measures", BASKETS], ["apply", BASKETS, EXAMPLES / "baskets.csv"]])
def test_tables_of_commands(cli, path, command):
    assert cli(*command, "-o", path).status == 0
    assert cli(*command, "-o", path.with_suffix(".parquet")).status == 0
    expected = pl.read_parquet(path.with_suffix(".parquet"))
    header, *rows = openpyxl.load_workbook(path).active.values
    assert list(header) == expected.columns
    assert [row[header.index("confidence")] for row in rows] == pytest.approx(expected["confidence"].to_list())
