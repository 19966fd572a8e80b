"""Interest measures, each from the four counts of a rule. docs/measures.md has their formulas."""

import polars as pl

from xrm.model.document import Document
from xrm.model.tables import measure_column

_SIGNIFICANT_DIGITS = 14  # a quotient of floats can fall a hair short of 1, which would make a conviction finite
_EQUAL_SHARES = 1e-12  # shares this close differ only by the arithmetic that gave them

# For a rule X => Y: the total, and how many have X, Y and both. Without counts these are shares of a total of 1.
TOTAL = pl.col("total")
LEFT = pl.col("left")
RIGHT = pl.col("right")
BOTH = pl.col("both")
_size = pl.col("size")
_excess = BOTH * TOTAL - LEFT * RIGHT
_neither = (TOTAL - LEFT - RIGHT + BOTH).clip(0)
_phi = _excess / (LEFT * RIGHT * (TOTAL - LEFT) * (TOTAL - RIGHT)).sqrt()

FORMULAS = {
    "coverage": LEFT / TOTAL,
    "leverage": _excess / TOTAL**2,
    "conviction": LEFT * (TOTAL - RIGHT) / (TOTAL * (LEFT - BOTH)),
    "zhangs_metric": _excess / pl.max_horizontal(BOTH * (TOTAL - LEFT), LEFT * (RIGHT - BOTH)),
    "jaccard": BOTH / (LEFT + RIGHT - BOTH),
    "certainty": _excess / (LEFT * (TOTAL - RIGHT)),
    "kulczynski": (BOTH / LEFT + BOTH / RIGHT) / 2,
    "representativity": BOTH * 0 + 1,
    "odds_ratio": BOTH * _neither / ((LEFT - BOTH) * (RIGHT - BOTH)),
    "phi": _phi,
    "chi_squared": _size * _phi**2,
    "cosine": BOTH / (LEFT * RIGHT).sqrt(),
    "imbalance": (LEFT - RIGHT).abs() / (LEFT + RIGHT - BOTH),
    "added_value": _excess / (LEFT * TOTAL),
}


def contingency(document: Document) -> pl.DataFrame:
    """Give each rule's `both`, `left` and `right` out of `total`: counts if its `size` is known, or else shares."""
    sizes = pl.Series(document.sizes[document.rule_referentials], nan_to_null=True)
    counts = _amounts(document, "count").with_columns(total=sizes)
    if not any(column.has_nulls() for column in counts):
        return counts.with_columns(size=TOTAL)
    shares = _shares(document)
    has_counts = _has_every_cell(counts)
    takes_shares = _has_every_cell(shares) & ~has_counts
    columns = [shares[name].zip_with(takes_shares, counts[name]) for name in counts.columns]
    return pl.DataFrame(columns).with_columns(size=pl.when(has_counts).then(TOTAL))


def _amounts(document: Document, figure: str) -> pl.DataFrame:
    """Give the count or the support of each rule and of its two sides."""
    of_queries = document.query_table[figure]
    columns = {
        "both": document.rule_table[figure],
        "left": of_queries.gather(document.antecedents),
        "right": of_queries.gather(document.consequents),
    }
    return pl.DataFrame(columns).cast(pl.Float64)


def _shares(document: Document) -> pl.DataFrame:
    # A confidence says more than two rounded supports do.
    confidence = document.rule_table["confidence"].round_sig_figs(_SIGNIFICANT_DIGITS)
    shares = _amounts(document, "support").with_columns(both=(LEFT * confidence).fill_null(BOTH), total=1.0)
    return shares.with_columns(right=pl.when(RIGHT - BOTH < _EQUAL_SHARES).then(BOTH).otherwise(RIGHT))


def _has_every_cell(cells: pl.DataFrame) -> pl.Series:
    return cells.select(pl.all_horizontal(pl.all().is_not_null())).to_series()


def by_formula(document: Document, cells: pl.DataFrame, name: str) -> pl.Series:
    """Compute a measure from the cells that `contingency` gave. The measure is null where it is undefined."""
    computed = cells.select(FORMULAS[name].fill_nan(None).alias(name)).to_series()
    if not cells["size"].has_nulls():
        return computed
    # Without counts, what the source states is better than what its ratios give.
    stated = measure_column(document.rule_table, name).fill_null(computed)
    return computed.zip_with(cells["size"].is_not_null(), stated)
