"""Reading and writing results in any format."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from xrm.base.files import StrPath, display_name, open_input, open_output
from xrm.base.progress import progress
from xrm.checks import check
from xrm.errors import InputError, InvalidDocument, Problem, Unrecognised
from xrm.formats.common import plugins
from xrm.formats.common.plugins import ResultOptions
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.xml import reader
from xrm.xml.reader import Loaded
from xrm.xml.writer import require_valid, write


def ending_of(path: StrPath) -> str:
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def _is_xrm(file: IO[bytes], format: str | None) -> bool:
    """XML is XRM unless its root says otherwise, so that a damaged document gets its own problems."""
    head = file.read(2**16).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    file.seek(0)
    root = re.match(rb"(?s)(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>|\s)*+<(?:[\w.-]+:)?([\w.-]+)", head)
    if root:
        return root[1] == b"XRM" or (format is None and root[1] != b"PMML" and b"=>" not in head.partition(b"\n")[0])
    return format is None and head[:1] in (b"", b"<")


@contextmanager
def opened(subject: object, format: str | None = None, **options: Any) -> Iterator[Loaded]:
    """A document, a path or a frame, with its problems. A name that ends in .xrm is always taken as XRM."""
    settings, format = ResultOptions.of(options), format and format.lower()
    if format is None and isinstance(subject, str | os.PathLike) and ending_of(subject) == ".spmf":
        format = "spmf"
    with ExitStack() as stack:
        if isinstance(subject, Document):
            loaded = Loaded(subject, check(subject).unlocated("document"), lambda more: more.unlocated("document"))
        elif not isinstance(subject, str | os.PathLike):
            yield _foreign(subject, b"", format, settings)
            return
        elif format == "xrm" or ending_of(subject) == ".xrm":
            loaded = stack.enter_context(reader.opened(subject))
        elif _is_xrm(file := stack.enter_context(open_input(subject)), format):
            loaded = stack.enter_context(reader.opened(subject, file))
        else:
            yield _foreign(subject, file.read(), format, settings)
            return
        if settings.size and not loaded.problems:
            from xrm.figures.completing import with_size

            document = with_size(loaded.document, settings.size)
            loaded = Loaded(document, loaded.located(check(document)), loaded.located)
        yield loaded


@contextmanager
def xrm_or_other(path: StrPath) -> Iterator[IO[bytes] | Document | None]:
    """The open file if it is XRM, or None if its name says so already; otherwise its results."""
    if ending_of(path) == ".xrm":
        yield None
        return
    with open_input(path) as file:
        yield file if _is_xrm(file, None) else _valid(_foreign(path, file.read(), None, ResultOptions()))


def _valid(loaded: Loaded) -> Document:
    document, problems, _ = loaded
    if problems:
        is_foreign = bool(document.provenance) and document.provenance[-1].algorithm == "convert"
        raise InvalidDocument(problems, f"{problems[0].file} contradicts itself" if is_foreign else "")
    return document


def _foreign(subject: object, content: bytes, format: str | None, options: ResultOptions) -> Loaded:
    from xrm.formats.common.importing import imported, recognised
    from xrm.formats.common.inputs import Input

    is_path = isinstance(subject, str | os.PathLike)
    source = Input(display_name(subject), content, options) if is_path else Input.of_frame(subject, options)  # type: ignore[arg-type]
    source.is_named = format is not None
    return imported(source, format or recognised(source))


def read(source: object, /, format: str | None = None, **options: Any) -> Document:
    """The results in a file or a frame, in any format. Raises InvalidDocument unless they pass every check."""
    with opened(source, format, **options) as loaded:
        return _valid(loaded)


def as_document(subject: object, format: str | None = None) -> Document:
    """A document is taken as it is: it was checked when it was read or mined, and will be when it is written."""
    return subject if isinstance(subject, Document) else read(subject, format)


def as_documents(subjects: Sequence[object], format: str | None) -> list[Document]:
    """The format is that of the files that are not recognised."""
    if sum(isinstance(each, str) and each == "-" for each in subjects) > 1:
        raise InputError("only one of the files can be standard input")

    def as_one(subject: object) -> Document:
        if isinstance(subject, str | os.PathLike) and not (os.path.isfile(subject) and os.path.getsize(subject)):  # noqa: PTH113, PTH202
            return read(subject, format)  # a stream can be read only once, and an empty file shows no format
        try:
            return as_document(subject)
        except Unrecognised:
            if format is None:
                raise
            return read(subject, format)

    return list(map(as_one, subjects))


def validate(source: object, /, format: str | None = None, **options: Any) -> list[Problem]:
    """The problems of a file, in line order; none if it is valid. Raises InputError if it cannot be read."""
    with opened(source, format, **options) as loaded:
        return loaded.problems


def output_format(path: StrPath) -> str:
    """The format that a name's ending stands for."""
    if (ending := ending_of(path)) in ("", ".xrm"):
        return "xrm"
    writers = plugins.able_to("write")
    if name := next((name for name, format in writers.items() if ending in format.endings), None):
        return name
    raise InputError(
        f"the name {path} does not tell the format. End it in .xrm, "
        f"or run xrm convert with --to and one of xrm, {', '.join(writers)}"
    )


def save(document: Document, path: StrPath) -> None:
    """In the format that the ending names, if it names one; otherwise as XRM."""
    is_other = ending_of(path) not in ("", ".xrm", ".xml") and any(
        ending_of(path) in format.endings for format in plugins.able_to("write").values()
    )
    convert(document, path, to=None if is_other else "xrm")


def convert(
    source: object,
    target: StrPath,
    /,
    *,
    format: str | None = None,
    to: str | None = None,
    form: Literal["short", "full"] | None = None,
    queries: bool = False,
    **options: Any,
) -> Document:
    """Write results in another format, and return them. With `queries`, the rules are left out."""
    from xrm.model.pruning import without_rules

    to = to.lower() if to else output_format(target)
    writer = None if to == "xrm" else plugins.find(to, "write")
    document = source if isinstance(source, Document) and not options else read(source, format, **options)
    if queries:
        if document.rule_table.height and document.query_table["auxiliary"].fill_null(False).all():
            raise InputError("--queries: these results list no frequent queries, only rules")
        document = without_rules(document)
    if writer is None:
        write(document := in_form(document, form) if form else document, target)
        return document
    if document is source:
        require_valid(document)
    with open_output(target) as file, progress(f"Writing {target}"):
        writer.write(document, file)
    return document
