"""Which queries mention a name."""

import logging
from collections.abc import Collection

import numpy as np

from xrm.base.item_patterns import matching_items
from xrm.base.lists import Mask
from xrm.base.messages import quoted, suggestion
from xrm.kinds.readable import Words
from xrm.logic.formulas import Atom, Formula, leaves
from xrm.model.document import Document

log = logging.getLogger("xrm")


class Mentions:
    """Finds the queries that mention a name. The document's kinds say which names an atom mentions."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._words = Words(document)
        self._names_by_atom = [self._names_in(declared.atom) for declared in document.atoms]
        self._names_by_query = {id: self._names_in(formula) for id, formula in document.query_formulas.items()}

    def meant_by(self, pattern: str) -> tuple[str, ...]:
        """Give the names that a name, `a|b` or `col=*` stands for. Warn of each alternative that no query mentions."""
        known = set[str]().union(*self._names_by_atom, *self._names_by_query.values())
        found, unmatched = matching_items(pattern, known)
        for name in unmatched:
            log.warning(f"Nothing here mentions {quoted(name)}{suggestion(name, sorted(known))}")
        return (*found, *unmatched)

    def of(self, names: Collection[str]) -> Mask:
        """Tell for each query whether the query mentions any of these names."""
        wanted = set(names)
        is_in_atom = np.array([not wanted.isdisjoint(own) for own in self._names_by_atom], np.bool_)
        full_form_ids = [id for id, own in self._names_by_query.items() if not wanted.isdisjoint(own)]
        is_in_query = self._document.query_atoms.holds_any(is_in_atom)
        if full_form_ids:
            is_in_query |= self._document.query_table["id"].is_in(full_form_ids).to_numpy()
        return is_in_query

    def _names_in(self, formula: Formula) -> set[str]:
        names: set[str] = set()
        for atom in leaves(formula):
            if isinstance(atom, Atom):
                names |= self._words.mentions(atom)
        return names
