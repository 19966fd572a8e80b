"""Telling mining results from data. A result given as data would yield rules about pieces of rules."""

import re

from xrm.base.front_end import call, options
from xrm.data.tables import clues
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.sheet import Sheet

_PATTERN_COLUMNS = frozenset({"antecedent", "antecedents", "lhs", "rule", "rules", "items", "itemset", "itemsets"})
_FIGURE_COLUMNS = frozenset({"support", "confidence", "lift", "freq"})
_RESULT_LINE = re.compile(
    r"""\#(?:SUP|CONF|UTIL):\ *\d      # SPMF
    | \s(?:=+>|--+>)\s                 # Weka, arules, AMIE and most scripts
    | \s(?:->|<=|<-|:-)\s.*\)          # Borgelt, AnyBURL, Prolog; without parentheses, these signs occur in items too
    | \)\ <=$                          # AnyBURL's empty body
    | \ \(\d+\.\d+\)$                  # Borgelt's itemsets
    | ['"],?[\])}]+,\ *(?:0\.\d|1\.0)  # a Python collection of items, and then a share
    """,
    re.VERBOSE,
)
# These are sought in lower case and one by one, since a pattern that starts with plain text is found much sooner.
_REPORT_LINES = (
    r"=== run information ===",  # Weka
    r"best rules found:",
    r"minimum support: [\d.]+ \(",
    r"rule(?<!\wrule)\thead coverage",  # AMIE
    r" #sup: \d",  # SPMF
    r"\b(?:antecedents?|lhs)\W+(?:consequents?|rhs)\W.*\b(?:support|confidence|lift)\b",  # a header below a title
)
_PUNCTUATION = " \t[](){},"  # all that the first and the last line of a printed list have
_HEAD_BYTES = 2**12  # some dozens of lines


def refuse_results(sheet: Sheet) -> None:
    """Refuse a sheet that holds rules or itemsets with their figures."""
    if _has_result_columns(sheet) or (isinstance(sheet, DelimitedSheet) and _has_result_lines(sheet)):
        as_data = options({"layout": "baskets", "header": sheet.header is not None})
        fix = f"Read a result with {call('convert')}, or add {as_data} if its rows really are baskets"
        raise sheet.error(f"this is a result, not data. {fix}")


def _has_result_columns(sheet: Sheet) -> bool:
    first_row = sheet.header or next(iter(sheet.sample), [])
    names = {word for name in first_row for word in name.casefold().split()}
    if not (names & _PATTERN_COLUMNS and names & _FIGURE_COLUMNS):
        return False
    return any(clues.is_number(cell) for row in sheet.sample[: clues.GLANCE] for cell in row)


def _has_result_lines(sheet: DelimitedSheet) -> bool:
    head = sheet.head(_HEAD_BYTES)
    lines = [line.strip() for line in head.splitlines() if line.strip(_PUNCTUATION) and not line.startswith("@")]
    results = sum(bool(_RESULT_LINE.search(line)) for line in lines)
    lower_head = head.lower()
    return results > len(lines) / 2 or any(re.search(line, lower_head) for line in _REPORT_LINES)
