"""Reading and validating, which are one pass: a piece at a time into columns, then the checks on the whole."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl
from lxml import etree

from xrm.base.files import StrPath, display_name
from xrm.base.lists import nested
from xrm.base.progress import progress
from xrm.checks import check
from xrm.checks.findings import FIELDS, Findings
from xrm.checks.keys import LooseEnds
from xrm.checks.versions import check_version
from xrm.errors import Problem
from xrm.model.document import Document
from xrm.model.tags import QUERY, RULE
from xrm.xml.columns import PieceColumns, tokens, typed
from xrm.xml.elements import AtomCache, read_declaration
from xrm.xml.locating import PieceIndex, locate
from xrm.xml.parsing import Element, qualified, token
from xrm.xml.source import Refusal, Source, open_xml, source_of
from xrm.xml.structure import ANY_CHILD, TAGS, Vetting, require_xrm, vet

_DECLARATIONS = [qualified(tag) for tag in TAGS - {QUERY, RULE}]


class Loaded(NamedTuple):
    document: Document
    """Usable only if there are no problems."""
    problems: list[Problem]
    located: Callable[[Findings], list[Problem]]
    """Gives further findings their lines, while the file is open."""

    @property
    def as_stated(self) -> Document:
        """The document with only the figures that the file itself states."""
        return self.document


@contextmanager
def opened(path: StrPath, file: IO[bytes] | None = None) -> Iterator[Loaded]:
    """An XRM file with its problems. `file` is its content, if that is open already."""
    name = display_name(path)
    with ExitStack() as stack:
        try:
            loaded = load(stack.enter_context(open_xml(path) if file is None else source_of(file)), name)
        except Refusal as refusal:
            loaded = Loaded(Document(), [refusal.problem(name)], lambda more: more.unlocated(name))
        yield loaded


@dataclass
class _Piece:
    vetting: Vetting
    declarations: list[tuple[str, object]]
    columns: PieceColumns


def _read_piece(atoms: AtomCache, root: Element) -> _Piece:
    vetting = vet(root)
    declarations = []
    for element in root.iterchildren(*_DECLARATIONS):
        try:
            declarations.append(read_declaration(element))
        except etree.C14NError as error:
            raise Refusal("not-well-formed", "an extension uses a namespace that is not an absolute URI") from error
    return _Piece(vetting, declarations, PieceColumns(root, atoms))


def load(source: Source, name: str) -> Loaded:
    require_xrm(source)
    draft, index, findings = _Draft(), PieceIndex(), Findings()
    with progress(f"Reading {name}", source.size) as advance:
        for span, piece in source.map(partial(_read_piece, AtomCache())):
            vetting, before = piece.vetting, index.total(ANY_CHILD)
            vetting.findings.listed = [
                found._replace(place=found.place._replace(row=found.place.row + before))
                for found in vetting.findings.listed[: findings.room]
            ]
            findings.merge(vetting.findings)
            kept = Counter(kind for kind, _ in piece.declarations)
            kept.update({QUERY: piece.columns.queries.height, RULE: piece.columns.rules.height})
            index.add(span, kept, vetting.rejected)
            draft.add(piece)
            advance(span.end - span.start)
    with progress("Checking"):
        document, loose_ends = draft.linked()
        findings.merge(check(document, loose_ends))
        findings.extend(check_version(document, token(source.root_attributes.get("version"))))

    def located(found: Findings) -> list[Problem]:
        return found.capped(locate(found.listed, source, index, name))

    return Loaded(document, located(findings), located)


class _Draft:
    """The pieces read so far, with references still spelt as names."""

    def __init__(self) -> None:
        self._fields: dict[str, Any] = defaultdict(list, query_formulas={})
        self._queries: list[pl.DataFrame] = []
        self._rules: list[pl.DataFrame] = []
        self._atom_references: list[pl.Series] = []
        self._rejected = Vetting()
        self._unlinked: dict[str, pl.Series] = {}

    def add(self, piece: _Piece) -> None:
        for kind, declaration in piece.declarations:
            self._fields[FIELDS[kind]].append(declaration)
        self._fields["query_formulas"].update(piece.columns.formulas)
        self._queries.append(piece.columns.queries)
        self._rules.append(piece.columns.rules)
        self._atom_references.append(piece.columns.atom_references)
        self._rejected.names |= piece.vetting.names
        self._rejected.nameless += piece.vetting.nameless

    def linked(self) -> tuple[Document, LooseEnds]:
        queries, rules = typed(self._queries, QUERY), typed(self._rules, RULE)
        self._queries.clear()
        self._rules.clear()
        ids = queries.get_column("id", default=pl.Series(dtype=pl.String))
        if queries.height:
            atom_ids, referential_ids = (
                pl.Series([each.id for each in self._fields[kind]], dtype=pl.String)
                for kind in ("atoms", "referentials")
            )
            cells = self._link(f"{QUERY}/ref-atom", tokens(pl.concat(self._atom_references)), atom_ids)
            lengths = (queries["children"] - 1).fill_null(0).to_numpy().astype(np.int64)
            queries = queries.with_columns(
                atoms=pl.when(pl.col("children").is_not_null()).then(nested(cells, lengths)),
                referential=self._link(f"{QUERY}/ref-referential", queries["ref-referential"], referential_ids),
            ).drop("children", "ref-referential")
        if rules.height:
            sides = ("antecedent", "consequent")
            rules = rules.with_columns(self._link(f"{RULE}/{side}", rules[side], ids).alias(side) for side in sides)
        loose_ends = LooseEnds(self._unlinked, frozenset(self._rejected.names), self._rejected.nameless)
        return Document(**self._fields, query_table=queries, rule_table=rules), loose_ends

    def _link(self, path: str, names: pl.Series, keys: pl.Series) -> pl.Series:
        """The row of the key that each name refers to; null where there is none, or several."""
        targets = keys.to_frame("name").with_row_index("row")
        if keys.n_unique() < len(keys):
            targets = targets.unique("name", keep="none")
        rows = names.to_frame("name").join(targets, on="name", how="left", maintain_order="left")["row"]
        if rows.has_nulls():
            self._unlinked[path] = names.filter(rows.is_null())
        return rows
