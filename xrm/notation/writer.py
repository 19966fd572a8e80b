"""Whole documents as the text notation, with their figures in comments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl

from xrm.base.lists import Lists
from xrm.base.threads import blocks, parallel_map
from xrm.logic.formulas import conjunction, free_variables
from xrm.logic.printing import format_formula, format_name, format_names
from xrm.logic.rewriting import closed_over
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.predictors import DecisionList
from xrm.model.shapes import all_atoms
from xrm.notation.spelling import completeness_text, quoted_text, table_claim_text

_PLAIN_ID = "[A-Za-z0-9_-]+"
_LINES_AT_ONCE = 2**14  # so that the parts of a line take little memory, which is used again
_RATIO_DIGITS = 10  # enough for a comment, and few enough to hide the noise of floating point


def format_document(document: Document, *, symbols: bool = False) -> str:
    """Spell a document in the text notation, with its figures as comments.

    Args:
        document: The document.
        symbols: Whether to write ∀ ∃ ¬ ∧ ∨ → ↔ in place of words.

    Returns:
        The text, which `xrm.parse` and `xrm.count` read.

    Example:
        >>> doc = xrm.read("examples/baskets.xrm")
        >>> xrm.parse(xrm.format_document(doc)).rules.height == doc.rules.height
        True
    """
    return "\n".join([*_statements(document, symbols), ""])


def _statements(document: Document, symbols: bool) -> Iterator[str]:
    """Give the lines, singly or in blocks, without their last line breaks."""
    yield from _declarations(document, symbols)
    thresholds = _thresholds(document)
    yield from thresholds[None]

    texts = _query_texts(document, symbols)
    listed = np.flatnonzero(document.is_listed)
    queries = document.query_table[listed].with_columns(text=texts.gather(listed))
    query_lines = _lines("query", queries, pl.col("text"))
    antecedents = texts.gather(document.antecedents)
    consequents = texts.gather(document.consequents)
    rules = document.rule_table.with_columns(antecedent=antecedents, consequent=consequents)
    arrow = " ⇒ " if symbols else " => "
    rule_lines = _lines("rule", rules, pl.concat_str("antecedent", "consequent", separator=arrow))

    owners = np.append(document.query_referentials[listed], document.rule_referentials)
    lines = pl.concat([query_lines, rule_lines])
    claims: dict[str, list[str]] = defaultdict(list)
    for claim in document.completeness:
        claims[claim.referential].append(completeness_text(claim))
    predictors = _predictors(document, texts)
    rows_by_referential = Lists.sets_from_pairs(owners, np.arange(len(lines)), len(document.referentials))
    lines = lines.gather(rows_by_referential.cells)
    for referential, (start, end) in zip(document.referentials, pairwise(rows_by_referential.starts), strict=True):
        yield _over(referential)
        yield from thresholds[referential.id]
        yield from claims[referential.id]
        for first in range(start, end, _LINES_AT_ONCE):
            yield lines[first : min(first + _LINES_AT_ONCE, end)].str.join("\n").item()
        yield from predictors[referential.id]


def _predictors(document: Document, query_texts: pl.Series) -> dict[str, list[str]]:
    """Give the lines of the decision lists and the weighted models, by the id of their referential."""
    lines: dict[str, list[str]] = defaultdict(list)
    if not document.predictors:
        return lines
    outcomes = dict(zip(document.query_table["id"], query_texts, strict=True))
    for predictor in document.predictors:
        own = lines[predictor.referential]
        if isinstance(predictor, DecisionList):
            own.append(f"decisions {_label(predictor.id)}{', '.join(map(_rule_name, predictor.rules))}".rstrip())
            own += [f"  otherwise {outcomes[id]}" for id in predictor.outcomes]
        else:
            own.append(f"model {_label(predictor.id)}{predictor.link}")
            own += [f"  intercept {value} ({outcomes[id]})" for id, value in predictor.intercepts]
            own += [f"  weight {value} {_rule_name(id)}" for id, value in predictor.weights]
    return lines


def _rule_name(id: str) -> str:
    return "`otherwise`" if id == "otherwise" else format_name(id)


def _declarations(document: Document, symbols: bool) -> Iterator[str]:
    """Give the statements that belong to no referential: tables, views, facts, dependencies and constraints."""
    text = partial(format_formula, symbols=symbols)
    is_defined_as = "←" if symbols else ":-"
    determines = "→" if symbols else "->"
    for predicate in document.predicates:
        if predicate.attributes:
            yield f"table {format_name(predicate.symbol)}({format_names(predicate.attributes)})"
    for view in document.views:
        head = f"{format_name(view.symbol)}({format_names(view.variables)})"
        yield f"view {head} {is_defined_as} {text(document.formula_of(view.query))}"
    for fact in document.facts:
        yield f"fact {text(fact)}"
    for tag, claims in document.table_claims.items():
        for claim in claims:
            yield f"{tag.lower()} {_label(claim.id)}{table_claim_text(claim, determines)}"
    for constraint in document.constraints:
        yield f"constraint {_label(constraint.id)}{text(constraint.formula)}"


def _thresholds(document: Document) -> dict[str | None, list[str]]:
    """Give the statements of thresholds by the id of their referential, which is None for those that hold of all."""
    statements: dict[str | None, list[str]] = defaultdict(list)
    for keyword, thresholds in {"minsup": document.minsups, "minconf": document.minconfs}.items():
        for threshold in thresholds:
            statements[threshold.referential].append(f"{keyword} {threshold.value}")
    return statements


def _over(referential: Referential) -> str:
    """Give the statement that says what is counted. The id is left out if a reader would choose that id anyway."""
    implied_id = referential.view or "_".join(referential.variables)
    label = "" if referential.id == implied_id else _label(referential.id)
    target = f"({format_names(referential.variables)})" if referential.view is None else format_name(referential.view)
    statement = f"over {label}{target}"
    if referential.counting != "distinct":
        statement += f" {referential.counting}"
    if referential.label is not None:
        statement += f" {quoted_text(referential.label)}"
    if referential.size is not None:
        statement += f"  # size {referential.size}"
    return statement


def _label(id: str) -> str:
    spelling = id if re.fullmatch(_PLAIN_ID, id) else format_name(id)
    return f"{spelling}: "


def _query_texts(document: Document, symbols: bool) -> pl.Series:
    """Spell every query. Most are just their atoms, joined; only the others are formatted one by one."""
    text = partial(format_formula, symbols=symbols)
    atom_texts = pl.Series([text(declared.atom) for declared in document.atoms], dtype=pl.String)
    conjoined = " ∧ " if symbols else " and "
    texts = document.query_atoms.to_column(atom_texts).list.join(conjoined).replace("", "true")

    needs_no_quantifier = all_atoms(document, lambda atom, individuals: free_variables(atom) <= set(individuals))
    other_rows = np.flatnonzero(~needs_no_quantifier)
    others = document.query_table[other_rows].select("id", "atoms", "referential")
    other_texts = []
    for id, atom_rows, referential in others.iter_rows():
        if atom_rows is None:
            formula = document.query_formulas[id]
        else:
            atoms = conjunction(document.atoms[row].atom for row in atom_rows)
            formula = closed_over(atoms, document.individuals(document.referentials[referential]))
        other_texts.append(text(formula))
    return texts.scatter(other_rows, pl.Series(other_texts, dtype=pl.String))


def _lines(keyword: str, rows: pl.DataFrame, text: pl.Expr) -> pl.Series:
    """Give a statement for each row: the keyword, any id, the text, and the stated figures as a comment."""
    odd_ids = rows["id"].filter(~rows["id"].str.contains(f"^{_PLAIN_ID}$"))
    label = (pl.col("id") + ": ").replace(odd_ids + ": ", [_label(id) for id in odd_ids])
    figures = [_figure(name) for name in ("count", "support", "confidence", "lift") if name in rows]
    # A null part drops out of a line, and so does a comment with no figure.
    comment = "  # " + pl.concat_str(figures, separator=", ", ignore_nulls=True).replace("", None)
    line = pl.concat_str(pl.lit(f"{keyword} "), label, text, comment, ignore_nulls=True)
    parts = parallel_map(lambda block: rows[block].select(line).to_series(), blocks(rows.height, _LINES_AT_ONCE))
    return pl.concat(parts)


def _figure(name: str) -> pl.Expr:
    value = pl.col(name) if name == "count" else pl.col(name).round_sig_figs(_RATIO_DIGITS)
    return f"{name} " + value.cast(pl.String).str.strip_suffix(".0")
