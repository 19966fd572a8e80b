"""Documents that xrm 0.1.0 stored still open whole, verify, and apply with the results that 0.1.0 gave."""

import polars as pl
import pytest
from lxml import etree
from polars.testing import assert_frame_equal

import xrm
from tests.samples.released import APPLIED_TO, MINED_FROM, RELEASED


def elements(path):
    root = etree.parse(path).getroot()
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
