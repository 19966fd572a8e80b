"""What pyfim returns: plain tuples, `(items, ...)` or `(head, body, ...)`, whose figures its `report` chose."""

from collections.abc import Sequence
from itertools import islice, product
from typing import Any

from xrm.base.front_end import call, option
from xrm.errors import Ambiguous, Offer
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.live.sides import exact_listing, one_size, shown

# Each letter's column, and its words. Among the letters that fit the same values, the more usual comes first.
_LETTERS = {
    "a": ("count", "count"),
    "b": ("antecedent_count", "body's count"),
    "h": ("consequent_count", "head's count"),
    "Q": ("size", "number of baskets"),
    "c": ("confidence", "confidence"),
    "s": ("support", "support"),
    "C": ("confidence", "confidence in percent"),
    "S": ("support", "support in percent"),
    "l": ("lift", "lift"),
    "L": ("lift", "lift in percent"),
    "x": ("antecedent_support", "body's support"),
    "X": ("antecedent_support", "body's support in percent"),
    "y": ("consequent_support", "head's support"),
    "Y": ("consequent_support", "head's support in percent"),
    "e": ("evaluation", "evaluation measure"),
    "E": ("evaluation", "evaluation measure in percent"),
}
_OF_ITEMSETS = "aQsSeE"
_WHOLE_NUMBERS = "abhQ"
_FRACTIONS = "csxy"
_PERCENTAGES = "CSXY"
_GROUPINGS = "(["  # As a report's first character, each puts all the figures into one tuple or list.
_GROUPING_BY_CLASS: dict[type, str] = {tuple: "(", list: "["}
_NUMBERS = {int, float}
_OFFERS = 3
_REPORTS_TRIED = 1000  # bounds the search for offers, which grows as a power of the number of figures


def recognises(results: object) -> bool:
    if not isinstance(results, list) or type(results[0]) is not tuple:
        return False
    return any(type(part) is tuple for part in results[0][:2])


def read(source: Input, rows: Any) -> Listing:
    parts = _columns(source, rows, tuple)
    report = source.options.figures
    sides, figures = _by_shape(source, parts) if report is None else _by_report(source, parts, report)
    are_rules = len(sides) == 2
    if set(map(type, sides[-1])) != {tuple}:
        raise source.error("expected pyfim's (items, ...) or (head, body, ...), where items and bodies are tuples")
    if report is None:
        report = _only_report(source, rows[0], figures, are_rules=are_rules)
    letters = report.lstrip(_GROUPINGS)
    _require_fit(source, letters, figures, are_rules=are_rules)

    columns: dict[str, Sequence[Any]] = {}
    percentages = []
    for letter, values in zip(letters, figures, strict=True):
        name, _ = _LETTERS[letter]
        if name not in columns:  # A report may ask for one figure both as a fraction and in percent.
            columns[name] = values
            if letter.isupper():
                percentages.append(name)
    size = one_size(source, columns.pop("size", ()))
    if not are_rules:
        return exact_listing(source, queries={"items": sides[0], **columns}, size=size, percentages=percentages)
    heads, bodies = sides
    rules = {"antecedent": bodies, "consequent": list(zip(heads)), **columns}
    return exact_listing(source, rules=rules, size=size, percentages=percentages)


def _columns(source: Input, rows: Sequence[Any], *classes: type) -> list[Sequence[Any]]:
    """Transpose rows that are all of these classes and of one length."""
    if not set(map(type, rows)) <= set(classes) or len(set(map(len, rows))) > 1:
        raise source.error("the tuples are not all of one shape, as those of one call of pyfim are")
    return list(zip(*rows, strict=True))


def _by_report(source: Input, parts: list[Sequence[Any]], report: str) -> tuple[list[Any], list[Any]]:
    """Part the columns of the sides from the columns of the figures, as the report says."""
    letters = report.lstrip(_GROUPINGS)
    is_grouped = letters != report
    side_count = len(parts) - (1 if is_grouped else len(letters))
    if side_count not in (1, 2):
        raise source.error(f"{option('figures', report)} does not fit tuples of {len(parts)} parts")
    figures = _columns(source, parts[-1], tuple, list) if is_grouped else parts[side_count:]
    return parts[:side_count], figures


def _by_shape(source: Input, parts: list[Sequence[Any]]) -> tuple[list[Any], list[Any]]:
    """Part the columns of the sides from the columns of the figures, where the first tuple's shape shows them."""
    first, *rest = (column[0] for column in parts)
    side_count = 1 if isinstance(first, tuple | list | set | frozenset) else 2
    figures = rest[side_count - 1 :]
    if set(map(type, figures)) <= _NUMBERS:
        return parts[:side_count], parts[side_count:]
    if len(figures) == 1 and type(figures[0]) in (tuple, list) and set(map(type, figures[0])) <= _NUMBERS:
        grouped = _columns(source, parts[-1], tuple, list)
        # In `((1,), (2,))` the second tuple may be a count, but also the side of a rule.
        if side_count == 2 or type(figures[0]) is list or not set(map(type, first)) <= _NUMBERS:
            return parts[:side_count], grouped
    raise source.error(
        f"nothing says what the parts of {shown((first, *rest))} are. If the list is pyfim's, "
        f"give its report to {call('read', figures=...)}. If not, put the results into a frame with named columns"
    )


def _fitting_letters(values: Sequence[Any], *, are_rules: bool) -> str:
    """Give the letters that pyfim could have given these values for."""
    letters = "".join(_LETTERS) if are_rules else _OF_ITEMSETS
    classes = set(map(type, values))
    if classes == {int}:
        excluded = set(letters) - set(_WHOLE_NUMBERS)
        if len(set(values)) > 1:
            excluded.add("Q")
    elif classes == {float}:
        excluded = set(_WHOLE_NUMBERS)
        largest = max(values)
        if largest > 1:
            excluded.update(_FRACTIONS)
        if largest > 100:
            excluded.update(_PERCENTAGES)
    else:
        return ""
    return "".join(letter for letter in letters if letter not in excluded)


def _require_fit(source: Input, letters: str, figures: list[Sequence[Any]], *, are_rules: bool) -> None:
    given = option("figures", source.options.figures)
    if len(letters) != len(figures):
        raise source.error(f"{given} names {len(letters)} figures, and each tuple has {len(figures)}")
    for letter, values in zip(letters, figures, strict=True):
        fitting = _fitting_letters(values, are_rules=are_rules)
        if letter not in fitting:
            raise source.error(
                f"{given}: {letter!r} does not fit values such as {shown(values[0])}. "
                f"Of the letters of pyfim's report, these do: {', '.join(fitting) or 'none'}"
            )


def _only_report(source: Input, first: tuple[Any, ...], figures: list[Sequence[Any]], *, are_rules: bool) -> str:
    """Give the report where the tuples leave no doubt about it, and otherwise ask."""
    candidates = [_fitting_letters(values, are_rules=are_rules) for values in figures]
    if not all(candidates):
        raise source.error("the figures are not all whole numbers or all floats, as those of pyfim are")
    if not figures:
        return ""
    if not are_rules and len(candidates) == 1 and "a" in candidates[0]:
        return "a"  # One whole number beside an itemset is its count.

    tried = islice(product(*candidates), _REPORTS_TRIED)
    reports = ["".join(letters) for letters in tried if len(set(map(str.lower, letters))) == len(letters)]
    grouping = _GROUPING_BY_CLASS.get(type(first[-1]), "")
    offers = [Offer({"figures": grouping + report}, _in_words(report)) for report in reports[:_OFFERS]]
    offers.append(Offer({"figures": ...}, "pyfim was given another report; repeat that report"))
    raise Ambiguous(
        f"{source.name}: what the figures in {shown(first)} mean depends on pyfim's report, "
        f"which {call('read')} must be told",
        offers,
    )


def _in_words(report: str) -> str:
    return "each tuple has the " + ", then the ".join(_LETTERS[letter][1] for letter in report)
