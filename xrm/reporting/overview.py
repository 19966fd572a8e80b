"""The top of the report: the data, the thresholds and the claim of completeness, in plain words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace

from xrm.analysis.claims import MINCONF, MINSUP
from xrm.base.messages import counted
from xrm.display.summary import query_noun
from xrm.figures.precision import SHOWN_DECIMALS, rounding_text
from xrm.kinds import kind_of, kinds_in
from xrm.logic.printing import format_formula, format_name, format_names
from xrm.logic.rewriting import closed_over
from xrm.model.completeness import Bounds, Completeness
from xrm.model.declarations import Provenance, Referential, View
from xrm.model.document import Document
from xrm.reporting.groups import has_groups
from xrm.reporting.packing import Content

_MOST_NAMED = 4  # groups or files that one sentence names; the page lists the others elsewhere


def overview(document: Document) -> Content:
    """Gather what the page says of the document as a whole."""
    statements = {"Data": _data(document)}
    if document.referentials:
        statements["Thresholds"] = _thresholds(document)
        statements["Complete?"] = _completeness(document)
    implied_views = {symbol for kind in kinds_in(document) for symbol in kind.implied_views()}
    return {
        "sources": _some_of(_source_names(document.provenance)),
        "maker": _maker(document.provenance),
        "statements": list(statements.items()),
        "provenance": [asdict(step) for step in document.provenance],
        "definitions": [_definition(document, view) for view in document.views if view.symbol not in implied_views],
    }


def referentials(document: Document) -> list[Content]:
    """Describe each referential, for the sentences about single rules and for the choice of a group."""
    return [
        {
            "id": referential.id,
            "label": group_name(referential),
            "size": referential.size,
            "countsOccurrences": referential.counting == "non-overlapped",
            "variables": [format_name(name) for name in document.individuals(referential)],
        }
        for referential in document.referentials
    ]


def group_name(referential: Referential) -> str:
    """Give the name by which people know a referential."""
    return referential.id if referential.label is None else referential.label


def percent(share: float) -> str:
    """Spell a share as a percentage, with no digit lost that a person would have typed."""
    return f"{100 * share:.6g}%"


def in_words(parts: Sequence[str], conjunction: str = "and") -> str:
    """Join parts as in "a, b and c"."""
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}"


def _some_of(parts: Sequence[str]) -> str:
    if len(parts) <= _MOST_NAMED + 1:
        return in_words(parts)
    return in_words([*parts[:_MOST_NAMED], f"{len(parts) - _MOST_NAMED:,} more"])


def _source_names(steps: Iterable[Provenance]) -> list[str]:
    return list(dict.fromkeys(source.name for step in steps for source in step.sources))


def _maker(steps: Iterable[Provenance]) -> str:
    tools = (" ".join(filter(None, [step.tool, step.version, step.algorithm])) for step in steps)
    return ", then ".join(dict.fromkeys(filter(None, tools)))


def _definition(document: Document, view: View) -> str:
    body = format_formula(closed_over(document.formula_of(view.query), view.variables), symbols=True)
    return f"{format_name(view.symbol)}({format_names(view.variables)}) ≡ {body}"


# The data


def _data(document: Document) -> str:
    # The source of a conversion is another tool's result, and not the data.
    converting = [step for step in document.provenance if step.algorithm == "convert"]
    data = _some_of(_source_names(step for step in document.provenance if step not in converting))
    sentences = list(_what_is_counted(document, f", from {data}" if data else ""))
    if data and not document.referentials:
        sentences.append(f"The statements are about {data}.")
    if not data:
        sentences.append("The result does not name its data.")
    if _source_names(converting):
        sentences.append(f"The result was read from {_some_of(_source_names(converting))}.")
    conditions = dict.fromkeys(
        value for step in document.provenance for name, value in step.parameters if name == "rows"
    )
    if conditions:
        sentences.append(f"Only rows with {in_words(list(conditions))} were read.")
    sentences += [f"In a pattern, {remark}." for kind in kinds_in(document) for remark in kind.remarks()]
    return " ".join([*sentences, *_cautions(document.referentials)])


def _what_is_counted(document: Document, origin: str) -> Iterator[str]:
    nouns = kind_of(document).individual_nouns()
    if has_groups(document):
        groups = [f"{group_name(each)} ({_amount(each, nouns)})" for each in document.referentials]
        yield f"The figures are counted separately in {len(groups):,} groups{origin}: {_some_of(groups)}."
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


# The thresholds


def _thresholds(document: Document) -> str:
    demands = []
    support = _threshold_range(MINSUP.values(document))
    if support:
        demands.append(f"a support of at least {support}{_least_count(document)}")
    confidence = _threshold_range(MINCONF.values(document))
    if confidence:
        demands.append(f"a confidence of at least {confidence}")
    noun = "rule" if document.rule_table.height or confidence else query_noun(document)[0]
    sentence = f"Every {noun} has {' and '.join(demands)}." if demands else "The result states no thresholds."
    return " ".join([sentence, *_filters(document.provenance)])


def _threshold_range(values: Sequence[float | None]) -> str | None:
    """Spell the threshold of all referentials, or give None if some referential has none."""
    stated = [value for value in values if value]
    if len(stated) < len(values):
        return None
    if min(stated) == max(stated):
        return percent(stated[0])
    return f"{percent(min(stated))} (up to {percent(max(stated))} in some groups)"


def _least_count(document: Document) -> str:
    size = document.referentials[0].size
    minsup = MINSUP.values(document)[0]
    if len(document.referentials) > 1 or not size or minsup is None:
        return ""
    return f" ({counted(Bounds(minsup=minsup).least_count(size), *kind_of(document).individual_nouns())})"


def _filters(steps: Iterable[Provenance]) -> Iterator[str]:
    for step in steps:
        if (step.tool, step.algorithm) == ("xrm", "filter") and step.parameters:
            criteria = "; ".join(name if value == "true" else f"{name} {value}" for name, value in step.parameters)
            yield f"The result was then filtered: {criteria}."


# Completeness


def _completeness(document: Document) -> str:
    noun = "rule" if document.rule_table.height or document.minconfs else "itemset"
    claims = [claim for claim in document.completeness if claim.noun == noun]
    if not claims:
        wanted = noun if noun == "rule" else query_noun(document)[0]
        return f"Not claimed. The result does not state that every {wanted} within some bounds is listed."

    claimed = {claim.referential for claim in claims}
    if len(claimed) < len(document.referentials):
        names = [group_name(each) for each in document.referentials if each.id in claimed]
        verdict = f"Only for {_some_of(names)}."
    else:
        verdict = "Yes."
    distinct_claims = dict.fromkeys(replace(claim, referential="") for claim in claims)
    scopes = list(dict.fromkeys(map(_scope, distinct_claims)))
    if len(claimed) > 1 and len(scopes) > 1:
        scopes = [f"every {noun} within bounds that differ from group to group"]
    return f"{verdict} The result claims to list {', and '.join(scopes)}."


def _scope(claim: Completeness) -> str:
    """Say what a claim covers, as in "every rule with a count of at least 10 and one item on the “then” side"."""
    demands = list(_demands(claim.itemset, ""))
    if claim.rules is not None:
        if claim.rules.minconf:
            demands.append(f"a confidence of at least {percent(claim.rules.minconf)}")
        if claim.rules.minlift:
            demands.append(f"a lift of at least {claim.rules.minlift:.6g}")
        demands += _demands(claim.rules.antecedent, " on the “if” side")
        demands += _demands(claim.rules.consequent, " on the “then” side")
    if claim.target == "frequent":
        subject = claim.noun
    elif claim.rules is None:
        subject = f"{claim.target} itemset"
    else:
        subject = f"rule of a {claim.target} itemset"
    return f"every {subject} with {in_words(demands)}" if demands else f"every {subject}"


def _demands(bounds: Bounds, place: str) -> Iterator[str]:
    if bounds.min_count > 1:
        yield f"a count of at least {bounds.min_count:,}{place}"
    if bounds.minsup:
        yield f"a support of at least {percent(bounds.minsup)}{place}"
    if bounds.min_length > 1:
        yield f"at least {bounds.min_length} items{place}"
    if bounds.max_length is not None:
        yield f"at most {counted(bounds.max_length, 'item')}{place}"
    for items in bounds.has:
        yield _some_of_items(items) + place
    if bounds.lacks:
        yield f"no {_some_of_items(bounds.lacks)}{place}"


def _some_of_items(items: Sequence[str]) -> str:
    named = [f"“{item}”" for item in items[:_MOST_NAMED]]
    if len(items) > _MOST_NAMED:
        named.append(counted(len(items) - _MOST_NAMED, "other item"))
    return in_words(named, "or")
