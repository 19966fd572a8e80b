"""The groups of a document side by side, from the table of `compare`."""

import numpy as np
import polars as pl

from xrm.display.summary import query_noun
from xrm.errors import InputError
from xrm.evaluation.comparison.job import compare
from xrm.kinds import kind_of
from xrm.kinds.episodes import EpisodeKind
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.reporting.packing import Content, packed_codes, packed_floats, packed_json

_MOST_CELLS = 400_000  # of results by groups; about as many figures as the most rules that a page holds
_FIGURES = ("confidence", "support", "lift", "count")
_BOUND_ENDING = " is_bound"


def has_groups(document: Document) -> bool:
    """Tell whether the document counts several sets of individuals that a reader would want to compare."""
    # The referentials of a trace count the same slots, for episodes and for each number of slots ahead.
    return not is_of_one_trace(document) and sum(map(is_group, document.referentials)) > 1


def is_group(referential: Referential) -> bool:
    """Tell whether a referential means anything to a reader. Horn rules have one for each shape of head."""
    return referential.view is not None or referential.label is not None


def is_of_one_trace(document: Document) -> bool:
    """Tell whether all the results are episodes and forecasts that one step made."""
    steps = {document.step_of(referential) for referential in document.referentials}
    return len(steps) == 1 and isinstance(kind_of(document), EpisodeKind)


def groups_view(document: Document, data: object, top: int) -> Content:
    """Compare the groups. Without data, groups that cannot be compared give a view that says why."""
    has_rules = document.rule_table.height > 0
    view = {
        "type": "groups",
        "id": "groups",
        "title": "Groups",
        "nouns": ("rule", "rules") if has_rules else query_noun(document),
    }
    most_results = min(top, max(_MOST_CELLS // len(document.referentials), 1))
    try:
        # One result more shows whether any is left out.
        compared = compare(document, data=data, top=most_results + 1)
    except InputError as error:
        if data is not None:
            raise
        return view | {"type": "notice", "size": None, "text": f"The groups cannot be compared: {error}."}

    held = compared.head(most_results)
    labels = [name.removesuffix(_BOUND_ENDING) for name in held.columns if name.endswith(_BOUND_ENDING)]
    figures = [figure for figure in _FIGURES if f"{labels[0]} {figure}" in held]
    verdicts = held.select("p_value", "figure", "stands_out", "direction", text=held.columns[0])
    return view | {
        "size": held.height,
        "hasMore": compared.height > held.height,
        "isCounted": data is not None,
        "labels": labels,
        "rows": packed_json(verdicts.with_row_index("row").fill_nan(None).to_dicts()),
        "figures": {figure: packed_floats(_by_group(held, labels, f" {figure}")) for figure in figures},
        "isBound": packed_codes(_by_group(held, labels, _BOUND_ENDING)),
    }


def _by_group(compared: pl.DataFrame, labels: list[str], ending: str) -> np.ndarray:
    """Put one column of each group end to end."""
    return np.concatenate([compared[label + ending].cast(pl.Float64).to_numpy() for label in labels])
