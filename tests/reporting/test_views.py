"""Each kind of result has a view of its own."""

import xrm
from tests.conftest import EXAMPLES


def test_first_order_rules_are_spelt_in_logic(desk):
    page = desk.open(EXAMPLES / "professors.xrm")
    page.click(".chooser")
    assert desk.text(".reading .logic").startswith("∀x: (∃")


def test_episodes_are_timelines(desk):
    page = desk.open(xrm.mine("episodes", EXAMPLES / "server.csv", cuts="cpu=50", level=2))
    desk.go_to([("view", "episodes"), ("has", "cpu >50")])
    with_high_load = page.locator(".timelines .timeline:has(td.state:text('>50'))")
    assert page.locator(".timelines .timeline").count() == with_high_load.count() > 0


def test_windowed_rules_have_response_curves(desk):
    jobs = EXAMPLES / "jobs.csv"
    document = xrm.mine("windowed", jobs, positive="failed", window=4, top_k=5)
    page = desk.open(document, data=jobs)
    desk.go_to({"view": "responses"})
    assert page.locator("#responses option").count() == 40
    peak = xrm.apply(document, jobs, responses=True)["response"].max()
    assert f"peaks at {peak:.3g}," in desk.text("#responses figcaption")


def test_drift(desk):
    document = xrm.mine("apriori", [["tea", "jam"]] * 90 + [["tea"], ["jam"]] * 10, minsup=0.5)
    later = [["tea", "jam"]] * 45 + [["tea"]] * 55 + [["jam"]] * 5
    desk.open(document, drift=later)
    assert desk.rows()[0][:4] == ["tea ⇒ jam", "Confidence fell", "0.9000", "0.4500"]
    desk.open(document, drift=xrm.drift(document, [["tea", "jam"]] * 86 + [["tea"], ["jam"]] * 12))
    assert desk.text(".sentence") == "No drift was shown on the new data."
