"""Metanome's result files, in the two layouts that its ResultPrinter writes."""

import json

import pytest

import xrm
from tests.conftest import EXAMPLES
from tests.formats.test_desbordante import claims
from xrm.errors import InputError

# The sections list their entries in the order of a hash map.
LEGEND = (
    "# TABLES\nStore.csv\t2\nCust.csv\t1\n"
    "# COLUMN\n1.city\t3\n2.sid\t4\n1.cid\t1\n2.city\t5\n1.job\t2\n"
    "# RESULTS\n"
)  # fmt: skip
EXPECTED = ["Cust(cid, job -> city) missing equal", "Cust(cid) missing equal", "Store(city) in Cust(city)"]


def column(table, name):
    return {"tableIdentifier": f"{table}.csv", "columnIdentifier": name}


def columns(table, *names):
    return {"columnIdentifiers": [column(table, name) for name in names]}


FD = {"type": "FunctionalDependency", "determinant": columns("Cust", "cid", "job"), "dependant": column("Cust", "city")}
KEY = {"type": "UniqueColumnCombination", "columnCombination": columns("Cust", "cid")}
IND = {"type": "InclusionDependency", "dependant": columns("Store", "city"), "referenced": columns("Cust", "city")}


@pytest.mark.parametrize("tables", [[], [EXAMPLES / "shop" / "Cust.csv", EXAMPLES / "shop" / "Store.csv"]])
@pytest.mark.parametrize("text", [LEGEND + "1,2->3\n1\n5[=3\n", "\r\n".join(map(json.dumps, [FD, KEY, IND]))])
def test_both_layouts_are_recognised_and_verify(file, text, tables):
    document = xrm.read(file(text, "run_fds"), table=tables)
    assert claims(document) == EXPECTED
    assert xrm.verify(document, EXAMPLES / "shop") == []


def test_a_false_result_fails_on_the_data(cli, file):
    ran = cli("verify", file(LEGEND + "->2\n", "run_fds"), EXAMPLES / "shop" / "Cust.csv")
    assert ran.status == 1
    assert "violated-dependency" in ran.out


def test_a_table_without_a_header_is_matched_by_position(file):
    text = "# TABLES\nt.csv\t1\n# COLUMN\n1.column2\t2\n1.column1\t1\n# RESULTS\n2->1\n"
    assert xrm.verify(file(text, "run_fds"), file("1,5\n1,6\n", "t.csv"), header=False) == []


def test_the_options_state_how_the_profiler_ran(file):
    document = xrm.read(file(LEGEND + "1->3\n", "run_fds"), error=0.01, missing="distinct")
    assert claims(document) == ["Cust(cid -> city) within 0.01 g1 missing distinct"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("run_fds", LEGEND + "1->9\n", "line 11: .* no column has the number '9'"),
        ("run_fds", LEGEND + "1->4\n", "columns of one table"),
        ("run_inds", LEGEND + "1,2[=4\n", "differ in their number"),
        ("relaxed", LEGEND + "1->3#0.9\n", "not a result that XRM can state"),
        ("relaxed", json.dumps(FD | {"measure": 0.9}), "not a result that XRM can state"),
        ("run_mvds", LEGEND, "another kind of result"),
        ("run_fds", json.dumps(FD) + "\n" + json.dumps(FD)[:50], "record 2: .* not a whole result"),
        ("run_fds", LEGEND[:40], "ends before|expected a name"),
    ],
)
def test_what_cannot_be_read_is_refused(file, name, text, message):
    with pytest.raises(InputError, match=message):
        xrm.read(file(text, name), "metanome")


def test_numbered_columns_are_found_by_their_numbers(file):
    results = file("# TABLES\nt.csv\t1\n# COLUMN\n1.column2\t1\n1.column4\t2\n# RESULTS\n1->2\n", "run_fds")
    assert xrm.verify(results, file("a,x,1,p\na,y,2,q\nb,x,3,p\n", "t.csv")) == []
    assert len(xrm.verify(results, file("a,x,1,p\nb,x,1,q\n", "t.csv"))) == 1
