"""Values and comparisons as SQL expressions. Every cell is text, and is read as a number where a number is needed."""

from typing import TypeAlias

from xrm.logic.formulas import NUMBER
from xrm.sql.plans import Call, Slot, Test, Value

Cells: TypeAlias = dict[int, str]
"""The SQL that gives each slot's text."""


def is_numeric(value: Value) -> bool:
    """Tell whether the formula itself makes the value a number, whatever the data holds."""
    return isinstance(value, Call) or value.is_number


class Expressions:
    """Writes expressions for DuckDB. Another dialect replaces the last four methods."""

    def as_text(self, value: Value, cells: Cells) -> str:
        """Write the SQL for a value's text."""
        if isinstance(value, Slot) and not value.is_number:
            return cells[value.number]
        return self.spelt(self._finite_number(value, cells))

    def respelt(self, text: str) -> str:
        """Write SQL that gives each number one spelling, and leaves any other text as it is."""
        return f"coalesce({self.spelt(self.parsed(text))}, {text})"

    def condition(self, test: Test, cells: Cells, computed: set[int]) -> str:
        """Write the SQL for a comparison. A slot in `computed` equals every spelling of its number."""
        sides = (test.left, test.right)
        operator = f" {test.symbol} "
        texts = [self.as_text(side, cells) for side in sides]
        by_text = operator.join(texts)
        by_number = operator.join(self._finite_number(side, cells) for side in sides)
        by_number_or_else_text = f"coalesce({by_number}, {by_text})"
        if any(map(is_numeric, sides)):  # a word is not equal to a number, and is neither above nor below a number
            return by_number_or_else_text if test.symbol == "!=" else by_number
        if test.symbol not in ("=", "!="):
            return by_number_or_else_text
        if computed.isdisjoint(test.slots):
            return by_text
        return operator.join(map(self.respelt, texts))

    def _number(self, value: Value, cells: Cells) -> str:
        if isinstance(value, Slot):
            return self.parsed(cells[value.number])
        operands = [self._number(each, cells) for each in value.operands]
        if value.symbol in ("min", "max"):
            return self.extreme(operands, is_least=value.symbol == "min")
        if value.symbol == "/":
            return f"({operands[0]} / nullif({operands[1]}, 0))"
        if value.symbol == "-" and len(operands) == 1:
            return f"(0 - {operands[0]})"
        operator = f" {value.symbol} "
        return f"({operator.join(operands)})"

    def _finite_number(self, value: Value, cells: Cells) -> str:
        number = self._number(value, cells)
        return self.finite(number) if isinstance(value, Call) else number

    def parsed(self, text: str) -> str:
        """Write SQL that reads a text as a number, and gives NULL for a word."""
        return f"(CASE WHEN regexp_full_match({text}, '{NUMBER.pattern}') THEN TRY_CAST({text} AS DOUBLE) END)"

    def extreme(self, numbers: list[str], *, is_least: bool) -> str:
        """Write the least or the greatest number, or NULL if one is missing. least() would pass over a NULL."""
        direction = "ASC" if is_least else "DESC"
        return f"list_sort([{', '.join(numbers)}], '{direction}', 'NULLS FIRST')[1]"

    def finite(self, number: str) -> str:
        """Write a number, with NULL for a result that is not finite. DuckDB would put NaN above every number."""
        return f"(CASE WHEN isfinite({number}) THEN {number} END)"

    def spelt(self, number: str) -> str:
        """Write SQL that spells a number as text. Adding 0 turns -0 into 0."""
        return f"regexp_replace(CAST({number} + 0 AS VARCHAR), '\\.0$', '')"
