"""Every figure of a document's rules or queries, by name, each worked out when it is first asked for."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial

import numpy as np
import polars as pl

from xrm.base.lists import Lists, flattened
from xrm.base.messages import quoted, suggestion
from xrm.checks.amounts import floats
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.figures.measures import FORMULAS, by_formula, contingency
from xrm.io import as_document
from xrm.model import readable
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.tables import has_values, measure_column, measure_names

_STATED = ("support", "confidence", "lift", "count", "closed", "maximal")
_SIDES = ("antecedent", "consequent")


def plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


class Figures:
    def __init__(self, document: Document, *, of_queries: bool = False) -> None:
        self._document = completed(document)
        self.table = table = self._document.query_table if of_queries else self._document.rule_table
        self.noun = "query" if of_queries else "rule"
        lengths = self._document.query_table["atoms"].list.len().cast(pl.Int64)
        if any(
            is_episode := [each.counting == "non-overlapped" for each in document.referentials]
        ):  # gaps do not count
            lengths = ((lengths + 1) // 2).zip_with(
                pl.Series(is_episode).gather(document.query_table["referential"]), lengths
            )
        self._makers: dict[str, Callable[[], pl.Series]] = {
            name: partial(table.get_column, name) for name in _STATED if name in table
        }
        self._makers["length"] = lambda: lengths
        if not of_queries:
            self._makers |= {name: partial(self._by_formula, name) for name in FORMULAS}
            self._makers |= {"improvement": self._improvement, "p_value": self._p_value}
            for side in _SIDES:
                self._makers[f"{side}_length"] = partial(lengths.gather, table[side])
                self._makers[f"{side}_support"] = partial(self._document.query_table["support"].gather, table[side])
            self._makers["length"] = lambda: self["antecedent_length"] + self["consequent_length"]
        self._get = cache(self._make)

    @cached_property
    def _named(self) -> dict[str, str]:
        return {plain(name): name for name in measure_names(self.table)}

    def __contains__(self, name: str) -> bool:
        return plain(name) in self._makers or plain(name) in self._named

    def __getitem__(self, name: str) -> pl.Series:
        return self._get(plain(name))

    def _make(self, name: str) -> pl.Series:
        if name not in self:
            known = [*self._makers, *self._named]
            hint = suggestion(name, known) or f"; there are {', '.join(known)}"
            raise InputError(f"a {self.noun} has no measure {quoted(name)}{hint}")
        return (self._makers[name]() if name in self._makers else measure_column(self.table, self._named[name])).alias(
            name
        )

    def needed(self, name: str) -> pl.Series:
        """A figure that the user chose by, so it must not be missing everywhere."""
        if len(column := self[name]) and not has_values(column):
            raise InputError(
                f"no {self.noun} has a {column.name}: the figures that it needs are not stated. "
                "Give the size to xrm convert --size, or recount with xrm verify -o"
            )
        return column

    def ranked(self, by: str | None, among: np.ndarray | None = None, top: int | None = None) -> tuple[str, pl.Series]:
        """The measure, by default the first stated of lift, confidence, support and count; and the best rows."""
        stated = [
            name
            for name in ("lift", "confidence", "support", "count")
            if name in self._makers and has_values(self[name])
        ]
        first = self.needed(by) if by else self[next(iter(stated), "support")]
        columns = {each.name: each for each in (first, *(self[name] for name in stated if name != "lift"))}
        table = pl.DataFrame(columns).with_row_index(" row")
        descending = [*(name != "p_value" for name in columns), False]
        order = (
            (table if among is None else table[among])
            .lazy()
            .sort([*columns, " row"], descending=descending, nulls_last=True)
        )
        return first.name, order.head(table.height if top is None else top).collect()[" row"]

    @cached_property
    def _cells(self) -> pl.DataFrame:
        return contingency(self._document)

    def _by_formula(self, name: str) -> pl.Series:
        return by_formula(self._document, self._cells, name)

    def _p_value(self) -> pl.Series:
        from xrm.figures.significance import p_values

        cells = self._cells.select("both", "left", "right", "size")
        return pl.Series(p_values(*map(floats, cells)), nan_to_null=True)

    def _improvement(self) -> pl.Series:
        from xrm.analysis.tries import best_inside

        document = in_form(self._document, "short")
        queries, numbers = document.query_table, dict[object, int]()
        atoms = np.array([numbers.setdefault(each.atom, len(numbers)) for each in document.atoms], np.uint32)
        cells, lengths = flattened(queries["atoms"])
        # What is not a conjunction counts as one atom.
        full = queries["atoms"].is_null().arg_true()
        others = [numbers.setdefault(document.query_formulas[id], len(numbers)) for id in queries["id"].gather(full)]
        owners = np.append(np.repeat(np.arange(len(lengths)), lengths), full.to_numpy())
        members = np.append(atoms[cells.to_numpy()], np.array(others, np.uint32))
        sets = Lists.sets_from_pairs(owners, members, queries.height)
        heads = sets.first_equal() * len(document.referentials) + document.query_referentials
        right = document.consequents
        starts, bodies = sets.gather(document.antecedents)
        confidence = floats(self["confidence"])
        best = best_inside(np.unique(heads[right], return_inverse=True)[1], starts, bodies, confidence)
        gain = confidence - np.maximum(best, 0)
        return pl.Series(np.where(np.abs(gain) < 1e-13, 0.0, gain), nan_to_null=True)


def measures(source: object, /, names: Iterable[str] | None = None, *, format: str | None = None) -> pl.DataFrame:
    """The rules as `Document.rules` has them, with these measures; by default, with all."""
    document = completed(as_document(source, format))
    figures = Figures(document)
    wanted = [*FORMULAS, "improvement", "p_value"] if names is None else [names] if isinstance(names, str) else names
    return readable.rules(document, document.rule_table).with_columns(
        figures[name] for name in dict.fromkeys(map(plain, wanted))
    )
