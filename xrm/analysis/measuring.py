"""Every figure of a document's rules or queries, by name, each worked out when it is first asked for."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial

import numpy as np
import polars as pl

from xrm.base.front_end import call
from xrm.base.lists import Lists, Mask, Rows, known_or
from xrm.base.messages import quoted, suggestion
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.figures.intervals import floats
from xrm.figures.lift_bound import LIFT_LOWER_BOUND, lift_lower_bounds
from xrm.figures.measures import FORMULAS, by_formula, contingency
from xrm.io import as_document
from xrm.kinds import kind_of, query_lengths, readable
from xrm.kinds.sequences import SEQUENTIAL_LIFT, are_sequential, with_sequels_as_consequents, with_sequential_lifts
from xrm.logic.formulas import Formula
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.tables import has_values, measure_column, measure_names

_STATED = ("support", "confidence", "lift", "count", "closed", "maximal")
_RANKING = ("lift", "confidence", "support", "count")  # in the order of preference
_ALL_MEASURES = (*FORMULAS, "improvement", "p_value", LIFT_LOWER_BOUND)
_OF_SEPARATE_SIDES = {*FORMULAS, "improvement", "p_value", "consequent_support"} - {"coverage", "representativity"}
_ROUNDING_NOISE = 1e-13  # two equal confidences that were worked out from other counts differ by less
_SHARE_WORTH_PICKING = 1 / 8  # polars sorts all rows sooner than it picks a larger share of the best
_ROW = " row"  # no measure has this name, since `plain` strips spaces


def plain(name: str) -> str:
    """Spell a measure's name in the one way that it is looked up by: lower case, with underscores."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


class Figures:
    """The figures of a document's rules, or of its queries. `figures["lift"]` is a column with a value for each."""

    def __init__(self, document: Document, *, of_queries: bool = False) -> None:
        self._document = completed(document)
        self.table = self._document.query_table
        if not of_queries:
            self.table = with_sequential_lifts(self._document, self._document.rule_table)
        self.noun = "query" if of_queries else "rule"
        self._columns: dict[str, pl.Series] = {}
        self._makers: dict[str, Callable[[], pl.Series]] = {
            name: partial(self.table.get_column, name) for name in _STATED if name in self.table
        }
        self._kinds_measures: dict[str, Callable[[], pl.Series]] = {}
        if of_queries:
            self._makers["length"] = partial(query_lengths, self._document)
            self._kinds_measures = kind_of(self._document).query_measures()
            self._makers |= self._kinds_measures
        else:
            self._add_rule_measures()

    def _add_rule_measures(self) -> None:
        self._makers["length"] = lambda: self["antecedent_length"] + self["consequent_length"]
        for name in FORMULAS:
            self._makers[name] = partial(self._by_formula, name)
        self._makers["improvement"] = self._improvement
        self._makers["p_value"] = self._p_value
        self._makers[LIFT_LOWER_BOUND] = self._lift_lower_bound
        for side in ("antecedent", "consequent"):
            self._makers[f"{side}_length"] = partial(self._side_lengths, side)
            self._makers[f"{side}_support"] = partial(self._document.query_table["support"].gather, self.table[side])
        if self.has_sequential_rules:
            self._makers[SEQUENTIAL_LIFT] = partial(measure_column, self._document.rule_table, SEQUENTIAL_LIFT)

    @cached_property
    def _is_sequential(self) -> pl.Series:
        return pl.Series(are_sequential(self._document, self._document.rule_table))

    @property
    def has_sequential_rules(self) -> bool:
        """Whether some rule says that further steps follow its antecedent."""
        return self.noun == "rule" and self._is_sequential.any()

    def _lacks_meaning(self, name: str) -> bool:
        """Tell whether the measure takes a consequent by itself, though some consequent repeats its antecedent."""
        return name in _OF_SEPARATE_SIDES and self.has_sequential_rules

    @cached_property
    def _named_measures(self) -> dict[str, str]:
        """The measures that the document itself names: each plain name, with the document's spelling."""
        return {plain(name): name for name in measure_names(self.table)}

    def __contains__(self, name: str) -> bool:
        return plain(name) in self._makers or plain(name) in self._named_measures

    def __getitem__(self, name: str) -> pl.Series:
        name = plain(name)
        if name not in self._columns:
            self._columns[name] = self._make(name).alias(name)
        return self._columns[name]

    def _make(self, name: str) -> pl.Series:
        if self._lacks_meaning(name):
            return self._makers[name]().set(self._is_sequential, None)
        if name in self._makers:
            return self._makers[name]()
        if name in self._named_measures:
            return measure_column(self.table, self._named_measures[name])
        known = [*self._makers, *self._named_measures]
        hint = suggestion(name, known) or f"; there are {', '.join(known)}"
        raise InputError(f"a {self.noun} has no measure {quoted(name)}{hint}")

    def needed(self, name: str) -> pl.Series:
        """Give a figure that the user chose by, and refuse one that is missing everywhere."""
        column = self[name]
        if self._lacks_meaning(column.name) and self._is_sequential.all():
            raise InputError(f"sequential rules have no {column.name}; they have count, support, confidence and lift")
        if len(column) and not has_values(column):
            raise InputError(
                f"no {self.noun} has a {column.name}: the figures that it needs are not stated. "
                f"Give the size to {call('convert', size=...)}, or recount with {call('verify', output=...)}"
            )
        return column

    def are_redundant(self) -> Mask:
        """Tell for each rule whether a more general rule is as confident."""
        if self.has_sequential_rules:
            raise InputError("xrm cannot tell which sequential rules are redundant")
        # A rule that has no more general rule has an improvement of NaN, and so is not redundant.
        return floats(self["improvement"]) <= 0

    def _ranking_figures(self) -> list[str]:
        return [name for name in _RANKING if name in self._makers and has_values(self[name])]

    def first_stated(self) -> str:
        """Name the first of lift, confidence, support and count that any row has."""
        return next(iter(self._ranking_figures()), "support")

    def listing_measure(self) -> str | None:
        """Name the measure that ranks a listing for which none is asked for; None stands for `first_stated`.

        That is the kind's own measure, if there is one. Or it is the lower bound of lift, unless a rule has a lift and
        no count: such a rule would come last unfairly.
        """
        for name in self._kinds_measures:
            if has_values(self[name]):
                return name
        if self.first_stated() != "lift":
            return None
        has_every_bound = self[LIFT_LOWER_BOUND].null_count() == self["lift"].null_count()
        return LIFT_LOWER_BOUND if has_every_bound else None

    def ranked(self, by: str | None, among: Rows | None = None, top: int | None = None) -> tuple[str, pl.Series]:
        """Give the name of the measure that ranks, by default `first_stated`, and the rows from the best down."""
        measure = self.needed(by) if by else self[self.first_stated()]
        tie_breakers = [name for name in self._ranking_figures() if name not in ("lift", measure.name)]
        keys = pl.DataFrame([measure, *(self[name] for name in tie_breakers)])
        is_descending = [name != "p_value" for name in keys.columns]
        rows = keys.with_row_index(_ROW)
        if among is not None:
            rows = rows[among]
        in_order = rows.lazy().sort([*keys.columns, _ROW], descending=[*is_descending, False], nulls_last=True)
        if top is not None and top < _SHARE_WORTH_PICKING * rows.height:
            in_order = in_order.head(top)
        return measure.name, in_order.collect()[_ROW][:top]

    def _side_lengths(self, side: str) -> pl.Series:
        return query_lengths(self._as_read).gather(self._as_read.rule_table[side])

    @cached_property
    def _as_read(self) -> Document:
        return with_sequels_as_consequents(self._document)

    @cached_property
    def _contingency(self) -> pl.DataFrame:
        return contingency(self._document)

    def _by_formula(self, name: str) -> pl.Series:
        return by_formula(self._document, self._contingency, name)

    def _lift_lower_bound(self) -> pl.Series:
        counts = floats(self["count"])
        # A rounded support does not settle the count, but comes near enough to say how much evidence there is.
        rough_counts = floats(self["support"]) * self._document.sizes[self._document.rule_referentials]
        counts = known_or(counts, rough_counts)
        return pl.Series(lift_lower_bounds(floats(self["lift"]), counts), nan_to_null=True)

    def _p_value(self) -> pl.Series:
        from xrm.figures.significance import p_values

        counts = self._contingency.select("both", "left", "right", "size")
        return pl.Series(p_values(*map(floats, counts)), nan_to_null=True)

    def _improvement(self) -> pl.Series:
        """Give each rule's confidence, less the highest of the more general rules with the same consequent."""
        from xrm.analysis.tries import best_inside

        document = in_form(self._document, "short")
        sets = _atom_sets(document)
        meanings = sets.first_equal() * len(document.referentials) + document.query_referentials
        _, consequent_numbers = np.unique(meanings[document.consequents], return_inverse=True)
        confidence = floats(self["confidence"])
        best_general = best_inside(consequent_numbers, sets.gather(document.antecedents), confidence)
        gain = confidence - np.maximum(best_general, 0)
        gain[np.abs(gain) < _ROUNDING_NOISE] = 0.0
        return pl.Series(gain, nan_to_null=True)


def _atom_sets(document: Document) -> Lists:
    """Give each query as a set in which equal atoms have one number. A query in the full form counts as one atom."""
    numbers: dict[Formula, int] = {}
    atom_numbers = np.array([numbers.setdefault(each.atom, len(numbers)) for each in document.atoms], np.uint32)
    atoms = document.query_atoms.renumbered(atom_numbers)

    queries = document.query_table
    full_rows = queries["atoms"].is_null().arg_true()
    formulas = [document.query_formulas[id] for id in queries["id"].gather(full_rows)]
    formula_numbers = np.array([numbers.setdefault(each, len(numbers)) for each in formulas], np.uint32)

    owners = np.append(atoms.owners, full_rows.to_numpy())
    return Lists.sets_from_pairs(owners, np.append(atoms.cells, formula_numbers), queries.height)


def measures(source: object, /, names: Iterable[str] | None = None, *, format: str | None = None) -> pl.DataFrame:
    """Work out measures of interest from the figures that the rules state.

    Args:
        source: A document, or a path or a frame of results.
        names: The measures, such as ["leverage", "conviction"]. By default, all.
        format: The results' format, where the contents do not show the format.

    Returns:
        A polars frame of the rules, as `Document.rules` has them, with a column for each measure.

    Raises:
        InputError: There is no such measure, or the source cannot be read.
        InvalidDocument: The results fail a check.

    Example:
        >>> round(xrm.measures("examples/baskets.xrm", ["conviction"])["conviction"][0], 2)
        2.75
    """
    if names is None:
        names = _ALL_MEASURES
    elif isinstance(names, str):
        names = [names]
    document = completed(as_document(source, format))
    figures = Figures(document)
    columns = [figures[name] for name in dict.fromkeys(map(plain, names))]
    return readable.rules(document, document.rule_table).with_columns(columns)
