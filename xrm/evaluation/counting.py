"""The jobs `parse` and `count`: a document from the text notation, without figures or with the data's."""

from typing import Unpack

from xrm.base.keywords import DataKeywords
from xrm.base.signatures import takes
from xrm.checks import check
from xrm.checks.findings import Findings
from xrm.data.sequences.options import DataOptions
from xrm.errors import InvalidDocument, Problem
from xrm.evaluation.claims import check_claims
from xrm.evaluation.completeness_checks import check_completeness
from xrm.evaluation.engines import Engines
from xrm.evaluation.evidence import Evidence, run_checks
from xrm.evaluation.refreshing import refreshed, require_all_counted
from xrm.evaluation.stated_figures import check_all_counted, check_figures
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.notation.reader import TextReader
from xrm.xml.writer import require_valid


def parse(text: str, /) -> Document:
    """Read the text notation, without counting anything.

    Args:
        text: Referentials, queries, rules and claims in the text notation.

    Returns:
        A document without figures.

    Raises:
        InputError: The text is not in the notation.
        InvalidDocument: The text has a mistake, such as a variable that nothing binds.

    Example:
        >>> xrm.parse("people(x) :- person(x)\\ntall(x) => heavy(x)").rules.height
        1
    """
    return checked_text(TextReader(text), "the text")


@takes(DataOptions)
def count(text: str, data: object = None, /, *, file: str = "the text", **options: Unpack[DataKeywords]) -> Document:
    """Count queries and rules that are written in the text notation.

    Args:
        text: Referentials, queries, rules and claims in the text notation.
        data: Baskets, tables or triples, as a path, a frame or a mapping of frames. By default, the text's facts.
        file: What messages call the text.

    Returns:
        A document with the figures that the data gives.

    Raises:
        InputError: The text or the data cannot be read.
        InvalidDocument: The text has a mistake, or the data breaks one of the text's claims.

    Example:
        >>> text = '''
        ... customer(x) :- Cust(cid: x)
        ... Cust(cid: x, job: "professor") => not Sale(cid: x, month: "May")
        ... '''
        >>> xrm.count(text, "examples/shop").rules.select("count", "confidence").row(0)
        (3, 0.6)
    """
    reader = TextReader(text, file)
    # The text is read twice: first to learn which data it needs, and then with the names of that data's columns.
    with Engines(reader.document(), data, options) as engines:
        if data is not None:
            reader.columns = engines.data_for(None).columns
        engines.document = checked_text(reader, file)
        evidence = Evidence.gather(engines)
        findings = run_checks(evidence, check_figures, check_claims, check_all_counted, check_completeness)
        problems = _located(findings, reader, file)
        require_all_counted(evidence, problems)
        if problems:
            raise InvalidDocument(problems, f"the data contradicts {file}")
        return refreshed(evidence, "count")


def checked_text(reader: TextReader, file: str) -> Document:
    """Give the reader's document in the short form. Raises InvalidDocument with the lines of any mistakes."""
    document = reader.document()
    problems = _located(check(document), reader, file)
    if problems:
        raise InvalidDocument(problems, f"{file} has mistakes")
    document = in_form(document, "short")
    require_valid(document)
    return document


def _located(findings: Findings, reader: TextReader, file: str) -> list[Problem]:
    """Give each finding its line in the text. A declaration that the text only implies has no line."""
    problems = []
    for code, place, message in findings.listed:
        lines = reader.lines[place.kind]
        line = lines[place.row] if place.row < len(lines) else None
        problems.append(Problem(file, line, place.xpath, code, message))
    return findings.capped(problems)
