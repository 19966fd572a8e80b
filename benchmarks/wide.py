"""Every command and its Python call: on a small input, a large one, and one ten times as large."""

import shlex
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import polars as pl
from harness import XRM, command, row, statement, table, times
from samples import long_table

import xrm

SCALES = 1_000, 50_000, 500_000
SETUP = "import logging, xrm; xrm.read; logging.disable()"
REFERENTIAL = "r(x) :- Cust(cid: x)"
XPATH = "count(//Association-Rule[@lift > 5])"
PYFIM = """
import fim, polars as pl
baskets = pl.read_csv("orders.csv").group_by("order").agg("item")["item"].to_list()
fim.eclat(baskets, target="r", supp=-{count}, conf=50, zmin=2, report="aC", mode="o")
"""
LXML = "from lxml import etree\ntree = etree.parse('a.xrm')\n"

# A job: its command's arguments, its Python call, and a peer's name and script.
JOBS = [
    (
        "mine apriori orders.csv --min-count {count} -o out.xrm",
        "xrm.mine('apriori', 'orders.csv', min_count={count})",
        "pyfim",
        PYFIM,
    ),
    ("mine adaptive orders.csv --top-k 1000 -o out.xrm", "xrm.mine('adaptive', 'orders.csv', top_k=1000)"),
    (
        "mine windowed log.csv --positive yes --minsup 2% -o out.xrm",
        "xrm.mine('windowed', 'log.csv', positive='yes', minsup=0.02)",
    ),
    ("mine episodes trace.csv -o trace.xrm", "xrm.mine('episodes', 'trace.csv')"),
    (
        f"mine relational shop --referential '{REFERENTIAL}' -o out.xrm",
        f"xrm.mine('relational', 'shop', referential='{REFERENTIAL}')",
    ),
    ("validate a.xrm", "xrm.validate('a.xrm')", "lxml", LXML + "etree.XMLSchema(file='xrm.xsd').assertValid(tree)"),
    ("show a.xrm", "xrm.read('a.xrm')._repr_html_()"),
    ("verify a.xrm orders.csv", "assert not xrm.verify('a.xrm', 'orders.csv')"),
    ("count rules.txt shop -o out.xrm", "xrm.count(open('rules.txt').read(), 'shop')"),
    ("explain a.xrm 1 orders.csv", "xrm.explain('a.xrm', 1, 'orders.csv')"),
    ("convert a.xrm a.pmml", "xrm.convert('a.xrm', 'a.pmml')"),
    ("convert a.pmml out.xrm", "xrm.convert('a.pmml', 'out.xrm')"),
    ("diff a.xrm a.pmml", "assert xrm.diff('a.xrm', 'a.pmml').is_empty()"),
    ("merge a.xrm b.xrm -o out.xrm", "xrm.merge('a.xrm', 'b.xrm')"),
    (
        "filter a.xrm --non-redundant --significant 0.01 -o out.xrm",
        "xrm.filter('a.xrm', non_redundant=True, significant=0.01)",
    ),
    ("measures a.xrm -o out.parquet", "xrm.measures('a.xrm')"),
    ("apply b.xrm orders.csv -o out.parquet", "xrm.apply('b.xrm', 'orders.csv')"),
    ("apply trace.xrm trace.csv", "xrm.apply('trace.xrm', 'trace.csv')"),
    ("report a.xrm -o out.html", "xrm.report('a.xrm', 'out.html')"),
    ("notation a.xrm", "xrm.format_document(xrm.read('a.xrm'))"),
    (
        f"query a.xrm '{XPATH}'",
        f"xrm.xpath('a.xrm', '{XPATH}')",
        "lxml",
        LXML + f"tree.xpath('{XPATH.replace('//', '//x:')}', namespaces={{{{'x': 'urn:xrm:1'}}}})",
    ),
    ("transform a.xrm recipes/best-csv.xsl -o out.csv", "xrm.transform('a.xrm', 'recipes/best-csv.xsl')"),
]
SIZELESS = ["--help", "schema", "recipes more", "conformance"]


def write_inputs(scale):
    """`scale` baskets, rules, frames, slots and sales. Returns a threshold for the baskets."""
    random, orders = np.random.default_rng(scale), long_table(scale, items=3000, seed=41)
    orders.write_csv("orders.csv")
    xrm.filter(xrm.mine("apriori", "orders.csv", top_k=1000), where="count > 0").write("b.xrm")
    xrm.mine("apriori", "orders.csv", top_k=scale, minconf=0.4).write("a.xrm")
    frames = np.arange(scale)
    symbols = pl.Series([f"s{n}" for n in range(60)]).gather(random.zipf(1.3, scale) % 60)
    pl.DataFrame(
        {
            "example": frames // 25,
            "frame": frames % 25,
            "symbol": symbols,
            "label": np.where(frames // 25 % 2, "yes", "no"),
        }
    ).write_csv("log.csv")
    load = np.sin(frames[:, None] / [7, 11, 29, 50]) + random.normal(0, 0.4, (scale, 4))
    pl.DataFrame(load.round(3), ["cpu", "mem", "disk", "net"]).with_row_index("time").write_csv("trace.csv")
    Path("shop").mkdir(exist_ok=True)
    for name, rows, columns in [
        ("Cust", scale // 10, {"cid": None, "job": 6, "city": 12}),
        ("Prod", 500, {"pid": None, "kind": 15}),
        ("Sale", scale, {"cid": scale // 10, "pid": 500, "month": 12}),
    ]:
        cells = {
            column: np.arange(rows) if most is None else random.integers(0, most, rows)
            for column, most in columns.items()
        }
        pl.DataFrame(cells).write_csv(f"shop/{name}.csv")
    rules = (f'rule Sale(x, y, "{n % 12}"), Prod(y, "{n % 15}") => Cust(cid: x, job: "{n % 6}")' for n in range(60))
    Path("rules.txt").write_text("\n".join([REFERENTIAL, *rules]))
    return max(scale // 1000, 3)


def timed(count, arguments, call, peer=None, script=None):
    whole = command(*XRM, *shlex.split(arguments.format(count=count)), runs=1)
    alone, lead = statement(SETUP, call.format(count=count), runs=1), ""
    if peer:
        theirs = statement("import polars, lxml.etree", script.format(count=count), runs=1)
        lead = f", {times(theirs.seconds / alone.seconds)} {peer}"
    return f"{whole.seconds:.1f} / {alone.seconds:.2f}{lead}", whole.megabytes


def main(wanted):
    counts = {}
    for scale in SCALES:
        Path(str(scale)).mkdir()
        with chdir(str(scale)):
            Path("xrm.xsd").write_text(xrm.schema_text())
            command(*XRM, "recipes", "recipes", runs=1)
            counts[scale] = write_inputs(scale)
    table("Command", *(name for scale in SCALES for name in (f"{scale:,}: s", "MB")))
    for job in (each for each in JOBS if not wanted or each[0].startswith(tuple(wanted))):
        cells, words = [], job[0].split()
        for scale, count in counts.items():
            with chdir(str(scale)):
                cells += timed(count, *job)
        row(f"`{' '.join(words[: {'convert': 3, 'mine': 2, 'apply': 2}.get(words[0], 1)])}`", *cells)
    for arguments in () if wanted else SIZELESS:
        row(f"`{arguments.split()[0]}`", *command(*XRM, *arguments.split(), runs=1), *[""] * 4)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(sys.argv[1:])
