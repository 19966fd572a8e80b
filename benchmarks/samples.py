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
