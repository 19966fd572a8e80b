"""An XML file as UTF-8 bytes, with its prolog vetted, that can be parsed a piece at a time.

The root's children are independent, so a run of them wrapped in the root's tags is a document of its own. A piece is
well-formed only if it was cut between two children. So cuts are guessed, and looked for properly when a guess fails.
"""

import codecs
import io
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO, NamedTuple, TypeVar
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

from lxml import etree

from xrm.base.files import DamagedArchive, OversizedArchive, StrPath, open_input
from xrm.base.limits import MAX_CHILD_BYTES, MAX_DEPTH, MAX_TEXT_BYTES
from xrm.base.messages import quoted
from xrm.base.threads import parallel_map
from xrm.errors import Problem, XrmError
from xrm.xml.parsing import Element, parse

PIECE_BYTES = 2**18
_SEARCH_BYTES = 2**15
_LIKELY_CHILD = re.compile(rb"<(?:[\w.-]+:)?(?:Association-Rule[\s>]|Frequent-Query\s|atom\s+id=)")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?\sencoding\s*=\s*["']([\w.-]+)""")

Result = TypeVar("Result")


class Refusal(XrmError):
    """The file cannot be taken as XML at all."""

    def __init__(self, code: str, message: str, line: int = 1, excerpt: str = "") -> None:
        super().__init__(message)
        self.code, self.line, self.excerpt = code, line, excerpt

    def problem(self, file: str) -> Problem:
        return Problem(file, self.line, "/", self.code, str(self), self.excerpt)


class Span(NamedTuple):
    start: int
    end: int


class _Found(Exception):
    """Stops expat at the byte that was looked for."""


@contextmanager
def source_of(file: IO[bytes]) -> Iterator["Source"]:
    head = file.read(1024)
    declared = _DECLARED_ENCODING.match(head)
    # JSON and XML tell UTF-16 and UTF-32 from UTF-8 in the same way.
    encoding = declared[1].decode() if declared else json.detect_encoding(head)
    if encoding.lower() in ("utf-8", "utf-8-sig"):
        yield Source(file)
    else:
        with tempfile.TemporaryFile() as recoded:
            yield Source(_recoded(file, encoding, recoded))


@contextmanager
def open_xml(path: StrPath) -> Iterator["Source"]:
    try:
        with open_input(path) as file, source_of(file) as source:
            yield source
    except DamagedArchive as error:
        raise Refusal("not-well-formed", str(error)) from error
    except OversizedArchive as error:
        raise Refusal("limit-exceeded", str(error)) from error


def _recoded(file: IO[bytes], encoding: str, target: IO[bytes]) -> IO[bytes]:
    file.seek(0)
    try:
        with io.TextIOWrapper(file, encoding, newline="") as text:
            target.writelines(codecs.iterencode(iter(lambda: text.read(2**20), ""), "utf-8"))
    except (LookupError, UnicodeError) as error:
        raise Refusal("not-well-formed", f"cannot be read as {quoted(encoding)}: {error}") from error
    return target


class Source:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.size = file.seek(0, io.SEEK_END)
        self._line_starts = {0: 1}
        self._opening = b""
        self.root_name, self.root_attributes = "", dict[str, str]()
        self.root_offset = self._read_prolog()
        declarations = "".join(
            f" {name}={quoteattr(value)}" for name, value in self.root_attributes.items() if name.startswith("xmlns")
        )
        self._opening = f'<{self.root_name}{declarations} version="1.0">'.encode()

    def read(self, start: int, end: int) -> bytes:
        self._file.seek(start)
        return self._file.read(end - start)

    def piece(self, span: Span) -> bytes:
        """The span as a document. The tags that this adds hold no line break."""
        closing_tag = f"</{self.root_name}>".encode() if span.end < self.size else b""
        return b"".join([self._opening if span.start else b"", self.read(*span), closing_tag])

    def offset_in_file(self, span: Span, offset_in_piece: int) -> int:
        return max(span.start + offset_in_piece - (len(self._opening) if span.start else 0), 0)

    def line_at(self, offset: int) -> int:
        """The line of a byte that starts a tag. Ask in file order, and the file is read once."""
        known = max(start for start in self._line_starts if start <= offset)
        line, previous = self._line_starts[known], b""
        for start in range(known, offset, 2**22):
            block = self.read(start, min(start + 2**22, offset))
            line += block.count(b"\n") - (previous == b"\r" and block[:1] == b"\n")
            line += block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0
            previous = block[-1:]
        self._line_starts[offset] = line
        return line

    def excerpt(self, offset: int) -> str:
        """The line around a byte or, of a long line, the part that starts there."""
        before = re.split(rb"[\r\n]", self.read(max(offset - 200, 0), offset))[-1]
        after = re.split(rb"[\r\n]", self.read(offset, offset + 300))[0]
        return ((before if len(before) < 200 else b"") + after).decode(errors="replace").strip()

    def map(self, work: Callable[[Element], Result]) -> Iterator[tuple[Span, Result]]:
        """Parse every piece and work on its root, on all cores, in file order."""

        def attempt(task: tuple[Span, bytes]) -> tuple[Span, Result | etree.XMLSyntaxError]:
            try:
                root = parse(task[1])
            except etree.XMLSyntaxError as error:
                return task[0], error
            return task[0], work(root)

        start = 0
        while start < self.size:
            with closing(parallel_map(attempt, ((span, self.piece(span)) for span in self._guesses(start)))) as results:
                for span, result in results:
                    if isinstance(result, etree.XMLSyntaxError):
                        break
                    yield span, result
                    start = span.end
            if start < self.size:
                span = Span(start, self._next_child(start))
                _, result = attempt((span, self.piece(span)))
                if isinstance(result, etree.XMLSyntaxError):
                    raise self.refusal(span, result)
                yield span, result
                start = span.end

    def _guesses(self, start: int) -> Iterator[Span]:
        while (least := max(start, self.root_offset) + PIECE_BYTES) < self.size:
            found = _LIKELY_CHILD.search(self.read(least, least + _SEARCH_BYTES))
            if not found:
                return
            yield Span(start, least + found.start())
            start = least + found.start()
        yield Span(start, self.size)

    def _read_prolog(self) -> int:
        parser = expat.ParserCreate("utf-8")

        def doctype(*_: object) -> None:
            message = "a DOCTYPE is not allowed, and nothing in it was read; XRM needs none, so remove it"
            raise Refusal("doctype-forbidden", message, parser.CurrentLineNumber, self.excerpt(parser.CurrentByteIndex))

        def root(name: str, attributes: dict[str, str]) -> None:
            self.root_name, self.root_attributes = name, attributes
            raise _Found(parser.CurrentByteIndex)

        parser.StartDoctypeDeclHandler, parser.StartElementHandler = doctype, root
        try:
            return self._feed(parser, 0)
        except expat.ExpatError as error:
            head = self.read(0, 1024).removeprefix(codecs.BOM_UTF8).lstrip()
            if not head.startswith(b"<"):
                raise Refusal("not-well-formed", "the file is not XML" if head else "the file is empty") from error
            excerpt = self.excerpt(max(parser.ErrorByteIndex, 0))
            raise Refusal("not-well-formed", expat.ErrorString(error.code), error.lineno, excerpt) from error

    def _next_child(self, start: int) -> int:
        """Where a child of the root starts, a piece's length or more after `start`."""
        parser, depth = expat.ParserCreate("utf-8"), 0

        def enter(*_: object) -> None:
            nonlocal depth
            depth += 1
            if depth == 2 or depth > MAX_DEPTH:
                offset = self.offset_in_file(Span(start, start), parser.CurrentByteIndex)
                if depth > MAX_DEPTH:
                    message = f"elements are nested more than {MAX_DEPTH} deep"
                    raise Refusal("limit-exceeded", message, self.line_at(offset), self.excerpt(offset))
                if offset >= start + PIECE_BYTES:
                    raise _Found(offset)

        def leave(_: str) -> None:
            nonlocal depth
            depth -= 1

        parser.StartElementHandler, parser.EndElementHandler = enter, leave
        # expat only finds the place; what is wrong with a piece is for libxml2 to say.
        with suppress(expat.ExpatError):
            return self._feed(parser, start)
        return min(self.size, start + MAX_CHILD_BYTES)

    def _feed(self, parser: expat.XMLParserType, start: int) -> int:
        """Run expat from `start` until a handler has found its byte, or the file ends."""
        offset, step = start, 2**12
        try:
            parser.Parse(self._opening if start else b"")
            while offset < self.size:
                parser.Parse(self.read(offset, offset + step))
                offset, step = offset + step, min(4 * step, 2**20)
                unfinished = offset - self.offset_in_file(Span(start, start), parser.CurrentByteIndex)
                if unfinished > MAX_TEXT_BYTES + 2 * step or offset - start > MAX_CHILD_BYTES:
                    what = f"a child of the root is over {MAX_CHILD_BYTES // 2**20} MiB"
                    message = what if offset - start > MAX_CHILD_BYTES else _TOO_LONG
                    raise Refusal("limit-exceeded", message, self.line_at(start) + parser.CurrentLineNumber - 1)
            parser.Parse(b"", True)
        except _Found as found:
            return int(found.args[0])
        return self.size

    def refusal(self, span: Span, error: etree.XMLSyntaxError) -> Refusal:
        lines_before, line = self.line_at(span.start) - 1, error.lineno or 1
        text = self.piece(span).split(b"\n", line)[line - 1 :][:1]
        column = max(error.position[1] - 100, 0)
        excerpt = b"".join(text)[column : column + 300].decode(errors="replace").strip()
        return Refusal(*explain(error, lines_before), lines_before + line, excerpt)


_TOO_LONG = f"a text, tag or comment is longer than {MAX_TEXT_BYTES:,} bytes"


def explain(error: etree.XMLSyntaxError, lines_before: int = 0) -> tuple[str, str]:
    """The code and the message for libxml2's complaint about a piece."""
    message = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
    if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT or re.search("too (long|big)", message):
        return "limit-exceeded", f"elements are nested more than {MAX_DEPTH} deep" if "depth" in message else _TOO_LONG
    if message.startswith("Premature end of data"):
        return "not-well-formed", "the file ends before its elements are closed; it may have been cut short"
    message = re.sub(r"(XRM) line \d+", r"\1", message)
    return "not-well-formed", re.sub(r"line (\d+)", lambda found: f"line {int(found[1]) + lines_before}", message)
