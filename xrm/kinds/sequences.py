"""Sequential patterns, sequential rules and serial episodes, in the form that docs/sequences.md gives."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Mask
from xrm.kinds.kind import Kind, constants_in
from xrm.kinds.patterns.arrays import Patterns
from xrm.kinds.patterns.recognising import Recognised, recognise, sequels_of, vocabularies_in, vocabulary_of
from xrm.kinds.patterns.stating import OF_A_STREAM, OF_SEQUENCES, amount_text
from xrm.logic.formulas import Atom, Function, Variable
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.tables import measure_column

SEQUENTIAL_LIFT = "sequential_lift"
"""A rule's confidence over the support of what follows its antecedent, taken alone. Other tools call this lift."""

_EVENT_SYMBOLS = (OF_SEQUENCES.event.symbol, OF_A_STREAM.event.symbol)
_READS_AS_SEVERAL = r'(?:^|, ?)then | \+ |^".*"$'  # a name that would pass for several items, or for a quoted name


class SequenceKind(Kind):
    """Results that count sequences, or the times at which an episode starts. A pattern reads `a, then b + c`."""

    script = "sequences.js"

    def recognises(self, referential: Referential) -> bool:
        return vocabulary_of(self.document, referential) is not None

    def nouns(self) -> tuple[str, str]:
        return ("pattern", "patterns") if self._counts_sequences else ("episode", "episodes")

    def individual_nouns(self) -> tuple[str, str]:
        return ("sequence", "sequences") if self._counts_sequences else ("start", "starts")

    @cached_property
    def _counts_sequences(self) -> bool:
        return any(vocabulary_of(self.document, each) is OF_SEQUENCES for each in self.document.referentials)

    @cached_property
    def _all(self) -> Recognised:
        return recognise(self.document)

    def query_labels(self, queries: pl.DataFrame) -> pl.Series:
        rows = queries.select("id").join(self._rows_by_id, on="id", how="left", maintain_order="left")["row"]
        patterns, is_pattern, _ = recognise(self.document, rows.to_numpy().astype(np.intp))
        labels = patterns.steps_of_patterns.to_column(self._step_labels(patterns))
        return pl.select(pl.when(pl.Series(is_pattern)).then(labels)).to_series()

    @cached_property
    def _rows_by_id(self) -> pl.DataFrame:
        return self.document.query_table.select("id").with_row_index("row").unique("id", keep="first")

    def _step_labels(self, patterns: Patterns) -> pl.Series:
        """Put each step in words. A bound is spelt out only where the document's patterns differ in their bounds."""
        owners = patterns.steps_of_patterns.owners
        labels = _joined_names(patterns, " + ", _READS_AS_SEVERAL)
        if patterns.is_step_loose.any():
            loose_labels = _joined_names(patterns, " and ", f"{_READS_AS_SEVERAL}| and ")
            labels = loose_labels.zip_with(pl.Series(patterns.is_step_loose), labels)
        steps = pl.DataFrame({"label": labels, "place": patterns.step_places})
        label = pl.col("label")
        later_label = "then " + label
        if len(self._bounds) > 1:
            later_label += pl.lit(_bound_texts(patterns.max_gaps, " (gap ≤ {})").gather(owners))
            later_label += pl.lit(_bound_texts(patterns.windows, " (window {})").gather(owners))
        return steps.select(pl.when(pl.col("place") == 0).then(label).otherwise(later_label)).to_series()

    @cached_property
    def _bounds(self) -> list[tuple[float, float]]:
        """The distinct pairs of a largest gap and a window, among the patterns that have several steps."""
        has_bound = bool(self.document.query_formulas) or any(_is_bound(each.atom) for each in self.document.atoms)
        if not has_bound:
            return []
        patterns = self._all.patterns
        bounds = pl.DataFrame({"max_gap": patterns.max_gaps, "window": patterns.windows})
        return bounds.filter(patterns.step_counts > 1).unique(maintain_order=True).rows()

    def remarks(self) -> list[str]:
        if len(self._bounds) != 1:
            return []
        ((max_gap, window),) = self._bounds
        if np.isfinite(max_gap):
            return [f"each step comes at most {self._gap_as_typed(max_gap)} after the step before"]
        if np.isfinite(window):
            return [f"the last step comes less than {amount_text(window)} after the first"]
        return []

    def _gap_as_typed(self, max_gap: float) -> str:
        """Give the gap in the spelling that the miner was given. The formulas have 604800 where the user typed 7d."""
        steps = map(self.document.step_of, self.document.referentials)
        typed = {dict(step.parameters).get("max-gap") if step else None for step in steps}
        agreed = typed.pop() if len(typed) == 1 else None
        return agreed or amount_text(max_gap)

    def mentions(self, atom: Atom) -> set[str] | None:
        # The number in a bound is no item, and every query has the predicate of events.
        if _is_bound(atom):
            return set()
        return set(constants_in(atom)) if atom.symbol in _EVENT_SYMBOLS else None

    def implied_views(self) -> set[str]:
        return {each.view for each in self.document.referentials if each.view and self.recognises(each)}

    def lengths(self, referential: Referential, atom_counts: pl.Series) -> pl.Series | None:
        # A pattern's length is the number of its items.
        return pl.Series(self._all.patterns.items.lengths).zip_with(pl.Series(self._all.is_pattern), atom_counts)


def are_sequential(document: Document, rules: pl.DataFrame) -> Mask:
    """Tell for each of these rows of the rule table whether the consequent is the antecedent and further steps."""
    if not vocabularies_in(document):
        return np.zeros(rules.height, np.bool_)
    sides = np.concatenate([rules["antecedent"].to_numpy(), rules["consequent"].to_numpy()])
    queries, places = np.unique(sides, return_inverse=True)
    antecedents, consequents = np.split(places, 2)
    return recognise(document, queries.astype(np.intp)).patterns.continues(consequents, antecedents)


def with_sequential_lifts(document: Document, rules: pl.DataFrame) -> pl.DataFrame:
    """Give these rows of the rule table for looking at, with a sequential rule's `sequential_lift` as its `lift`.

    The stored lift divides by the support of the whole rule, and so only says how rare the antecedent is.
    """
    is_sequential = are_sequential(document, rules)
    if not is_sequential.any():
        return rules
    lifts = measure_column(rules, SEQUENTIAL_LIFT).zip_with(pl.Series(is_sequential), rules["lift"])
    other_measures = pl.col("measures").list.filter(pl.element().struct.field("name") != SEQUENTIAL_LIFT)
    return rules.with_columns(lift=lifts, measures=pl.when(is_sequential).then(other_measures).otherwise("measures"))


def with_sequels_as_consequents(document: Document) -> Document:
    """Give a document for looking at, in which a sequential rule's consequent has only the items that follow.

    A stored consequent repeats the antecedent, since the two sides of a rule share no time. The new consequents are
    further rows of the query table, and have no figures.
    """
    if not vocabularies_in(document):
        return document
    rules, sequels = sequels_of(document, np.arange(document.rule_table.height))
    if not len(rules):
        return document
    document = in_form(document, "short")
    added = pl.DataFrame({"atoms": sequels.atom_rows.to_column(), "referential": document.rule_referentials[rules]})
    added = added.with_columns(id=pl.format(" sequel {}", pl.int_range(pl.len())), auxiliary=True)
    consequents = document.rule_table["consequent"].clone()
    consequents.scatter(rules, document.query_table.height + np.arange(len(rules)))
    return replace(
        document,
        query_table=pl.concat([document.query_table, added], how="diagonal_relaxed"),
        rule_table=document.rule_table.with_columns(consequents),
    )


def _joined_names(patterns: Patterns, link: str, needs_quotes: str) -> pl.Series:
    """Join the names of each step's items. A name that matches `needs_quotes` stands in quotation marks."""
    names = patterns.names
    names = ('"' + names + '"').zip_with(names.str.contains(needs_quotes), names)
    return patterns.steps.to_column(names).list.join(link)


def _is_bound(atom: object) -> bool:
    match atom:
        case Atom("<" | "<=", (Variable(), Function("+"))) | Atom(">" | ">=", (Function("+"), Variable())):
            return True
    return False


def _bound_texts(bounds: Floats, template: str) -> pl.Series:
    """Put each finite bound into the template. An infinite bound gives an empty text."""
    distinct, numbers = np.unique(bounds, return_inverse=True)
    texts = [template.format(amount_text(bound)) if np.isfinite(bound) else "" for bound in distinct]
    return pl.Series(texts, dtype=pl.String).gather(numbers)
