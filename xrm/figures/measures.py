"""Interest measures, each from the four counts of a rule. docs/measures.md has their formulas."""

import numpy as np
import polars as pl

from xrm.model.document import Document
from xrm.model.tables import measure_column

# Without counts these are shares, out of a total of 1.
_n, _x, _y, _xy = pl.col("total"), pl.col("left"), pl.col("right"), pl.col("both")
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
    """For each rule: `both`, `left` and `right` out of `total`. They are counts if `size` is known, or else shares."""
    queries, rules = document.query_table, document.rule_table
    sizes = pl.Series(np.array([each.size for each in document.referentials], np.float64), nan_to_null=True)

    def amounts(figure: str) -> pl.DataFrame:
        left, right = (queries[figure].gather(rules[side]) for side in ("antecedent", "consequent"))
        return pl.DataFrame({"both": rules[figure], "left": left, "right": right}).cast(pl.Float64)

    counts = amounts("count").with_columns(total=sizes.gather(queries["referential"].gather(rules["antecedent"])))
    if not any(column.has_nulls() for column in counts):
        return counts.with_columns(size=_n)
    # A confidence says more than two rounded supports do, and a quotient of floats can fall a hair short of 1.
    both = (_x * rules["confidence"].round_sig_figs(14)).fill_null(_xy)
    shares = amounts("support").with_columns(both=both, total=1.0)
    shares = shares.with_columns(right=pl.when(_y - _xy < 1e-12).then(_xy).otherwise(_y))
    is_whole = pl.all_horizontal(pl.all().is_not_null())
    has_counts, has_shares = (each.select(is_whole).to_series() for each in (counts, shares))
    columns = [shares[name].zip_with(has_shares & ~has_counts, counts[name]) for name in counts.columns]
    return pl.DataFrame(columns).with_columns(size=pl.when(has_counts).then(_n))


def by_formula(document: Document, cells: pl.DataFrame, name: str) -> pl.Series:
    """Null where it is undefined. Without counts, what the source states is better than what its ratios give."""
    computed = cells.select(FORMULAS[name].fill_nan(None).alias(name)).to_series()
    if not cells["size"].has_nulls():
        return computed
    return computed.zip_with(cells["size"].is_not_null(), measure_column(document.rule_table, name).fill_null(computed))
