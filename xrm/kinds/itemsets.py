"""Itemsets as docs/format.md says to write them, and which results are that simple."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xrm.base.lists import flattened
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Formula, Variable, free_variables
from xrm.model.declarations import DeclaredAtom, Predicate, Provenance, Referential, Source, View
from xrm.model.document import Document

_T = Variable("t")
BASKET_PREDICATES = (Predicate("transaction", 1), Predicate("item", 2), Predicate("basket", 1))
BASKET_VIEW = View("basket", ("t",), Atom("transaction", (_T,)))


def basket_document(
    items: Iterable[str],
    size: int,
    sources: tuple[Source, ...],
    parameters: tuple[tuple[str, str], ...],
    **contents: Any,
) -> Document:
    return Document(
        provenance=(Provenance(sources=sources, parameters=parameters),),
        predicates=BASKET_PREDICATES,
        atoms=tuple(DeclaredAtom(f"a{n}", item_atom(item)) for n, item in enumerate(items, 1)),
        views=(BASKET_VIEW,),
        referentials=(Referential("r", "basket", size=size),),
        **contents,
    )


def lists_baskets(document: Document, symbol: str) -> bool:
    """Whether this is the view of all baskets, which goes without saying."""
    view = document.views_by_symbol[symbol]
    return replace(view, query=document.formula_of(view.query)) == BASKET_VIEW


def item_atom(name: str) -> Atom:
    return Atom("item", (_T, Constant(name)))


def item_name(formula: Formula, individuals: Sequence[str] | None = None) -> str | None:
    """The item, if the formula says that the individual has one."""
    match formula:
        case Atom("item", (Variable(variable), Constant(name))) if individuals is None or [variable] == list(
            individuals
        ):
            return name
    return None


def item_names(document: Document) -> list[str | None]:
    return [item_name(each.atom) for each in document.atoms]


def all_atoms(document: Document, holds: Callable[[Formula, tuple[str, ...]], bool]) -> NDArray[np.bool_]:
    """For each query, whether it is in short form and `holds` of each atom and the variables of its referential."""
    table = document.query_table
    atoms, lengths = flattened(table["atoms"])
    individuals = list(map(document.individuals, document.referentials))
    kinds = list(dict.fromkeys(individuals))
    verdicts = np.array([[holds(each.atom, kind) for each in document.atoms] for kind in kinds], np.bool_)
    found = table["atoms"].is_not_null().to_numpy(writable=True)
    if not verdicts.all():
        owners = np.repeat(np.arange(table.height), lengths)
        kind_of = np.array(list(map(kinds.index, individuals)))[table["referential"].to_numpy()]
        found[owners[~verdicts[kind_of[owners], atoms.to_numpy()]]] = False
    return found


def are_itemsets(document: Document) -> NDArray[np.bool_]:
    is_plain = np.array(
        [len(document.individuals(each)) == 1 and each.counting == "distinct" for each in document.referentials],
        np.bool_,
    )
    has_items = all_atoms(document, lambda atom, individuals: item_name(atom, individuals) is not None)
    has_items &= is_plain[document.query_table["referential"].to_numpy()]
    return has_items


def _is_relational(atom: Atom) -> bool:
    return atom.symbol not in COMPARISONS and all(isinstance(term, Variable | Constant) for term in atom.terms)


def are_horn(document: Document, allows: Callable[[Atom], bool] = _is_relational) -> NDArray[np.bool_]:
    """For each rule, whether it goes from atoms to one atom whose variables are just those that are counted."""
    is_body = all_atoms(document, lambda atom, _: isinstance(atom, Atom) and allows(atom))
    is_head = all_atoms(document, lambda atom, individuals: free_variables(atom) == set(individuals))
    is_head &= is_body & (document.query_table["atoms"].list.len() == 1).fill_null(False).to_numpy()
    is_head &= np.array([each.counting != "non-overlapped" for each in document.referentials], np.bool_)[
        document.query_table["referential"].to_numpy()
    ]
    left, right = (document.rule_table[side].to_numpy() for side in ("antecedent", "consequent"))
    return np.asarray(is_body[left] & is_head[right])
