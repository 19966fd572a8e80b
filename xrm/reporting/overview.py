"""The top of the report: what the result is, and what data the result counts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from xrm.base.messages import counted
from xrm.figures.precision import SHOWN_DECIMALS, rounding_text
from xrm.kinds import kind_of, kinds_in
from xrm.kinds.groups import group_key
from xrm.logic.printing import format_formula, format_name, format_names
from xrm.logic.rewriting import closed_over
from xrm.model.declarations import Provenance, Referential, View
from xrm.model.document import Document
from xrm.reporting.claims import completeness_text, thresholds_text
from xrm.reporting.groups import has_groups, is_of_one_trace
from xrm.reporting.packing import Content
from xrm.reporting.wording import group_name, in_words, some_of


def overview(document: Document) -> Content:
    """Gather what the page says of the document as a whole."""
    statements = {"Data": _data(document)}
    if document.referentials:
        statements["Thresholds"] = thresholds_text(document)
        statements["Complete?"] = completeness_text(document)
    implied_views = {symbol for kind in kinds_in(document) for symbol in kind.implied_views()}
    implied_views |= {each.view for each in document.referentials if each.view and group_key(document, each.view)}
    return {
        "sources": some_of(_source_names(document.provenance)),
        "statements": list(statements.items()),
        "glossary": [entry for kind in kinds_in(document) for entry in kind.glossary()],
        "provenance": [asdict(step) for step in document.provenance],
        "definitions": [_definition(document, view) for view in document.views if view.symbol not in implied_views],
    }


def referentials(document: Document) -> list[Content]:
    """Describe each referential, for the sentences about single rules and for the choice of a group."""
    kind = kind_of(document)
    return [
        {
            "id": referential.id,
            "label": referential.label or kind.referential_name(referential) or referential.id,
            "isGroup": kind.referential_name(referential) is None,
            "size": referential.size,
            "countsOccurrences": referential.counting == "non-overlapped",
            "variables": [format_name(name) for name in document.individuals(referential)],
        }
        for referential in document.referentials
    ]


def _source_names(steps: Iterable[Provenance]) -> list[str]:
    return list(dict.fromkeys(source.name for step in steps for source in step.sources))


def _definition(document: Document, view: View) -> str:
    body = format_formula(closed_over(document.formula_of(view.query), view.variables), symbols=True)
    return f"{format_name(view.symbol)}({format_names(view.variables)}) ≡ {body}"


def _data(document: Document) -> str:
    # The source of a conversion is another tool's result, and not the data.
    converting = [step for step in document.provenance if step.algorithm == "convert"]
    data = some_of(_source_names(step for step in document.provenance if step not in converting))
    sentences = list(_what_is_counted(document, f", from {data}" if data else ""))
    if data and not document.referentials:
        sentences.append(f"The statements are about {data}.")
    if not data:
        sentences.append("The result does not name its data.")
    if _source_names(converting):
        sentences.append(f"The result was read from {some_of(_source_names(converting))}.")
    conditions = dict.fromkeys(
        value for step in document.provenance for name, value in step.parameters if name == "rows"
    )
    if conditions:
        sentences.append(f"Only rows with {in_words(list(conditions))} were read.")
    sentences += [f"In a pattern, {remark}." for kind in kinds_in(document) for remark in kind.remarks()]
    sentences += [note for kind in kinds_in(document) for note in kind.notes_on_data()]
    return " ".join([*sentences, *_cautions(document.referentials)])


def _what_is_counted(document: Document, origin: str) -> Iterator[str]:
    nouns = kind_of(document).individual_nouns()
    if has_groups(document):
        largest_first = sorted(document.referentials, key=lambda each: -(each.size or 0))
        groups = [f"{group_name(each)} ({_amount(each, nouns)})" for each in largest_first]
        yield f"The figures are counted separately in {len(groups):,} groups{origin}: {some_of(groups)}."
    elif is_of_one_trace(document):
        longest = max(document.referentials, key=lambda each: each.size or 0)
        yield f"The figures count {_amount(longest, nouns)}{origin}."
    elif document.referentials:
        amounts = dict.fromkeys(_amount(each, nouns) for each in document.referentials)
        yield f"The figures count {in_words(list(amounts), 'or')}{origin}."


def _amount(referential: Referential, nouns: tuple[str, str]) -> str:
    if referential.size is None:
        return f"{nouns[1]}, out of no stated total"
    return counted(referential.size, *nouns)


def _cautions(referentials: Sequence[Referential]) -> Iterator[str]:
    countings = {referential.counting for referential in referentials}
    if "non-overlapped" in countings:
        yield "An episode's count is the number of its occurrences that do not overlap."
    if "estimated" in countings:
        yield "Counts were estimated from a sample."
    precisions = [referential.precision for referential in referentials if referential.precision is not None]
    if precisions and min(precisions) <= SHOWN_DECIMALS:  # finer rounding does not show on the page
        yield f"The tool that mined has rounded its figures, which leaves {rounding_text(min(precisions))}."
