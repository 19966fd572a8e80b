"""Documents that a release stored still open whole, verify, and apply with the results that the release gave."""

import gzip

import polars as pl
import pytest
from lxml import etree
from polars.testing import assert_frame_equal

import xrm
from tests.conftest import EXAMPLES
from tests.samples.released import APPLIED_TO, MINED_FROM, RELEASED


def elements(path):
    content = path.read_bytes()
    root = etree.fromstring(gzip.decompress(content) if path.suffix == ".gz" else content)
    return [(each.tag, dict(each.attrib), (each.text or "").strip()) for each in root.iterdescendants()]


def assert_as_released(applied, name):
    assert_frame_equal(applied, pl.read_csv(RELEASED / f"{name}.applied.csv", schema_overrides=applied.schema))


@pytest.mark.parametrize("name", MINED_FROM)
def test_a_document_opens_whole_and_reads_the_same(name, tmp_path):
    document = xrm.read(RELEASED / f"{name}.xrm")
    document.write(tmp_path / "again.xrm")
    assert elements(tmp_path / "again.xrm") == elements(RELEASED / f"{name}.xrm")
    labels = (RELEASED / f"{name}.labels.txt").read_text("utf-8").splitlines()
    assert document.queries["items"].list.join(", ").to_list() == labels


@pytest.mark.parametrize("name", MINED_FROM)
def test_a_document_verifies(name):
    assert xrm.verify(RELEASED / f"{name}.xrm", MINED_FROM[name]) == []


@pytest.mark.parametrize("name", APPLIED_TO)
def test_a_document_applies(name):
    assert_as_released(xrm.apply(RELEASED / f"{name}.xrm", APPLIED_TO[name]), name)


def test_a_forecast_scores_the_same():
    scores = xrm.apply(RELEASED / "episodes.xrm", MINED_FROM["episodes"], backtest=True)
    assert_as_released(scores, "episodes-backtest")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("sequences.xrm", "visits.csv"),
        ("dependencies.xrm", "fleet"),
        ("horn.xrm", "family/train.tsv"),
        ("classifier.xrm", "members.csv"),
        ("groups.xrm", "retail.csv"),
        ("forecast.xrm.gz", "server.csv"),
    ],
)
def test_a_document_of_the_second_release_opens_whole_and_verifies(name, data, tmp_path):
    stored = RELEASED / "0.2.0" / name
    xrm.read(stored).write(tmp_path / "again.xrm")
    assert elements(tmp_path / "again.xrm") == elements(stored)
    assert xrm.verify(stored, EXAMPLES / data) == []


@pytest.mark.parametrize(("name", "data"), [("classifier.xrm", "members-new.csv"), ("forecast.xrm.gz", "server.csv")])
def test_a_document_of_the_second_release_applies(name, data, cli, tmp_path):
    cli("apply", RELEASED / "0.2.0" / name, EXAMPLES / data, "-o", tmp_path / "applied.csv")
    assert_as_released(pl.read_csv(tmp_path / "applied.csv"), f"0.2.0/{name.partition('.')[0]}")
