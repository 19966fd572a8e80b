"""From a place in the model back to a line of the file. Only pieces that have problems are read again."""

from bisect import bisect_right
from collections import Counter, defaultdict
from contextlib import suppress
from typing import NamedTuple
from xml.parsers import expat

from xrm.checks.findings import FIELDS, Finding, Place
from xrm.errors import Problem
from xrm.model.tags import DECLARED_ATOM, FACT, QUERY, RULE
from xrm.xml.elements import kind_of
from xrm.xml.parsing import Element, local_name, parse, qualified
from xrm.xml.structure import ANY_CHILD, ROOT, plainer
from xrm.xml.xml_file import Span, XmlFile


class PieceIndex:
    """Where each piece is, and how many children of the root stand before it."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.rejected: list[dict[int, str]] = []
        """For each piece, the tag of each child that the schema rejected, by the child's position."""
        self.rows_before: dict[str, list[int]] = {kind: [0] for kind in (*FIELDS, QUERY, RULE, ANY_CHILD)}
        """For each kind and each piece, the children that earlier pieces gave the model. ANY_CHILD counts them all."""
        self.tags_before = [Counter[str]()]
        """For each piece, the earlier children with each tag, rejected or not. An XPath counts in this way."""

    def total(self, kind: str) -> int:
        """Count the children of a kind in all pieces so far."""
        return self.rows_before[kind][-1]

    def add(self, span: Span, kept: Counter[str], rejected: dict[int, str]) -> None:
        """Record the next piece, with the number of children of each kind that the model kept."""
        self.spans.append(span)
        self.rejected.append(rejected)
        rows = kept + Counter({ANY_CHILD: kept.total() + len(rejected)})
        for kind, totals in self.rows_before.items():
            totals.append(totals[-1] + rows[kind])
        tags = rows + Counter(rejected.values()) + Counter(atom=kept[DECLARED_ATOM] + kept[FACT])
        self.tags_before.append(self.tags_before[-1] + tags)

    def piece_of(self, place: Place) -> int:
        """Give the number of the piece that holds a place."""
        if place.kind == ROOT.kind:
            return 0
        return bisect_right(self.rows_before[place.kind], place.row) - 1


class _Location(NamedTuple):
    offset: int
    line: int
    xpath: str


def locate(findings: list[Finding], file: XmlFile, index: PieceIndex, name: str) -> list[Problem]:
    """Turn findings into problems of the named file, in file order."""
    by_piece = defaultdict(list)
    for finding in findings:
        by_piece[index.piece_of(finding.place)].append(finding)

    problems = []
    for number in sorted(by_piece):
        piece = _LocatedPiece(file, index, number)
        located = [(piece.find(place), code, message) for code, place, message in by_piece[number]]
        for location, code, message in sorted(located):
            wording = plainer(message) if code == "schema" else message
            problems.append(Problem(name, location.line, location.xpath, code, wording, file.excerpt(location.offset)))
    return problems


class _LocatedPiece:
    """A piece's elements with their offsets and lines."""

    def __init__(self, file: XmlFile, index: PieceIndex, number: int) -> None:
        self._file = file
        self._index = index
        self._number = number
        self._span = index.spans[number]
        self._lines_before = file.line_at(self._span.start) - 1
        document = file.as_document(self._span, file.read(*self._span))
        self._root = parse(document)
        self._starts = dict(zip(self._root.iter(), _element_starts(document), strict=False))

        self._children: dict[str, list[Element]] = defaultdict(list)
        self._child_steps: dict[Element, str] = {}
        counts = index.tags_before[number].copy()
        for position, child in enumerate(self._root):
            self._children[ANY_CHILD].append(child)
            if position not in index.rejected[number]:
                self._children[kind_of(child)].append(child)
            name = _step_name(child)
            counts.update({name, ANY_CHILD})
            self._child_steps[child] = f"{name}[{counts[name]}]"

    def find(self, place: Place) -> _Location:
        """Give the offset, the line and the full XPath of a place in this piece."""
        element = self._root
        if place.kind != ROOT.kind:
            rows_before = self._index.rows_before[place.kind][self._number]
            element = self._children[place.kind][place.row - rows_before]

        attribute = ""
        for step in filter(None, place.path.split("/")):
            if step.startswith("@"):
                attribute = f"/{step}"
            else:
                element = _follow(element, step)

        offset, line = self._starts.get(element, (0, element.sourceline or 1))
        offset_in_file = self._file.offset_in_file(self._span.start, offset)
        return _Location(offset_in_file, self._lines_before + line, self._xpath(element) + attribute)

    def _xpath(self, element: Element) -> str:
        parent = element.getparent()
        if parent is None:
            return "/XRM"
        if parent is self._root:
            return f"/XRM/{self._child_steps[element]}"
        name = _step_name(element)
        earlier = list(element.itersiblings(_tag_filter(name), preceding=True))
        return f"{self._xpath(parent)}/{name}[{len(earlier) + 1}]"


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
