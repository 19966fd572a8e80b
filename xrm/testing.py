"""Assertions for your own tests. Each raises AssertionError with a short account of what is wrong."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from xrm import api
from xrm.base.files import subject_name
from xrm.base.messages import counted, printable
from xrm.base.options import GivenShare
from xrm.errors import InvalidDocument, Problem

__all__ = ["assert_complete", "assert_matches", "assert_no_drift", "assert_same_rules", "assert_valid"]

__tracebackhide__ = True  # pytest then points at the user's line, and not at a line of this module

_SHOWN = 5  # enough to see a pattern, and short enough to read in a log
_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


def assert_valid(results: Any, /, **options: Any) -> None:
    """Assert that the results are well formed, and that their figures can all be true.

    Args:
        results: A document, or a path or a frame of results.
        **options: As for `xrm.validate`.

    Example:
        >>> xrm.testing.assert_valid("examples/baskets.xrm")
    """
    _fail_for(api.validate(results, **options), f"{subject_name(results)} is not valid")


def assert_matches(results: Any, data: object = None, /, **options: Any) -> None:
    """Assert that everything which the results state is true of the data.

    Args:
        results: A document, or a path or a frame of results.
        data: The data that was mined.
        **options: As for `xrm.verify`.

    Example:
        >>> xrm.testing.assert_matches("examples/baskets.xrm", "examples/baskets.csv")
    """
    _fail_for(api.verify(results, data, **options), f"{subject_name(results)} does not match the data")


def assert_complete(results: Any, data: object, /, **options: Any) -> None:
    """Assert that the results match the data, and that no itemset or rule within their bounds is missing.

    Args:
        results: A document, or a path or a frame of results.
        data: The data that was mined.
        **options: As for `xrm.verify`. Results that make no claim of their own need bounds, such as `minsup`.

    Example:
        >>> doc = xrm.mine("apriori", "examples/baskets.csv", min_count=4)
        >>> xrm.testing.assert_complete(doc, "examples/baskets.csv")
    """
    problems = api.verify(results, data, complete=True, **options)
    _fail_for(problems, f"{subject_name(results)} is not the whole and true result")


def assert_no_drift(results: Any, data: object, /, **options: Any) -> None:
    """Assert that new data differs by no more than chance from the data that the results were mined on.

    Args:
        results: A document, or a path or a frame of results.
        data: The new data.
        **options: As for `xrm.drift`.

    Example:
        >>> xrm.testing.assert_no_drift("examples/baskets.xrm", "examples/baskets.csv")
    """
    _fail_for(api.drift(results, data, **options), f"the data has drifted from {subject_name(results)}")


def assert_same_rules(actual: Any, expected: Any, /, *, tolerance: GivenShare | None = None) -> None:
    """Assert that two results have the same rules with the same figures, whatever their formats and their order.

    Results without any rule are compared by their itemsets or other queries.

    Args:
        actual: A document, or a path or a frame of results.
        expected: The results to compare with.
        tolerance: How far two ratios may differ and still count as equal.

    Example:
        >>> doc = xrm.read("examples/baskets.xrm")
        >>> xrm.testing.assert_same_rules(doc, "examples/baskets.xrm")
    """
    try:
        documents = [api.read(results) for results in (expected, actual)]
    except InvalidDocument as error:
        raise AssertionError(str(error)) from None
    has_rules = any(document.rule_table.height for document in documents)
    differences = api.diff(*documents, tolerance=tolerance).filter(kind="rule" if has_rules else "query")
    # `diff` passes over the rules where one side does not speak of rules, such as a file of itemsets.
    if differences.is_empty() and has_rules and not all(document.rule_table.height for document in documents):
        expected_rules, actual_rules = (counted(document.rule_table.height, "rule") for document in documents)
        raise AssertionError(f"expected {expected_rules}, and got {actual_rules}")
    if differences.is_empty():
        return
    totals = ", ".join(f"{number:,} {change}" for change, number in Counter(differences["change"]).items())
    lines = [_spell_difference(row) for row in differences.head(_SHOWN).iter_rows(named=True)]
    raise AssertionError(_account(f"the results differ from the expected ones ({totals})", lines, differences.height))


def _spell_difference(row: dict[str, Any]) -> str:
    line = f"{_SIGNS[row['change']]} {row['text']}"
    if row["before"] is None or row["after"] is None:
        return line
    return f"{line}: {row['figure']} {row['after']:.10g}, expected {row['before']:.10g}"


def _fail_for(problems: Sequence[Problem], headline: str) -> None:
    if not problems:
        return
    lines = []
    for problem in problems[:_SHOWN]:
        place = f"line {problem.line}: " if problem.line else ""
        lines.append(f"{place}{problem.code}: {problem.message}")
    raise AssertionError(_account(headline, lines, len(problems)))


def _account(headline: str, lines: list[str], total: int) -> str:
    if total > len(lines):
        lines = [*lines, f"and {total - len(lines):,} more"]
    return "\n  ".join(map(printable, [f"{headline}:", *lines]))
