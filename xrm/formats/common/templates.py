"""Reading lines by a template, such as `{antecedent} -> {consequent} conf({confidence})`.

A template has the syntax of `str.format`, whose own parser takes the template apart. The parts become one regular
expression, which polars runs on all the lines at once, in a time that no line can blow up.
"""

import re
import string
from typing import NamedTuple

import polars as pl

from xrm.base.front_end import option
from xrm.errors import InputError
from xrm.formats.common.arrows import FORWARD
from xrm.formats.common.listing import SIDES

LINE_BREAK = "\\n"
"""How a template that spans several lines is typed on one line."""

_SETS = (*SIDES, "items")
# A set that opens with a bracket runs to a closing bracket, so that a comma in the template cannot cut the set.
_SET = r"(?:frozenset)?[\[{(].*?[\]})]|.*?"
_NO_FIGURE = r"(?i:-?inf(?:inity)?|nan|n/?a|none|null)"
_SPACES = r"(?:[ \t]+|(?m:^|$))"  # Lines are trimmed, so the spaces beside an empty side may be gone.


class Template(NamedTuple):
    """A template, made ready for matching."""

    pattern: str
    fields: list[str]
    height: int
    """The number of lines that one result takes."""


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
    pattern = ""
    fields = []
    for literal, field, specification, conversion in parts:
        pattern += _SPACES.join(map(pl.escape_regex, re.split(r"[ \t]+", literal)))
        if field is None:
            continue
        if specification or conversion or not re.fullmatch(r"(?:[a-z][a-z0-9_]*)?", field):
            raise _refusal(template, "a field is a name in lower case, such as {confidence}, or else {}")
        if field in fields or field in ("line", "text", "id", "auxiliary"):
            raise _refusal(template, f"{{{field}}} cannot be used here; write {{}} to skip a part")
        pattern += _field_pattern(field, has_bare_commas=has_bare_commas)
        if field:
            fields.append(field)
    if set(fields).intersection(_SETS) not in (set(SIDES), {"items"}):
        raise _refusal(template, "a template has {antecedent} and {consequent}, or else {items}")
    # The elements of a printed list end in a comma, but for the last element.
    return Template(f"^{pattern},?$", fields, text.count("\n") + 1)


def _refusal(template: str, cause: str) -> InputError:
    return InputError(f"{option('line', template)}: {cause}")


def _field_pattern(field: str, *, has_bare_commas: bool) -> str:
    if not field:
        return ".*?"
    if field in _SETS:
        return f"(?P<{field}>{_SET})"
    mark = "[.]" if has_bare_commas else "[.,]"
    number = rf"[-+]?(?:[0-9]+(?:{mark}[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?: ?%)?"
    return f"(?P<{field}>{number}|{_NO_FIGURE})"


def fit(template: Template, lines: pl.DataFrame) -> Fitted:
    """Match the template at each of the lines, which have `line` and `text`."""
    window = pl.concat_str([pl.col("text").shift(-below) for below in range(template.height)], separator="\n")
    rows = lines.select("line", window.str.extract_groups(template.pattern).struct.unnest())
    sets = [field for field in template.fields if field in _SETS]
    rows = rows.with_columns(pl.col(sets).str.strip_chars())
    # A set that holds an arrow has swallowed a rule.
    has_arrow = pl.any_horizontal(pl.col(sets).str.contains(rf"[\s\]}})]{FORWARD}[\s\[{{(]"))
    starts_result = rows.select(((pl.col(sets[-1]) != "") & ~has_arrow).fill_null(False)).to_series()
    covering = starts_result.cast(pl.Int32).rolling_sum(template.height, min_samples=1)
    if (covering > 1).any():
        raise InputError(f"the results that {option('line')} finds overlap; add the text that starts a result")
    return Fitted(rows.filter(starts_result), lines.filter(covering == 0))
