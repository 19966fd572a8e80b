"""The values that an XSD key or keyref selects, found in the model and not in XML."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Lists, flattened
from xrm.checks.findings import FIELDS, Place
from xrm.checks.scope import Scope
from xrm.model.declarations import AtomRefs
from xrm.model.document import Document
from xrm.model.tags import DECLARED_ATOM, QUERY, RULE

LINKS = {
    f"{QUERY}/ref-atom": "atoms",
    f"{QUERY}/ref-referential": "referential",
    f"{RULE}/antecedent": "antecedent",
    f"{RULE}/consequent": "consequent",
}
"""The keyrefs that the model holds as row numbers, and their columns."""

_MODEL_NAMES = {
    "attribute-name": "attributes",
    "ref-view": "view",
    "determinant": "determinants",
    "dependent": "dependents",
    "in/symbol": "target",
    "in/attribute-name": "target_attributes",
    "ref-rule": "rules",
    "weight/@rule": "rules",
    "intercept/@outcome": "outcomes",
}
"""A declaration's field for each path within its element, where the two names differ."""

_NO_NAMES = pl.Series(dtype=pl.String)


class Values(NamedTuple):
    """Some names, and a function that gives the place of the name at a position."""

    names: pl.Series
    place: Callable[[int], Place]

    @classmethod
    def of(cls, names_with_places: Iterable[tuple[str, Place]]) -> "Values":
        """Collect names whose places are already known."""
        pairs = list(names_with_places)
        names = _column([name for name, _ in pairs])
        return cls(names, lambda position: pairs[position][1])


def _column(names: Sequence[str | None]) -> pl.Series:
    """Make a column of names. Most keys select nothing in a given document, and those share one empty column."""
    return pl.Series(names, dtype=pl.String) if names else _NO_NAMES


def values_at(scope: Scope, path: str) -> Values:
    """Give the values that an XSD path selects, unless the path is in `LINKS`."""
    document = scope.document
    if path == ".//atom/symbol":
        # Declared symbols cannot dangle, so their places are not worth finding.
        strays = {atom for atom in scope.distinct_atoms if atom.symbol not in scope.predicates}
        return Values.of((atom.symbol, place) for atom, place in scope.places_of(strays))
    if path == ".//Query/ref-atom":
        return Values.of(_atom_references(document))
    tag, _, step = path.partition("/")
    if tag in (QUERY, RULE):
        return Values(_table(document, tag)[step.removeprefix("@")], lambda row: Place(tag, row, step))
    return _declared_values(document, DECLARED_ATOM if tag == "atom" else tag, step)


def _table(document: Document, tag: str) -> pl.DataFrame:
    return document.query_table if tag == QUERY else document.rule_table


def _declared_values(document: Document, kind: str, step: str) -> Values:
    """Give what each declaration of a kind holds at this path within its element: one name, or several."""
    held = getattr(document, FIELDS[kind])
    if step:
        field = _MODEL_NAMES.get(step, step.removeprefix("@"))
        held = [getattr(declaration, field) for declaration in held]
    if not held or not isinstance(held[0], tuple):
        return Values(_column(held), lambda row: Place(kind, row, step))
    element, separator, attribute = step.partition("/@")
    return Values.of(
        (name, Place(kind, row, f"{element}[{number}]{separator}{attribute}"))
        for row, names in enumerate(held)
        for number, name in enumerate(names, 1)
    )


def _atom_references(document: Document) -> Iterator[tuple[str, Place]]:
    holders = {"View": [view.query for view in document.views], "Query": list(document.loose_queries)}
    for kind, queries in holders.items():
        for row, query in enumerate(queries):
            if isinstance(query, AtomRefs):
                for number, id in enumerate(query.ids, 1):
                    yield id, Place(kind, row, f"descendant::ref-atom[{number}]")


def broken_links(document: Document, path: str, targets: int, unlinked: Mapping[str, pl.Series]) -> Values:
    """Give the references of a link column that lead to none of this many rows. `unlinked` has their names in XML."""
    kind, step = path.split("/")
    column = _table(document, kind)[LINKS[path]]
    is_list = column.dtype == pl.List
    cells = column.explode(empty_as_null=False, keep_nulls=False) if is_list else column
    if not cells.has_nulls() and cells.to_numpy().max(initial=0) < targets:
        return Values.of([])
    strays = (cells >= targets).fill_null(True).arg_true().to_numpy()
    names = unlinked.get(path, "row " + cells.gather(strays).cast(pl.String).fill_null("null"))
    if not is_list:
        return Values(names, lambda position: Place(kind, int(strays[position]), step))

    lists = Lists.from_lengths(flattened(column)[1], np.zeros(len(cells), np.uint32))
    rows = lists.owners_of(strays)
    numbers = strays - lists.starts[rows] + 1
    return Values(names, lambda position: Place(kind, int(rows[position]), f"{step}[{numbers[position]}]"))
