"""The differences between two documents' completeness claims, decision lists and weighted models."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from xrm.analysis.claims import MINCONF, MINSUP
from xrm.analysis.declared_changes import Change
from xrm.analysis.identity import Meanings
from xrm.base.lists import Rows
from xrm.figures.precision import NOISE
from xrm.kinds.decisions import OTHERWISE
from xrm.model.bounding import referential_of
from xrm.model.completeness import Bounds, Completeness
from xrm.model.document import Document
from xrm.model.predictors import DecisionList, Predictor, Tally
from xrm.notation.spelling import completeness_text


def completeness_changes(old: Meanings, new: Meanings, partners: dict[int, int]) -> Iterator[Change]:
    """List the claims that differ, where both partners claim one kind of result to be complete.

    A side without a claim is silent, as a side without a figure is: XRM 1.0 and other formats have no place for one.
    """
    old_claims = _claims_by_subject(old)
    for (new_row, noun), after in _claims_by_subject(new).items():
        before = old_claims.get((partners.get(new_row, -1), noun))
        if before is None:
            continue
        for change, ours, theirs in ("removed", before, after), ("added", after, before):
            said = set[Hashable]().union(*theirs.values())
            for claim, meanings in ours.items():
                if said.isdisjoint(meanings):
                    yield Change("completeness", change, f"{claim.referential}: {completeness_text(claim)}")


def _claims_by_subject(meanings: Meanings) -> dict[tuple[int, str], dict[Completeness, set[Hashable]]]:
    """Group a document's claims by the referential's row and the kind of result, and give each claim's meanings.

    A claim that goes down to the referential's thresholds has a second meaning, without those numbers. A changed
    threshold is then one difference, and not three.
    """
    document = meanings.document
    minsups = MINSUP.values(document)
    minconfs = MINCONF.values(document)
    claims: dict[tuple[int, str], dict[Completeness, set[Hashable]]] = defaultdict(dict)
    for claim in document.completeness:
        row, referential = referential_of(document, claim)
        itemset = _in_one_spelling(claim.itemset, referential.size)
        frequent = _in_one_spelling(Bounds(minsup=minsups[row] or 0), referential.size)
        thresholds = [itemset.min_count, itemset.minsup]
        own_thresholds = [frequent.min_count, frequent.minsup]
        among = None if claim.target == "frequent" else claim.among
        rest: list[Hashable] = [meanings.of_symbol(claim.symbol), claim.target, among]
        rest.append(replace(itemset, min_count=1, minsup=0))
        if claim.rules is not None:
            thresholds.append(claim.rules.minconf)
            own_thresholds.append(minconfs[row] or 0)
            rest.append(claim.rules.minlift)
            rest += [
                _in_one_spelling(side, referential.size) for side in (claim.rules.antecedent, claim.rules.consequent)
            ]
        own_meanings: set[Hashable] = {(*rest, *thresholds)}
        if thresholds == own_thresholds:
            own_meanings.add(tuple(rest))
        claims[row, claim.noun][claim] = own_meanings
    return claims


def _in_one_spelling(bounds: Bounds, size: int | None) -> Bounds:
    """Put the items in order, and state a support as a count."""
    if size:
        bounds = replace(bounds, min_count=bounds.least_count(size), minsup=0)
    groups = {tuple(sorted(set(group))) for group in bounds.has}
    return replace(bounds, has=tuple(sorted(groups)), lacks=tuple(sorted(set(bounds.lacks))))


def predictors_by_meaning(document: Document, query_keys: Rows, rule_keys: Rows) -> dict[Hashable, Predictor]:
    """Key each predictor by what it predicts. Queries or rules that mean the same have the same key."""
    if not document.predictors:
        return {}
    queries = dict(zip(document.query_table["id"], query_keys.tolist(), strict=True))
    rules = dict(zip(document.rule_table["id"], rule_keys.tolist(), strict=True))

    def meaning(predictor: Predictor) -> Hashable:
        if isinstance(predictor, DecisionList):
            return tuple(map(rules.get, predictor.rules)), queries.get(predictor.otherwise)
        intercepts = sorted((queries[id], value) for id, value in predictor.intercepts)
        weights = sorted((rules[id], value) for id, value in predictor.weights)
        return predictor.link, tuple(intercepts), tuple(weights)

    return {meaning(predictor): predictor for predictor in document.predictors}


def predictor_changes(
    old: dict[Hashable, Predictor], new: dict[Hashable, Predictor], tolerance: float | None
) -> Iterator[Change]:
    """List the predictors that only one side has, and the tallies that differ in a list that both sides have.

    A predictor that only kept its id has changed.
    """
    removed = [(each.noun, each.id) for meaning, each in old.items() if meaning not in new]
    added = [(each.noun, each.id) for meaning, each in new.items() if meaning not in old]
    for noun, id in removed:
        yield Change(noun, "changed" if (noun, id) in added else "removed", id)
    for noun, id in added:
        if (noun, id) not in removed:
            yield Change(noun, "added", id)
    for meaning, after in new.items():
        before = old.get(meaning)
        if isinstance(before, DecisionList) and isinstance(after, DecisionList):
            yield from _tally_changes(before, after, tolerance)


def _tally_changes(old: DecisionList, new: DecisionList, tolerance: float | None) -> Iterator[Change]:
    """Compare what both sides state of each entry. With a tolerance the data is new, so only shares are compared."""
    figures = Tally._fields if tolerance is None else ("probability",)
    names = [*new.rules, *(OTHERWISE for _ in new.outcomes)]
    for name, old_tally, new_tally in zip(names, old.tallies, new.tallies, strict=True):
        for figure in figures:
            before = getattr(old_tally, figure)
            after = getattr(new_tally, figure)
            if before is not None and after is not None and abs(after - before) > (tolerance or 0) + NOISE:
                yield Change(new.noun, "changed", f"{new.id}, {name}", figure, before, after)
