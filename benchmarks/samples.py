"""Made-up data of any size, the same on every run."""

import numpy as np
import polars as pl

import xrm


def long_table(baskets, items=1000, seed=7):
    """A row per item of a basket. A basket is a few recurring bundles, each in part, and some popular items."""
    random = np.random.default_rng(seed)
    popularity = 1 / np.arange(10, items + 10)
    popularity /= popularity.sum()
    bundles = random.choice(items, (2 * items, 6), p=popularity)
    chosen = bundles[(len(bundles) * random.random((baskets, 2)) ** 2).astype(int)].reshape(baskets, -1)
    cells = np.hstack([chosen, random.choice(items, (baskets, 3), p=popularity)])
    kept = random.random(cells.shape) < 2 / 3
    names = pl.Series([f"product {number}" for number in range(items)])
    return pl.DataFrame({"order": np.nonzero(kept)[0], "item": names.gather(cells[kept])})


def mined(rules):
    """A mined document with about this many rules."""
    return xrm.mine("apriori", long_table(50_000), top_k=rules, minconf=0.3)


def bitbrains(path):
    """A trace's time and four resources."""
    table = xrm.read_table(path)
    time, _, _, _, cpu, _, memory, read, write, received, sent = map(table.numbers, range(table.width))
    return pl.DataFrame({"time": time, "cpu": cpu, "disk": read + write, "mem": memory, "net": received + sent})


def long_trace(traces, slots):
    """Random days of the first trace, end to end, with a little noise."""
    random, source = np.random.default_rng(0), traces[0]
    days = random.integers(0, len(source) - 288, slots // 288 + 1)
    rows = source[(days[:, None] + np.arange(288)).ravel()[:slots]]
    return rows.with_columns((column * random.normal(1, 0.01, slots)).round(3) for column in rows)
