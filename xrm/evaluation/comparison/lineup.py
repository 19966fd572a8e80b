"""The groups that are compared, and the distinct results that any of the groups lists."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.analysis.identity import meanings_of, number_formulas, paired
from xrm.base.front_end import call, option
from xrm.base.lists import Floats, Lists, Mask, Rows, distinct_numbers, first_equal, known_or, starts_of
from xrm.base.messages import quoted, suggestion
from xrm.errors import InputError
from xrm.figures.intervals import floats
from xrm.kinds import readable
from xrm.kinds.itemsets import are_itemsets, item_names
from xrm.model.declarations import Referential
from xrm.model.document import Document

LEFT_OUT = -1
"""The group of a referential that is not compared."""


class Group(NamedTuple):
    """One referential of one of the documents."""

    label: str
    source: int
    """The position of the referential's document."""
    referential: Referential


def sizes_of(groups: Sequence[Group]) -> Floats:
    """Give the number of individuals in each group."""
    return np.array([group.referential.size for group in groups], np.float64)


def groups_of(documents: Sequence[Document], names: Sequence[str], wanted: Sequence[str]) -> list[Group]:
    """List the documents' referentials under distinct labels; or only the wanted groups, in that order."""
    groups = [
        Group(_own_label(document, referential) or names[source], source, referential)
        for source, document in enumerate(documents)
        for referential in document.referentials
    ]
    if len(documents) > 1:
        groups = _told_apart(groups, [f"{names[group.source]}: {group.label}" for group in groups], names)
    groups = _told_apart(groups, [f"{group.label} ({number})" for number, group in enumerate(groups, 1)], ())
    if wanted:
        groups = list(dict.fromkeys(_find(groups, label) for label in wanted))
    if len(groups) < 2:
        raise InputError(
            f"there is only one group, and so nothing to compare. Give several documents, "
            f"or one that was mined with {option('group_by')}"
        )
    for label, _, referential in groups:
        if referential.counting != "distinct":
            raise InputError(f"the counts of {quoted(label)} are {referential.counting}, and so cannot be tested")
    return groups


def _own_label(document: Document, referential: Referential) -> str | None:
    if referential.label or len(document.referentials) == 1:
        return referential.label
    step = document.step_of(referential)
    is_own_step = step is not None and len(document.referentials_of(step)) == 1
    return step.sources[0].name if step and step.sources and is_own_step else referential.id


def _told_apart(groups: list[Group], longer_labels: Sequence[str], unchanged: Sequence[str]) -> list[Group]:
    uses = Counter(group.label for group in groups)
    return [
        group._replace(label=longer) if uses[group.label] > 1 and group.label not in unchanged else group
        for group, longer in zip(groups, longer_labels, strict=True)
    ]


def _find(groups: Sequence[Group], label: str) -> Group:
    """Find a group by its label or, where that is plain, by the value alone: France for Country=France."""
    found = [group for group in groups if group.label == label]
    found = found or [group for group in groups if group.label.partition("=")[2] == label]
    if len(found) != 1:
        hint = suggestion(label, [group.label for group in groups]) or f"; a label looks like {quoted(groups[0].label)}"
        raise InputError(f"{option('group', label)}: this is not the label of exactly one group{hint}")
    return found[0]


class Stated(NamedTuple):
    """Every count that the documents state: of which set, and in which group."""

    sets: Rows
    groups: Rows
    counts: Floats


@dataclass(frozen=True)
class Lineup:
    """The distinct results. Each is a set, which for a rule is the union of the sets that are its sides.

    A query that is no itemset counts as a set of one item, which has no name.
    """

    noun: str
    names: list[str | None]
    sets: Lists
    wholes: Rows
    """For each result, the row of its set."""
    sides: tuple[Rows, Rows] | None
    """For each rule, the rows of its antecedent and its consequent. None where the results are no rules."""
    stated: Stated
    _documents: Sequence[Document]
    _places: Rows
    """For each result, its first row among all the documents' rules, or among all their queries."""

    @classmethod
    def of(cls, documents: Sequence[Document], groups: Sequence[Group]) -> "Lineup":
        """Line up the rules or, if there are none, the listed queries. The documents are in the short form."""
        names, queries = _queries_as_sets(documents)
        first_queries = starts_of(np.array([each.query_table.height for each in documents]))
        with_firsts = list(zip(documents, first_queries, strict=False))
        antecedents = np.concatenate([each.antecedents + first for each, first in with_firsts])
        consequents = np.concatenate([each.consequents + first for each, first in with_firsts])
        query_groups = np.concatenate([_query_groups(documents, source, groups) for source in range(len(documents))])
        rule_groups = query_groups[antecedents]

        unions = queries.gather(antecedents).united_with(queries.gather(consequents))
        all_sets = Lists.concat([queries, unions])
        firsts = all_sets.first_equal()
        set_rows = distinct_numbers(firsts)
        sets = all_sets.gather(np.flatnonzero(firsts == np.arange(len(firsts))))

        query_counts, rule_counts = map(np.concatenate, zip(*map(_counts, documents), strict=True))
        stated = Stated(set_rows, np.append(query_groups, rule_groups), np.append(query_counts, rule_counts))
        is_listed = np.concatenate([each.is_listed for each in documents])
        _require_counts(stated, np.append(is_listed, np.ones(len(rule_groups), np.bool_)), groups)
        is_known = (stated.groups != LEFT_OUT) & ~np.isnan(stated.counts)
        stated = Stated(stated.sets[is_known], stated.groups[is_known], stated.counts[is_known])

        places = np.flatnonzero(rule_groups != LEFT_OUT)
        if len(places):
            places = _first_of_each(places, paired(set_rows[antecedents], set_rows[consequents]))
            sides = set_rows[antecedents[places]], set_rows[consequents[places]]
            return cls("rule", names, sets, set_rows[queries.height + places], sides, stated, documents, places)
        places = _first_of_each(np.flatnonzero(is_listed & (query_groups != LEFT_OUT)), set_rows)
        return cls(
            "query" if None in names else "itemset", names, sets, set_rows[places], None, stated, documents, places
        )

    def __len__(self) -> int:
        return len(self.wholes)

    def texts(self, results: Rows) -> pl.Series:
        """Spell these results as the first document that lists each does."""
        texts = pl.Series(self.noun, dtype=pl.String).clear(len(results))
        first_place = 0
        for document in self._documents:
            table = document.query_table if self.sides is None else document.rule_table
            rows = self._places[results] - first_place
            own = np.flatnonzero((rows >= 0) & (rows < table.height))
            if len(own):
                texts.scatter(own, readable.texts(document, table[rows[own]]))
            first_place += table.height
        return texts


def _first_of_each(places: Rows, keys: Rows) -> Rows:
    is_first: Mask = first_equal(keys[places]) == np.arange(len(places))
    return places[is_first]


def _query_groups(documents: Sequence[Document], source: int, groups: Sequence[Group]) -> Rows:
    document = documents[source]
    group_of_referential = np.full(len(document.referentials), LEFT_OUT)
    for number, group in enumerate(groups):
        if group.source == source:
            group_of_referential[document.referential_rows[group.referential.id]] = number
    return group_of_referential[document.query_referentials]


def _queries_as_sets(documents: Sequence[Document]) -> tuple[list[str | None], Lists]:
    """Give the names of the items, and all the documents' queries as sets of these."""
    numbers: dict[str, int] = {}
    parts = []
    for document in documents:
        own = [0 if name is None else numbers.setdefault(name, len(numbers)) for name in item_names(document)]
        parts.append(document.query_atoms.renumbered(np.array(own, np.uint32)))
    atoms = Lists.concat(parts)
    is_itemset = np.concatenate([are_itemsets(document) for document in documents])
    if is_itemset.all():
        return list(numbers), atoms.as_sets()

    others = np.flatnonzero(~is_itemset)
    _, nameless = np.unique(number_formulas(meanings_of(documents))[others], return_inverse=True)
    atoms = atoms.keeping_cells(is_itemset[atoms.owners])
    cells = np.concatenate([atoms.cells, len(numbers) + nameless], dtype=np.int64)
    names: list[str | None] = [*numbers, *(None for _ in range(nameless.max() + 1))]
    return names, Lists.sets_from_pairs(np.append(atoms.owners, others), cells, atoms.height)


def _counts(document: Document) -> tuple[Floats, Floats]:
    """Give the counts of the queries and of the rules. Where a share is rounded, the nearest count stands in."""

    def counts_of(table: pl.DataFrame, referentials: np.ndarray) -> Floats:
        return known_or(floats(table["count"]), np.round(floats(table["support"]) * document.sizes[referentials]))

    queries = counts_of(document.query_table, document.query_referentials)
    rules = counts_of(document.rule_table, document.rule_referentials)
    by_confidence = np.full(len(queries), np.nan)
    confidences = floats(document.rule_table["confidence"])
    has_confidence = confidences > 0
    by_confidence[document.antecedents[has_confidence]] = np.round(rules[has_confidence] / confidences[has_confidence])
    return known_or(queries, by_confidence), rules


def _require_counts(stated: Stated, is_result: Mask, groups: Sequence[Group]) -> None:
    lacking = stated.groups[is_result & np.isnan(stated.counts) & (stated.groups != LEFT_OUT)].tolist()
    lacking += [number for number, group in enumerate(groups) if group.referential.size is None]
    if lacking:
        raise InputError(
            f"a test needs the counts and the size, which {quoted(groups[lacking[0]].label)} does not state. "
            f"Give the size to {call('convert', size=...)}, or recount with {call('verify', output=...)}"
        )
