"""The short way for the full form: libxml2 judges each distinct atom and each distinct skeleton, once.

A skeleton is a formula with every atom replaced by `true`. The XSD lets any valid atom stand wherever an atom may, and
a plain atom is as deep as `true`. So a formula is valid exactly if its skeleton and its atoms are. A million formulas
have a few skeletons and a few thousand atoms.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import polars as pl
from lxml import etree

from xrm.base.lists import flattened, nested, starts_of
from xrm.logic.formulas import Atom, Formula, Quantified, Truth, conjunction, conjuncts_of
from xrm.model.schema import NAMESPACE
from xrm.xml.formula_elements import read_formula
from xrm.xml.parsing import Element, parse
from xrm.xml.spelling import FORMULA
from xrm.xml.structure import is_valid

_STAND_IN = "<atom><true/></atom>"

_Assembler: TypeAlias = Callable[[Sequence[Formula]], Formula]
"""Makes a formula of one skeleton from the formula's atoms."""


class FormulaProver:
    """Proves and builds formulas, and remembers the atoms that have passed. Threads may share one prover.

    Each method takes the contents of `Formula` elements, from lines that `spelling.are_plain` has accepted.
    """

    def __init__(self) -> None:
        self._atoms: dict[str, Formula] = {}

    def are_valid(self, contents: pl.Series) -> bool:
        """Tell whether the XSD accepts all the formulas."""
        skeletons, atoms, _ = _taken_apart(contents)
        has_valid_skeletons = _judged(skeletons.unique().to_list()) is not None
        return has_valid_skeletons and self._learn_atoms(atoms.unique().to_list())

    def formulas(self, contents: pl.Series) -> list[Formula] | None:
        """Build the formulas; or give None if the XSD rejects any."""
        skeletons, spellings, starts = _taken_apart(contents)
        distinct_skeletons, skeleton_numbers = _numbered(skeletons)
        distinct_spellings, atom_numbers = _numbered(spellings)
        elements = _judged(distinct_skeletons)
        if elements is None or not self._learn_atoms(distinct_spellings):
            return None

        assemblers = [_assembler(element) for element in elements]
        distinct_atoms = [self._atoms[spelling] for spelling in distinct_spellings]
        atoms = tuple([distinct_atoms[number] for number in atom_numbers])
        return [
            assemblers[skeleton](atoms[start:end])
            for skeleton, start, end in zip(skeleton_numbers, starts, starts[1:], strict=False)
        ]

    def _learn_atoms(self, spellings: list[str]) -> bool:
        """Have the atoms that are new judged, keep them, and tell whether all are valid."""
        new = [spelling for spelling in spellings if spelling not in self._atoms]
        elements = _judged([f"<atom>{spelling}</atom>" for spelling in new])
        if elements is None:
            return False
        self._atoms.update(zip(new, map(read_formula, elements), strict=True))
        return True


def _taken_apart(contents: pl.Series) -> tuple[pl.Series, pl.Series, list[int]]:
    """Give each formula's skeleton, the contents of all atoms end to end, and where each formula's atoms start."""
    # A formula's first fragment is all skeleton. Each later fragment is an atom's content, and then more skeleton.
    fragments, fragment_counts = flattened(contents.str.split("<atom>"))
    before_end_tag, after_end_tag = fragments.str.splitn("</atom>", 2).struct.unnest()
    has_atom = after_end_tag.is_not_null()
    between_atoms = after_end_tag.zip_with(has_atom, before_end_tag)
    skeletons = nested(between_atoms, fragment_counts).list.join(_STAND_IN)
    return skeletons, before_end_tag.filter(has_atom), starts_of(fragment_counts - 1).tolist()


def _numbered(texts: pl.Series) -> tuple[list[str], list[int]]:
    """Give the distinct texts, and each text's position among them."""
    distinct = texts.unique()
    return distinct.to_list(), texts.cast(pl.Enum(distinct)).to_physical().to_list()


def _judged(contents: list[str]) -> list[Element] | None:
    """Give a `Formula` element for each content; or None if libxml2 rejects any."""
    # A `Query` holds its formula at the depth at which a row does, so libxml2's limit on depth applies alike.
    queries = "".join(f"<Query>{FORMULA.before}{content}{FORMULA.after}</Query>" for content in contents)
    try:
        root = parse(f'<XRM xmlns="{NAMESPACE}" version="1.0">{queries}</XRM>'.encode())
    except etree.XMLSyntaxError:
        return None
    return [query[0] for query in root] if is_valid(root) else None


def _assembler(skeleton: Element) -> _Assembler:
    """Choose how to build the formulas of a skeleton. Conjunctions are by far the most common, and need no walk."""
    shape = read_formula(skeleton)
    body = shape.body if isinstance(shape, Quantified) else shape
    if not all(isinstance(operand, Atom | Truth) for operand in conjuncts_of(body)):
        return partial(_filled, skeleton)
    if isinstance(shape, Quantified):
        return lambda atoms: Quantified(shape.prefix, conjunction(atoms))
    return conjunction


def _filled(skeleton: Element, atoms: Sequence[Formula]) -> Formula:
    remaining = iter(atoms)
    return read_formula(skeleton, lambda _: next(remaining))
