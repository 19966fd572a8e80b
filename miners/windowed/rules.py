"""A stored document's rules, as sets of the symbols of new data."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

import xrm
from xrm.plugin import Atom, Constant, Lists, Variable, option, quoted, respelt, suggestion, twins

from .examples import Examples, label_key

log = logging.getLogger("xrm")


@dataclass(frozen=True)
class WindowRules:
    """Rules from a set of symbols to a label."""

    symbols: pl.Series
    sets: Lists
    """Each rule's antecedent, as positions among the symbols."""
    table: pl.DataFrame
    """Each rule's `label`, `count` and `confidence`, and the `label_support` of its consequent."""

    @classmethod
    def of(cls, document: xrm.Document, examples: Examples) -> "WindowRules":
        """Read a document's rules, with each symbol and label in the examples' spelling."""
        document = xrm.in_form(document, "short")
        symbols, sets = _antecedents(document)
        in_data = examples.labels["label"].unique()
        spelling_of_key = {label_key(label): label for label in in_data}
        labels = {
            row: spelling_of_key.get(label_key(label), label) for row, label in _labels_of_consequents(document).items()
        }
        table = document.rule_table.select(
            "count",
            pl.col("confidence").fill_null(0.0),
            label=pl.col("consequent").replace_strict(labels, default=None, return_dtype=pl.String),
            label_support=document.query_table["support"].gather(document.consequents),
        )
        return cls(_as_the_data_spells(symbols, examples), sets, table)

    @property
    def labels(self) -> list[str]:
        """The labels that have rules."""
        return list(self.table["label"].drop_nulls().unique(maintain_order=True))

    def for_label(self, label: str) -> "WindowRules":
        """Keep the rules of one label. Raise InputError if other labels have rules, and this label has none."""
        spellings = [each for each in self.labels if label_key(each) == label_key(label)]
        if self.labels and not spellings:
            nearest = suggestion(label, self.labels)
            raise xrm.InputError(f"{option('positive')}: no rule has the label {quoted(label)}{nearest}")
        is_kept = self.table["label"].is_in(spellings).fill_null(True)
        return replace(self, sets=self.sets.gather(is_kept.arg_true().to_numpy()), table=self.table.filter(is_kept))

    def require_counts(self) -> None:
        """Raise InputError unless every rule has the figures by which labels compete."""
        if any(self.table.null_count().row(0)) or (self.table["confidence"] == 0).any():
            raise xrm.InputError('to locate every label, each rule needs its counts and a consequent label(x, "name")')


def _labels_of_consequents(document: xrm.Document) -> dict[int, str]:
    """Give the label of each consequent that is one, by the consequent's row."""
    labels = {}
    for row in np.unique(document.consequents).tolist():
        match document.formula_at(row):
            case Atom("label", (Variable(), Constant(label))):
                labels[row] = label
    return labels


def _antecedents(document: xrm.Document) -> tuple[pl.Series, Lists]:
    """Give the symbols that a document names, and each rule's antecedent as positions among those symbols."""
    document = xrm.in_form(document, "short")
    positions: dict[str, int] = {}
    symbol_of_atom = np.zeros(len(document.atoms), np.uint32)
    is_about_symbol = np.zeros(len(document.atoms), np.bool_)
    for row, declared in enumerate(document.atoms):
        match declared.atom:
            case Atom("near", (Variable("x"), Variable("f"), Constant(symbol))):
                symbol_of_atom[row] = positions.setdefault(symbol, len(positions))
                is_about_symbol[row] = True
    antecedents = document.query_atoms.gather(document.antecedents)
    if not antecedents.lengths.all() or not is_about_symbol[antecedents.cells].all():
        raise xrm.InputError('to be located, every antecedent must be a set of atoms near(x, f, "symbol")')
    return pl.Series(list(positions), dtype=pl.String), antecedents.renumbered(symbol_of_atom)


def _as_the_data_spells(symbols: pl.Series, examples: Examples) -> pl.Series:
    """Respell the rules' symbols to match the data's, and warn of any that only look alike."""
    in_data = examples.events["symbol"].unique().cast(pl.String).sort()
    symbols = respelt(symbols, in_data)
    if not twins(in_data):  # reading the data has warned of such twins
        lookalikes = twins(pl.concat([symbols, in_data]).unique(maintain_order=True))
        if lookalikes:
            log.warning(f"In the rules and in the data, {lookalikes}; these do not match")
    return symbols
