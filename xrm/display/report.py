"""One HTML file about a result, which works offline. This gathers what it shows; report.js draws it."""

import json
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl

from xrm.analysis.applying import apply
from xrm.analysis.measuring import Figures
from xrm.base.files import StrPath, open_output
from xrm.base.overwriting import writing_to
from xrm.display.summary import about, query_noun, results
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.io import as_document
from xrm.kinds.episodes import episode_groups
from xrm.kinds.itemsets import lists_baskets
from xrm.logic.formulas import Atom, Formula, conjunction, leaves
from xrm.logic.printing import format_formula, format_name
from xrm.logic.rewriting import closed_over
from xrm.model import readable
from xrm.model.document import Document
from xrm.model.tables import has_values, measure_names

DEFAULT_TOP = 5000
_TABLE_BYTES = 1_500_000
_CURVE_POINTS = 60_000


def report(
    source: object,
    output: StrPath,
    /,
    *,
    data: object = None,
    top: int = DEFAULT_TOP,
    by: str | None = None,
    format: str | None = None,
) -> None:
    """Write results as one HTML page, which needs no network.

    Args:
        source: A document, or a path or a frame of results.
        output: The path to write.
        data: The data of windowed rules, to add their response curves.
        top: The most rules to show.
        by: The measure that says which rules are best.
        format: The results' format, where the contents do not show the format.

    Raises:
        InputError: The source cannot be read, or the output cannot be written.
        InvalidDocument: The results fail a check.

    Example:
        >>> xrm.report("examples/baskets.xrm", "report.html")
    """
    if top < 1:
        raise InputError(f"--top {top}: expected at least 1")
    with writing_to(output, source, data):
        document = completed(as_document(source, format))
        curves = None if data is None else _curves(document, data)
    has_rules, groups = document.rule_table.height > 0, episode_groups(document)
    heading, *facts = about(document)
    content = {
        "heading": heading,
        "facts": facts,
        "provenance": [vars(step) | {"sources": list(map(vars, step.sources))} for step in document.provenance],
        "views": [
            _view_text(document, view.symbol)
            for view in document.views
            if not lists_baskets(document, view.symbol) and view.symbol not in groups
        ],
        "rules": _table(document, top, by, of_queries=False) if has_rules else None,
        "queries": _table(document, top, None if has_rules else by, of_queries=True)
        if results(document).height
        else None,
        "gaps": [
            value
            for step in document.provenance[:1]
            for name, value in step.parameters
            if name in ("min-gap", "max-gap")
        ],
        "curves": curves,
    }
    parts = {
        "/*style*/": files(__package__).joinpath("report.css").read_text("utf-8"),
        "/*plotly*/": files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8"),
        "/*script*/": files(__package__).joinpath("report.js").read_text("utf-8"),
        "/*content*/": _as_json(content),
    }
    page = files(__package__).joinpath("report.html").read_text("utf-8")
    with open_output(output) as file:
        for marker, text in parts.items():
            before, _, page = page.partition(marker)
            file.write((before + text).encode())
        file.write(page.encode())


def _as_json(content: object) -> str:
    """With no `<`, nothing in it can end the script element."""
    return json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def _view_text(document: Document, symbol: str) -> str:
    view = document.views_by_symbol[symbol]
    body = format_formula(closed_over(document.formula_of(view.query), view.variables), symbols=True)
    return f"{format_name(symbol)}({', '.join(map(format_name, view.variables))}) ≡ {body}"


def _table(document: Document, top: int, by: str | None, *, of_queries: bool) -> dict[str, Any]:
    figures = Figures(document, of_queries=of_queries)
    among = (~document.query_table["auxiliary"].fill_null(False)).arg_true().to_numpy() if of_queries else None
    by, rows = figures.ranked(by or figures.listing_measure(), among, top)
    names = ["support", "count", "length"] if of_queries else ["support", "confidence", "lift", "count"]
    names += measure_names(figures.table[rows])[:6]
    columns = list({each.name: each.gather(rows) for each in map(figures.__getitem__, [*names, by])}.values())
    table = figures.table[rows]
    sides = [table] if of_queries else [document.query_table[table[side]] for side in ("antecedent", "consequent")]
    words = _Words(document)
    lines = [
        {"n": row + 1, "figures": [_number(each) for each in values], **words.of(*parts)}
        for row, values, *parts in zip(
            rows,
            pl.DataFrame([each for each in columns if has_values(each)] or [rows]).rows(),
            *(
                side.select("id", "atoms", "referential").hstack([readable.queries(document, side)["items"]]).rows()
                for side in sides
            ),
            strict=True,
        )
    ]
    fitting = max(int(np.searchsorted(np.cumsum([len(_as_json(line).encode()) for line in lines]), _TABLE_BYTES)), 1)
    return {
        "noun": query_noun(document)[1] if of_queries else "rules",
        "total": figures.table.height if among is None else len(among),
        "by": by,
        "columns": [each.name for each in columns if has_values(each)],
        "rows": lines[:fitting],
        "density": None if of_queries or min(fitting, len(lines)) == figures.table.height else _density(figures),
    }


def _number(value: float | None) -> float | str | None:
    return (
        value
        if value is None or isinstance(value, int)
        else float(f"{value:.6g}")
        if np.isfinite(value)
        else str(value).replace("inf", "Infinity")
    )


class _Words:
    """Itemsets and episodes read as lists, and anything else as a formula."""

    def __init__(self, document: Document) -> None:
        self._document, self._groups = document, episode_groups(document)
        self._is_plain = [
            readable.label(each.atom, self._groups) != format_formula(each.atom) for each in document.atoms
        ]

    def of(self, *sides: tuple[str, list[int] | None, int, list[str]]) -> dict[str, Any]:
        document = self._document
        individuals = document.individuals(document.referentials[sides[0][2]])
        formulas = [
            document.query_formulas[id] if atoms is None else conjunction(document.atoms[n].atom for n in atoms)
            for id, atoms, _, _ in sides
        ]
        found: dict[str, Any] = {"sides": [items for *_, items in sides]} if len(sides) > 1 else {}
        if len(sides) == 1 and (timeline := self._timeline(formulas[0])):
            found["timeline"] = timeline
        is_plain = [atoms is not None and all(self._is_plain[n] for n in atoms) for _, atoms, _, _ in sides]
        if all(is_plain) or (is_plain[0] and sides[0][1]):
            return found | {"text": " ⇒ ".join(", ".join(items) or "true" for *_, items in sides)}
        texts = [format_formula(closed_over(formula, individuals), symbols=True) for formula in formulas]
        if len(sides) > 1:
            left, right = (f"({text})" if text.startswith(("∃", "∀")) else text for text in texts)
            texts = [f"∀{', '.join(map(format_name, individuals))}: {left} ⇒ {right}"]
        return found | {"text": texts[0], "isFormula": True}

    def _timeline(self, formula: Formula) -> list[list[tuple[str, str]]]:
        return [
            self._groups[leaf.symbol]
            for leaf in leaves(formula)
            if isinstance(leaf, Atom) and leaf.symbol in self._groups
        ]


def _density(figures: Figures) -> dict[str, Any] | None:
    """Where all the rules lie, those that are not listed too."""
    across = figures["support"] if has_values(figures["support"]) else figures["count"]
    x, y = (column.cast(pl.Float64).to_numpy() for column in (across, figures["confidence"]))
    is_placed = (x > 0) & ~np.isnan(y)
    if not is_placed.any():
        return None
    counts, edges, levels = np.histogram2d(np.log10(x[is_placed]), y[is_placed], bins=(60, 40))
    return {"x": (10**edges).tolist(), "y": levels.tolist(), "counts": counts.T.astype(int).tolist()}


def _curves(document: Document, data: object) -> dict[str, Any]:
    if not any(step.algorithm == "windowed" for step in document.provenance):
        raise InputError("--data adds the response curves of windowed rules, and these are not such rules")
    windows = apply(document, data, responses=True).drop_nulls("start")
    curves = windows.group_by("example", maintain_order=True).agg(
        "start", pl.col("response").round(3), peak=pl.col("response").max()
    )
    curves = curves.sort("peak", descending=True, maintain_order=True)
    fitting = curves.filter((pl.col("start").list.len().cum_sum() <= _CURVE_POINTS) | (pl.int_range(pl.len()) == 0))
    return {"total": curves.height, "examples": fitting.to_dicts()}
