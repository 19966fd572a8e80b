"""An XML file as UTF-8 bytes, with its prolog vetted. Any run of the root's children can be taken as a document."""

import codecs
import io
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple
from xml.parsers import expat

from lxml import etree

from xrm.base.files import DamagedArchive, OversizedArchive, StrPath, open_input
from xrm.base.limits import MAX_CHILD_BYTES, MAX_DEPTH, MAX_TEXT_BYTES
from xrm.base.messages import quoted
from xrm.xml import value_markup
from xrm.xml.parsing import Element, parse
from xrm.xml.refusals import CHILD_TOO_LONG, TEXT_TOO_LONG, TOO_DEEP, Refusal, explain

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?\sencoding\s*=\s*["']([\w.-]+)""")
_LINE_BREAK = re.compile(rb"[\r\n]")

_HEAD_BYTES = 2**10  # room for the XML declaration
_BLOCK_BYTES = 2**20  # read at once where a whole file is gone through
_FIRST_FEED_BYTES = 2**12  # the root's tag nearly always stands within these
_FEED_GROWTH = 4  # expat scans an unfinished tag again at each feed, so the feeds must grow
_EXCERPT_BYTES = 300  # a few lines of a terminal
_LEAD_IN_BYTES = 200  # an excerpt starts at the start of its line, if that is nearer than this
_SYNTAX_LEAD_IN_BYTES = 100  # libxml2 notices a fault a little after its cause
_CHILD_DEPTH = 2  # the root is at depth 1


class Span(NamedTuple):
    """The bytes from `start` up to, but not including, `end`."""

    start: int
    end: int


class _Reached(Exception):
    """Stops expat at the byte that was looked for."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


@contextmanager
def open_xml(path: StrPath) -> Iterator["XmlFile"]:
    """Open the XML at a path, which may be compressed or be standard input."""
    try:
        with open_input(path) as stream, xml_file_of(stream) as file:
            yield file
    except DamagedArchive as error:
        raise Refusal("not-well-formed", str(error)) from error
    except OversizedArchive as error:
        raise Refusal("limit-exceeded", str(error)) from error


@contextmanager
def xml_file_of(stream: IO[bytes]) -> Iterator["XmlFile"]:
    """Take an open stream as XML. Any encoding but UTF-8 is first recoded into a temporary file."""
    head = stream.read(_HEAD_BYTES)
    declared = _DECLARED_ENCODING.match(head)
    # JSON and XML tell UTF-16 and UTF-32 from UTF-8 in the same way.
    encoding = declared[1].decode() if declared else json.detect_encoding(head)
    if encoding.lower() in ("utf-8", "utf-8-sig"):
        yield XmlFile(stream)
        return
    with tempfile.TemporaryFile() as recoded:
        _recode(stream, encoding, recoded)
        yield XmlFile(recoded)


def _recode(stream: IO[bytes], encoding: str, target: IO[bytes]) -> None:
    stream.seek(0)
    try:
        with io.TextIOWrapper(stream, encoding, newline="") as text:
            blocks = iter(lambda: text.read(_BLOCK_BYTES), "")
            target.writelines(codecs.iterencode(blocks, "utf-8"))
    except (LookupError, UnicodeError) as error:
        raise Refusal("not-well-formed", f"cannot be read as {quoted(encoding)}: {error}") from error


class XmlFile:
    """A seekable stream of UTF-8 that has a root element and no DOCTYPE. One thread at a time may read it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._line_by_offset = {0: 1}
        self._opening_tag = b""
        self.size = stream.seek(0, io.SEEK_END)
        self.root_name = ""
        self.root_attributes: dict[str, str] = {}
        self.root_offset = self._read_prolog()
        declared = {name: value for name, value in self.root_attributes.items() if name.startswith("xmlns")}
        namespaces = "".join(f' {name}="{value_markup.text(value)}"' for name, value in declared.items())
        # The root's own attributes are judged once, in the first piece.
        self._opening_tag = f'<{self.root_name}{namespaces} version="1.0">'.encode()

    def read(self, start: int, end: int) -> bytes:
        """Give the bytes from `start` up to `end`."""
        self._stream.seek(start)
        return self._stream.read(end - start)

    def as_document(self, span: Span, content: bytes) -> bytes:
        """Put a span's content between those of the root's tags that the span lacks. The tags hold no line break."""
        opening_tag = self._opening_tag if span.start else b""
        closing_tag = f"</{self.root_name}>".encode() if span.end < self.size else b""
        return b"".join([opening_tag, content, closing_tag])

    def parse(self, span: Span) -> Element:
        """Parse a span as a document and give its root. Raise Refusal if the span is not well-formed."""
        document = self.as_document(span, self.read(*span))
        try:
            return parse(document)
        except etree.XMLSyntaxError as error:
            lines_before = self.line_at(span.start) - 1
            code, message = explain(error, lines_before)
            raise Refusal(code, message, lines_before + (error.lineno or 1), _excerpt_of(document, error)) from error

    def offset_in_file(self, span_start: int, offset_in_document: int) -> int:
        """Turn an offset in what `as_document` gave into an offset in the file."""
        added_bytes = len(self._opening_tag) if span_start else 0
        return max(span_start + offset_in_document - added_bytes, 0)

    def line_at(self, offset: int) -> int:
        """Give the line of a byte that starts a tag. Ask in file order, and the file is read once."""
        known = max(start for start in self._line_by_offset if start <= offset)
        line = self._line_by_offset[known]
        follows_return = False
        for start in range(known, offset, _BLOCK_BYTES):
            block = self.read(start, min(start + _BLOCK_BYTES, offset))
            line += block.count(b"\n")
            if b"\r" in block:
                line += block.count(b"\r") - block.count(b"\r\n")
            if follows_return and block.startswith(b"\n"):  # one line break, cut in two
                line -= 1
            follows_return = block.endswith(b"\r")
        self._line_by_offset[offset] = line
        return line

    def excerpt(self, offset: int) -> str:
        """Give the line around a byte or, of a long line, the part that starts at the byte."""
        before = _LINE_BREAK.split(self.read(max(offset - _LEAD_IN_BYTES, 0), offset))[-1]
        after = _LINE_BREAK.split(self.read(offset, offset + _EXCERPT_BYTES))[0]
        if len(before) == _LEAD_IN_BYTES:
            before = b""
        return (before + after).decode(errors="replace").strip()

    def next_child(self, start: int, least: int) -> int:
        """Find the first child of the root at or after `least`, by parsing from `start`, which is between children."""
        parser = expat.ParserCreate("utf-8")
        depth = 0

        def enter(*_: object) -> None:
            nonlocal depth
            depth += 1
            if depth > MAX_DEPTH:
                offset = self.offset_in_file(start, parser.CurrentByteIndex)
                raise Refusal("limit-exceeded", TOO_DEEP, self.line_at(offset), self.excerpt(offset))
            if depth == _CHILD_DEPTH:
                offset = self.offset_in_file(start, parser.CurrentByteIndex)
                if offset >= least:
                    raise _Reached(offset)

        def leave(_: str) -> None:
            nonlocal depth
            depth -= 1

        parser.StartElementHandler = enter
        parser.EndElementHandler = leave
        # expat only finds the place; what is wrong with a piece is for libxml2 to say.
        with suppress(expat.ExpatError):
            return self._feed(parser, start)
        return min(self.size, start + MAX_CHILD_BYTES)

    def _read_prolog(self) -> int:
        """Read up to the root's tag, keep the root's name and attributes, and give the tag's offset."""
        parser = expat.ParserCreate("utf-8")

        def refuse_doctype(*_: object) -> None:
            message = "a DOCTYPE is not allowed, and nothing in it was read; XRM needs none, so remove it"
            raise Refusal("doctype-forbidden", message, parser.CurrentLineNumber, self.excerpt(parser.CurrentByteIndex))

        def keep_root(name: str, attributes: dict[str, str]) -> None:
            self.root_name = name
            self.root_attributes = attributes
            raise _Reached(parser.CurrentByteIndex)

        parser.StartDoctypeDeclHandler = refuse_doctype
        parser.StartElementHandler = keep_root
        try:
            return self._feed(parser, 0)
        except expat.ExpatError as error:
            head = self.read(0, _HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
            if not head.startswith(b"<"):
                raise Refusal("not-well-formed", "the file is not XML" if head else "the file is empty") from error
            excerpt = self.excerpt(max(parser.ErrorByteIndex, 0))
            raise Refusal("not-well-formed", expat.ErrorString(error.code), error.lineno, excerpt) from error

    def _feed(self, parser: expat.XMLParserType, start: int) -> int:
        """Run expat from `start` until a handler has found its byte or the file ends, and give that offset."""
        offset = start
        step = _FIRST_FEED_BYTES
        try:
            parser.Parse(self._opening_tag if start else b"")
            while offset < self.size:
                parser.Parse(self.read(offset, offset + step))
                offset += step
                step = min(_FEED_GROWTH * step, _BLOCK_BYTES)
                unfinished_bytes = offset - self.offset_in_file(start, parser.CurrentByteIndex)
                is_child_too_long = offset - start > MAX_CHILD_BYTES
                # expat may put off parsing for a feed or two, so the limit has that margin.
                if is_child_too_long or unfinished_bytes > MAX_TEXT_BYTES + 2 * step:
                    line = self.line_at(start) + parser.CurrentLineNumber - 1
                    raise Refusal("limit-exceeded", CHILD_TOO_LONG if is_child_too_long else TEXT_TOO_LONG, line)
            parser.Parse(b"", True)
        except _Reached as found:
            return found.offset
        return self.size


def _excerpt_of(document: bytes, error: etree.XMLSyntaxError) -> str:
    """Give the part of a line at which libxml2 stopped."""
    line_number = error.lineno or 1
    lines = document.split(b"\n", line_number)
    if line_number > len(lines):
        return ""
    start = max(error.position[1] - _SYNTAX_LEAD_IN_BYTES, 0)
    return lines[line_number - 1][start : start + _EXCERPT_BYTES].decode(errors="replace").strip()
