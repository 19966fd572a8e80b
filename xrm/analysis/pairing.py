"""Which referential of one document is the counterpart of which in another."""

from collections import defaultdict, deque
from collections.abc import Hashable

import numpy as np
import polars as pl

from xrm.analysis.identity import Meanings
from xrm.analysis.origins import origins_of
from xrm.base.lists import Rows
from xrm.model.document import Document


def pair_referentials(old: Meanings, new: Meanings, old_formulas: Rows, new_formulas: Rows) -> dict[int, int]:
    """Give for rows of the new referentials the row of the old partner. `formulas` number the queries' formulas.

    The most alike are paired first, and among equals the earliest. At worst, partners count as many variables.
    """
    old_traits = _traits(old, old_formulas)
    new_traits = _traits(new, new_formulas)
    partners: dict[int, int] = {}
    for likeness in range(max(map(len, new_traits), default=0)):
        taken = set(partners.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for row, traits in enumerate(old_traits):
            if row not in taken:
                waiting[traits[likeness]].append(row)
        for row, traits in enumerate(new_traits):
            candidates = waiting[traits[likeness]]
            if row not in partners and candidates:
                partners[row] = candidates.popleft()
    return partners


def _traits(meanings: Meanings, formulas: Rows) -> list[tuple[Hashable, ...]]:
    """Give for each referential what a partner may share with it, from the most telling to the least."""
    document = meanings.document
    traits: list[tuple[Hashable, ...]] = []
    for referential, origin, results in zip(
        document.referentials, origins_of(document), _digests(document, formulas), strict=True
    ):
        meaning = meanings.of_referential(referential)
        contents = (referential.size, results)
        arity = len(document.individuals(referential))
        traits.append(((meaning, origin, contents), (meaning, contents), (meaning, origin), meaning, arity))
    return traits


def _digests(document: Document, formulas: Rows) -> list[int]:
    """Give for each referential a hash of its queries and rules with their figures, whatever their order."""
    digests = np.zeros(len(document.referentials), np.uint64)
    queries = document.query_table.select("count", "support", formula=formulas)
    np.add.at(digests, document.query_referentials, queries.hash_rows().to_numpy())
    sides = pl.DataFrame({"antecedent": formulas[document.antecedents], "consequent": formulas[document.consequents]})
    rules = sides.hstack(document.rule_table.select("count", "confidence"))
    np.add.at(digests, document.rule_referentials, rules.hash_rows().to_numpy())
    return list(map(int, digests))
