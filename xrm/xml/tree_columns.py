"""The general way of reading: from a piece's valid tree to columns.

Each column is one XPath. Rows are visited in Python only where they differ in shape.
"""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from lxml import etree

from xrm.base.lists import nested
from xrm.logic.formulas import Formula
from xrm.model.tables import QUANTIFIERS
from xrm.model.tags import QUERY, RULE
from xrm.xml.columns import ATOM_COUNT, PieceColumns, tokens
from xrm.xml.formula_elements import AtomCache, read_formula, read_prefix
from xrm.xml.parsing import NAMESPACES, Element, qualified, token
from xrm.xml.spelling import QUERIES, RULES, RowSpelling

_per_thread = threading.local()  # a compiled XPath runs on one thread at a time


def read_columns(root: Element, atom_cache: AtomCache) -> PieceColumns:
    """Read the queries and rules under a root that the XSD has accepted. The root may lose its extensions."""
    piece = PieceColumns(is_converted=False)
    queries = _TreeRows(root, QUERIES)
    if queries.height:
        references = _select(root, f"x:{QUERY}/x:ref-atom/text()")
        piece.atom_references = pl.Series(references, dtype=pl.String)
        columns = [*queries.attributes(), queries.texts("ref-referential").alias("referential")]
        if queries.has_more_children_than(queries.height + len(references)):
            piece.formulas = _formulas(root, atom_cache)
            columns.append(pl.Series(ATOM_COUNT, [_atom_count(row) for row in queries.elements()], dtype=pl.Int64))
            columns += queries.rare_children()
        else:  # Every child but the referential is an atom.
            columns.append(pl.Series(ATOM_COUNT, np.fromiter(map(len, queries.elements()), np.int64) - 1))
        piece.queries = pl.DataFrame(columns)

    rules = _TreeRows(root, RULES)
    if rules.height:
        sides = [rules.texts("antecedent"), rules.texts("consequent")]
        columns = [*rules.attributes(), *sides]
        if rules.has_more_children_than(len(sides) * rules.height):
            columns += rules.rare_children()
        piece.rules = pl.DataFrame(columns)
    return piece


def _select(root: Element, path: str) -> Any:
    compiled = vars(_per_thread)
    if path not in compiled:
        compiled[path] = etree.XPath(path, namespaces=NAMESPACES, smart_strings=False, regexp=False)
    return compiled[path](root)


def _formulas(root: Element, atom_cache: AtomCache) -> dict[str, Formula]:
    """Give the formula of each full-form query, by the query's id."""
    queries = _select(root, f"x:{QUERY}[x:Formula]")
    if not queries:
        return {}
    etree.strip_elements(root, qualified("extension"))  # read already, and free to hold any tag
    atoms = atom_cache.atoms_under(root)
    return {token(query.get("id")): read_formula(query[0], atoms.__getitem__) for query in queries}


def _atom_count(query: Element) -> int | None:
    if query[0].tag == qualified("Formula"):
        return None
    return query.index(next(query.iterchildren(qualified("ref-referential"))))


class _TreeRows:
    """The queries, or the rules, under one root."""

    def __init__(self, root: Element, spelling: RowSpelling) -> None:
        self._root = root
        self._spelling = spelling
        self._path = f"x:{spelling.tag}"
        self.height = int(_select(root, f"count({self._path})"))

    def elements(self) -> list[Element]:
        """Give the rows themselves."""
        return list(self._root.iterchildren(qualified(self._spelling.tag)))

    def attributes(self) -> Iterator[pl.Series]:
        """Give a column for each attribute that some row has."""
        for attribute in self._spelling.attributes:
            name = attribute.column
            values = _select(self._root, f"{self._path}/@{name}")
            if 0 < len(values) < self.height:
                values = [row.get(name) for row in self.elements()]
            if values:
                yield pl.Series(name, values, dtype=pl.String)

    def texts(self, tag: str) -> pl.Series:
        """Give the texts of all the rows' children that have this tag."""
        return pl.Series(tag, _select(self._root, f"{self._path}/x:{tag}/text()"), dtype=pl.String)

    def has_more_children_than(self, expected: int) -> bool:
        """Tell whether the rows together have more children than this."""
        return bool(_select(self._root, f"count({self._path}/*)") > expected)

    def rare_children(self) -> Iterator[pl.Series]:
        """Give a column for each of quantifiers, measures and notes that some row has."""
        if self._spelling.tag == RULE and self._has("quantifier"):
            yield pl.Series("quantifiers", [_quantifiers(rule) for rule in self.elements()], dtype=QUANTIFIERS)
        if self._has("measure"):
            yield self._measures()
        if self._has("note"):
            yield pl.Series("note", [row.findtext(qualified("note")) for row in self.elements()], dtype=pl.String)

    def _has(self, tag: str) -> bool:
        return bool(_select(self._root, f"boolean({self._path}/x:{tag})"))

    def _measures(self) -> pl.Series:
        names = tokens(pl.Series(_select(self._root, f"{self._path}/x:measure/@name"), dtype=pl.String))
        values = tokens(self.texts("measure")).cast(pl.Float64)
        # A miner gives each of its rules the same measures, so rows are counted one by one only if they differ.
        per_row = len(names) // self.height
        if _select(self._root, f"boolean({self._path}[count(x:measure) != {per_row}])"):
            lengths = np.array([len(row.findall(qualified("measure"))) for row in self.elements()])
        else:
            lengths = np.full(self.height, per_row)
        return nested(pl.DataFrame({"name": names, "value": values}).to_struct("measures"), lengths)


def _quantifiers(rule: Element) -> list[dict[str, str]]:
    prefix = read_prefix(list(rule.iterchildren(qualified("quantifier"), qualified("variable"))))
    return [{"quantifier": quantifier, "variable": variable} for quantifier, variable in prefix]
