"""What changed between two results, matched by meaning."""

import logging
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.analysis.identity import Meanings, Rows, disagreements, number_queries
from xrm.analysis.origins import data_of
from xrm.base.lists import first_equal
from xrm.base.options import share
from xrm.checks.amounts import slacks
from xrm.figures.completing import completed
from xrm.io import as_documents
from xrm.logic.renaming import Vocabulary
from xrm.model import readable
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.tables import has_values

_COLUMNS = pl.Schema(
    {
        "kind": pl.String(),
        "change": pl.String(),
        "text": pl.String(),
        "figure": pl.String(),
        "before": pl.Float64(),
        "after": pl.Float64(),
    }
)


def diff(
    before: object, after: object, /, *, tolerance: float | str | None = None, format: str | None = None
) -> pl.DataFrame:
    """A row for each query or rule that was added or removed, and for each figure that changed. Empty if none did."""
    tolerance, vocabulary = share("tolerance", tolerance), Vocabulary()
    old, new = documents = [completed(in_form(each, "short")) for each in as_documents([before, after], format)]
    meanings = [Meanings(each, vocabulary) for each in documents]
    partners, found = _paired_referentials(*meanings), [pl.DataFrame(schema=_COLUMNS)]
    numbers = [partners.get(n, len(old.referentials) + n) for n in range(len(new.referentials))]
    ours, theirs = np.split(number_queries(meanings, [range(len(old.referentials)), numbers]), [old.query_table.height])
    found += [
        pl.DataFrame([row], _COLUMNS, orient="row")
        for row in _referential_changes(meanings[0], meanings[1], partners, tolerance)
    ]
    shared = [plural for plural in ("queries", "rules") if all(_lists(each, plural) for each in documents)]
    for kind, plural in ("query", "queries"), ("rule", "rules"):
        is_listed = plural in shared or not shared  # or else nothing would be compared
        if not is_listed and any(_lists(each, plural) and _results(each, kind).any() for each in documents):
            logging.getLogger("xrm").info(f"Only one side lists {plural}, so none count as added or removed.")
        keys = (ours, theirs) if kind == "query" else (_rule_keys(old, ours), _rule_keys(new, theirs))
        found += _changes(kind, old, new, *keys, tolerance, is_listed=is_listed)
    return pl.concat(found, how="diagonal_relaxed")


def _lists(document: Document, kind: str) -> bool:
    """A file of rules says nothing of frequent itemsets, and one of itemsets nothing of rules."""
    said = [
        (name, value) for step in document.provenance for name, value in step.parameters if name in ("lists", "rules")
    ]
    is_silent = (("rules", "false") in said and kind == "rules") or (
        any(name == "lists" for name, _ in said) and ("lists", kind) not in said
    )
    return not is_silent or bool(_results(document, "rule" if kind == "rules" else "query").any())


def _results(document: Document, kind: str) -> NDArray[np.bool_]:
    if kind == "rule":
        return np.ones(document.rule_table.height, np.bool_)
    return ~document.query_table["auxiliary"].fill_null(False).to_numpy()


def _paired_referentials(old: Meanings, new: Meanings) -> dict[int, int]:
    """Each new referential's old one: best the same individuals of the same data, and at worst as many variables."""
    partners: dict[int, int] = {}
    for closeness in 3, 2, 1:
        ours, theirs = (
            [
                (len(side.document.individuals(each)), side.of_referential(each), data_of(side.document, each))[
                    :closeness
                ]
                for each in side.document.referentials
            ]
            for side in (old, new)
        )
        for number, key in enumerate(theirs):
            free = (n for n, other in enumerate(ours) if other == key and n not in partners.values())
            if number not in partners and (partner := next(free, None)) is not None:
                partners[number] = partner
    return partners


def _referential_changes(
    old: Meanings, new: Meanings, partners: dict[int, int], tolerance: float | None
) -> Iterator[tuple[object, ...]]:
    for number, partner in sorted(partners.items()):
        ours, theirs = old.document.referentials[partner], new.document.referentials[number]
        text = f"{ours.view or ours.id}({', '.join(old.document.individuals(ours))})"
        if old.of_referential(ours) != new.of_referential(theirs):
            yield "referential", "changed", text, "definition", None, None
        if tolerance is None and None not in (ours.size, theirs.size) and ours.size != theirs.size:
            yield "referential", "changed", text, "size", ours.size, theirs.size


def _rule_keys(document: Document, queries: Rows) -> Rows:
    left, right = (queries[document.rule_table[side].to_numpy()] for side in ("antecedent", "consequent"))
    return np.asarray(left << 32 | right)


def _changes(
    kind: str, old: Document, new: Document, ours: Rows, theirs: Rows, tolerance: float | None, *, is_listed: bool
) -> Iterator[pl.DataFrame]:
    tables = [each.rule_table if kind == "rule" else each.query_table for each in (old, new)]
    keys = np.split(firsts := first_equal(np.concatenate([ours, theirs])), [len(ours)])

    def described(side: int, rows: Rows | pl.Series, change: str) -> pl.DataFrame:
        texts = readable.texts((old, new)[side], tables[side][rows])
        return texts.to_frame("text").with_columns(kind=pl.lit(kind), change=pl.lit(change)).head(len(rows))

    is_result = [_results(each, kind) for each in (old, new)]
    for side, change in enumerate(["removed", "added"] if is_listed else []):
        is_there = np.bincount(keys[1 - side][is_result[1 - side]], minlength=len(firsts)) > 0
        yield described(side, np.flatnonzero(is_result[side] & ~is_there[keys[side]]), change)
    # A sampled body has a count for each of its rules, so only the rules are compared.
    is_sampled = np.array([each.counting == "estimated" for each in new.referentials], np.bool_)
    is_compared = np.ones(len(theirs), np.bool_) if kind == "rule" else ~is_sampled[tables[1]["referential"].to_numpy()]
    later = np.flatnonzero((keys[1] < len(ours)) & is_compared)
    before, after = (
        tables[0].drop("id", "atoms", strict=False)[keys[1][later]],
        tables[1].drop("id", "atoms", strict=False)[later],
    )
    changed = disagreements(before, after, lambda name: slacks(old, before, name) + slacks(new, after, name), tolerance)
    shared = (
        name for name in ("count", "support", "confidence") if has_values(before[name]) and has_values(after[name])
    )
    if kind == "rule" and len(later) and not any(shared):
        logging.getLogger("xrm").warning("The two sides state no figure in common, so only their rules are compared.")
    yield described(1, later[changed["row"].to_numpy()], "changed").hstack(changed.drop("row"))
