"""Reading and validating, which are one pass: a piece at a time into columns, then the checks on the whole."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, NamedTuple

from lxml import etree

from xrm.base.files import StrPath, display_name
from xrm.base.progress import progress
from xrm.checks import check
from xrm.checks.findings import Findings
from xrm.checks.versions import check_version
from xrm.errors import Problem
from xrm.model.document import Document
from xrm.model.schema import NAMESPACE
from xrm.model.tags import QUERY, RULE
from xrm.xml.columns import PieceColumns
from xrm.xml.elements import read_declaration
from xrm.xml.formula_elements import AtomCache
from xrm.xml.linking import Draft
from xrm.xml.locating import PieceIndex, locate
from xrm.xml.parsing import Element, qualified, token
from xrm.xml.pieces import map_pieces
from xrm.xml.plain_formulas import FormulaProver
from xrm.xml.plain_rows import read_plain_runs
from xrm.xml.refusals import Refusal
from xrm.xml.structure import TAGS, Vetting, require_xrm, vet
from xrm.xml.tree_columns import read_columns
from xrm.xml.xml_file import Span, XmlFile, open_xml, xml_file_of

_DECLARATION_TAGS = [qualified(tag) for tag in TAGS - {QUERY, RULE}]


class Loaded(NamedTuple):
    """A document with its problems."""

    document: Document
    """Usable only if there are no problems."""
    problems: list[Problem]
    located: Callable[[Findings], list[Problem]]
    """Gives further findings their lines, while the file is open."""

    @property
    def as_stated(self) -> Document:
        """The document with only the figures that the file itself states."""
        return self.document


class _Piece(NamedTuple):
    """All that was read from one piece."""

    declarations: list[tuple[str, object]]
    columns: PieceColumns
    vetting: Vetting
    is_plain: bool

    def counts(self) -> Counter[str]:
        """Count the children of each kind that were kept."""
        counts = Counter(kind for kind, _ in self.declarations)
        counts.update({QUERY: self.columns.queries.height, RULE: self.columns.rules.height})
        return counts


@contextmanager
def opened(path: StrPath, stream: IO[bytes] | None = None) -> Iterator[Loaded]:
    """Load an XRM file with its problems. `stream` is the file's content, if that is open already."""
    name = display_name(path)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open_xml(path) if stream is None else xml_file_of(stream))
            loaded = load(file, name)
        except Refusal as refusal:
            loaded = Loaded(Document(), [refusal.problem(name)], lambda findings: findings.unlocated(name))
        yield loaded


def load(file: XmlFile, name: str) -> Loaded:
    """Read and check an open file. Raise Refusal if the file is not well-formed XRM."""
    require_xrm(file)
    draft = Draft()
    index = PieceIndex()
    findings = Findings()
    with progress(f"Reading {name}", file.size) as advance:
        for span, piece in _pieces(file):
            findings.merge(_renumbered(piece.vetting.findings, index.children, findings.room))
            index.add(span, piece.counts(), piece.vetting.rejected, is_plain=piece.is_plain)
            draft.add(piece.declarations, piece.columns, piece.vetting)
            advance(span.end - span.start)

    with progress("Checking"):
        document, loose_ends = draft.linked()
        findings.merge(check(document, loose_ends))
        findings.extend(check_version(document, token(file.root_attributes.get("version"))))

    def located(found: Findings) -> list[Problem]:
        return found.capped(locate(found.listed, file, index, name))

    return Loaded(document, located(findings), located)


def _pieces(file: XmlFile) -> Iterator[tuple[Span, _Piece]]:
    general_way = partial(_read_tree, AtomCache())
    # A plain line has no prefixes, so its tags are XRM's only under this default namespace.
    if file.root_attributes.get("xmlns") != NAMESPACE:
        return map_pieces(file, general_way)
    return map_pieces(file, general_way, shortcut=partial(_read_plain, FormulaProver()))


def _read_tree(atom_cache: AtomCache, root: Element) -> _Piece:
    vetting = vet(root)
    try:
        declarations = [read_declaration(element) for element in root.iterchildren(*_DECLARATION_TAGS)]
    except etree.C14NError as error:
        raise Refusal("not-well-formed", "an extension uses a namespace that is not an absolute URI") from error
    return _Piece(declarations, read_columns(root, atom_cache), vetting, is_plain=False)


def _read_plain(prover: FormulaProver, content: bytes, ends_at_child: bool) -> list[tuple[Span, _Piece]]:
    runs = read_plain_runs(content, ends_at_child, prover)
    return [(span, _Piece([], columns, Vetting(), is_plain=True)) for span, columns in runs]


def _renumbered(findings: Findings, children_before: int, room: int) -> Findings:
    """Make a piece's findings count children from the file's start. Only as many are kept as there is room for."""
    listed = []
    for finding in findings.listed[:room]:
        place = finding.place._replace(row=children_before + finding.place.row)
        listed.append(finding._replace(place=place))
    return Findings(listed, findings.total)
