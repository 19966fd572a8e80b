"""Loading results with their problems, from a file, a folder or an object. XRM is told from other formats here."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from xrm.base.files import StrPath, display_name, open_input
from xrm.base.unused import refuse_unused
from xrm.checks import check
from xrm.checks.findings import Findings
from xrm.errors import InvalidDocument, Problem
from xrm.formats.common.endings import ending_of
from xrm.formats.common.plugins import ResultOptions
from xrm.model.document import Document
from xrm.xml import reader
from xrm.xml.reader import Loaded

_HEAD_BYTES = 2**16  # Room for the comments that may stand before the root element.
_MARKS_AND_SPACES = b"\xef\xbb\xbf\xff\xfe \t\r\n"  # The byte order marks of UTF-8 and UTF-16, and white space.
_ROOT_ELEMENT = re.compile(
    rb"""
    (?: <\?.*?\?> | <!--.*?--> | <!DOCTYPE[^>]*> | \s )*+  # the prolog
    < (?: [\w.-]+ : )? (?P<name> [\w.-]+ )                 # the first tag, without its prefix
    """,
    re.DOTALL | re.VERBOSE,
)


@contextmanager
def opened(source: object, format: str | None = None, **options: Any) -> Iterator[Loaded]:
    """Load a document, a path or a frame with its problems. Further findings can be located inside the block."""
    settings = ResultOptions.of(options)
    format = format.lower() if format else None
    with ExitStack() as stack:
        if isinstance(source, Document):
            yield _with_size(Loaded(source, _in_memory(check(source)), _in_memory), settings)
        elif isinstance(source, str | os.PathLike):
            yield load_file(source, format, settings, stack)
        else:
            yield _import_frame(source, format, settings)


@contextmanager
def xrm_or_other(path: StrPath) -> Iterator[IO[bytes] | Document | None]:
    """Give None for a name that ends in .xrm, the open file for other XRM, and the document for any other format."""
    if ending_of(path) == ".xrm":
        yield None
        return
    if _is_folder(path):
        with opened(path) as loaded:
            yield valid_document(loaded)
        return
    with open_input(path) as file:
        if _is_xrm(file, None):
            yield file
        else:
            yield valid_document(_import_file(path, file, None, ResultOptions()))


def load_file(
    path: StrPath, format: str | None, settings: ResultOptions, stack: ExitStack, *, may_be_xrm: bool = False
) -> Loaded:
    """Load a file, which stays open until the stack is closed. A name that ends in .xrm always means XRM.

    With `may_be_xrm`, the format may be meant for another file, and so is not refused for this one.
    """
    format = format.lower() if format else None
    ending = ending_of(path)
    if format is None and ending == ".spmf":
        format = "spmf"
    if format == "xrm" or ending == ".xrm":
        return _with_size(stack.enter_context(reader.opened(path)), settings)
    if _is_folder(path):
        return _import_folder(path, format, settings)

    file = stack.enter_context(open_input(path))
    if _is_xrm(file, format or ("line" if settings.line else None)):
        if not may_be_xrm:
            refuse_unused({"format": format}, f"on {display_name(path)}, which is XRM")
        return _with_size(stack.enter_context(reader.opened(path, file)), settings)
    return _import_file(path, file, format, settings)


def _is_xrm(file: IO[bytes], format: str | None) -> bool:
    """Tell XRM by a file's start. Any XML but PMML counts, so that a damaged document gets its own problems."""
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    # Without its zero bytes, the markup of UTF-16 reads as ASCII.
    head = head.replace(b"\0", b"").lstrip(_MARKS_AND_SPACES)

    root = _ROOT_ELEMENT.match(head)
    if root and root["name"] == b"XRM":
        return True
    if format is not None:
        return False
    if root is None:
        return not head or head.startswith(b"<")
    first_line = head.partition(b"\n")[0]
    is_rule = b"=>" in first_line  # Such as AMIE's `<Paris> <in> ?b => ...`.
    return root["name"] != b"PMML" and not is_rule


def _import_file(path: StrPath, file: IO[bytes], format: str | None, settings: ResultOptions) -> Loaded:
    from xrm.formats.common.importing import imported_from
    from xrm.formats.common.inputs import Input

    return imported_from(Input(display_name(path), file.read(), settings), format, os.fspath(path))


def _import_folder(path: StrPath, format: str | None, settings: ResultOptions) -> Loaded:
    from xrm.formats.common.folders import parts_in
    from xrm.formats.common.importing import imported_from
    from xrm.formats.common.inputs import Input

    return imported_from(Input.of_parts(display_name(path), parts_in(path), settings), format, os.fspath(path))


def _import_frame(frame: object, format: str | None, settings: ResultOptions) -> Loaded:
    from xrm.formats import live
    from xrm.formats.common.importing import imported, imported_from
    from xrm.formats.common.inputs import Input
    from xrm.formats.common.recognising import refuse_options_of_other_formats

    found = live.read(frame, format, settings)
    if found is None:
        return imported_from(Input.of_frame(frame, live.with_stated_size(frame, settings)), format)
    refuse_options_of_other_formats(found.source, found.library, found.options)
    return imported(found.source, found.library, found.results)


def _is_folder(path: StrPath) -> bool:
    return path != "-" and os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises for a name that is too long)


def _in_memory(findings: Findings) -> list[Problem]:
    """Turn findings into problems, for a document that is in no file and so has no lines."""
    return findings.unlocated("document")


def _with_size(loaded: Loaded, settings: ResultOptions) -> Loaded:
    """State the number of individuals in valid XRM, and check the document again. No other option applies to XRM."""
    others = {name: value for name, value in vars(settings).items() if name != "size"}
    refuse_unused(others, "on XRM, which leaves no such thing unsaid")
    size = settings.size
    if not size or loaded.problems:
        return loaded
    from xrm.figures.completing import with_size

    document = with_size(loaded.document, size)
    return Loaded(document, loaded.located(check(document)), loaded.located)


def valid_document(loaded: Loaded) -> Document:
    """Give the document that was loaded. Raise InvalidDocument if the document has problems."""
    if not loaded.problems:
        return loaded.document
    provenance = loaded.document.provenance
    if provenance and provenance[-1].algorithm == "convert":  # The file never claimed to be XRM.
        raise InvalidDocument(loaded.problems, f"the figures of {loaded.problems[0].file} contradict each other")
    raise InvalidDocument(loaded.problems)
