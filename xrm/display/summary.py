"""A document in a few lines, for a terminal, a report or a notebook."""

from collections.abc import Iterator, Sequence
from html import escape

import numpy as np
import polars as pl

from xrm.analysis.claims import BOUNDS
from xrm.analysis.measuring import Figures, plain
from xrm.base.messages import clipped, counted
from xrm.display.digits import figure_text, within_precision
from xrm.figures.precision import rounding_text
from xrm.kinds import kind_of, kinds_in, readable
from xrm.kinds.decisions import OTHERWISE, entries
from xrm.kinds.horn import FUNCTIONAL_POSITION
from xrm.kinds.queries import QueryKind
from xrm.logic.printing import format_formula
from xrm.model.declarations import Provenance, Referential
from xrm.model.document import Document
from xrm.model.predictors import DecisionList, Predictor
from xrm.model.pruning import is_of_rules
from xrm.model.tables import has_values
from xrm.notation.spelling import allowances_text, completeness_text, quoted_text, table_claim_text

_NOTEBOOK_ROWS = 10  # as many as a frame shows in a notebook
_DESCRIBED_REFERENTIALS = 20  # a thousand groups would push the results off the screen
_LONGEST_CLAIM = 300  # a claim may name thousands of items
_WORKING_MEASURES = ("pca-body-size", FUNCTIONAL_POSITION)  # these only say how a PCA confidence was worked out


def query_noun(document: Document) -> tuple[str, str]:
    """Give the words for one of the document's queries, and for several."""
    return kind_of(document).nouns()


def contents(document: Document) -> str:
    """Say how many results the document has, as in "12 itemsets and 3 rules"."""
    listed = int(document.is_listed.sum())
    rules = counted(document.rule_table.height, "rule")
    has_only_claims = not document.referentials and (document.constraints or any(document.table_claims.values()))
    if has_only_claims:
        return _claims_counted(document)
    if is_of_rules(document) and not listed:
        return rules
    return f"{counted(listed, *query_noun(document))} and {rules}"


def _claims_counted(document: Document) -> str:
    """Say how many claims of each kind the document has, as in "9 FDs, 1 key and 2 constraints"."""
    claims_by_noun = {
        "FD": document.dependencies,
        "key": document.keys,
        "inclusion": document.inclusions,
        "constraint": document.constraints,
    }
    *others, last = (counted(len(claims), noun) for noun, claims in claims_by_noun.items() if claims)
    return f"{', '.join(others)} and {last}" if others else last


def about(document: Document) -> Iterator[str]:
    """Describe the document: a line for its contents, and a line for each step, referential and claim."""
    yield contents(document)
    for step in document.provenance:
        yield _about_step(step)
    thresholds = {bound.noun: bound.values(document) for bound in BOUNDS}
    described = document.referentials[:_DESCRIBED_REFERENTIALS]
    for row, referential in enumerate(described):
        yield _about_referential(document, referential, {name: values[row] for name, values in thresholds.items()})
    for kind in kinds_in(document):
        yield from kind.remarks()
    yield from _about_claims(document, {referential.id for referential in described})
    if len(described) < len(document.referentials):
        yield f"and {counted(len(document.referentials) - len(described), 'more referential')}"
    for predictor in document.predictors:
        yield _about_predictor(document, predictor)
    if document.facts:
        yield counted(len(document.facts), "fact")
    for dependency in document.dependencies:
        determinants = ", ".join(dependency.determinants)
        dependents = ", ".join(dependency.dependents)
        sides = f"{determinants} -> {dependents}".lstrip()
        yield f"dependency {dependency.id}: {dependency.symbol}: {sides}{allowances_text(dependency)}"
    for key in document.keys:
        yield f"key {key.id}: {table_claim_text(key)}"
    for inclusion in document.inclusions:
        yield f"inclusion {inclusion.id}: {table_claim_text(inclusion)}"
    for constraint in document.constraints:
        yield f"constraint {constraint.id}: {format_formula(constraint.formula)}"


def _about_claims(document: Document, referentials: set[str]) -> Iterator[str]:
    """Describe the claims of these referentials. Groups that make the same claim share a line."""
    claimants: dict[str, list[str]] = {}
    for claim in document.completeness:
        if claim.referential in referentials:
            label = document.referentials[document.referential_rows[claim.referential]].label
            claimants.setdefault(completeness_text(claim), []).append(label or claim.referential)
    for text, names in claimants.items():
        line = clipped(text, _LONGEST_CLAIM)
        if len(document.referentials) == 1:
            yield line
        elif len(names) == len(document.referentials):
            yield f"each: {line}"
        else:
            yield f"{', '.join(names)}: {line}"


def _about_predictor(document: Document, predictor: Predictor) -> str:
    parts = [counted(len(predictor.rules), "rule")]
    if not isinstance(predictor, DecisionList):
        parts += [counted(len(predictor.outcomes), "outcome"), f"{predictor.link} link"]
    elif predictor.otherwise is not None:
        outcome = document.query_table.filter(id=predictor.otherwise)
        parts.append(f"otherwise {readable.texts(document, outcome)[0]}")
    return f"{predictor.noun} {predictor.id}: {', '.join(parts)}"


def _about_step(step: Provenance) -> str:
    tool = " ".join(filter(None, [step.tool, step.version, step.algorithm])) or "an unnamed tool"
    if not step.sources:
        return f"made by {tool}"
    return f"made by {tool} from {', '.join(source.name for source in step.sources)}"


def _individual_nouns(document: Document, referential: Referential) -> tuple[str, str]:
    """Give the user's words for one of the things that a referential counts, and for several."""
    if referential.counting == "non-overlapped":
        return "slot", "slots"
    kind = kind_of(document, [referential])
    return ("individual", "individuals") if isinstance(kind, QueryKind) else kind.individual_nouns()


def _about_referential(document: Document, referential: Referential, thresholds: dict[str, float | None]) -> str:
    one, several = _individual_nouns(document, referential)
    size = f"an unstated number of {several}" if referential.size is None else counted(referential.size, one, several)
    facts = [size]
    if referential.precision is not None:
        facts.append(rounding_text(referential.precision))
    facts += [f"{name} {value:.6g}" for name, value in thresholds.items() if value is not None]
    variables = ", ".join(document.individuals(referential))
    label = "" if referential.label is None else f" {quoted_text(referential.label)}"
    return f"{referential.view or referential.id}({variables}){label}: {', '.join(facts)}"


def best(document: Document, top: int, by: str | None = None, *, of_queries: bool) -> tuple[str, pl.DataFrame]:
    """Give a title, and the best rules or frequent queries as `shown` gives them."""
    figures = Figures(document, of_queries=of_queries)
    if of_queries:
        noun = query_noun(document)[1]
        table = document.query_table
        candidates = np.flatnonzero(document.is_listed)
    else:
        noun = "rules"
        table = document.rule_table
        candidates = np.arange(table.height)
    by, rows = figures.ranked(by or figures.listing_measure(), candidates, top)
    listing = shown(document, table[rows])
    title = f"The top {top:,} {noun}" if len(candidates) > top else f"The {noun}"
    if not has_values(figures[by]):
        return title, listing
    if by not in map(plain, listing.columns):
        listing.insert_column(0, within_precision(document, table[rows], figures[by].gather(rows)))
    return f"{title}, by {by}", listing


def shown(document: Document, rows: pl.DataFrame) -> pl.DataFrame:
    """Lay out rows of either table. The text comes last, so that a long rule does not push the figures aside."""
    if "antecedent" in rows:
        heading = "rule"
        frame = readable.rules(document, rows)
    else:
        heading = query_noun(document)[0]
        frame = readable.queries(document, rows).drop("id", strict=False)
    if "group" in frame:
        frame = frame.with_columns(pl.col("group").fill_null(pl.col("referential"))).drop("referential")
    elif "referential" in frame and frame["referential"].n_unique() == 1:
        frame = frame.drop("referential")
    frame = frame.drop("note", heading, *_WORKING_MEASURES, strict=False)
    figures = [column for column in frame if column.dtype != pl.List and has_values(column)]
    figures = [within_precision(document, rows, column) for column in figures]
    return pl.DataFrame([*figures, readable.texts(document, rows).alias(heading)])


def sections(
    document: Document, top: int, by: str | None = None, *, of_queries: bool = False
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Give the titled tables of a summary: the best rules, the best queries, or both. `by` ranks the last table."""
    if not top:
        return
    if document.decision_lists and not by and not of_queries:
        yield from (_in_order(document, decisions, top) for decisions in document.decision_lists)
        in_lists = {id for decisions in document.decision_lists for id in decisions.rules}
        if len(in_lists) == document.rule_table.height:
            return
    shows_rules = document.rule_table.height > 0 and not of_queries
    shows_queries = not shows_rules or any(kind.lists_queries_beside_rules for kind in kinds_in(document))
    if shows_queries and document.is_listed.any():
        yield best(document, top, None if shows_rules else by, of_queries=True)
    if shows_rules:
        yield best(document, top, by, of_queries=False)


def _in_order(document: Document, decisions: DecisionList, top: int) -> tuple[str, pl.DataFrame]:
    """Give a title, and a decision list's first rules with its default."""
    title = f"The decision list {decisions.id}" if len(document.decision_lists) > 1 else "The decision list"
    rule_count = len(decisions.rules)
    text = pl.format("{} => {}", pl.col("because").fill_null(OTHERWISE), "outcome")
    id = pl.when(pl.col("because").is_not_null()).then("rule")
    table = entries(document, decisions).select(id.alias("id"), "decides", "correct", "probability", rule=text)
    if rule_count > top:
        gap = pl.DataFrame({"rule": [f"… {counted(rule_count - top, 'more rule')}"]})
        table = pl.concat([table[:top], gap, table[rule_count:]], how="diagonal")
    columns = [column for column in table if has_values(column) or column.name == "rule"]
    return f"{title}, in which the first rule that fires decides", pl.DataFrame(columns)


def cell_text(value: object) -> str:
    """Write one value of a table for a person to read."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return figure_text(value)
    return str(value)


def as_html(document: Document) -> str:
    """Give the summary as HTML, for a notebook."""
    parts = [f"<p>{'<br>'.join(map(escape, about(document)))}</p>"]
    for title, table in sections(document, _NOTEBOOK_ROWS):
        parts.append(f"<table><caption>{escape(title)}</caption>")
        parts.append(_html_row("th", table.columns))
        parts += [_html_row("td", cells) for cells in table.iter_rows()]
        parts.append("</table>")
    # The classes keep notebooks from reading $5 to $10 as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _html_row(tag: str, cells: Sequence[object]) -> str:
    *figures, text = (escape(cell_text(cell)) for cell in cells)
    figure_cells = "".join(f"<{tag}>{figure}</{tag}>" for figure in figures)
    return f'<tr>{figure_cells}<{tag} style="text-align:left">{text}</{tag}></tr>'
