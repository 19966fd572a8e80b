"""The rules that efficient-apriori prints: `{a, b} -> {c} (conf: 0.750, supp: 0.600, lift: 0.938, conv: 0.800)`."""

import re
from dataclasses import replace

import polars as pl

from xrm.formats.common import cells, templates
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format

_RULE = "{antecedent} -> {consequent} (conf: {confidence}, supp: {support}, lift: {lift}, conv: {conviction})"
_DECIMALS = 3


class EfficientApriori(Format):
    def recognises(self, source: Input) -> bool:
        pattern = r"(?m)^\{.*\} -> \{.*\} \(conf: [\d.]+, supp: [\d.]+, lift: [\d.]+, conv: [\d.]+\)$"
        return source.is_text and re.search(pattern, source.head) is not None

    def read(self, source: Input) -> list[Listing]:
        fitted = templates.fit(templates.compiled(_RULE), source.lines())
        cause = "is not a rule as efficient-apriori prints one"
        is_damaged_rule = pl.col("text").str.contains(r"^\{|\} -> \{")
        source.refuse(fitted.unfit, is_damaged_rule | pl.lit(fitted.rows.is_empty()), cause)
        source.refuse(fitted.rows, ~pl.col("antecedent").str.starts_with("{"), cause, "antecedent")
        source.pass_over(fitted.unfit, "that are not rules")
        # The package adds a little to the conviction's divisor, and so prints a huge number in place of infinity.
        is_finite = pl.col("confidence") != "1.000"
        rules = fitted.rows.with_columns(pl.when(is_finite).then("conviction"))
        return [replace(cells.listing_of(source, rules, separator=", "), precision=_DECIMALS)]
