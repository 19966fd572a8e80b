"""AMIE's measures of a Horn rule, which need counts that the document does not list."""

from functools import cached_property

import numpy as np

from xrm.base.lists import Floats, known_or
from xrm.evaluation.counters import PCA_BODY_SIZE, RELATION_SIZE
from xrm.evaluation.evidence import Evidence
from xrm.kinds.horn import FUNCTIONAL_POSITION
from xrm.logic.formulas import Atom, Formula, Variable, conjunction
from xrm.logic.rewriting import closed_over
from xrm.model.tables import measure_column

# No name in a document has a space at its end, so these variables cannot clash with a rule's own.
_SUBJECT = Variable("subject ")
_OBJECT = Variable("object ")


class HornCounts:
    """The further counts of each rule whose consequent is one binary atom. A count is NaN for any other rule."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._document = evidence.document

    @cached_property
    def relation_sizes(self) -> Floats:
        """For each rule, how many facts the relation of its head has."""
        known = self._known(RELATION_SIZE)
        formulas = {rule: Atom(head.symbol, (_SUBJECT, _OBJECT)) for rule, head in self._open_heads(known).items()}
        return known_or(known, self._count(formulas, (_SUBJECT.name, _OBJECT.name)))

    @cached_property
    def pca_body_sizes(self) -> Floats:
        """For each rule, the answers of its body whose functional variable has some fact of the head's relation."""
        known = self._known(PCA_BODY_SIZE)
        document = self._document
        positions = measure_column(document.rule_table, FUNCTIONAL_POSITION).to_list()
        antecedents = document.antecedents
        referentials = document.rule_referentials
        formulas = {}
        for rule, head in self._open_heads(known).items():
            any_fact = _with_any_partner(head, positions[rule])
            if any_fact is not None:
                individuals = document.individuals(document.referentials[referentials[rule]])
                body = closed_over(document.formula_at(int(antecedents[rule])), individuals)
                formulas[rule] = conjunction([body, any_fact])
        return known_or(known, self._count(formulas))

    def _known(self, name: str) -> Floats:
        """Give the counts that came with the rules' own, and NaN for the other rules."""
        return self._evidence.true_counts.further.get(name, np.full(self._document.rule_table.height, np.nan))

    def _open_heads(self, known: Floats) -> dict[int, Atom]:
        """Give the binary atom that is the consequent of each rule whose count is not known, by the rule's row."""
        rules = np.flatnonzero(np.isnan(known))
        consequents = self._document.consequents[rules].tolist()
        formulas = {row: self._document.formula_at(row) for row in set(consequents)}
        binary = {row: each for row, each in formulas.items() if isinstance(each, Atom) and len(each.terms) == 2}
        return {rule: binary[row] for rule, row in zip(rules.tolist(), consequents, strict=True) if row in binary}

    def _count(self, formulas: dict[int, Formula] | dict[int, Atom], variables: tuple[str, ...] = ()) -> Floats:
        """Count each rule's formula over these variables, or else over the variables of the rule's referential."""
        document = self._document
        counts = np.full(document.rule_table.height, np.nan)
        rules = np.array(list(formulas), np.intp)
        owners = document.rule_referentials[rules]
        for row in np.unique(owners).tolist():
            referential = document.referentials[row]
            own = rules[owners == row]
            engine = self._evidence.engines.engine_for(referential)
            counted_variables = variables or document.individuals(referential)
            counts[own] = engine.count([formulas[rule] for rule in own.tolist()], counted_variables)
        return counts


def _with_any_partner(head: Atom, position: float | None) -> Atom | None:
    """Keep the head's functional variable, and leave its other term open. None if the position does not tell which."""
    places = [place for place, term in enumerate(head.terms) if isinstance(term, Variable)]
    if len(places) == 1:
        kept = places[0]
    elif len(places) == 2 and position in (1, 2):
        kept = places[int(position) - 1]
    else:
        return None
    return Atom(head.symbol, (head.terms[0], _OBJECT) if kept == 0 else (_SUBJECT, head.terms[1]))
