"""Reading lines by a template, such as `{antecedent} -> {consequent} conf({confidence})`.

A template has the syntax of `str.format`, whose own parser takes the template apart. The parts become one regular
expression, which polars runs on all the lines at once, in a time that no line can blow up.
"""

import re
import string
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import polars as pl

from xrm.base.front_end import option
from xrm.errors import InputError
from xrm.formats.common.arrows import FORWARD
from xrm.model.tables import SIDES

LINE_BREAK = "\\n"
"""How a template that spans several lines is typed on one line."""

RUN = "run"
"""The field of a template for the headings that start runs."""

_SETS = (*SIDES, "items")
# A set that opens with a bracket runs to a closing bracket, so that a comma in the template cannot cut the set.
_OPENS_SET = r"^(?:frozenset)?[\[{(]"
_SET = r"(?:frozenset)?[\[{(].*?[\]})]|.*?"
_NO_FIGURE = r"(?i:-?inf(?:inity)?|nan|n/?a|none|null)"
_SPACES = r"(?:[ \t]+|(?m:^|$))"  # Lines are trimmed, so the spaces beside an empty side may be gone.

Part: TypeAlias = tuple[str, str | None, str | None, str | None]
"""Literal text, and then a field's name, its format and its conversion."""


class Template(NamedTuple):
    """A template, made ready for matching."""

    patterns: list[str]
    """Tried in turn. The first takes each skipped part for a number, so that `(x)` in `a (x) (4)` stays in the name."""
    fields: list[str]
    height: int
    """The number of lines that one result takes."""
    between_sides: str
    """The text between the two sides, if no field stands there too."""

    @property
    def is_of_results(self) -> bool:
        """Whether the template reads results, and not headings or lines to skip."""
        return any(field in _SETS for field in self.fields)


class Fitted(NamedTuple):
    """The results that a template found, with `line` and a column for each field; and the other lines."""

    rows: pl.DataFrame
    unfit: pl.DataFrame


def compiled(template: str) -> Template:
    """Check a template, and turn the template into a regular expression."""
    text = "\n".join(line.strip() for line in template.replace(LINE_BREAK, "\n").strip().split("\n"))
    try:
        parts = list(string.Formatter().parse(text))
    except ValueError as error:
        raise _refusal(template, f"{error}; write a brace that the lines hold as {{{{ or }}}}") from None
    # Where a bare comma follows a field, `1,5` is two figures.
    has_bare_commas = any(re.match(r",(?! )", literal) for literal, *_ in parts[1:])
    mark = "[.]" if has_bare_commas else "[.,]"
    number = rf"[-+]?(?:[0-9]+(?:{mark}[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?: ?%)?"
    fields = _checked_fields(template, parts)
    patterns = [_pattern(parts, number, skipped) for skipped in (number, ".*?")]
    return Template(list(dict.fromkeys(patterns)), fields, text.count("\n") + 1, _between_sides(parts))


def _checked_fields(template: str, parts: Sequence[Part]) -> list[str]:
    fields = []
    for _, field, specification, conversion in parts:
        if specification or conversion or not re.fullmatch(r"(?:[a-z][a-z0-9_]*)?", field or ""):
            raise _refusal(template, "a field is a name in lower case, such as {confidence}, or else {}")
        if field in fields or field in ("line", "text", "id", "auxiliary"):
            raise _refusal(template, f"{{{field}}} cannot be used here; write {{}} to skip a part")
        if field:
            fields.append(field)
    if fields in ([], [RUN]):
        return fields
    if RUN in fields or set(fields).intersection(_SETS) not in (set(SIDES), {"items"}):
        raise _refusal(template, "a template has {antecedent} and {consequent}, or else {items}, or else only {run}")
    return fields


def _pattern(parts: Sequence[Part], number: str, skipped: str) -> str:
    pattern = ""
    for literal, field, *_ in parts:
        pattern += _SPACES.join(map(pl.escape_regex, re.split(r"[ \t]+", literal)))
        if field == "":
            pattern += f"(?:{skipped})"
        elif field == RUN:
            pattern += ".*"
        elif field in _SETS:
            pattern += f"(?P<{field}>{_SET})"
        elif field is not None:
            pattern += f"(?P<{field}>{number}|{_NO_FIGURE})"
    # The elements of a printed list end in a comma, but for the last element.
    return f"^{pattern},?$"


def _between_sides(parts: Sequence[Part]) -> str:
    for (_, field, *_), (literal, next_field, *_) in pairwise(parts):
        if field in SIDES and next_field in SIDES:
            return literal
    return ""


def _refusal(template: str, cause: str) -> InputError:
    return InputError(f"{option('line', template)}: {cause}")


def fit(template: Template, lines: pl.DataFrame) -> Fitted:
    """Match the template at each of the lines, which have `line` and `text`."""
    window = pl.concat_str([pl.col("text").shift(-below) for below in range(template.height)], separator="\n")
    sets = [field for field in template.fields if field in _SETS]
    rows = _matched(template.patterns, lines.select(window).to_series()).with_columns(lines["line"])
    rows = rows.with_columns(pl.col(sets).str.strip_chars())

    # A set that holds an arrow has swallowed a rule.
    is_doubtful = pl.any_horizontal(pl.col(sets).str.contains(rf"[\s\]}})]{FORWARD}[\s\[{{(]"))
    if template.between_sides:  # In `a,b,c`, either comma could part the sides.
        second = pl.col(sets[-1])
        is_doubtful |= second.str.contains(template.between_sides, literal=True) & ~second.str.contains(_OPENS_SET)
    is_filled = pl.col("items" if "items" in sets else "consequent") != ""
    starts_result = rows.select((is_filled & ~is_doubtful).fill_null(False)).to_series()
    covering = starts_result.cast(pl.Int32).rolling_sum(template.height, min_samples=1)
    if (covering > 1).any():
        raise InputError(f"the results that {option('line')} finds overlap; add the text that starts a result")
    return Fitted(rows.filter(starts_result), lines.filter(covering == 0))


def fit_prose(template: Template, lines: pl.DataFrame) -> Fitted:
    """Match a template for headings, or for lines to skip. The rows have `line` and `text`."""
    fits = pl.col("text").str.contains(template.patterns[-1])
    return Fitted(lines.filter(fits), lines.filter(~fits))


def _matched(patterns: list[str], texts: pl.Series) -> pl.DataFrame:
    """Give each text's fields by the first pattern that matches, or nulls."""
    rows = texts.str.extract_groups(patterns[0]).struct.unnest()
    for pattern in patterns[1:]:
        unmatched = pl.select(pl.when(rows.to_series().is_null()).then(texts)).to_series()
        further = unmatched.str.extract_groups(pattern).struct.unnest()
        rows = rows.with_columns(pl.col(column.name).fill_null(column) for column in further)
    return rows
