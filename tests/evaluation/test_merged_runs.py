"""Each run in a merged document is verified on the run's own terms."""

import polars as pl

import xrm
from tests.conftest import EXAMPLES


def test_a_forecast_is_counted_beside_a_run_that_has_none():
    trace = pl.read_csv(EXAMPLES / "server.csv").select("cpu", "net").head(400)
    forecast = xrm.mine("episodes", trace, states=2, forecast=True, ahead=1, level=1)
    episodes = xrm.mine("episodes", trace.select("cpu"), states=2, level=1, rules=False)
    assert forecast.weighted_models
    assert xrm.verify(xrm.merge(forecast, episodes), trace) == []


def test_the_verdict_names_the_categories_that_one_run_passed_over():
    baskets = [["tea", "jam"], ["coffee", "jam"], ["tea"]]
    with_categories = xrm.mine("apriori", baskets, min_count=1, hierarchy={"tea": "hot", "coffee": "hot"})
    plain = xrm.mine("apriori", baskets, min_count=1)
    verdict = xrm.verify(xrm.merge(plain, with_categories), baskets)
    assert verdict == []
    assert verdict.coverage.completeness.endswith("among those without 'hot'")
