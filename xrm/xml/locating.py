"""From a place in the model back to a line of the file. Only pieces that have problems are read again."""

from bisect import bisect_right
from collections import Counter, defaultdict
from contextlib import suppress
from xml.parsers import expat

from xrm.checks.findings import FIELDS, Finding, Place
from xrm.errors import Problem
from xrm.model.schema import NAMESPACE
from xrm.model.tags import DECLARED_ATOM, FACT, QUERY, RULE
from xrm.xml.parsing import Element, local_name, parse, qualified
from xrm.xml.source import Source, Span
from xrm.xml.structure import ANY_CHILD, ROOT, plainer


class PieceIndex:
    """For each piece, how many children of each kind were read before it."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.rejected: list[dict[int, str]] = []
        self.before: dict[str, list[int]] = {kind: [0] for kind in (*FIELDS, QUERY, RULE, ANY_CHILD)}
        self.tags_before = [Counter[str]()]

    def total(self, kind: str) -> int:
        return self.before[kind][-1]

    def add(self, span: Span, kept: Counter[str], rejected: dict[int, str]) -> None:
        self.spans.append(span)
        self.rejected.append(rejected)
        for kind, totals in self.before.items():
            totals.append(totals[-1] + (kept.total() + len(rejected) if kind == ANY_CHILD else kept[kind]))
        tags = kept + Counter(rejected.values()) + Counter(atom=kept[DECLARED_ATOM] + kept[FACT])
        self.tags_before.append(self.tags_before[-1] + tags)

    def piece_of(self, place: Place) -> int:
        return 0 if place.kind == ROOT.kind else bisect_right(self.before[place.kind], place.row) - 1


def locate(findings: list[Finding], source: Source, index: PieceIndex, name: str) -> list[Problem]:
    """The findings as problems, in file order."""
    by_piece = defaultdict(list)
    for finding in findings:
        by_piece[index.piece_of(finding.place)].append(finding)
    problems = []
    for number, found in sorted(by_piece.items()):
        piece = _LocatedPiece(source, index, number)
        for offset, line, xpath, code, message in sorted((*piece.find(at), code, text) for code, at, text in found):
            wording = plainer(message) if code == "schema" else message
            problems.append(Problem(name, line, xpath, code, wording, source.excerpt(offset)))
    return problems


class _LocatedPiece:
    """A piece's elements with their lines. These come from expat: libxml2's stop being right at 65,535."""

    def __init__(self, source: Source, index: PieceIndex, number: int) -> None:
        self._index, self._number, span = index, number, index.spans[number]
        data, lines_before = source.piece(span), source.line_at(span.start) - 1
        self._root = parse(data)
        starts, parser = [], expat.ParserCreate("utf-8")
        parser.StartElementHandler = lambda *_: starts.append((parser.CurrentByteIndex, parser.CurrentLineNumber))
        with suppress(expat.ExpatError):  # it refuses a few names that libxml2 takes
            parser.Parse(data, True)
        self._starts = dict(zip(self._root.iter(), starts, strict=False))
        self._source, self._span, self._lines_before = source, span, lines_before
        self._children: dict[str, list[Element]] = defaultdict(list, {ANY_CHILD: list(self._root)})
        for position, child in enumerate(self._root):
            if position not in index.rejected[number]:
                kind = local_name(child)
                self._children[(FACT, DECLARED_ATOM)["id" in child.attrib] if kind == "atom" else kind].append(child)

    def find(self, place: Place) -> tuple[int, int, str]:
        """The offset, the line and the full XPath."""
        element, attribute = self._root, ""
        if place.kind != ROOT.kind:
            element = self._children[place.kind][place.row - self._index.before[place.kind][self._number]]
        for step in filter(None, place.path.split("/")):
            if step[0] == "@":
                attribute = f"/{step}"
            else:
                axis, _, test = step.rpartition("::")
                tag, _, number = test.rstrip("]").partition("[")
                walk = element.iterdescendants if axis else element.iterchildren
                element = list(walk("*" if tag == "*" else qualified(tag)))[int(number or 1) - 1]
        offset, line = self._starts.get(element, (0, element.sourceline or 1))
        return (
            self._source.offset_in_file(self._span, offset),
            self._lines_before + line,
            self._xpath(element) + attribute,
        )

    def _xpath(self, element: Element) -> str:
        parent = element.getparent()
        if parent is None:
            return "/XRM"
        name = local_name(element) if str(element.tag).startswith(f"{{{NAMESPACE}}}") else "*"
        number = 1 + len(list(element.itersiblings("*" if name == "*" else qualified(name), preceding=True)))
        if parent is self._root:
            index, piece = self._index, self._number
            number += index.before[ANY_CHILD][piece] if name == "*" else index.tags_before[piece][name]
        return f"{self._xpath(parent)}/{name}[{number}]"
