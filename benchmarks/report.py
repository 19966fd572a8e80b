"""The report's size, and how long a browser takes to open the report and to answer a question.

python benchmarks/report.py [DATA_FOLDER]
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import best, row, table
from playwright.sync_api import sync_playwright
from samples import horn_rules, mined

import xrm

RULES = 200_000
OPENINGS = 3

# Each script gives the seconds until the browser has painted the next frame.
_PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
_SINCE_NAVIGATION = f"""async () => {{
  while (document.body.ariaBusy) await new Promise(done => setTimeout(done, 5));
  {_PAINTED}
  return performance.now() / 1000;
}}"""
_ANSWER = f"""async (control, text) => {{
  const start = performance.now();
  if (text === null) control.click();
  else control.value = text;
  for (const type of text === null ? [] : ["input", "change"]) control.dispatchEvent(new Event(type));
  if (control.role === "combobox") control.dispatchEvent(new KeyboardEvent("keydown", {{ key: "Enter" }}));
  {_PAINTED}
  return (performance.now() - start) / 1000;
}}"""


def filter_seconds(page, item):
    """Set and lift each kind of filter, and give the time of each answer. Loose filters leave the most to draw."""
    confidence = page.get_by_label("Confidence at least", exact=True)
    actions = [(confidence, "0.01"), (confidence, "0.5"), (confidence, "")]
    for switch in page.get_by_role("checkbox", disabled=False).all():
        actions += [(switch, None), (switch, None)]
    actions += [(page.get_by_label("Either side"), item), (page.locator(".chip .verb"), None)]
    return [control.evaluate(_ANSWER, text) for control, text in actions]


def measure(browser, name, document, item, path):
    writing, _ = best(lambda: xrm.report(document, path))
    openings = []
    answers = []
    sortings = []
    for _ in range(OPENINGS):
        with browser.new_page(viewport={"width": 1360, "height": 900}) as page:
            page.goto(path.as_uri())
            openings.append(page.evaluate(_SINCE_NAVIGATION))
            sortings.append(page.get_by_label("Sort by").evaluate(_ANSWER, "count"))
            answers.append(filter_seconds(page, item))
    by_filter = [statistics.median(seconds) for seconds in zip(*answers, strict=True)]
    megabytes = path.stat().st_size / 1e6
    times = [statistics.median(openings), statistics.median(by_filter), max(by_filter), statistics.median(sortings)]
    row(name, min(document.rule_table.height, RULES), writing, megabytes, *times)


def main(data_folder, path):
    cases = [("Made-up baskets", mined(RULES), "product 3"), ("Made-up Horn rules", horn_rules(RULES), "relation3")]
    if data_folder:
        groceries = xrm.mine("apriori", Path(data_folder) / "baskets/groceries.csv", minsup=0.001, minconf=0.3)
        cases.insert(0, ("Groceries at 0.1% and 30%", groceries, "whole milk"))
    table(
        "Report on",
        "Rules held",
        "Writing, s",
        "MB",
        "Opening, s",
        "A filter, s",
        "The slowest filter, s",
        "Sorting, s",
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, document, item in cases:
            measure(browser, name, document, item, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else None, Path(scratch) / "report.html")
