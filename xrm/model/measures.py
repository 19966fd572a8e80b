"""Interest measures, each from the four counts of a rule. docs/measures.md has their formulas."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from xrm.model.document import Document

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
    """For each rule: `size`; and `both`, `left` and `right` out of `total`, as counts where all are known."""
    queries, rules = document.query_table, document.rule_table
    sizes = pl.Series(np.array([each.size for each in document.referentials], np.float64), nan_to_null=True)
    size = sizes.gather(queries["referential"].gather(rules["antecedent"]))

    def amounts(figure: str) -> pl.DataFrame:
        left, right = (queries[figure].gather(rules[side]) for side in ("antecedent", "consequent"))
        return pl.DataFrame({"both": rules[figure], "left": left, "right": right}).cast(pl.Float64)

    counts = amounts("count").with_columns(total=size)
    if any(column.has_nulls() for column in counts):
        shares = amounts("support").with_columns(total=1.0)
        # A quotient of floats can leave a certain rule a hair short of its antecedent.
        shares = shares.with_columns(
            pl.when((side - _xy).abs() < 1e-12).then(_xy).otherwise(side).alias(side.meta.output_name())
            for side in (_x, _y)
        )
        has_shares = shares.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
        use_shares = counts.select(pl.any_horizontal(pl.all().is_null())).to_series() & has_shares
        counts = pl.DataFrame([shares[name].zip_with(use_shares, counts[name]) for name in counts.columns])
    return counts.with_columns(size=size)


def measure_table(document: Document, names: Sequence[str]) -> pl.DataFrame:
    """Columns of the rule table, or measures by their formulas. One that is undefined is null."""
    rules = document.rule_table
    cells = contingency(document) if FORMULAS.keys() & names else pl.DataFrame()
    computed = cells.select(FORMULAS[name].fill_nan(None).alias(name) for name in names if name in FORMULAS)
    return pl.DataFrame([computed[name] if name in FORMULAS else rules[name] for name in names])
