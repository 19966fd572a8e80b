"""The schema's keys and keyrefs, run on the model. The XSD says which there are; this module finds their values."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import flattened
from xrm.base.messages import counted, quoted, suggestion
from xrm.checks.findings import FIELDS, Finding, Findings, Place
from xrm.checks.scope import Scope
from xrm.model.declarations import AtomRefs
from xrm.model.document import Document
from xrm.model.schema import Key, identity_constraints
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


@dataclass(frozen=True)
class LooseEnds:
    """What the reader could not put into the model."""

    unlinked: Mapping[str, pl.Series] = field(default_factory=dict)
    """For a link with null cells, the names that they stand for, in order."""
    rejected_names: frozenset[str] = frozenset()
    """The names that elements rejected by the schema may have declared."""
    rejected_nameless: Mapping[str, int] = field(default_factory=dict)
    """How many elements of each tag were rejected without a name."""


NO_LOOSE_ENDS = LooseEnds()


class _Values(NamedTuple):
    names: pl.Series
    place: Callable[[int], Place]


def _listed(found: Iterator[tuple[str, Place]]) -> _Values:
    pairs = list(found)
    return _Values(pl.Series([name for name, _ in pairs], dtype=pl.String), lambda number: pairs[number][1])


def check_keys(scope: Scope, loose_ends: LooseEnds, findings: Findings) -> None:
    targets = {key.name: _Target(key, _values(scope, key.path)) for key in identity_constraints() if not key.refers_to}
    for target in targets.values():
        target.report_duplicates(findings)
    for key in identity_constraints():
        if key.refers_to:
            target = targets[key.refers_to]
            if key.path in LINKS:
                target.dangling.append((key, _unlinked(scope.document, key.path, len(target.values.names), loose_ends)))
            else:
                target.dangling.append((key, _values(scope, key.path)))
    for target in targets.values():
        target.report_dangling(loose_ends, findings)


def _values(scope: Scope, path: str) -> _Values:
    """The values that an XSD path selects."""
    document = scope.document
    tag, _, step = path.partition("/")
    if path == ".//atom/symbol":
        # Declared symbols cannot dangle, so their places are not worth finding.
        strays = {atom for atom in scope.distinct_atoms if atom.symbol not in scope.predicates}
        return _listed((atom.symbol, place) for atom, place in scope.places_of(strays))
    if path == ".//Query/ref-atom":
        return _listed(_atom_references(document))
    if tag in (QUERY, RULE):
        table = document.query_table if tag == QUERY else document.rule_table
        return _Values(table[step.removeprefix("@")], lambda row: Place(tag, row, step))
    kind = DECLARED_ATOM if tag == "atom" else tag
    attribute = _MODEL_NAMES.get(step, step.removeprefix("@"))
    held = [getattr(each, attribute) if step else each for each in getattr(document, FIELDS[kind])]
    if not (held and isinstance(held[0], tuple)):
        return _Values(pl.Series(held, dtype=pl.String), lambda row: Place(kind, row, step))
    element, separator, xml_attribute = step.partition("/@")
    return _listed(
        (name, Place(kind, row, f"{element}[{n}]{separator}{xml_attribute}"))
        for row, names in enumerate(held)
        for n, name in enumerate(names, 1)
    )


def _atom_references(document: Document) -> Iterator[tuple[str, Place]]:
    for kind, queries in ("View", [view.query for view in document.views]), ("Query", document.loose_queries):
        for row, query in enumerate(queries):
            for number, id in enumerate(query.ids if isinstance(query, AtomRefs) else (), 1):
                yield id, Place(kind, row, f"descendant::ref-atom[{number}]")


def _unlinked(document: Document, path: str, targets: int, loose_ends: LooseEnds) -> _Values:
    """The references of a link column that lead to no row."""
    kind, step = path.split("/")
    cells = (document.query_table if kind == QUERY else document.rule_table)[LINKS[path]]
    lengths = None
    if cells.dtype == pl.List:
        cells, lengths = flattened(cells)
    if not cells.has_nulls() and cells.to_numpy().max(initial=0) < targets:
        return _listed(iter(()))
    strays = (cells >= targets).fill_null(True).arg_true()
    starts = None if lengths is None else np.cumsum(lengths) - lengths

    def place(number: int) -> Place:
        if starts is None:
            return Place(kind, strays[number], step)
        row = int(np.searchsorted(starts, strays[number], side="right")) - 1
        return Place(kind, row, f"{step}[{strays[number] - starts[row] + 1}]")

    numbers = "row " + cells.gather(strays).cast(pl.String).fill_null("null")
    return _Values(loose_ends.unlinked.get(path, numbers), place)


@dataclass
class _Target:
    """A key, with the references to it that may dangle."""

    key: Key
    values: _Values
    dangling: list[tuple[Key, _Values]] = field(default_factory=list)

    @property
    def tag(self) -> str:
        return self.key.path.partition("/")[0]

    def report_duplicates(self, findings: Findings) -> None:
        names, place = self.values
        stated = names.drop_nulls()
        if len(stated) < 2 or np.diff(np.sort(stated.hash().to_numpy())).all():
            return

        def describe(row: int) -> Finding:
            message = f"an earlier {self.tag} has the same key, {quoted(names[row])} ({self.key.name})"
            return Finding("duplicate-key", place(row), message)

        findings.add_rows((names.is_not_null() & ~names.is_first_distinct()).arg_true().to_numpy(), describe)

    def report_dangling(self, loose_ends: LooseEnds, findings: Findings) -> None:
        """One finding for each missing name, at its first use."""
        frames = [
            pl.DataFrame({"name": values.names}).with_row_index("number").with_columns(source=source)
            for source, (_, values) in enumerate(self.dangling)
            if len(values.names) and not values.names.is_in(self.values.names.implode()).all()
        ]
        if not frames:
            return
        known = pl.concat([self.values.names, pl.Series(list(loose_ends.rejected_names), dtype=pl.String)])
        strays = pl.concat(frames).filter(~pl.col("name").is_in(known.implode()))
        missing = strays.group_by("name", maintain_order=True).agg(pl.first("source", "number"), uses=pl.len())
        if missing.height <= loose_ends.rejected_nameless.get(self.tag, 0):
            return

        def describe(row: int) -> Finding:
            name, source, number, uses = missing.row(row)
            keyref, values = self.dangling[source]
            others = f", here and in {counted(uses - 1, 'other place')}" if uses > 1 else ""
            message = f"no {self.tag} has the key {quoted(name)}{others} ({keyref.name} refers to {self.key.name})"
            return Finding("dangling-reference", values.place(number), message + self._nearest(name))

        findings.add_rows(np.arange(missing.height), describe)

    def _nearest(self, name: str) -> str:
        """A slip leaves a name's start or its end intact, so its neighbours in one of two orders include the match."""
        forward, backward = self._orders

        def around(order: pl.Series, text: str) -> list[str]:
            return order.slice(max(order.search_sorted(text) - 12, 0), 24).to_list()

        return suggestion(name, around(forward, name) + [text[::-1] for text in around(backward, name[::-1])])

    @cached_property
    def _orders(self) -> tuple[pl.Series, pl.Series]:
        names = self.values.names.drop_nulls()
        return names.sort(), names.str.reverse().sort()
