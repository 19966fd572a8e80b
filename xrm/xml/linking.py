"""From the pieces' declarations and columns to a document, whose references are row numbers and not names."""

from collections import Counter, defaultdict
from typing import Any

import polars as pl

from xrm.base.lists import nested
from xrm.checks.findings import FIELDS
from xrm.checks.keys import LooseEnds
from xrm.model.document import Document
from xrm.model.tables import SIDES
from xrm.model.tags import QUERY, RULE
from xrm.xml.columns import ATOM_COUNT, PieceColumns, combined
from xrm.xml.structure import Vetting


class Draft:
    """The pieces read so far, with references still spelt as names."""

    def __init__(self) -> None:
        self._declarations: dict[str, Any] = defaultdict(list)
        self._pieces: list[PieceColumns] = []
        self._rejected_names: set[str] = set()
        self._rejected_nameless = Counter[str]()
        self._unlinked: dict[str, pl.Series] = {}

    def add(self, declarations: list[tuple[str, object]], columns: PieceColumns, vetting: Vetting) -> None:
        """Take in the next piece."""
        for kind, declaration in declarations:
            self._declarations[FIELDS[kind]].append(declaration)
        self._pieces.append(columns)
        self._rejected_names |= vetting.names
        self._rejected_nameless += vetting.nameless

    def linked(self) -> tuple[Document, LooseEnds]:
        """Give the document, and what could not be put into the document. The draft is used up."""
        columns = combined(self._pieces)
        self._pieces.clear()
        rules = self._linked_rules(columns)
        queries = self._linked_queries(columns)
        document = Document(
            **self._declarations, query_table=queries, rule_table=rules, query_formulas=columns.formulas
        )
        return document, LooseEnds(self._unlinked, frozenset(self._rejected_names), self._rejected_nameless)

    def _linked_queries(self, columns: PieceColumns) -> pl.DataFrame:
        queries = columns.queries
        if queries.is_empty():
            return queries
        atoms = _rows_named(columns.atom_references, self._ids_of("atoms"))
        self._note_unlinked(f"{QUERY}/ref-atom", columns.atom_references, atoms)
        referentials = _rows_named(queries["referential"], self._ids_of("referentials"))
        self._note_unlinked(f"{QUERY}/ref-referential", queries["referential"], referentials)

        lists = nested(atoms, queries[ATOM_COUNT].fill_null(0).to_numpy())
        in_short_form = pl.when(pl.col(ATOM_COUNT).is_not_null()).then(lists)
        return queries.with_columns(atoms=in_short_form, referential=referentials).drop(ATOM_COUNT)

    def _linked_rules(self, columns: PieceColumns) -> pl.DataFrame:
        rules = columns.rules
        if rules.is_empty():
            return rules
        # Both sides are looked up at once, so that the queries' ids are hashed once.
        query_ids = columns.queries.get_column("id", default=pl.Series(dtype=pl.String))
        names = pl.concat([rules[side] for side in SIDES])
        both_sides = _rows_numbered(names, query_ids)
        if both_sides is None:
            both_sides = _rows_named(names, query_ids)
        linked = [both_sides.head(rules.height).alias("antecedent"), both_sides.tail(rules.height).alias("consequent")]
        for side in linked:
            self._note_unlinked(f"{RULE}/{side.name}", rules[side.name], side)
        return rules.with_columns(linked)

    def _ids_of(self, field: str) -> pl.Series:
        return pl.Series([declaration.id for declaration in self._declarations[field]], dtype=pl.String)

    def _note_unlinked(self, path: str, names: pl.Series, rows: pl.Series) -> None:
        if rows.has_nulls():
            self._unlinked[path] = names.filter(rows.is_null())


def _rows_numbered(names: pl.Series, query_ids: pl.Series) -> pl.Series | None:
    """Give the row of each name without hashing the names, if the ids are q1, q2, ... as xrm's are; or else None."""
    if query_ids.is_empty() or query_ids[-1] != f"q{len(query_ids)}":
        return None
    # The number in a name is only a guess at the row, until the row's id is seen to be that very name.
    number = pl.col("name").str.strip_prefix("q").cast(pl.UInt32, strict=False)
    guesses = names.to_frame("name").lazy().select(number.clip(1, len(query_ids)) - 1).collect().to_series()
    if query_ids.gather(guesses).eq_missing(names).all() and query_ids.n_unique() == len(query_ids):
        return guesses
    return None


def _rows_named(names: pl.Series, keys: pl.Series) -> pl.Series:
    """Give the row of the key that each name refers to; or null where there is no such key, or several."""
    targets = keys.to_frame("name").with_row_index("row")
    if keys.n_unique() < len(keys):
        targets = targets.unique("name", keep="none")
    joined = names.to_frame("name").lazy().join(targets.lazy(), on="name", how="left", maintain_order="left")
    return joined.select("row").collect().to_series()
