"""Filtering a million rules, applying rules to baskets, and the report."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from harness import best, row, table, times
from playwright.sync_api import sync_playwright
from samples import long_table, mined

import xrm


def by_subset_tests(rules, baskets):
    found = 0
    for basket in map(frozenset, baskets):
        items = {}
        for body, head in rules:
            if body <= basket:
                items.update(dict.fromkeys(head - basket))
        found += min(len(items), 10)
    return found


def main(folder, rules):
    table("Filter", "Rules", "Kept", "Seconds")
    document = mined(rules)
    for criteria in [
        {"where": "lift > 2 and confidence > 0.6"},
        {"where": "conviction > 2 and phi > 0.01"},
        {"has": "product 3"},
        {"top": 100, "by": "leverage"},
        {"non_redundant": True},
        {"significant": 0.01},
    ]:
        seconds, kept = best(lambda: xrm.filter(document, **criteria))
        flags = " ".join(
            f"--{name.replace('_', '-')} {value!r}".removesuffix(" True") for name, value in criteria.items()
        )
        row(f"`{flags}`", document.rule_table.height, kept.rule_table.height, seconds)

    table("Report on", "Writing, s", "MB", "Opening, s")
    seconds, _ = best(lambda: xrm.report(document, folder / "report.html"))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto((folder / "report.html").as_uri())
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        row(
            f"{document.rule_table.height:,} rules",
            seconds,
            (folder / "report.html").stat().st_size / 1e6,
            time.perf_counter() - start,
        )

    table("Baskets", "Rules", "Subset tests on a twentieth, × 20, s", "`xrm.apply`, s", "Lead")
    model = xrm.filter(document, top=50_000, by="support")
    baskets = long_table(100_000).group_by("order", maintain_order=True).agg("item")["item"].to_list()
    pairs = [(frozenset(body), frozenset(head)) for body, head in model.rules[:, :2].rows()]
    theirs, expected = best(lambda: by_subset_tests(pairs, baskets[::20]))
    assert xrm.apply(model, baskets[::20]).height == expected
    ours, _ = best(lambda: xrm.apply(model, baskets))
    row(len(baskets), len(pairs), 20 * theirs, ours, times(20 * theirs / ours))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
