"""What Spark's FPGrowth and PrefixSpan return: models, frames and collected rows, also from the RDD interface."""

from typing import Any

from xrm.base.messages import quoted
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.live.sides import Columns, exact_listing, library_of, require_one_class
from xrm.formats.live.steps import listing_of_steps
from xrm.model.tables import SIDES

# rusket gives Spark frames with mlxtend's names.
_LISTING_NAMES = {
    "freq": "count",
    "itemsets": "items",
    "antecedents": "antecedent",
    "consequents": "consequent",
    "antecedent support": "antecedent_support",
    "consequent support": "consequent_support",
}


def recognises(results: object) -> bool:
    return library_of(results[0] if isinstance(results, list) else results) == "pyspark"


def read(source: Input, results: Any) -> Listing:
    # The class is asked, because a frame would take any name for a column's, and a model would compute the property.
    if hasattr(type(results), "associationRules"):
        return exact_listing(
            source,
            rules=_collected(source, results.associationRules),
            queries=_collected(source, results.freqItemsets),
            minsup=results.getMinSupport(),
            minconf=results.getMinConfidence(),
        )
    if hasattr(type(results), "freqItemsets"):  # The RDD interface's model has no rules.
        results = results.freqItemsets()
    elif hasattr(type(results), "freqSequences"):  # The RDD interface's PrefixSpan has a model too.
        results = results.freqSequences()
    columns = _collected(source, results)
    if all(side in columns for side in SIDES):
        return exact_listing(source, rules=columns)
    if "items" in columns and ("count" in columns or "support" in columns):
        return exact_listing(source, queries=columns)
    if "sequence" in columns and "count" in columns:
        return listing_of_steps(source, columns["sequence"], columns["count"])
    found = ", ".join(map(quoted, columns))
    raise source.error(
        "expected PrefixSpan's columns sequence and freq, "
        f"or FPGrowth's columns items and freq, or antecedent and consequent, not {found}"
    )


def _collected(source: Input, results: Any) -> Columns:
    """Bring a frame or an RDD to this machine, and give the columns of its rows."""
    if not isinstance(results, list) and not hasattr(type(results), "collect"):
        raise source.error(f"expected FPGrowth's model or one of its frames, not a {type(results).__name__}")
    rows = results if isinstance(results, list) else results.collect()
    if not rows:
        return {_LISTING_NAMES.get(name, name): [] for name in getattr(results, "columns", ["items", "freq"])}
    require_one_class(source, rows)
    # A frame's Row and an RDD's named tuple keep their fields' names in different places.
    names = getattr(rows[0], "__fields__", None) or getattr(rows[0], "_fields", None)
    if names is None:
        raise source.error(f"expected FPGrowth's rows, not a {type(rows[0]).__name__}")
    if len(set(map(len, rows))) > 1:
        raise source.error("the rows are from different frames. Read each frame by itself")
    columns = zip(*rows, strict=True)
    return {_LISTING_NAMES.get(name, name): column for name, column in zip(names, columns, strict=True)}
