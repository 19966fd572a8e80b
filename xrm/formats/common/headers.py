"""The names that people give the columns of results, and the line of a file that holds the names."""

import csv
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from xrm.data.tables.separators import BY_NAME
from xrm.formats.common.inputs import Input
from xrm.formats.common.plugins import ResultOptions

SETS = ("antecedent", "consequent", "rule", "items")
"""The roles of the columns that hold items. Every other role is a figure."""

# Each role's names, as `key_of` folds them. Where a table has two names for one role, the earlier name wins.
NAMES = {
    "antecedent": ("antecedents", "antecedants", "lhs", "antecedent", "antecedant", "left hand side", "premise"),
    "consequent": ("consequents", "rhs", "consequent", "right hand side", "conclusion"),
    "rule": ("rules", "rule", "association rule", "association rules"),
    "items": ("itemsets", "items", "itemset", "frequent itemsets", "frequent itemset"),
    "support": ("rule support", "support", "supp", "sup"),
    "confidence": ("confidence", "conf"),
    "lift": ("lift",),
    "count": ("count", "freq", "support count"),
    "antecedent_support": ("antecedent support", "antecedant support", "antecedents support"),
    "consequent_support": ("consequent support", "rhs support", "consequents support"),
    "antecedent_count": ("antecedent count",),
    "consequent_count": ("consequent count",),
}
PERCENT_SIGN = r"(?i)%|(?<![a-z])(?:percent(?:age)?|pct)(?![a-z])"

_KNOWN = {name for names in NAMES.values() for name in names}
_PHRASES = r"(?:left|right) hand side|frequent itemsets?|association rules?|Unnamed: \d+"
_SIDE_SUPPORTS = r"(?:anteced[ae]nt|consequent) support"
_LINES_SEARCHED = 2000  # room for a long log above the header
SET_NAMES = {name for role in SETS for name in NAMES[role]}
"""Every known name of a column that holds sets of items."""


class Header(NamedTuple):
    """The line that names a table's columns."""

    line: int
    names: list[str]
    separator: str
    """A space stands for any run of white space."""
    below: list[str]
    """Some of the lines that follow."""

    def has(self, *keys: str) -> bool:
        """Tell whether a column has one of these names, in any letter case."""
        return any(key_of(name) in keys for name in self.names)


def key_of(name: str) -> str:
    """Fold a column's name, so that `Rule_Support (%)` and `ruleSupport` both become `rule support`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)
    words = re.sub(PERCENT_SIGN, "", words)
    return " ".join(re.findall(r"[^\W_]+", words.lower()))


def known_roles(names: Sequence[str]) -> dict[str, int]:
    """Give the position of each role that the columns' names show."""
    keys = [key_of(name) for name in names]
    roles = {}
    for role, spellings in NAMES.items():
        found = [keys.index(spelling) for spelling in spellings if spelling in keys]
        if found:
            roles[role] = found[0]
    return roles


def are_enough(roles: Collection[str]) -> bool:
    """Tell whether columns in these roles make a table of rules or of itemsets."""
    if "antecedent" in roles and "consequent" in roles:
        return True
    has_frequency = "support" in roles or "count" in roles
    if "rule" in roles:
        return has_frequency or "confidence" in roles
    # With a confidence these are rules, whose sides have other names.
    return "items" in roles and has_frequency and "confidence" not in roles


def names_in(line: str, separator: str) -> list[str]:
    """Split a header's line into the columns' names."""
    if separator == " ":
        names = _words(line, f"{_PHRASES}|{_SIDE_SUPPORTS}")
        roles = known_roles(names)
        # In `antecedent consequent support`, the last two words are two names.
        has_lost_a_side = "antecedent" in roles and "consequent" not in roles
        return _words(line, _PHRASES) if has_lost_a_side else names
    try:
        return [name.strip() for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return []


def _words(line: str, phrases: str) -> list[str]:
    """Split a line at its spaces, but for the spaces in quotes, in the phrases and before a percent sign."""
    pattern = rf'(?i)"[^"]*"|(?:(?:{phrases})(?!\S)|\S+)(?: \(?%\)?)?'
    return [word.strip('"') for word in re.findall(pattern, line.rstrip(" \\"))]


def names_results(names: Sequence[str], separator: str) -> bool:
    """Tell whether these are the names of a table of results, and not the words of a title."""
    roles = known_roles(names)
    if separator != " ":
        return are_enough(roles) or any(name in ("itemsets", "antecedents") for name in names)
    if "..." in names:  # pandas has left columns out, which the reader will say.
        return key_of(names[0]) in _KNOWN and any(role in roles for role in SETS)
    starts_with_known_names = all(key_of(name) in _KNOWN for name in names[:2] if not name.startswith("Unnamed"))
    is_prose = any(name.endswith(":") or re.fullmatch(r"[\d.=%]+", name) for name in names)
    is_wrapped_early = list(names) in (["rules"], ["items"], ["antecedents"], ["itemsets"])  # by a long first column
    return is_wrapped_early or (are_enough(roles) and starts_with_known_names and not is_prose)


def find_header(source: Input) -> Header | None:
    """Find the first line that has the columns which the user named, or else columns with known names."""
    wanted = _names_given(source.options)
    lines = source.head.split("\n")
    for number, line in enumerate(lines[:_LINES_SEARCHED], 1):
        if not wanted and not re.search(r"(?i)anteced|lhs|left|premise|rule|items", line):
            continue
        separator = _separator_in(line, source)
        names = names_in(line, separator)
        if wanted:
            is_header = wanted <= {name.casefold() for name in names} and len(names) > 1
        else:
            is_header = names_results(names, separator)
        if is_header:
            return Header(number, names, separator, [each for each in lines[number:] if each.strip()])
    return None


def _names_given(options: ResultOptions) -> set[str]:
    """Give the columns that the user chose by name, and not by number."""
    chosen = [column for columns in options.columns.values() for column in columns]
    return {column.strip().casefold() for column in chosen if not column.isdecimal()}


def _separator_in(header: str, source: Input) -> str:
    given = source.options.separator
    if not source.is_text:
        return ","
    if given:
        return BY_NAME.get(given.lower(), given)[0]
    return next((mark for mark in "\t;,|" if mark in header.strip()), " ")
