"""What the lines above the results of one of Weka's runs say of those results.

A difference is only pointed out, since each result can be true in spite of the difference.
"""

import logging
import re

import polars as pl

from xrm.base.messages import counted
from xrm.formats.common.figures import values_of
from xrm.formats.common.inputs import Input

log = logging.getLogger("xrm")

_WHOLE = r"(\d{1,15})"
_COLUMN_OF_METRIC = {"lift": "lift", "leverage": "leverage", "conviction": "weka-conviction"}


def min_counts(prose: str) -> list[str]:
    """Give the least count that Apriori prints, which is too high where its last step ended at the lower bound."""
    return re.findall(rf"Minimum support: \S+ \({_WHOLE} instances\)", prose)


def point_out_differences(source: Input, prose: str, rules: pl.DataFrame, itemsets: pl.DataFrame) -> None:
    """Say where the listed results are not the results that the run's prose announces."""
    found = re.search(rf"FPGrowth found {_WHOLE} rules", prose)
    if found and int(found[1]) > rules.height:
        log.info(f"{source.name}: Weka found {found[1]} rules, and printed {rules.height}")

    announced = sum(map(int, re.findall(rf"Size of set of large itemsets L\(\d+\): {_WHOLE}", prose)))
    if itemsets.height and announced and announced != itemsets.height:
        log.warning(f"{source.name} announces {counted(announced, 'itemset')}, but lists {itemsets.height:,}")

    for count in min_counts(prose):
        if _is_any_below(rules["count"], int(count)) or _is_any_below(itemsets["count"], int(count)):
            log.warning(f"{source.name} states a minimum support of {count} instances, which some results miss")
    for metric, least in re.findall(r"Minimum metric <(\w+)>: (-?\d+(?:[.,]\d+)?)", prose):
        column = _COLUMN_OF_METRIC.get(metric)  # A least confidence becomes a claim of the document.
        if column in rules.columns and _is_any_below(rules[column], float(least.replace(",", "."))):
            log.warning(f"{source.name} states a minimum {metric} of {least}, which some results miss")


def _is_any_below(cells: pl.Series, least: float) -> bool:
    return bool((values_of(cells) < least).any())
