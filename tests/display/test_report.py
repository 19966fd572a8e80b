"""The report, in a real browser."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

import xrm
from tests.conftest import EXAMPLES, need

HOSTILE = "</script><script>window.ran=1</script><img src=//example.invalid/x onerror=window.ran=1><a href='#'>%{x}"
BOXES_OF_POINTS = "points => points.map(point => point.getBoundingClientRect().toJSON())"
PATIENCE_MS = 120_000  # only a failing test waits this long; a loaded machine takes many seconds to open a page


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def opened(browser, tmp_path):
    @contextmanager
    def open_report(document, **options):
        xrm.report(document, tmp_path / "report.html", **options)
        page, trouble = browser.new_page(viewport={"width": 1280, "height": 1200}), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        yield page
        assert trouble == []
        page.close()

    return open_report


def column(page, number, section="rules"):
    return page.locator(f"#{section} .rows tbody td:nth-child({number})").all_inner_texts()


def point_at(page, box):
    """Move the mouse to the middle of a plotted point, and wait until plotly, which throttles, has noticed."""
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_selector(".hovertext", state="attached")


def test_search_sort_and_the_link_to_the_plot(opened):
    document = xrm.mine("apriori", EXAMPLES / "bike-shop.csv", minsup=0.03)
    with opened(document) as page:
        assert len(column(page, 1)) == page.locator(".scatterlayer .point").count() == document.rule_table.height
        assert not page.locator(".partial").count()
        page.fill("#rules input", "Chain oil")
        expected = [row["count"] for row in xrm.filter(document, has="chain oil").rules.to_dicts()]
        assert page.locator(".scatterlayer .point").count() == len(expected)
        for descending in True, False:
            page.click("#rules th:has-text('count')")
            assert list(map(int, column(page, 5))) == sorted(expected, reverse=descending)
        page.fill("#rules input", "")
        boxes = page.locator(".scatterlayer .point").evaluate_all(BOXES_OF_POINTS)
        farthest = max(boxes, key=lambda box: box["x"])
        point_at(page, farthest)
        page.mouse.down()
        page.mouse.up()
        assert page.inner_text("#rules tr.chosen td:nth-child(5)") == str(document.rules["count"].max())
        page.wait_for_timeout(400)  # or the drag counts as a double click
        area = page.locator(".nsewdrag").first.bounding_box()
        page.mouse.move(area["x"] + area["width"] / 2, area["y"] + 2)
        page.mouse.down()
        page.mouse.move(area["x"] + area["width"] - 2, area["y"] + area["height"] - 2, steps=5)
        page.mouse.up()
        page.wait_for_selector(f"#rules .status:not(:text-matches('^{document.rule_table.height} of'))")
        assert 0 < len(column(page, 1)) < document.rule_table.height


def test_names_stay_text(opened):
    document = xrm.mine("apriori", [["<script>", HOSTILE, "<b>x</b>"]] * 3 + [["y"]], min_count=2, max_length=2)
    with opened(document.with_parameters(note=HOSTILE)) as page:
        assert f"<script> ⇒ {HOSTILE}" in page.locator("#rules .rows tbody td:last-child").all_inner_texts()
        assert {"<script>", "<b>x</b>"} <= set(page.locator(".node-label").all_text_contents())
        point_at(page, page.locator(".scatterlayer .point").first.bounding_box())
        assert "⇒" in page.text_content(".hovertext")
        assert page.evaluate("window.ran") is None
        assert not page.locator("main img, main a[href], main script").count()
    assert "<script>" not in document._repr_html_()
    assert "&lt;script&gt;" in document._repr_html_()


def test_it_says_when_it_shows_only_a_part(opened):
    document = xrm.mine("apriori", EXAMPLES / "bike-shop.csv", minsup=0.03)
    with opened(document, top=5, by="conviction") as page:
        assert f"best 5 of {document.rule_table.height} rules, by conviction" in page.inner_text("#rules .partial")
        assert column(page, 6)[0] == "∞"


def test_formulas_episodes_and_responses(opened):
    with opened(EXAMPLES / "professors.xrm") as page:
        assert page.inner_text("#rules td.formula").startswith("∀x: (∃")
    with opened(xrm.mine("episodes", EXAMPLES / "server.csv", cuts="cpu=50", level=2)) as page:
        page.fill("#episodes input", "cpu >50")
        assert (
            page.locator(".timelines figure").count()
            == page.locator(".timelines figure:has(td.state:text('>50'))").count()
            > 0
        )
    jobs = EXAMPLES / "jobs.csv"
    with opened(xrm.mine("windowed", jobs, positive="failed", window=4, top_k=5), data=jobs) as page:
        assert page.locator("#responses option").count() == 40
        assert page.locator("#responses .js-line").count() == 1
    with opened(EXAMPLES / "constraints.xrm") as page:
        assert "constraint" in page.inner_text("header")
