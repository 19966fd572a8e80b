"""Recounting: basket rules, their completeness, join rules beside SQLite, and the paper's R2 on many sales."""

import sqlite3
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from harness import XRM, best, command, data_folder, row, table, times
from samples import long_table, mined

import xrm

BODIES = {
    "{0}(a, m), {1}(m, b)": "SELECT DISTINCT x.s, y.o FROM t x, t y WHERE x.p = ? AND y.p = ? AND x.o = y.s",
    "{0}(m, a), {1}(m, b)": "SELECT DISTINCT x.o s, y.o FROM t x, t y WHERE x.p = ? AND y.p = ? AND x.s = y.s",
    "{0}(a, m), {1}(b, m)": "SELECT DISTINCT x.s, y.s o FROM t x, t y WHERE x.p = ? AND y.p = ? AND x.o = y.o",
}

# The data set, the miner's options, and whether only the rules are claimed and listed.
CLAIMS = [
    ("retail", {"minsup": "0.02%"}, False),
    ("retail", {"minsup": "0.02%"}, True),
    ("retail", {"minsup": "0.02%", "target": "closed"}, False),
    ("retail", {"minsup": "0.02%", "target": "maximal"}, False),
    ("T10I4D100K", {"minsup": "0.01%"}, False),
    ("chess", {"minsup": "62.5%"}, False),
    ("chess", {"minsup": "40%", "target": "maximal", "rules": False}, False),
    ("mushroom", {"minsup": "2%", "target": "closed"}, False),
    ("connect", {"minsup": "70%", "target": "closed", "rules": False}, False),
    ("connect", {"minsup": "40%", "target": "maximal", "rules": False}, False),
]


def basket_rules(folder):
    table("Basket rules", "`xrm.read`", "`xrm.verify`", "Cost", "`xrm verify`, with start-up", "Peak MB")
    long_table(50_000).write_csv(data := folder / "long.csv")
    for rules in 100_000, 1_000_000:
        (document := mined(rules)).write(path := folder / "rules.xrm")
        reading, (verifying, problems) = best(lambda: xrm.read(path), 2)[0], best(lambda: xrm.verify(path, data), 2)
        assert not problems
        row(
            document.rule_table.height,
            reading,
            verifying,
            times(verifying / reading),
            *command(*XRM, "verify", path, data, runs=1),
        )


def processor_seconds(work):
    """Run a job once, and give the time that it took on all cores together, and its result."""
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def only_rules(document):
    queries = document.query_table.with_columns(auxiliary=True)
    claims = [claim for claim in document.completeness if claim.rules]
    return replace(document, query_table=queries, completeness=claims)


def completeness(folder, public):
    """The budget for frequent sets is twice the recount alone, and one mining run."""
    table("CPU seconds", "Itemsets", "Rules", "`xrm.mine`", "Recount alone", "With claims and flags", "Of the budget")
    path = folder / "claims.xrm"
    for target in "frequent", "closed", "maximal":  # loads the kernels
        chess = public / "fimi" / "chess.dat"
        xrm.verify(xrm.mine("apriori", chess, minsup=0.9, target=target), chess)
    for name, options, has_only_rules in CLAIMS:
        data = public / "fimi" / f"{name}.dat"
        mining, document = processor_seconds(lambda: xrm.mine("apriori", data, **options))
        if has_only_rules:
            document = only_rules(document)
        document.write(path)
        checking, verdict = processor_seconds(lambda: xrm.verify(path, data))
        assert not verdict and verdict.coverage.completeness.endswith(" complete")
        without_flags = document.query_table.drop("closed", "maximal")
        replace(document, completeness=(), query_table=without_flags).write(path)
        recounting, _ = processor_seconds(lambda: xrm.verify(path, data))
        kind = "only rules" if has_only_rules else options.get("target", "frequent")
        row(
            f"{name} at {options['minsup']}, {kind}",
            int(document.is_listed.sum()),
            document.rule_table.height,
            mining,
            recounting,
            checking,
            f"{checking / (2 * recounting + mining):.0%}",
        )


def with_sqlite(path, rules):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (s, p, o)")
        database.executemany(
            "INSERT INTO t VALUES (?, ?, ?)", (line.split("\t") for line in path.read_text().splitlines())
        )
        database.executescript("CREATE INDEX forward ON t (p, s, o); CREATE INDEX backward ON t (p, o, s); ANALYZE")
        holds = "EXISTS (SELECT 1 FROM t h WHERE h.p = ? AND h.s = body.s AND h.o = body.o)"
        return [
            database.execute(f"SELECT total({holds}), count(*) FROM ({BODIES[body]}) body", (h, p, q)).fetchone()
            for body, p, q, h in rules
        ]


def join_rules(folder):
    table("Facts", "Join rules", "`xrm.verify`", "SQLite, a query a rule", "Lead")
    random = np.random.default_rng(1)
    for facts in 100_000, 300_000:
        subjects, objects = ((facts / 20 * random.random(facts) ** 1.5).astype(int) for _ in range(2))
        triples = pl.DataFrame({"s": subjects, "p": random.integers(40, size=facts), "o": objects}).unique()
        named = triples.select(s=pl.format("e{}", "s"), p=pl.format("r{}", "p"), o=pl.format("e{}", "o"))
        named.write_csv(data := folder / "triples.tsv", separator="\t", include_header=False)
        rules = [(list(BODIES)[n % 3], *(f"r{each}" for each in random.integers(40, size=3))) for n in range(3000)]
        text = "over (a, b)\n" + "".join(f"{body.format(p, q)} => {h}(a, b)\n" for body, p, q, h in rules)
        (document := xrm.count(text, data)).write(path := folder / "joins.xrm")
        (ours, problems), (theirs, counts) = (
            best(lambda: xrm.verify(path, data), 3),
            best(lambda: with_sqlite(data, rules), 1),
        )
        assert not problems and document.rule_table["count"].to_list() == [both for both, _ in counts]
        row(triples.height, len(rules), ours, theirs, times(theirs / ours))


def professors(folder):
    table("Rule R2, sales", "`xrm count`, with start-up", "Peak MB")
    random, shop = np.random.default_rng(2), folder / "shop"
    shop.mkdir()

    def ids(letter, numbers):
        return letter + pl.Series(numbers).cast(pl.String)

    def among(size, *choices):
        return pl.Series(choices).gather(random.integers(len(choices), size=size))

    for sales in 1_000_000, 10_000_000:
        people, cities = sales // 20, [f"city{n}" for n in range(30)]
        tables = {
            "Cust": {
                "cid": ids("c", range(people)),
                "job": among(people, "professor", "baker", "nurse"),
                "city": among(people, *cities),
            },
            "Store": {"sid": ids("s", range(300)), "city": among(300, *cities)},
            "Prod": {
                "pid": ids("p", range(5000)),
                "kind": among(5000, "dairy", "wine", "bakery"),
                "price": range(5000),
            },
            "Sale": {
                **{
                    name: ids(name[0], random.integers(size, size=sales))
                    for name, size in [("cid", people), ("pid", 5000), ("sid", 300)]
                },
                "month": among(sales, "April", "May", "June", "July"),
            },
        }
        for name, columns in tables.items():
            pl.DataFrame(columns).write_csv(shop / f"{name}.csv")
        rules = Path(__file__).parent.parent / "examples" / "professors.txt"
        row(sales, *command(*XRM, "count", rules, shop, "-o", folder / "r2.xrm", runs=2))


if __name__ == "__main__":
    public_folder = data_folder(__doc__)
    with tempfile.TemporaryDirectory() as name:
        basket_rules(Path(name))
        completeness(Path(name), public_folder)
        join_rules(Path(name))
        professors(Path(name))
