"""Workbooks: cells that hold no plain value, and small files that would take all memory."""

import subprocess
import sys
import zipfile
from datetime import date

import pytest
import xlsxwriter

import xrm

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def archive(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, text in parts.items():
            packed.writestr(name, text)
    return path


def xlsx(path, rows, shared=""):
    link = f'<Relationship Id="a" Type="{LINKS}/worksheet" Target="worksheets/s.xml"/>'
    root = f'<Relationship Id="a" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>'
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets><sheet name="S" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{link}</Relationships>",
        "xl/sharedStrings.xml": f'<sst xmlns="{MAIN}"><si><t>{shared}</t></si></sst>',
        "xl/worksheets/s.xml": f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>',
    }
    return archive(path, parts)


def ods(path, rows):
    table = f'<table:table table:name="S">{rows}</table:table>'
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content>{table}</office:document-content>",
    }
    return archive(path, parts)


def word(cell, text):
    return f'<c r="{cell}" t="inlineStr"><is><t>{text}</t></is></c>'


def with_far_cell(path, cell):
    return xlsx(path, f"<row>{word('A1', 'tea')}{word('B1', 'jam')}</row><row>{word(cell, 'x')}</row>")


def repeated(path, rows, columns):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" office:value="1"/>'
    return ods(path, f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>')


RUNAWAYS = {
    "far cell": lambda path: with_far_cell(path, "XFD1048576"),
    "low cell": lambda path: with_far_cell(path, "Z1048576"),
    "stray cell": lambda path: with_far_cell(path, "D1048576"),
    "one long text in many cells": lambda path: xlsx(path, '<row><c t="s"><v>0</v></c></row>' * 2500, "x" * 30_000),
    "repeated ods rows": lambda path: repeated(path, 1_000_000, 4),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_small_file_that_would_run_away_is_refused(name, tmp_path):
    with pytest.raises(xrm.InputError, match="save the sheet as CSV"):
        xrm.read_baskets(RUNAWAYS[name](tmp_path / "book"))


@pytest.mark.skipif(sys.platform != "linux", reason="caps on memory differ between systems")
def test_the_refusal_holds_under_a_cap_on_memory(tmp_path):
    path = with_far_cell(tmp_path / "book.xlsx", "Z1048576")
    command = 'ulimit -d 1000000; exec "$0" -m xrm mine apriori "$1"'
    ran = subprocess.run(["sh", "-c", command, sys.executable, path], capture_output=True, text=True, check=False)
    assert ran.returncode == 2
    assert "stray cells" in ran.stderr


def test_a_low_cell_in_a_narrow_sheet_is_read(tmp_path):
    path = with_far_cell(tmp_path / "book", "A50000")
    assert xrm.read_baskets(path, layout="baskets", header=False).lists.to_list() == [["jam", "tea"], ["x"]]


def test_ods(tmp_path):
    assert xrm.read_table(repeated(tmp_path / "book", 2, 1), header=False).column(0).to_list() == ["1", "1"]


def with_formula(path, cell):
    header = word("A1", "order") + word("B1", "item") + word("C1", "note")
    return xlsx(path, f"<row>{header}</row><row>{word('A2', 'a')}{word('B2', 'tea')}{cell}</row>")


@pytest.mark.parametrize("result", ["", "<v/>", "<v></v>"])
def test_a_formula_without_its_result_is_an_error_if_its_column_is_read(result, tmp_path):
    path = with_formula(tmp_path / "book", f'<c r="C2"><f>UPPER("jam")</f>{result}</c>')
    assert xrm.read_baskets(path, id="order", item="item").lists.to_list() == [["tea"]]
    with pytest.raises(xrm.InputError, match="no result is saved for 1 formula, in 'C2'"):
        xrm.read_baskets(path, id="order", item="note")


def test_a_formula_may_give_empty_text(tmp_path):
    path = with_formula(tmp_path / "book", '<c r="C2" t="str"><f>""</f><v></v></c>')
    assert xrm.read_baskets(path, id="order", item="note").lists.to_list() == [[]]


def test_the_zeros_that_xlsxwriter_saves_for_formulas_are_no_results(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book") as book:
        book.add_worksheet().write_column(0, 0, ["tea", '=UPPER("jam")'])
    with pytest.raises(xrm.InputError, match="'A2'"):
        xrm.read_baskets(tmp_path / "book")


def test_a_formula_without_its_result_is_an_error_in_a_large_sheet_too(tmp_path, monkeypatch):
    monkeypatch.setattr("xrm.data.tables.delimited._BYTES_WORTH_A_KERNEL", 1)
    path = with_formula(tmp_path / "book", '<c r="C2"><f>UPPER("jam")</f></c>')
    with pytest.raises(xrm.InputError, match="no result is saved for 1 formula, in 'C2'"):
        xrm.read_baskets(path, layout="baskets", header=False)


def test_an_error_value_is_pointed_out(tmp_path, caplog):
    path = with_formula(tmp_path / "book", '<c r="C2" t="e"><f>1/0</f><v>#DIV/0!</v></c>')
    assert xrm.read_baskets(path, id="order", item="note").lists.to_list() == [[]]
    assert "#DIV/0! in C2" in caplog.text


def test_rules_about_days_verify_on_the_csv_file(tmp_path, file):
    with xlsxwriter.Workbook(tmp_path / "days.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["day", date(2020, 1, 1), date(2020, 1, 1)])
        sheet.write_column(0, 1, ["weather", "rain", "rain"])
    document = xrm.mine("apriori", tmp_path / "days.xlsx", layout="table", column=["day", "weather"], min_count=1)
    assert ["day=2020-01-01"] in document.rules["antecedent"].to_list()
    assert xrm.verify(document, file("day,weather\n2020-01-01,rain\n2020-01-01,rain\n", "days.csv")) == []
