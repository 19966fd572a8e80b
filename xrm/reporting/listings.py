"""The rules or the queries of a document, as columns that the page filters just as `xrm filter` does."""

import re

import numpy as np
import polars as pl

from xrm.analysis.conditions import comparable
from xrm.analysis.measuring import Figures, plain
from xrm.base.lists import Floats, Rows
from xrm.display.summary import query_noun
from xrm.figures.good_decimals import good_decimals
from xrm.figures.intervals import floats
from xrm.figures.lift_bound import LIFT_LOWER_BOUND
from xrm.kinds import kind_of
from xrm.kinds.horn import FUNCTIONAL_POSITION
from xrm.model.document import Document
from xrm.model.tables import has_values, measure_names
from xrm.reporting.groups import has_groups, is_group
from xrm.reporting.meanings import meaning_of
from xrm.reporting.packing import Content, packed_codes, packed_floats
from xrm.reporting.sides import sides_of_queries, sides_of_rules

SIGNIFICANCE_LEVELS = (0.05, 0.01, 0.001)
"""The levels that the page offers, from the loosest."""

_RULE_COLUMNS = ("support", "confidence", "lift", "count")
_FURTHER_RULE_MEASURES = (LIFT_LOWER_BOUND, "length", "leverage", "conviction", "p_value")
_QUERY_COLUMNS = ("support", "count", "length")
_WORKING_MEASURE = "pca_body_size"  # only says how a PCA confidence was worked out
_MOST_COLUMNS = 6  # more figures would leave a rule's text too little of a screen
_NAME_IN_CONDITION = re.compile(r"(?!(select|from|inf)$)\w+")  # a condition of `filter` can name no other measure


def listing(document: Document, top: int, by: str | None, *, of_queries: bool) -> Content:
    """Gather the rules or the listed queries, from the best down, and no more than `top`."""
    figures = Figures(document, of_queries=of_queries)
    candidates = np.flatnonzero(document.is_listed) if of_queries else np.arange(figures.table.height)
    ranking, ranked = figures.ranked(by or figures.listing_measure(), candidates, top)
    rows = ranked.to_numpy()
    nouns = query_noun(document) if of_queries else ("rule", "rules")

    describe_sides = sides_of_queries if of_queries else sides_of_rules
    return {
        "type": "listing",
        "id": nouns[1].replace(" ", "-"),
        "title": nouns[1].capitalize(),
        "size": len(rows),
        "total": len(candidates),
        "nouns": nouns,
        "ofQueries": of_queries,
        "hasGroups": has_groups(document) or _spans_groups(document, rows, of_queries=of_queries),
        "ranking": ranking,
        "isRankingChosen": by is not None,
        "numbers": packed_codes(rows + 1),
        **describe_sides(document, rows),
        "measures": _measures(document, figures, rows, ranking),
        "isRedundant": None if of_queries else _redundancy(figures, rows),
        "significance": None if of_queries else _significance(figures, rows),
    }


def _spans_groups(document: Document, rows: Rows, *, of_queries: bool) -> bool:
    """Tell whether these results are over several referentials, as forecasts for several slots ahead are."""
    owners = document.query_referentials if of_queries else document.rule_referentials
    return sum(is_group(document.referentials[owner]) for owner in np.unique(owners[rows])) > 1


def _measures(document: Document, figures: Figures, rows: Rows, ranking: str) -> list[Content]:
    """Describe each measure that has values. The first few are the table's columns."""
    of_queries = figures.noun == "query"
    named = [plain(name) for name in measure_names(figures.table) if name != FUNCTIONAL_POSITION]
    standard = _QUERY_COLUMNS if of_queries else _RULE_COLUMNS
    further = () if of_queries else _FURTHER_RULE_MEASURES
    names = [name for name in dict.fromkeys([*standard, ranking, *named, *further]) if has_values(figures[name])]
    worth_a_column = {*standard, ranking, *named} - {_WORKING_MEASURE}
    columns = [name for name in names if name in worth_a_column][:_MOST_COLUMNS]

    individuals = kind_of(document).individual_nouns()[1]
    listed = figures.table[rows]
    measures = []
    for name in names:
        column = figures[name].gather(rows)
        meaning = meaning_of(name, individuals, of_queries=of_queries)
        decimals = good_decimals(document, listed, column)
        measures.append(
            {
                "name": name,
                "term": _term(column, is_own=name in (*standard, *further)),
                "title": meaning.title,
                "meaning": meaning.text,
                "isShare": meaning.is_share,
                "isColumn": name in columns,
                "values": packed_floats(_as_compared(column)),
                "decimals": None if np.isinf(decimals).all() else packed_floats(decimals),
            }
        )
    return measures


def _as_compared(column: pl.Series) -> Floats:
    """Give the very numbers that a condition of `filter` compares, so that both agree on a rule at a range's edge."""
    return floats(comparable(column.cast(pl.Float64)))


def _term(column: pl.Series, *, is_own: bool) -> str | None:
    """Spell a measure for a condition, or give None if no condition can give the measure a range."""
    name = column.name
    if column.dtype == pl.Boolean or not _NAME_IN_CONDITION.fullmatch(name):
        return None
    may_be_sql = not is_own and ("_" not in name or not name[0].isalpha())  # as a measure called `order` would be
    return f'"{name}"' if may_be_sql else name


def _redundancy(figures: Figures, rows: Rows) -> Content | None:
    """Mark the rules that `filter` would drop as redundant; or give None if `filter` could not tell."""
    if not has_values(figures["confidence"]) or figures.has_sequential_rules:
        return None
    return packed_codes(figures.are_redundant()[rows])


def _significance(figures: Figures, rows: Rows) -> Content | None:
    """Count the levels at which each rule is significant; or give None if `filter` could not test the rules."""
    from xrm.figures.significance import adjusted

    if figures["p_value"].has_nulls():
        return None
    p_values = floats(figures["p_value"])
    corrected = adjusted(p_values, "holm", len(p_values))[rows]
    levels_met = np.sum([corrected <= level for level in SIGNIFICANCE_LEVELS], axis=0)
    return {"levels": SIGNIFICANCE_LEVELS, "levelsMet": packed_codes(levels_met)}
