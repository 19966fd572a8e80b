"""Interest measures, each from the four counts of a rule. docs/measures.md has their formulas."""

import polars as pl

from xrm.model.document import Document
from xrm.model.tables import measure_column

_SIGNIFICANT_DIGITS = 14  # a quotient of floats can fall a hair short of 1, which would make a conviction finite
_EQUAL_SHARES = 1e-12  # shares this close differ only by the arithmetic that gave them

# For a rule X => Y: the total, and how many have X, Y and both. Without counts these are shares of a total of 1.
_n = pl.col("total")
_x = pl.col("left")
_y = pl.col("right")
_xy = pl.col("both")
_size = pl.col("size")
_excess = _xy * _n - _x * _y
_neither = (_n - _x - _y + _xy).clip(0)
_phi = _excess / (_x * _y * (_n - _x) * (_n - _y)).sqrt()

FORMULAS = {
    "coverage": _x / _n,
    "leverage": _excess / _n**2,
    "conviction": _x * (_n - _y) / (_n * (_x - _xy)),
    "zhangs_metric": _excess / pl.max_horizontal(_xy * (_n - _x), _x * (_y - _xy)),
    "jaccard": _xy / (_x + _y - _xy),
    "certainty": _excess / (_x * (_n - _y)),
    "kulczynski": (_xy / _x + _xy / _y) / 2,
    "representativity": _xy * 0 + 1,
    "odds_ratio": _xy * _neither / ((_x - _xy) * (_y - _xy)),
    "phi": _phi,
    "chi_squared": _size * _phi**2,
    "cosine": _xy / (_x * _y).sqrt(),
    "imbalance": (_x - _y).abs() / (_x + _y - _xy),
    "added_value": _excess / (_x * _n),
}


def contingency(document: Document) -> pl.DataFrame:
    """Give each rule's `both`, `left` and `right` out of `total`: counts if its `size` is known, or else shares."""
    sizes = pl.Series(document.sizes[document.rule_referentials], nan_to_null=True)
    counts = _amounts(document, "count").with_columns(total=sizes)
    if not any(column.has_nulls() for column in counts):
        return counts.with_columns(size=_n)
    shares = _shares(document)
    has_counts = _has_every_cell(counts)
    takes_shares = _has_every_cell(shares) & ~has_counts
    columns = [shares[name].zip_with(takes_shares, counts[name]) for name in counts.columns]
    return pl.DataFrame(columns).with_columns(size=pl.when(has_counts).then(_n))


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
    shares = _amounts(document, "support").with_columns(both=(_x * confidence).fill_null(_xy), total=1.0)
    return shares.with_columns(right=pl.when(_y - _xy < _EQUAL_SHARES).then(_xy).otherwise(_y))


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
