"""Reading, validating and converting results in any format."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, Unpack

from xrm.base.files import StrPath, subject_name
from xrm.base.front_end import call, option
from xrm.base.keywords import ResultKeywords
from xrm.base.overwriting import writing_to
from xrm.base.passed import checking_once
from xrm.base.progress import progress
from xrm.base.signatures import takes
from xrm.base.unused import refuse_unused
from xrm.errors import InputError, Problem, Unrecognised
from xrm.figures.precision import warn_of_rounding
from xrm.formats.common import plugins
from xrm.formats.common.endings import ending_of
from xrm.formats.common.plugins import ResultOptions
from xrm.formats.common.questions import OpenQuestion
from xrm.loading import load_file, opened, valid_document
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.pruning import without_rules
from xrm.xml.writer import require_valid, write


@takes(ResultOptions)
def read(source: object, /, format: str | None = None, **options: Unpack[ResultKeywords]) -> Document:
    """Read results in XRM or in another tool's format, and check them.

    Args:
        source: A path, "-" for standard input, a pandas, polars or Arrow frame of rules or itemsets, or what
            Desbordante, efficient-apriori, apyori, pyfim, rusket or Spark's FPGrowth returned.
        format: The format's name, such as "spmf", where the contents do not show the format.

    Returns:
        The document, which has passed every check.

    Raises:
        InputError: The source cannot be read, or its format is not recognised.
        InvalidDocument: The results fail a check. The error's `problems` say where.

    Example:
        >>> doc = xrm.read("examples/baskets.xrm")
        >>> doc.rules.select("antecedent", "consequent", "confidence").row(0)
        (['bread', 'butter'], ['milk'], 0.8)
    """
    with opened(source, format, **options) as loaded:
        return valid_document(loaded)


@takes(ResultOptions)
def validate(source: object, /, format: str | None = None, **options: Unpack[ResultKeywords]) -> list[Problem]:
    """Check results against the schema and against their own figures. No data is needed.

    Args:
        source: A path, a document, or a frame of rules or itemsets.
        format: The format's name, where the contents do not show the format.

    Returns:
        The problems, in the order of their lines. Valid results have none.

    Raises:
        InputError: The source cannot be read, or its format is not recognised.

    Example:
        >>> xrm.validate("examples/baskets.xrm")
        []
    """
    with opened(source, format, **options) as loaded:
        if not loaded.problems:
            warn_of_rounding(loaded.document, subject_name(source))
        return loaded.problems


@takes(ResultOptions)
@checking_once()
def convert(
    source: object,
    target: StrPath,
    /,
    *,
    format: str | None = None,
    to: str | None = None,
    form: Literal["short", "full"] | None = None,
    queries: bool = False,
    **options: Unpack[ResultKeywords],
) -> Document:
    """Write results in another format. A failure leaves the target as it was.

    Args:
        source: A path, a document, or a frame of rules or itemsets.
        target: The path to write, or "-" for standard output.
        format: The source's format, where the contents do not show the format.
        to: The target's format. By default, the format that the target's ending stands for.
        form: For XRM, whether queries are written as lists of atoms ("short") or as formulas ("full").
        queries: Whether to write the frequent queries, and leave the rules out.

    Returns:
        The document that was written.

    Raises:
        InputError: The source cannot be read or is the target, or the target's format cannot hold the results.
        InvalidDocument: The results fail a check.

    Example:
        >>> written = xrm.convert("examples/baskets.xrm", "rules.pmml")
        >>> xrm.read("rules.pmml").rules.height == written.rules.height
        True
    """
    given_to = to
    to = to.lower() if to else output_format(target)
    writer = None if to == "xrm" else plugins.find(to, "write")
    if writer is not None:
        refuse_unused({"form": form}, f"on {to}, since only XRM has two forms")
    with writing_to(None if writes_folder(to) else target, source):
        try:
            document = read(source, format, **options) if options else as_document(source, format)
        except OpenQuestion as question:
            question.keep_output(target, {"to": given_to, "form": form, "queries": queries or None})
            raise
    if queries:
        document = _queries_alone(document)

    if writer is None:
        if form:
            document = in_form(document, form)
        write(document, target)
        return document

    if document is source:  # The caller may have changed the document since the last check.
        require_valid(document)
    with progress(f"Writing {target}"):
        writer.save(document, target)
    return document


def writes_folder(format: str) -> bool:
    """Tell whether the format with this name writes a folder, and not a file."""
    return format.lower() != "xrm" and plugins.find(format.lower(), "write").writes_folder


def _queries_alone(document: Document) -> Document:
    if document.rule_table.height and not document.is_listed.any():
        raise InputError(f"{option('queries', True)}: these results list no frequent queries, only rules")
    return without_rules(document)


def save(document: Document, path: StrPath) -> None:
    """Write a document in the format that the path's ending stands for, or else as XRM."""
    ending = ending_of(path)
    other_format = None if ending in ("", ".xrm", ".xml") else _format_with_ending(ending)
    convert(document, path, to=other_format or "xrm")


def output_format(path: StrPath) -> str:
    """Name the format that a path's ending stands for. Raise InputError if the ending stands for none."""
    ending = ending_of(path)
    name = "xrm" if ending in ("", ".xrm") else _format_with_ending(ending)
    if name is None:
        raise InputError(
            f"the name {path} does not tell the format. End the name in .xrm, "
            f"or run {call('convert', to=...)} with one of xrm, {', '.join(plugins.able_to('write'))}"
        )
    return name


def _format_with_ending(ending: str) -> str | None:
    for name, format in plugins.able_to("write").items():
        if ending in format.endings:
            return name
    return None


def as_document(source: object, format: str | None = None) -> Document:
    """Read a path or a frame. A document is not checked again, since reading, mining and writing all check."""
    return source if isinstance(source, Document) else read(source, format)


def as_documents(sources: Sequence[object], format: str | None) -> list[Document]:
    """Read several sources. `format` applies only to the sources whose format is not recognised."""
    standard_inputs = [source for source in sources if isinstance(source, str) and source == "-"]
    if len(standard_inputs) > 1:
        raise InputError("only one of the files can be standard input")
    documents = [_recognised_or_as(source, format) for source in sources]
    if format is not None and format.lower() not in {_format_of(document) for document in documents} | {"xrm"}:
        refuse_unused({"format": format}, "here, since each file is recognised as another format")
    return documents


def _format_of(document: Document) -> str:
    """Name the format that a document was imported from."""
    if not document.provenance:
        return "xrm"
    return dict(document.provenance[-1].parameters).get("from", "xrm")


def _recognised_or_as(source: object, format: str | None) -> Document:
    # A stream can be read only once, and an empty file shows no format.
    if isinstance(source, str | os.PathLike) and not _is_file_with_contents(Path(source)):
        with ExitStack() as stack:
            return valid_document(load_file(source, format, ResultOptions(), stack, may_be_xrm=True))
    if format is not None and format.lower() == "amie":  # AMIE can imitate AnyBURL, and only the user can say so.
        with suppress(InputError):
            return read(source, format)
    try:
        return as_document(source)
    except Unrecognised:
        if format is None:
            raise
        return read(source, format)


def _is_file_with_contents(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size > 0
    except OSError:  # Reading the path will give the reason.
        return False
