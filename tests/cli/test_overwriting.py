"""No output replaces a file that the run reads."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import xrm
from tests.conftest import EXAMPLES

SHEET = '<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">{}</stylesheet>'
REFERENTIAL = "r(x):-Cust(cid:x)"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES / "shop", "shop")
    for name in ["baskets.xrm", "baskets.csv", "professors.xrm", "professors.txt"]:
        shutil.copy(EXAMPLES / name, name)
    Path("shop/Unused.csv").write_text("a,b\n1,2\n")
    Path("soft.csv").symlink_to("baskets.csv")
    Path("hard.csv").hardlink_to("baskets.csv")
    Path("table.csv").symlink_to("shop/Sale.csv")
    Path("names.arff").write_text("@relation r\n")
    Path("query.xq").write_text("1")
    Path("plain.xsl").write_text(SHEET.format(""))
    Path("importing.xsl").write_text(SHEET.format('<import href="plain.xsl"/>'))
    Path("reading.xq").write_text("unparsed-text('baskets.csv')")
    with closing(sqlite3.connect("shop.db")) as database:
        database.execute("CREATE TABLE Cust (cid)")


@pytest.mark.parametrize(
    "command",
    [
        "mine apriori baskets.csv -o shop/../baskets.csv",
        "mine apriori baskets.csv -o soft.csv",
        "mine apriori soft.csv -o baskets.csv",
        "mine apriori baskets.csv -o hard.csv",
        "mine apriori bask*.csv -o baskets.csv",
        "mine apriori **/Sale.csv -o table.csv",
        f"mine relational shop --referential {REFERENTIAL} -o shop/Sale.csv",
        f"mine relational shop.db --referential {REFERENTIAL} -o shop.db",
        "verify professors.xrm shop -o professors.xrm",
        "verify professors.xrm shop -o shop/Sale.csv",
        "verify professors.xrm shop -o shop/Unused.csv",
        "verify professors.xrm shop.db -o shop.db",
        "count professors.txt shop -o table.csv",
        "count professors.txt shop -o professors.txt",
        "convert professors.txt names.arff --to xrm --arff names.arff",
        "merge baskets.xrm professors.xrm -o professors.xrm",
        "apply baskets.xrm baskets.csv -o hard.csv",
        "report baskets.xrm --data baskets.csv -o baskets.csv",
        "query baskets.xrm 1 -o baskets.xrm",
        "query baskets.xrm --xquery query.xq -o query.xq",
        "query baskets.xrm --xquery reading.xq --allow-io -o baskets.csv",
        "transform baskets.xrm plain.xsl -o plain.xsl",
        "transform baskets.xrm importing.xsl --allow-io -o plain.xsl",
        "transform baskets.xrm plain.xsl --allow-io --param table=baskets.csv -o baskets.csv",
    ],
)
def test_a_command_refuses_to_replace_its_input(cli, command):
    before = contents()
    ran = cli(*command.split())
    assert ran.status == 2
    assert "is also an input" in ran.err
    assert contents() == before


def test_redirected_standard_streams_are_the_files_behind_them(cli, monkeypatch):
    before = contents()
    with Path("baskets.xrm").open() as file, monkeypatch.context() as patch:
        patch.setattr("sys.stdin", file)
        assert "baskets.xrm is also an input" in cli("filter", "-", "-o", "baskets.xrm").err
    with Path("baskets.xrm").open("a") as file, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", file)
        assert "standard output is also an input" in cli("filter", "baskets.xrm", "-o", "-").err
    assert contents() == before


@pytest.mark.parametrize(
    "call",
    [
        lambda: xrm.convert("baskets.xrm", Path("baskets.xrm"), form="full"),
        lambda: xrm.verify("baskets.xrm", "baskets.csv", output="soft.csv"),
        lambda: xrm.verify("professors.xrm", "shop", output="shop/Sale.csv"),
        lambda: xrm.verify("professors.xrm", {path.stem: path for path in Path("shop").iterdir()}, output="table.csv"),
        lambda: xrm.verify("professors.xrm", "shop.db", output="shop.db"),
        lambda: xrm.report("baskets.xrm", "baskets.xrm"),
        lambda: xrm.transform("baskets.xrm", "plain.xsl", output="plain.xsl"),
        lambda: xrm.xquery("baskets.xrm", "query.xq", output="baskets.xrm"),
    ],
)
def test_a_python_call_refuses_to_replace_its_input(call):
    before = contents()
    with pytest.raises(xrm.InputError, match="is also an input"):
        call()
    assert contents() == before


def test_an_output_that_is_not_read_can_be_replaced(cli):
    for _ in range(2):
        assert cli("count", "professors.txt", "shop", "-o", "shop/counted.xrm").status == 0
    document = xrm.read("baskets.xrm")
    document.write("baskets.xrm")
    assert xrm.read("baskets.xrm") == document


@pytest.mark.parametrize(("output", "cause"), [("shop", "it is a folder"), ("no/out.xrm", "folder does not exist")])
def test_an_unwritable_output_is_refused_before_any_input_is_opened(cli, output, cause):
    assert cause in cli("mine", "apriori", "absent.csv", "-o", output).err
