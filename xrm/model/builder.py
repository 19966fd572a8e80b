"""Putting a document together: each declaration once, and each atom under an id of its own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from xrm.logic.formulas import Atom, Truth
from xrm.model.declarations import DeclaredAtom, Predicate, Referential, View
from xrm.model.document import Document


class DocumentBuilder:
    """Collects declarations, and hands out the row numbers by which the query table refers to them.

    Args:
        start: A document to add to. Its declarations keep their rows and their ids.
        atom_prefix: The ids of new atoms are this prefix and a number.

    Example:
        >>> import polars as pl, xrm
        >>> builder = xrm.plugin.DocumentBuilder()
        >>> builder.add_predicates([xrm.plugin.Predicate("tall", 1)])
        >>> people = builder.add_referential(xrm.plugin.Referential("people", variables=("x",)))
        >>> tall = builder.add_atom(xrm.parse_formula("tall(x)"))
        >>> builder.build(query_table=pl.DataFrame({"atoms": [[tall]], "referential": [people]}))
        <xrm.Document: 1 query, 0 rules>
    """

    def __init__(self, start: Document | None = None, *, atom_prefix: str = "a") -> None:
        self._start = start or Document()
        self._predicates = dict.fromkeys(self._start.predicates)
        self._views = dict.fromkeys(self._start.views)
        self._referentials = list(self._start.referentials)
        self._atoms = list(self._start.atoms)
        self._atom_rows = {declared.atom: row for row, declared in enumerate(self._atoms)}
        self._free_atom_ids = self._free_ids(atom_prefix)

    def _free_ids(self, prefix: str) -> Iterator[str]:
        ids = (f"{prefix}{number}" for number in count(1))
        return (id for id in ids if id not in self._start.atoms_by_id)

    def add_predicates(self, predicates: Iterable[Predicate]) -> None:
        """Declare the predicates that are not declared yet."""
        self._predicates.update(dict.fromkeys(predicates))

    def add_views(self, views: Iterable[View]) -> None:
        """Declare the views that are not declared yet."""
        self._views.update(dict.fromkeys(views))

    def add_referential(self, referential: Referential) -> int:
        """Declare a referential, and give its row."""
        self._referentials.append(referential)
        return len(self._referentials) - 1

    def add_atom(self, atom: Atom | Truth) -> int:
        """Give an atom's row, and declare a new atom first."""
        row = self._atom_rows.get(atom)
        return self.append_atom(atom) if row is None else row

    def append_atom(self, atom: Atom | Truth) -> int:
        """Declare an atom in the next row, even if an equal atom is declared, and give that row."""
        row = len(self._atoms)
        self._atom_rows[atom] = row
        self._atoms.append(DeclaredAtom(next(self._free_atom_ids), atom))
        return row

    def add_atoms(self, atoms: Iterable[Atom | Truth]) -> list[int]:
        """Give each atom's row, as `add_atom` does."""
        return [self.add_atom(atom) for atom in atoms]

    def atom_id(self, row: int) -> str:
        """Give the id of the atom in this row, by which a view refers to the atom."""
        return self._atoms[row].id

    def build(self, **contents: Any) -> Document:
        """Make the document. `contents` gives any other field of `Document`, such as `query_table`."""
        declarations: dict[str, Any] = {
            "predicates": tuple(self._predicates),
            "views": tuple(self._views),
            "referentials": tuple(self._referentials),
            "atoms": tuple(self._atoms),
        }
        return replace(self._start, **(declarations | contents))
