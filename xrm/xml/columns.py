"""From valid queries and rules to columns: one XPath per column, and a loop only where rows differ in shape."""

import threading
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from lxml import etree

from xrm.base.lists import nested
from xrm.logic.formulas import Formula
from xrm.model.tables import QUANTIFIERS, QUERY_COLUMNS, RULE_COLUMNS
from xrm.model.tags import QUERY, RULE
from xrm.xml.elements import AtomCache, read_formula, read_prefix
from xrm.xml.parsing import NAMESPACES, Element, qualified, token

QUERY_ATTRIBUTES = ("id", "support", "count", "closed", "maximal", "auxiliary")
RULE_ATTRIBUTES = ("id", "support", "confidence", "lift", "count")

_per_thread = threading.local()  # a compiled XPath runs on one thread at a time


def _select(root: Element, path: str) -> Any:
    compiled = vars(_per_thread)
    if path not in compiled:
        compiled[path] = etree.XPath(path, namespaces=NAMESPACES, smart_strings=False, regexp=False)
    return compiled[path](root)


class PieceColumns:
    """The queries and rules of one piece, as text. A column that says nothing is left out."""

    def __init__(self, root: Element, atoms: AtomCache) -> None:
        self._root, self._atoms = root, atoms
        self.formulas: dict[str, Formula] = {}
        self.queries = pl.DataFrame(list(self._columns(QUERY, QUERY_ATTRIBUTES, ("ref-referential",))))
        self.rules = pl.DataFrame(list(self._columns(RULE, RULE_ATTRIBUTES, ("antecedent", "consequent"))))
        self.atom_references = pl.Series(_select(root, f"x:{QUERY}/x:ref-atom/text()"), dtype=pl.String)
        del self._root

    def _columns(self, tag: str, attributes: tuple[str, ...], children: tuple[str, ...]) -> Iterator[pl.Series]:
        root, rows = self._root, f"x:{tag}"
        height = int(_select(root, f"count({rows})"))
        if not height:
            return
        for name in attributes:
            values = _select(root, f"{rows}/@{name}")
            if 0 < len(values) < height:
                values = [row.get(name) for row in _select(root, rows)]
            if values:
                yield pl.Series(name, values, dtype=pl.String)
        for name in children:
            yield pl.Series(name, _select(root, f"{rows}/x:{name}/text()"), dtype=pl.String)
        references = _select(root, f"count({rows}/x:ref-atom)") if tag == QUERY else 0
        if _select(root, f"count({rows}/*)") > height * len(children) + references:
            yield from self._rare_columns(tag, _select(root, rows))
        elif tag == QUERY:
            yield pl.Series("children", list(map(len, _select(root, rows))), dtype=pl.Int64)

    def _rare_columns(self, tag: str, rows: list[Element]) -> Iterator[pl.Series]:
        """Formulas, quantifiers, measures and notes, which differ in shape from row to row."""

        def has(child: str) -> bool:
            return bool(_select(self._root, f"boolean(x:{tag}/x:{child})"))

        if tag == QUERY:
            last = qualified("ref-referential")
            etree.strip_elements(self._root, qualified("extension"))  # read already, and free to hold any tag
            atoms = self._atoms.of(self._root) if has("Formula") else {}
            lengths: list[int | None] = []
            for row in rows:
                if row[0].tag == qualified("Formula"):
                    self.formulas[token(row.get("id"))] = read_formula(row[0], atoms.__getitem__)
                    lengths.append(None)
                else:
                    lengths.append(row.index(next(row.iterchildren(last))) + 1)
            yield pl.Series("children", lengths, dtype=pl.Int64)
        if has("quantifier"):
            prefixes = (
                read_prefix(list(row.iterchildren(*map(qualified, ["quantifier", "variable"])))) for row in rows
            )
            cells = [[{"quantifier": kind, "variable": name} for kind, name in prefix] for prefix in prefixes]
            yield pl.Series("quantifiers", cells, dtype=QUANTIFIERS)
        if has("measure"):
            yield self._measures(tag, rows)
        if has("note"):
            yield pl.Series("note", [row.findtext(qualified("note")) for row in rows], dtype=pl.String)

    def _measures(self, tag: str, rows: list[Element]) -> pl.Series:
        """A miner gives each of its rules the same measures, so rows are counted one by one only if they differ."""
        paths = f"x:{tag}/x:measure/@name", f"x:{tag}/x:measure/text()"
        names, values = (tokens(pl.Series(_select(self._root, path), dtype=pl.String)) for path in paths)
        lengths = np.full(len(rows), len(names) // len(rows))
        if _select(self._root, f"boolean(x:{tag}[count(x:measure) != {lengths[0]}])"):
            lengths = np.array([len(row.findall(qualified("measure"))) for row in rows])
        return nested(pl.DataFrame({"name": names, "value": values.cast(pl.Float64)}).to_struct("measures"), lengths)


def tokens(texts: pl.Series) -> pl.Series:
    """The column form of `token`."""
    if not texts.str.contains(r"[ \t\r\n]").any():
        return texts
    return texts.str.replace_all(r"[ \t\r\n]+", " ").str.strip_chars(" ")


def typed(pieces: list[pl.DataFrame], tag: str) -> pl.DataFrame:
    """The pieces' rows as one table, with its figures converted. References are still names."""
    columns: Mapping[str, pl.DataType] = QUERY_COLUMNS if tag == QUERY else RULE_COLUMNS
    table = pl.concat([pl.DataFrame(), *(piece for piece in pieces if piece.height)], how="diagonal")
    return pl.DataFrame([_converted(column, columns.get(column.name)) for column in table])


def _converted(column: pl.Series, dtype: pl.DataType | None) -> pl.Series:
    if column.dtype != pl.String or column.name == "note":
        return column
    if dtype == pl.Boolean:
        return tokens(column).is_in(["true", "1"])
    if dtype in (pl.Float64, pl.Int64):
        numbers = column.cast(dtype, strict=False)
        return numbers if numbers.null_count() == column.null_count() else tokens(column).cast(dtype)
    return tokens(column)
