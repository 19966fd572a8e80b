"""The rules or the queries of a document, as the HTML report lists and plots them."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from xrm.analysis.measuring import Figures
from xrm.display.summary import query_noun
from xrm.figures.good_decimals import good_decimals
from xrm.kinds import kinds_in
from xrm.kinds.readable import Words
from xrm.logic.formulas import Formula, conjunction
from xrm.logic.printing import format_formula, format_names
from xrm.logic.rewriting import closed_over
from xrm.model.document import Document
from xrm.model.tables import has_values, measure_names

_TABLE_BYTES = 1_500_000  # keeps the page small enough to send by mail
_MOST_NAMED_MEASURES = 6  # more columns would not fit across a screen
_DENSITY_BINS = (60, 40)  # across and up, about the plot's proportions


def as_json(content: object) -> str:
    """Spell data for a script element. With no `<` in the text, nothing can end the element."""
    return json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def listing(document: Document, top: int, by: str | None, *, of_queries: bool) -> dict[str, Any]:
    """Gather the best rules or queries: at most `top`, and no more than fit the page."""
    figures = Figures(document, of_queries=of_queries)
    candidates = np.flatnonzero(document.is_listed) if of_queries else None
    total = figures.table.height if candidates is None else len(candidates)
    by, rows = figures.ranked(by or figures.listing_measure(), candidates, top)
    chosen = figures.table[rows]

    standard = ["support", "count", "length"] if of_queries else ["support", "confidence", "lift", "count"]
    names = [*standard, *measure_names(chosen)[:_MOST_NAMED_MEASURES], by]
    columns = {figures[name].name: figures[name].gather(rows) for name in names}
    stated = {name: column.to_list() for name, column in columns.items() if has_values(column)}

    decimals = np.array([good_decimals(document, chosen, columns[name]) for name in stated])

    wording = _Wording(document)
    descriptions = wording.of_queries(chosen) if of_queries else wording.of_rules(chosen)
    lines = []
    for position, (row, description) in enumerate(zip(rows, descriptions, strict=True)):
        values = [_json_number(column[position]) for column in stated.values()]
        line = {"n": row + 1, "figures": values, **description}
        if stated and np.isfinite(decimals[:, position]).any():
            line["decimals"] = [None if np.isinf(good) else int(good) for good in decimals[:, position]]
        lines.append(line)
    lines = _fitting(lines)
    leaves_out_rules = not of_queries and len(lines) < total
    return {
        "noun": query_noun(document)[1] if of_queries else "rules",
        "total": total,
        "by": by,
        "columns": list(stated),
        "rows": lines,
        "density": _density(figures) if leaves_out_rules else None,
    }


def _fitting(lines: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Keep as many of the first lines as fit, and at least one."""
    running_bytes = np.cumsum([len(as_json(line).encode()) for line in lines])
    fitting = int(np.searchsorted(running_bytes, _TABLE_BYTES))
    return lines[: max(fitting, 1)]


def _json_number(value: float | None) -> float | str | None:
    """Round a figure to six digits. JSON has no infinity, so infinity becomes text that JavaScript reads."""
    if value is None or isinstance(value, int):
        return value
    if np.isfinite(value):
        return float(f"{value:.6g}")
    return str(value).replace("inf", "Infinity")


def _density(figures: Figures) -> dict[str, Any] | None:
    """Count all the rules, listed or not, on a grid of support and confidence."""
    frequency = figures["support"] if has_values(figures["support"]) else figures["count"]
    across = frequency.cast(pl.Float64).to_numpy()
    up = figures["confidence"].cast(pl.Float64).to_numpy()
    is_placed = (across > 0) & ~np.isnan(up)
    if not is_placed.any():
        return None
    counts, log_edges, levels = np.histogram2d(np.log10(across[is_placed]), up[is_placed], bins=_DENSITY_BINS)
    return {"x": (10**log_edges).tolist(), "y": levels.tolist(), "counts": counts.T.astype(int).tolist()}


class _Query(NamedTuple):
    formula: Formula
    individuals: tuple[str, ...]
    labels: list[str]
    is_in_words: bool
    """Whether a kind has words for every atom."""
    has_atoms: bool

    @property
    def as_list(self) -> str:
        return ", ".join(self.labels) or "true"

    @property
    def as_formula(self) -> str:
        return format_formula(closed_over(self.formula, self.individuals), symbols=True)


class _Wording:
    """A result that its kind puts in words reads as a list, and any other result as a formula."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._kinds = kinds_in(document)
        self._words = Words(document)
        self._is_in_words = [self._words.label(each.atom) != format_formula(each.atom) for each in document.atoms]

    def of_queries(self, rows: pl.DataFrame) -> list[dict[str, Any]]:
        """Describe these rows of the query table."""
        return [self._of_query(query) for query in self._queries(rows)]

    def of_rules(self, rows: pl.DataFrame) -> list[dict[str, Any]]:
        """Describe these rows of the rule table."""
        antecedents = self._queries(self._document.query_table[rows["antecedent"]])
        consequents = self._queries(self._document.query_table[rows["consequent"]])
        return [self._of_rule(*sides) for sides in zip(antecedents, consequents, strict=True)]

    def _queries(self, rows: pl.DataFrame) -> list[_Query]:
        table = rows.select("id", "atoms", "referential", labels=self._words.items(rows))
        return [self._query(*row) for row in table.iter_rows()]

    def _query(self, id: str, atom_rows: Sequence[int] | None, referential: int, labels: list[str]) -> _Query:
        document = self._document
        individuals = document.individuals(document.referentials[referential])
        if atom_rows is None:
            return _Query(document.query_formulas[id], individuals, labels, is_in_words=False, has_atoms=False)
        formula = conjunction(document.atoms[row].atom for row in atom_rows)
        is_in_words = all(self._is_in_words[row] for row in atom_rows)
        return _Query(formula, individuals, labels, is_in_words, has_atoms=bool(atom_rows))

    def _of_query(self, query: _Query) -> dict[str, Any]:
        description: dict[str, Any] = {}
        for kind in self._kinds:
            description |= kind.query_drawing(query.formula)
        if query.is_in_words:
            return description | {"text": query.as_list}
        return description | {"text": query.as_formula, "isFormula": True}

    def _of_rule(self, antecedent: _Query, consequent: _Query) -> dict[str, Any]:
        sides = [antecedent.labels, consequent.labels]
        # The antecedent decides, unless the antecedent is empty.
        if antecedent.is_in_words and (antecedent.has_atoms or consequent.is_in_words):
            return {"sides": sides, "text": f"{antecedent.as_list} ⇒ {consequent.as_list}"}
        implication = f"{_enclosed(antecedent.as_formula)} ⇒ {_enclosed(consequent.as_formula)}"
        return {"sides": sides, "text": f"∀{format_names(antecedent.individuals)}: {implication}", "isFormula": True}


def _enclosed(text: str) -> str:
    """Put a quantified side in parentheses, since a quantifier reaches as far right as it can."""
    return f"({text})" if text.startswith(("∃", "∀")) else text
