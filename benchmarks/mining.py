"""Itemsets and rules beside pyfim, rusket and mlxtend: from files, from Python's objects, and as whole commands."""

import math
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import fim
import numpy as np
import pandas as pd
import polars as pl
import rusket
from harness import XRM, best, command, data_folder, geometric_mean, row, statement, table, times
from scipy.sparse import csr_matrix

import xrm
import xrm_miners

# The least support for each file of the FIMI repository.
SUPPORTS = {
    "chess": 0.5,
    "mushroom": 0.05,
    "connect": 0.85,
    "retail": 0.0002,
    "T10I4D100K": 0.0002,
    "BMS-WebView-2": 0.0002,
}
OTHER_SUPPORTS = {
    "chess": 0.7,
    "mushroom": 0.15,
    "connect": 0.75,
    "retail": 0.001,
    "T10I4D100K": 0.00005,
    "BMS-WebView-2": 0.001,
}
# Higher where there would be many millions of rules, which take pyfim a minute.
RULE_SUPPORTS = SUPPORTS | {"chess": 0.6, "mushroom": 0.1, "BMS-WebView-2": 0.0003}
# A file, a support and the consequent. In mushroom, the item 1 is one of the two classes.
FIXED_CONSEQUENTS = [("mushroom", 0.05, "1"), ("retail", 0.0001, "41"), ("T10I4D100K", 0.00005, "368")]

ONE_HOT_SHAPE = (10_000, 3000)
ATTRIBUTES_SHAPE = (2000, 2000)

MLXTEND = """
import sys, pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder
baskets = [line.rstrip("\\n").split(",") for line in open(sys.argv[1])]
encoder = TransactionEncoder().fit(baskets)
itemsets = fpgrowth(pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_), 0.0005, use_colnames=True)
association_rules(itemsets, min_threshold=0.1).to_csv(sys.argv[2])
"""

timed = partial(best, seconds=0.5)


class Case(NamedTuple):
    """A file at one threshold."""

    label: str
    path: Path
    min_count: int


def read_lines(path):
    return [line.split() for line in path.read_text().splitlines()]


def case_of(data, name, support):
    path = data / "fimi" / f"{name}.dat"
    baskets = len(path.read_bytes().splitlines())
    return Case(f"{name} {support * 100:g}%", path, math.ceil(round(support * baskets, 6)))


def cases(data, supports):
    return [case_of(data, name, support) for name, support in supports.items()]


def time_pyfim(read_baskets, min_count, target="s", **options):
    """Give the seconds and the number of results of the faster of pyfim's two algorithms."""
    return min(
        timed(lambda: len(algorithm(read_baskets(), target=target, supp=-min_count, **options)))
        for algorithm in (fim.eclat, fim.fpgrowth)
    )


def rusket_itemsets(matrix, min_count):
    """Count the itemsets of a one-hot frame or matrix. Half a basket keeps the threshold clear of rounding."""
    return len(rusket.fpgrowth(matrix, (min_count - 0.5) / matrix.shape[0]))


def read_sparse(path):
    """Read a file of integers as fast as we can for rusket: into a sparse matrix, with polars."""
    baskets = pl.read_lines(path).to_series().str.strip_chars().str.split(" ").cast(pl.List(pl.Int32))
    cells = baskets.explode().to_numpy(writable=True)
    starts = np.append(0, baskets.list.len().cum_sum())
    return csr_matrix((np.ones(len(cells), bool), cells, starts))


def warm_up(data):
    """Load the kernels, which `cold_call` times. Some are compiled apart for few items and for many."""
    path = data / "fimi" / "retail.dat"
    for min_count in 100, 1000:
        xrm_miners.itemsets(path, min_count=min_count)
    xrm.mine("apriori", path, min_count=100, consequent_has="41")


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
    for supports in SUPPORTS, OTHER_SUPPORTS:
        leads = []
        for label, path, min_count in cases(data, supports):
            ours, found = timed(lambda: len(xrm_miners.itemsets(path, min_count=min_count)))
            checked, _ = timed(lambda: xrm.mine("apriori", path, min_count=min_count, rules=False))
            pyfim, pyfim_found = time_pyfim(partial(read_lines, path), min_count)
            usual, rusket_found = timed(lambda: rusket_itemsets(rusket.from_transactions(read_lines(path)), min_count))
            tuned, _ = timed(lambda: rusket_itemsets(read_sparse(path), min_count))
            assert found == rusket_found
            assert found - pyfim_found in (0, 1)  # pyfim leaves out an item that is in every basket
            leads.append(min(pyfim, usual) / ours)
            beside_peers = [ours, pyfim, usual, times(leads[-1]), tuned, times(tuned / ours)]
            row(label, found, *beside_peers, checked, times(pyfim / checked))
        row("geometric mean", "", "", "", "", times(geometric_mean(leads)), "", "", "", "")


def rules(data):
    table("Set", "Rules", "`xrm.mine`", "pyfim", "Lead")
    for label, path, min_count in cases(data, RULE_SUPPORTS):
        ours, document = timed(lambda: xrm.mine("apriori", path, min_count=min_count, minconf=0.9))
        pyfim, _ = time_pyfim(partial(read_lines, path), min_count, "r", conf=90, zmin=2, report="aCl")
        row(label, document.rule_table.height, ours, pyfim, times(pyfim / ours))


def fixed_consequent(data):
    table("Set", "Consequent", "Rules", "`xrm.mine`", "pyfim", "Lead")
    for name, support, item in FIXED_CONSEQUENTS:
        label, path, min_count = case_of(data, name, support)
        ours, document = timed(lambda: xrm.mine("apriori", path, min_count=min_count, minconf=0.9, consequent_has=item))
        roles = {None: "antecedent", item: "consequent"}
        pyfim, _ = time_pyfim(partial(read_lines, path), min_count, "r", conf=90, zmin=2, report="aCl", appear=roles)
        row(label, item, document.rule_table.height, ours, pyfim, times(pyfim / ours))


def condensed(data):
    table("Set", "Closed", "`itemsets`", "pyfim", "Lead", "Maximal", "`itemsets`", "pyfim", "Lead")
    for label, path, min_count in cases(data, SUPPORTS):
        cells = []
        for target, pyfim_target in ("closed", "c"), ("maximal", "m"):
            ours, found = timed(lambda: len(xrm_miners.itemsets(path, min_count=min_count, target=target)))
            pyfim, pyfim_found = time_pyfim(partial(read_lines, path), min_count, pyfim_target)
            assert found - pyfim_found in (0, 1)
            cells += [found, ours, pyfim, times(pyfim / ours)]
        row(label, *cells)


def top_k(data):
    table("Set", "Top 1,000 rules", "Given the threshold", "Cost", "Top 100,000 rules", "Given the threshold", "Cost")
    for name in SUPPORTS:
        path = data / "fimi" / f"{name}.dat"
        cells = []
        for k in 1000, 100_000:
            searched, document = timed(lambda: xrm.mine("apriori", path, top_k=k))
            min_count = dict(document.provenance[0].parameters)["min-count"]
            told, _ = timed(lambda: xrm.mine("apriori", path, min_count=min_count))
            cells += [searched, told, times(searched / told)]
        row(name, *cells)


def one_hot_frame():
    """Make baskets of about ten items, a few of which are far more popular than the others."""
    popularity = 0.3 / np.arange(1, ONE_HOT_SHAPE[1] + 1) ** 0.7
    is_set = np.random.default_rng(0).random(ONE_HOT_SHAPE) < popularity
    return pd.DataFrame(is_set).add_prefix("product ")


def attribute_frame():
    """Make a survey whose every question has five answers."""
    answers = np.random.default_rng(0).choice(list("abcde"), ATTRIBUTES_SHAPE)
    return pl.DataFrame(answers, schema=[f"question {number}" for number in range(ATTRIBUTES_SHAPE[1])])


def baskets_of_attributes(frame):
    names = frame.columns
    return [[f"{name}={value}" for name, value in zip(names, case, strict=True)] for case in frame.rows()]


def baskets_of_records(records):
    baskets = defaultdict(list)
    for record in records:
        baskets[record["order"]].append(record["item"])
    return list(baskets.values())


def python_objects(data):
    """Each peer gets the object as it is if the peer takes such objects, and otherwise through plain Python."""

    def compare(label, given, min_count, peer, peer_run, **options):
        ours, found = timed(lambda: len(xrm_miners.itemsets(given, min_count=min_count, **options)))
        theirs, peer_found = peer_run
        assert found == peer_found
        row(label, found, ours, peer, theirs, times(theirs / ours))

    def time_rusket(matrix, min_count):
        return timed(lambda: rusket_itemsets(matrix, min_count))

    table("Data", "Itemsets", "`itemsets`", "Peer", "Seconds", "Lead")
    flags = one_hot_frame()
    label = "pandas, one-hot, {:,} × {:,}".format(*flags.shape)
    compare(label, flags, 5, "rusket", time_rusket(flags, 5))

    survey = attribute_frame()
    label = "polars, attributes, {:,} × {:,}".format(*survey.shape)
    compare(label, survey, 440, "pyfim", time_pyfim(partial(baskets_of_attributes, survey), 440), layout="table")

    label, path, min_count = case_of(data, "retail", SUPPORTS["retail"])
    matrix = read_sparse(path)
    compare(f"sparse matrix, {label}", matrix, min_count, "rusket", time_rusket(matrix, min_count))
    lists = read_lines(path)
    compare(f"lists, {label}", lists, min_count, "pyfim", time_pyfim(lambda: lists, min_count))
    records = [{"order": order, "item": item} for order, basket in enumerate(lists) for item in basket]
    compare(
        f"records, {label}", records, min_count, "pyfim", time_pyfim(partial(baskets_of_records, records), min_count)
    )


def cold_call(data):
    path = data / "baskets" / "groceries.csv"
    imports = "import xrm, xrm_miners\nxrm.mine"
    libraries = "import numpy, polars, lxml.etree, llvmlite.binding"
    call = f"xrm.mine('apriori', {str(path)!r}, minsup=0.01)"
    table("`xrm.mine` on groceries at 1%", "Seconds")
    row("`import xrm` and the first call", statement("", f"{imports}\n{call}").seconds)
    row("of which, importing numpy, polars, lxml and llvmlite", statement("", libraries).seconds)
    row("the first call of a process", statement(imports, call).seconds)
    row("the second call", statement(f"{imports}\n{call}", call).seconds)


def whole_command(data):
    groceries = data / "baskets" / "groceries.csv"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.xrm")
        mlxtend_output = Path(folder, "out.csv")
        mine = [*XRM, "mine", "apriori", groceries, "-o", output]
        table("Whole command, groceries", "Rules", "Seconds", "Peak MB", "Lead")

        ours = command(*mine, "--minsup", "0.0005", "--minconf", "0.1", "--max-consequent", "99")
        mlxtend = command(sys.executable, "-c", MLXTEND, groceries, mlxtend_output, runs=1)
        lead = times(mlxtend.seconds / ours.seconds)
        row("xrm, 0.05% and 0.1, any consequent", xrm.read(output).rule_table.height, *ours, lead)
        row("mlxtend, the same", len(pd.read_csv(mlxtend_output)), *mlxtend, "")

        small = command(*mine, "--minsup", "0.01")
        row("xrm, 1% and 0.5", xrm.read(output).rule_table.height, *small, "")
        uncompiled = command("env", f"NUMBA_CACHE_DIR={folder}/cache", *mine, "--minsup", "0.01", runs=1)
        row("the same, first run after installing", xrm.read(output).rule_table.height, *uncompiled, "")


if __name__ == "__main__":
    folder = data_folder(__doc__)
    warm_up(folder)
    for section in frequent, rules, fixed_consequent, condensed, top_k, python_objects, cold_call, whole_command:
        section(folder)
