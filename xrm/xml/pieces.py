"""Reading a file a piece at a time, on all cores.

The root's children are independent, so a run of children between the root's tags is a document of its own: a piece.
Cuts are guessed from the bytes alone, and a guess may land inside a comment, a CDATA section or an extension.

What makes guessing safe is that a piece counts only if it starts where the last piece that counted ended. A piece
that starts between two children, and is well-formed, also ends between two children. So, from the file's start on,
every piece that counts does both. Where no guess fits, expat finds a true cut.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Generic, TypeAlias, TypeVar

from xrm.base.threads import parallel_map
from xrm.xml.parsing import Element, parse
from xrm.xml.xml_file import Span, XmlFile

PIECE_BYTES = 2**18
"""The size of a piece for libxml2, whose tree then stays in the processor's cache."""

PIECES_PER_STRETCH = 16
"""A shortcut is given this many pieces' bytes at once, since each call to polars has a fixed cost."""

_SEARCH_BYTES = 2**15  # room for the longest row that is at all usual
_LIKELY_CHILD = re.compile(rb"<(?:[\w.-]+:)?(?:Association-Rule[\s>]|Frequent-Query\s|atom\s+id=)")

Result = TypeVar("Result")

Shortcut: TypeAlias = Callable[[bytes, bool], list[tuple[Span, Result]]]
"""Given a stretch of the file and whether a child follows it, gives the results of some spans without libxml2.

The spans count from the stretch's start and come in order. Each must be whole children, and be followed by a child.
"""


def map_pieces(
    file: XmlFile, work: Callable[[Element], Result], shortcut: Shortcut[Result] | None = None
) -> Iterator[tuple[Span, Result]]:
    """Give, in file order, each piece's span and what `work` makes of the piece's root, or the shortcut's result.

    Raises:
        Refusal: The file is not well-formed, or passes a limit.
    """
    guesser = _Guesser(file, work, shortcut)
    start = 0

    def read_carefully(least_end: int) -> Iterator[tuple[Span, Result]]:
        nonlocal start
        span = Span(start, file.next_child(start, min(least_end, start + PIECE_BYTES)))
        yield span, work(file.parse(span))
        start = span.end

    while start < file.size:
        with closing(parallel_map(guesser.attempt, guesser.stretches(start))) as attempts:
            for attempt in attempts:
                for span, result in attempt:
                    while start < span.start:
                        yield from read_carefully(span.start)
                    if start == span.start:
                        yield span, result
                        start = span.end
                if not attempt and start < file.size:  # A broken file is refused here, and not at its end.
                    yield from read_carefully(file.size)
        if start < file.size:
            yield from read_carefully(file.size)


class _Guesser(Generic[Result]):
    """Cuts a file where a child seems to start, and reads the pieces as if the guesses were right."""

    def __init__(self, file: XmlFile, work: Callable[[Element], Result], shortcut: Shortcut[Result] | None) -> None:
        self._file = file
        self._work = work
        self._shortcut = shortcut

    def stretches(self, start: int) -> Iterator[tuple[Span, bytes]]:
        """Give consecutive stretches of the file, each a task for one thread, for as long as a cut can be guessed."""
        file = self._file
        length = PIECE_BYTES * PIECES_PER_STRETCH if self._shortcut else PIECE_BYTES
        while True:
            least_end = max(start, file.root_offset) + length
            if least_end >= file.size:
                yield Span(start, file.size), file.read(start, file.size)
                return
            child = _LIKELY_CHILD.search(file.read(least_end, least_end + _SEARCH_BYTES))
            if not child:
                return
            end = least_end + child.start()
            yield Span(start, end), file.read(start, end)
            start = end

    def attempt(self, task: tuple[Span, bytes]) -> list[tuple[Span, Result]]:
        """Read a stretch, and give those of its pieces that could be read."""
        stretch, content = task
        shortened = self._shortcut(content, stretch.end < self._file.size) if self._shortcut else []
        results = []
        position = 0
        for span, result in shortened:
            results += self._parsed(content[position : span.start], stretch.start + position)
            results.append((Span(stretch.start + span.start, stretch.start + span.end), result))
            position = span.end
        return results + self._parsed(content[position:], stretch.start + position)

    def _parsed(self, content: bytes, offset: int) -> list[tuple[Span, Result]]:
        """Give the pieces that libxml2 can read of the content, which starts at this offset of the file."""
        results = []
        start = 0
        while start < len(content):
            child = _LIKELY_CHILD.search(content, max(start, self._file.root_offset - offset) + PIECE_BYTES)
            end = child.start() if child else len(content)
            span = Span(offset + start, offset + end)
            # An error may come from a wrong guess. A true error comes again when the piece is read carefully.
            with suppress(Exception):
                root = parse(self._file.as_document(span, content[start:end]))
                results.append((span, self._work(root)))
            start = end
        return results
