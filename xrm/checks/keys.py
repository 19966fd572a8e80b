"""The schema's keys and keyrefs, run on the model. The XSD says which there are."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from xrm.base.messages import counted, quoted, suggestion
from xrm.checks.findings import Finding, Findings
from xrm.checks.key_values import LINKS, Values, broken_links, values_at
from xrm.checks.scope import Scope
from xrm.model.schema import IdentityConstraint, identity_constraints

_NEIGHBOURS = 12  # on each side of a dangling name in sorted order; each is compared with the name in Python


@dataclass(frozen=True)
class LooseEnds:
    """What the reader could not put into the model."""

    unlinked: Mapping[str, pl.Series] = field(default_factory=dict)
    """For a link with null cells, the names that they stand for, in order."""
    rejected_names: frozenset[str] = frozenset()
    """The names that elements rejected by the schema may have declared."""
    rejected_nameless: Mapping[str, int] = field(default_factory=dict)
    """How many elements of each tag were rejected without a name."""

    @property
    def has_rejections(self) -> bool:
        """Whether the model lacks an element that the file has."""
        return bool(self.rejected_names) or any(self.rejected_nameless.values())


NO_LOOSE_ENDS = LooseEnds()


def check_keys(scope: Scope, loose_ends: LooseEnds, findings: Findings) -> None:
    """Report each key that is declared twice, and each name that is referred to and not declared."""
    constraints = identity_constraints()
    targets = {key.name: _Target(key, values_at(scope, key.path)) for key in constraints if not key.refers_to}
    for keyref in constraints:
        if keyref.refers_to is None:
            continue
        target = targets[keyref.refers_to]
        if keyref.path in LINKS:
            references = broken_links(scope.document, keyref.path, len(target.values.names), loose_ends.unlinked)
        else:
            references = values_at(scope, keyref.path)
        target.references.append((keyref, references))
    for target in targets.values():
        target.report_duplicates(findings)
    for target in targets.values():
        target.report_dangling(loose_ends, findings)


@dataclass
class _Target:
    """A key, with the references to the key that may dangle."""

    key: IdentityConstraint
    values: Values
    references: list[tuple[IdentityConstraint, Values]] = field(default_factory=list)

    @property
    def tag(self) -> str:
        return self.key.path.partition("/")[0]

    def report_duplicates(self, findings: Findings) -> None:
        """Report each declaration whose key an earlier declaration has."""
        names = self.values.names
        if len(names) - names.null_count() < 2:
            return
        # Sorting hashes is much faster than comparing names, and distinct hashes prove distinct names.
        hashes = np.sort(names.drop_nulls().hash().to_numpy())
        if (hashes[1:] != hashes[:-1]).all():
            return

        def describe(row: int) -> Finding:
            message = f"an earlier {self.tag} has the same key, {quoted(names[row])} ({self.key.name})"
            return Finding("duplicate-key", self.values.place(row), message)

        is_duplicate = names.is_not_null() & ~names.is_first_distinct()
        findings.add_rows(is_duplicate.arg_true().to_numpy(), describe)

    def report_dangling(self, loose_ends: LooseEnds, findings: Findings) -> None:
        """Report each missing name once, at its first use. A rejected element may have declared the name."""
        declared = self.values.names
        suspects = [
            values.names.to_frame("name").with_row_index("position").with_columns(source=source)
            for source, (_, values) in enumerate(self.references)
            if len(values.names) and not values.names.is_in(declared.implode()).all()
        ]
        if not suspects:
            return
        known = pl.concat([declared, pl.Series(list(loose_ends.rejected_names), dtype=pl.String)])
        strays = pl.concat(suspects).filter(~pl.col("name").is_in(known.implode()))
        missing = strays.group_by("name", maintain_order=True).agg(pl.first("source", "position"), uses=pl.len())
        if missing.height <= loose_ends.rejected_nameless.get(self.tag, 0):
            return

        def describe(row: int) -> Finding:
            name, source, position, uses = missing.row(row)
            keyref, values = self.references[source]
            others = f", here and in {counted(uses - 1, 'other place')}" if uses > 1 else ""
            message = f"no {self.tag} has the key {quoted(name)}{others} ({keyref.name} refers to {self.key.name})"
            return Finding("dangling-reference", values.place(position), message + self._suggestion(name))

        findings.add_rows(np.arange(missing.height), describe)

    def _suggestion(self, name: str) -> str:
        """Suggest a key. A slip leaves a name's start or its end intact, so the match is near in one of two orders."""
        similar_starts = _neighbours(self._by_start, name)
        similar_ends = [text[::-1] for text in _neighbours(self._by_end, name[::-1])]
        return suggestion(name, similar_starts + similar_ends)

    @cached_property
    def _by_start(self) -> pl.Series:
        return self.values.names.drop_nulls().sort()

    @cached_property
    def _by_end(self) -> pl.Series:
        return self.values.names.drop_nulls().str.reverse().sort()


def _neighbours(sorted_names: pl.Series, name: str) -> list[str]:
    first = max(sorted_names.search_sorted(name) - _NEIGHBOURS, 0)
    return sorted_names.slice(first, 2 * _NEIGHBOURS).to_list()
