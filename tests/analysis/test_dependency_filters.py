"""The commands that choose, name and write results, on results that are dependencies alone."""

import polars as pl
import pytest

import xrm

TABLES = {
    "sale": pl.DataFrame({"id": [1, 2], "zip": ["a", "a"], "city": ["x", "x"]}),
    "town": pl.DataFrame({"name": ["x", "y"]}),
}
TEXT = "fd sale(zip -> city)\nfd sale(city -> zip)\nkey sale(id)\ninclusion sale(city) in town(name)\n"


@pytest.fixture(scope="module")
def found():
    return xrm.count(TEXT, TABLES)


def ids(document):
    return [claim.id for claims in document.table_claims.values() for claim in claims]


@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        ({"has": "city"}, ["fd1", "fd2", "inclusion1"]),
        ({"has": "id|town"}, ["key1", "inclusion1"]),
        ({"lacks": ["fd2", "name"]}, ["fd1", "key1"]),
        ({"consequent_has": "city"}, ["fd1"]),
        ({"antecedent_lacks": "city"}, ["fd1", "key1"]),
    ],
)
def test_a_filter_goes_by_columns_tables_and_ids(found, criteria, expected):
    assert ids(xrm.filter(found, **criteria)) == expected


def test_a_table_that_is_filtered_out_is_not_needed(found):
    assert xrm.verify(xrm.filter(found, lacks="town"), TABLES["sale"]) == []


@pytest.mark.parametrize("criteria", [{"where": "count > 1"}, {"top": 1}])
def test_a_filter_on_figures_is_refused(found, criteria):
    with pytest.raises(xrm.InputError, match="no effect on dependencies"):
        xrm.filter(found, **criteria)


@pytest.mark.parametrize("text", ["city->zip", "sale(city -> zip)", "sale: city -> zip"])
def test_explain_finds_a_dependency_by_its_text(found, text):
    assert xrm.explain(found, text, TABLES).rule == "sale(city -> zip)"


@pytest.mark.parametrize("name", ["found.csv", "found.jsonl"])
def test_a_format_that_would_hold_nothing_is_refused(found, tmp_path, name):
    with pytest.raises(xrm.InputError, match="cannot state FDs"):
        found.write(tmp_path / name)
    assert not (tmp_path / name).exists()
