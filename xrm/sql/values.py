"""Making a formula's constants, and the SQL that users run elsewhere, agree with the values that tables give."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from xrm.data.tables.cells import LONG_WHOLE_NUMBER, TRIMMINGS, WITH_EXPONENT, WITH_ZONE
from xrm.data.tables.lookalikes import LOOKALIKES, PLAIN, plain_text
from xrm.data.tables.respelling import Spellings, may_have_other_spellings, typed_spelling

# From DuckDB's spelling of a double, such as 1.5e-05, to that of `as_text`.
_EXPONENT_TRIMMINGS = ((r"^(-?)([0-9])\.?([0-9]*)e-05$", r"\10.0000\2\3"), (r"e-0([0-9])$", r"e-\1"))
_DECIMAL_TRIMMING = (r"(\.[0-9]*[1-9])0+$", r"\1")
_CELL = "COLUMNS(*)"


class TableValues:
    """The values of one table that can be spelt in several ways. They are looked for only if a constant asks."""

    def __init__(self, frame: pl.DataFrame, *, is_typed: bool) -> None:
        self._frame = frame
        self._is_typed = is_typed

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(pl.concat(self._frame.get_columns()), is_typed=self._is_typed)


def as_in_tables(constant: str, tables: Sequence[TableValues]) -> str:
    """Spell a text constant as the tables spell its value, so that "1.0" finds the cell that was saved as 1.0."""
    constant = plain_text(constant)
    if not may_have_other_spellings(constant):
        return constant
    usual = typed_spelling(constant)
    for spelling in constant, usual:
        if any(spelling in table.spellings for table in tables):
            return spelling
    matches = (table.spellings.find(constant) for table in tables)
    return next(filter(None, matches), usual)


def select_cells(table: str, columns: dict[str, str], *, are_values: bool, padded: Sequence[str] = ()) -> str:
    """Write SQL that reads a user's table as xrm does. `columns` maps our names to the table's own, in SQL.

    With `are_values`, the SQL also does what `plain_column` and `as_typed` do. The `padded` texts are numbers.
    """
    renamed = ", ".join(f"{theirs} AS {ours}" for ours, theirs in columns.items())
    steps = [_text()]
    if are_values:
        steps += [f"translate({_CELL}, '{LOOKALIKES}', '{PLAIN}')", _one_notation(), _trimmed(), _in_full()]
    if padded:
        listed = ", ".join(f"'{text}'" for text in padded)  # they have only digits, a point and a sign
        steps.append(f"CASE WHEN {_CELL} IN ({listed}) THEN rtrim({_CELL}, '0') ELSE {_CELL} END")
    sql = f"SELECT {renamed} FROM {table}"
    for step in steps:
        sql = f"SELECT {step} AS '\\0'\n    FROM ({sql})"
    return sql


def _text() -> str:
    text = f"CAST({_CELL} AS VARCHAR)"
    in_hours = f"to_microseconds(epoch_us(TRY_CAST({text} AS INTERVAL)))"
    return (
        f"CASE WHEN typeof({_CELL}) IN ('DOUBLE', 'FLOAT') THEN nullif({_replaced(text, TRIMMINGS[:1])}, 'nan')"
        f" WHEN typeof({_CELL}) LIKE 'DECIMAL%' THEN {_replaced(text, [_DECIMAL_TRIMMING])}"
        f" WHEN typeof({_CELL}) = 'INTERVAL' THEN CAST({in_hours} AS VARCHAR)"
        f" ELSE nullif(trim({text}), '') END"
    )


def _one_notation() -> str:
    number = f"TRY_CAST({_CELL} AS DOUBLE)"
    instant = f"make_timestamp(epoch_us(TRY_CAST({_CELL} AS TIMESTAMPTZ)))"
    return (
        f"CASE WHEN regexp_matches({_CELL}, '{WITH_EXPONENT}') AND isfinite({number})"
        f" THEN {_replaced(f'CAST({number} AS VARCHAR)', _EXPONENT_TRIMMINGS)}"
        f" WHEN regexp_matches({_CELL}, '{WITH_ZONE}') THEN coalesce({instant} || '+00:00', {_CELL})"
        f" ELSE {_CELL} END"
    )


def _trimmed() -> str:
    return _replaced(_CELL, TRIMMINGS)


def _in_full() -> str:
    sign, first, rest, exponent = (f"regexp_extract({_CELL}, '{LONG_WHOLE_NUMBER}', {group})" for group in (1, 2, 3, 4))
    return f"coalesce({sign} || {first} || rpad({rest}, TRY_CAST({exponent} AS INTEGER), '0'), {_CELL})"


def _replaced(text: str, replacements: Sequence[tuple[str, str]]) -> str:
    for pattern, replacement in replacements:
        text = f"regexp_replace({text}, '{pattern}', '{replacement}')"
    return text
