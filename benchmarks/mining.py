"""Itemsets and rules, from the file, beside pyfim, rusket and mlxtend."""

import math
import sys
import tempfile
from pathlib import Path

import fim
import numpy as np
import pandas as pd
import polars as pl
import rusket
from harness import XRM, best, command, data_folder, geometric_mean, row, table, times
from scipy.sparse import csr_matrix

import xrm
import xrm_miners

CASES = {
    "chess": (0.5, 0.7),
    "mushroom": (0.05, 0.15),
    "connect": (0.85, 0.75),
    "retail": (0.0002, 0.001),
    "T10I4D100K": (0.0002, 0.00005),
    "BMS-WebView-2": (0.0002, 0.001),
}

MLXTEND = """
import sys, pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder
baskets = [line.rstrip("\\n").split(",") for line in open(sys.argv[1])]
encoder = TransactionEncoder().fit(baskets)
itemsets = fpgrowth(pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_), 0.0005, use_colnames=True)
association_rules(itemsets, min_threshold=0.1).to_csv(sys.argv[2])
"""


def lines(path):
    return [line.split() for line in path.read_text().splitlines()]


def pyfim(path, count, target="s", **options):
    """The faster of its two algorithms."""
    runs = (
        best(lambda: len(way(lines(path), target=target, supp=-count, **options)), 3)
        for way in (fim.eclat, fim.fpgrowth)
    )
    return min(runs)


def with_rusket(path, count):
    """Its documented call on lists; and the best we can do for it, a sparse matrix of numbers built with polars."""

    def usual():
        baskets = lines(path)
        return len(rusket.fpgrowth(rusket.from_transactions(baskets), (count - 0.5) / len(baskets)))

    def sparse():
        rows = pl.read_lines(path).to_series().str.strip_chars().str.split(" ").cast(pl.List(pl.Int32))
        cells, starts = rows.explode().to_numpy(writable=True), np.append(0, rows.list.len().cum_sum())
        return len(rusket.fpgrowth(csr_matrix((np.ones(len(cells), bool), cells, starts)), (count - 0.5) / len(rows)))

    return best(usual, 3), best(sparse, 3)


def cases(data, column):
    for name, supports in CASES.items():
        path = data / "fimi" / f"{name}.dat"
        yield f"{name} {supports[column] * 100:g}%", path, math.ceil(round(supports[column] * len(lines(path)), 6))


def frequent(data):
    table(
        "Set",
        "Itemsets",
        "`itemsets`",
        "pyfim",
        "rusket",
        "Lead",
        "rusket, tuned",
        "Lead",
        "`xrm.mine`",
        "Lead on pyfim",
    )
    for column in 0, 1:
        leads = []
        for name, path, count in cases(data, column):
            ours, found = best(lambda: len(xrm_miners.itemsets(path, min_count=count)))
            checked, _ = best(lambda: xrm.mine("apriori", path, min_count=count, rules=False))
            (first, theirs), ((second, others), (tuned, _)) = pyfim(path, count), with_rusket(path, count)
            assert found == others and found - theirs in (0, 1)  # pyfim leaves out an item that is in every row
            leads.append(min(first, second) / ours)
            row(
                name,
                found,
                ours,
                first,
                second,
                times(leads[-1]),
                tuned,
                times(tuned / ours),
                checked,
                times(first / checked),
            )
        row("geometric mean", "", "", "", "", times(geometric_mean(leads)), "", "", "", "")


def rules(data):
    table("Set", "Rules", "`xrm.mine`", "pyfim", "Lead")
    for name, path, count in cases(data, 0):
        ours, found = best(
            lambda: xrm.mine("apriori", path, min_count=count, minconf=0.9, max_results=10**8).rule_table.height
        )
        theirs, _ = pyfim(path, count, "r", conf=90, zmin=2, report="aCl")
        row(name, found, ours, theirs, times(theirs / ours))


def condensed(data):
    table("Set", "Closed", "`itemsets`", "pyfim", "Lead", "Maximal", "`itemsets`", "pyfim", "Lead")
    for name, path, count in cases(data, 0):
        cells = []
        for target in "closed", "maximal":
            ours, found = best(lambda: len(xrm_miners.itemsets(path, min_count=count, target=target)))
            peer, theirs = pyfim(path, count, target[0])
            assert found - theirs in (0, 1)
            cells += [found, ours, peer, times(peer / ours)]
        row(name, *cells)


def top_k(data):
    table("Set", "Top 1,000 rules", "Given the threshold", "Cost", "Top 100,000 rules", "Given the threshold", "Cost")
    for name in CASES:
        path, cells = data / "fimi" / f"{name}.dat", []
        for k in 1000, 100_000:
            searched, document = best(lambda: xrm.mine("apriori", path, top_k=k))
            count = dict(document.provenance[0].parameters)["min-count"]
            told, _ = best(lambda: xrm.mine("apriori", path, min_count=count))
            cells += [searched, told, times(searched / told)]
        row(name, *cells)


def whole_command(data):
    groceries = data / "baskets" / "groceries.csv"
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.xrm")
        mine = [*XRM, "mine", "apriori", groceries, "-o", out]
        ours = command(*mine, "--minsup", "0.0005", "--minconf", "0.1", "--max-consequent", "99")
        found = xrm.read(out).rule_table.height
        theirs = command(sys.executable, "-c", MLXTEND, groceries, Path(folder, "out.csv"))
        table("Whole command, groceries", "Rules", "Seconds", "Peak MB", "Lead")
        row("xrm, 0.05% and 0.1, any consequent", found, *ours, times(theirs.seconds / ours.seconds))
        row("mlxtend, the same", len(pd.read_csv(Path(folder, "out.csv"))), *theirs, "")
        small = command(*mine, "--minsup", "0.01")
        row("xrm, 1% and 0.5", xrm.read(out).rule_table.height, *small, "")
        first = command("env", f"NUMBA_CACHE_DIR={folder}/cache", *mine, "--minsup", "0.01", runs=1)
        row("the same, first run after installing", xrm.read(out).rule_table.height, *first, "")


if __name__ == "__main__":
    folder = data_folder(__doc__)
    for section in frequent, rules, condensed, top_k, whole_command:
        section(folder)
