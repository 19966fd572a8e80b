"""From a place in the model back to a line of the file. Only pieces that have problems are read again."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.parsers import expat

from xrm.base.threads import blocks
from xrm.checks.findings import Finding, Place
from xrm.errors import Problem
from xrm.model.tags import DECLARED_ATOM, FACT, QUERY, RULE
from xrm.xml.elements import kind_of
from xrm.xml.parsing import Element, local_name, parse, qualified
from xrm.xml.structure import ANY_CHILD, ROOT, plainer
from xrm.xml.xml_file import Span, XmlFile

_ROW_START = re.compile(f"<({QUERY}|{RULE})".encode())
_ROWS_PER_SECTION = 64  # few enough to parse for one problem, and enough to keep the index of sections short


class _Entry(NamedTuple):
    """Where a piece is, and how many children of the root stand before the piece."""

    span: Span
    rows_before: Counter[str]
    """For each kind, the children that earlier pieces gave the model. ANY_CHILD counts all children."""
    tags_before: Counter[str]
    """For each tag, the earlier children, rejected or not. An XPath counts in this way."""
    rejected: dict[int, str]
    """The tag of each child that the schema rejected, by the child's position."""
    is_plain: bool


class PieceIndex:
    """Consecutive pieces of a file, which can be looked up by the places that they hold."""

    def __init__(self, rows_before: Counter[str] | None = None, tags_before: Counter[str] | None = None) -> None:
        self._entries: list[_Entry] = []
        self._rows = rows_before or Counter()
        self._tags = tags_before or Counter()

    @property
    def children(self) -> int:
        """The number of the root's children up to the end of the last piece."""
        return self._rows[ANY_CHILD]

    def add(self, span: Span, kept: Counter[str], rejected: dict[int, str], *, is_plain: bool) -> None:
        """Record the next piece, with the number of children of each kind that the model kept."""
        self._entries.append(_Entry(span, self._rows, self._tags, rejected, is_plain))
        rows = kept + Counter({ANY_CHILD: kept.total() + len(rejected)})
        tags = rows + Counter(rejected.values()) + Counter(atom=kept[DECLARED_ATOM] + kept[FACT])
        # The sums are new objects, since the entry keeps the old ones.
        self._rows = self._rows + rows
        self._tags = self._tags + tags

    def grouped(self, findings: list[Finding], file: XmlFile) -> Iterator[tuple[_Entry, list[Finding]]]:
        """Give, in file order, each small piece that holds findings, with those findings."""
        by_piece = defaultdict(list)
        for finding in findings:
            by_piece[self._piece_of(finding.place)].append(finding)
        for number, found in sorted(by_piece.items()):
            entry = self._entries[number]
            if entry.is_plain:
                yield from _sections(entry, file).grouped(found, file)
            else:
                yield entry, found

    def _piece_of(self, place: Place) -> int:
        if place.kind == ROOT.kind:
            return 0
        return bisect_right(self._entries, place.row, key=lambda entry: entry.rows_before[place.kind]) - 1


def _sections(entry: _Entry, file: XmlFile) -> PieceIndex:
    """Cut a plain piece, which is too long to parse for one problem. In such a piece, every row's tag starts a row."""
    content = file.read(*entry.span)
    row_starts = list(_ROW_START.finditer(content))
    index = PieceIndex(entry.rows_before, entry.tags_before)
    for block in blocks(len(row_starts), _ROWS_PER_SECTION):
        start = row_starts[block.start].start()
        end = row_starts[block.stop].start() if block.stop < len(row_starts) else len(content)
        tags = Counter(row_start[1].decode() for row_start in row_starts[block])
        index.add(Span(entry.span.start + start, entry.span.start + end), tags, {}, is_plain=False)
    return index


class _Location(NamedTuple):
    offset: int
    line: int
    xpath: str


def locate(findings: list[Finding], file: XmlFile, index: PieceIndex, name: str) -> list[Problem]:
    """Turn findings into problems of the named file, in file order."""
    problems = []
    for entry, found in index.grouped(findings, file):
        piece = _LocatedPiece(file, entry)
        located = [(piece.find(place), code, message) for code, place, message in found]
        for location, code, message in sorted(located):
            wording = plainer(message) if code == "schema" else message
            problems.append(Problem(name, location.line, location.xpath, code, wording, file.excerpt(location.offset)))
    return problems


class _LocatedPiece:
    """A piece's elements with their offsets and lines."""

    def __init__(self, file: XmlFile, entry: _Entry) -> None:
        self._file = file
        self._entry = entry
        self._lines_before = file.line_at(entry.span.start) - 1
        document = file.as_document(entry.span, file.read(*entry.span))
        self._root = parse(document)
        self._starts = dict(zip(self._root.iter(), _element_starts(document), strict=False))
        self._children: dict[str, list[Element]] = defaultdict(list)
        self._children[ANY_CHILD] = list(self._root)
        for position, child in enumerate(self._root):
            if position not in entry.rejected:
                self._children[kind_of(child)].append(child)

    def find(self, place: Place) -> _Location:
        """Give the offset, the line and the full XPath of a place in this piece."""
        element = self._root
        if place.kind != ROOT.kind:
            rows_before = self._entry.rows_before[place.kind]
            element = self._children[place.kind][place.row - rows_before]

        attribute = ""
        for step in filter(None, place.path.split("/")):
            if step.startswith("@"):
                attribute = f"/{step}"
            else:
                element = _follow(element, step)

        offset, line = self._starts.get(element, (0, element.sourceline or 1))
        offset_in_file = self._file.offset_in_file(self._entry.span.start, offset)
        return _Location(offset_in_file, self._lines_before + line, self._xpath(element) + attribute)

    def _xpath(self, element: Element) -> str:
        parent = element.getparent()
        if parent is None:
            return "/XRM"
        name = _step_name(element)
        earlier = len(list(element.itersiblings(_tag_filter(name), preceding=True)))
        if parent is self._root:
            earlier += self._entry.tags_before[name]
        return f"{self._xpath(parent)}/{name}[{earlier + 1}]"


def _element_starts(document: bytes) -> list[tuple[int, int]]:
    """Give each element's offset and line. These come from expat, since libxml2's lines stop being right at 65,535."""
    starts = []
    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler = lambda *_: starts.append((parser.CurrentByteIndex, parser.CurrentLineNumber))
    with suppress(expat.ExpatError):  # expat refuses a few names that libxml2 takes
        parser.Parse(document, True)
    return starts


def _follow(element: Element, step: str) -> Element:
    """Take one step of a place's path, such as `symbol`, `*[2]` or `descendant::atom[3]`."""
    axis, _, test = step.rpartition("::")
    name, _, number = test.removesuffix("]").partition("[")
    walk = element.iterdescendants if axis else element.iterchildren
    return list(walk(_tag_filter(name)))[int(number or 1) - 1]


def _step_name(element: Element) -> str:
    """Give an XRM element's name, or * for any other element, since the XPath binds no prefix."""
    name = local_name(element)
    return "*" if name.startswith("{") else name


def _tag_filter(name: str) -> str:
    return "*" if name == "*" else qualified(name)
