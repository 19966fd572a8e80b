"""Plans as SQL that DuckDB and SQLite both run: no regular expression, no ANTI JOIN, and no cast that can fail."""

from collections.abc import Mapping

from xrm.logic.formulas import NUMBER
from xrm.sql.expressions import Cells, Expressions
from xrm.sql.generating import Program, Step, TooComplex

DIGITS = "'0123456789'"
_LONGEST_EXTREME = 1_000_000  # characters; a min or a max is spelt as a comparison of each pair of its terms
_LARGEST_DOUBLE = "1.7976931348623157e308"


def double(number: float) -> str:
    """Spell a finite number with an exponent, without which DuckDB would compute with a decimal or an integer."""
    text = repr(number)
    return text if "e" in text else f"{text}e0"


class PortableExpressions(Expressions):
    """`constants` has the text of each constant, by the constant's SQL, so that such a text is read only here."""

    def __init__(self, constants: Mapping[str, str]) -> None:
        self._constants = constants

    def parsed(self, text: str) -> str:
        constant = self._constants.get(text)
        if constant is not None and not NUMBER.fullmatch(constant):
            return "CAST(NULL AS DOUBLE PRECISION)"
        if constant is not None and abs(float(constant)) <= float(_LARGEST_DOUBLE):
            return f"({double(float(constant))})"
        after_mantissa = f"LTRIM(LTRIM(LTRIM(LTRIM({text}, '+-'), {DIGITS}), '.'), {DIGITS})"
        signs_of_a_number = (
            f"SUBSTR(LTRIM({text}, '+-.'), 1, 1) BETWEEN '0' AND '9'",  # a digit follows the sign and the point,
            f"SUBSTR({text}, 2, 1) NOT IN ('+', '-')",  # there is one sign
            f"{text} NOT LIKE '%..%'",  # and one point,
            f"LOWER(RTRIM({after_mantissa}, {DIGITS})) IN ('', 'e', 'e+', 'e-')",  # only an exponent follows,
            f"RTRIM({text}, 'eE+-') = {text}",  # and the exponent has digits
        )
        return f"(CASE WHEN {' AND '.join(signs_of_a_number)} THEN CAST({text} AS DOUBLE PRECISION) END)"

    def extreme(self, numbers: list[str], *, is_least: bool) -> str:
        if len(numbers) ** 2 * max(map(len, numbers)) > _LONGEST_EXTREME:
            raise TooComplex("min and max have too many terms, or are nested too deeply")
        beats = "<=" if is_least else ">="
        cases = []
        for position, number in enumerate(numbers):
            others = numbers[:position] + numbers[position + 1 :] or [number]
            beats_all = " AND ".join(f"{number} {beats} {other}" for other in others)
            cases.append(f"WHEN {beats_all} THEN {number}")
        return f"(CASE {' '.join(cases)} END)"

    def finite(self, number: str) -> str:
        return f"(CASE WHEN ABS({number}) <= {_LARGEST_DOUBLE} THEN {number} END)"

    def spelt(self, number: str) -> str:
        # The added space marks the end, so that only a last `.0` goes.
        return f"RTRIM(REPLACE(CAST({number} + 0 AS TEXT) || ' ', '.0 ', ''))"


class PortableProgram(Program):
    """A program for one formula, whose constants stand in the SQL itself, where a reader looks first."""

    def __init__(self, prefix: str, literals: Mapping[int, str], expressions: PortableExpressions) -> None:
        super().__init__(prefix, frozenset(literals))
        self._literals = literals
        self._looked_up = frozenset(literals)
        self._expressions = expressions

    def _cells(self, step: Step) -> Cells:
        return {slot: self._literals.get(slot, f"a.v{slot}") for slot in step.slots}

    def _reads_table_of_constants(self, sql: str) -> bool:
        return False

    def _unmatched(self, step: Step, found: Step, match: str, needed: frozenset[int]) -> Step:
        source = f"{step.name} a LEFT JOIN {found.name} b ON {match}"
        return self._select(self._cells(step), needed, source, ["b.q IS NULL"])
