"""A table whose rows are cases to classify. A column is read as texts or as numbers, when the column is asked for."""

import copy
import hashlib
import logging
import re
from collections.abc import Sequence
from typing import Annotated, TypeAlias

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.lists import Floats, Mask
from xrm.base.messages import counted, quoted
from xrm.base.options import Option, Texts, default, stated_values
from xrm.data.tables import headers, naming
from xrm.data.tables.cells import as_doubles, as_typed, means_no_value
from xrm.data.tables.cuts import STRAY_WORDS
from xrm.data.tables.idle import idle_file_options, refuse_idle
from xrm.data.tables.lookalikes import plain_column, plain_text
from xrm.data.tables.numbers import as_numbers
from xrm.data.tables.opening import Opened, opener
from xrm.data.tables.options import FileOptions
from xrm.data.tables.respelling import may_have_other_spellings
from xrm.data.tables.row_conditions import RowCondition, unused_condition_warning
from xrm.data.tables.sheet import stripped
from xrm.data.tables.table import table_of
from xrm.errors import InputError
from xrm.model.declarations import Source

log = logging.getLogger("xrm")

Column: TypeAlias = pl.Series | Floats
"""Texts with null for no value, or numbers with NaN."""

ID_TABLE = "record_id"
"""The facts that give each case's number the id by which the user knows the case."""

_ENDS_IN_ID = re.compile(r"[\W_](?i:id)$|[a-z]I[Dd]$")  # as passenger_id and PassengerId do, and not acid
_LIKE_A_NUMBER = r"^\W*\d[\d.,'’\s]*(?:[eE][+-]?\d+)?\W*$"  # with any sign, unit and grouping of digits
_FEW_VALUES = 50  # are sooner looked at one by one than respelt by several calls to polars
_FEWEST_QUANTITIES = 10  # with fewer different numbers, a word such as 3+ is one more category
_STRAY_SHARE = 0.05  # of its cells, a numeric column may hold any words


class CaseOptions(FileOptions):
    """How to read a table of cases."""

    id: Annotated[Texts, Option("A column that names the rows, and predicts nothing.")] = default(())
    missing: Annotated[Texts, Option("A word that stands for no value, such as NULL.")] = default(())
    rows: Annotated[Texts, Option("Use only the rows that meet a condition, such as 'Age >= 18'.")] = default(())


class Cases:
    """The rows of a file or a frame. In a text file or a workbook an empty row is only spacing, and is no case.

    Args:
        opened: The file or the frame.
        options: How to read the data.
        expected: Names that the header is thought to have.
    """

    def __init__(self, opened: Opened, options: CaseOptions, expected: Sequence[str] = ()) -> None:
        if opened.kind == "lists":
            raise InputError("a table of cases is a path, a frame or a list of records, and has named columns")
        self._opened = opened
        self.options = options
        table_of(opened, options, headers.judge_table, expected)  # settles the header
        self._sheet = opened.sheet
        if not self._sheet.width:
            raise self.error("there is no table here, since the data is empty")
        self._columns = self._sheet.columns(range(self._sheet.width))
        self._sheet_rows = np.arange(len(self._columns[0]))
        if opened.container in ("text", "workbook"):
            self._drop_empty_rows()
        self.names = self._sheet.names
        self._positions = {name: position for position, name in enumerate(self.names)}
        self._has_distinct_names = len(self._positions) == len(self.names)
        self._numbers = np.arange(1, len(self) + 1)

    def __len__(self) -> int:
        return len(self._sheet_rows)

    def _drop_empty_rows(self) -> None:
        is_filled = np.zeros(len(self), np.bool_)
        for column in self._columns:
            if not is_filled.all():
                is_filled |= stripped(column).is_not_null().to_numpy()
        if not is_filled.all():
            self._keep(is_filled)

    def meeting(self, conditions: Sequence[str]) -> "Cases":
        """Give the cases that meet all the conditions, and say how many do. Each case keeps its number."""
        is_kept = self.are_meeting(conditions)
        log.info(f"The condition keeps {np.count_nonzero(is_kept):,} of {counted(len(self), 'row')}")
        return self._only(is_kept)

    def are_meeting(self, conditions: Sequence[str]) -> Mask:
        """Tell for each case whether the case meets all the conditions."""
        is_kept = np.ones(len(self), np.bool_)
        for condition in map(RowCondition, conditions):
            if not condition.columns:
                continue
            whole = {name: self._sheet.columns([self._position(name)])[0] for name in condition.columns}
            verdicts = condition.verdicts(self._sheet, whole, self.options.missing, self.options.decimal)
            is_kept &= verdicts.fill_null(False).to_numpy()[self._sheet_rows]
            for doubt in condition.doubts:
                log.warning(doubt)
        return is_kept

    def _only(self, is_kept: Mask) -> "Cases":
        cases = copy.copy(self)
        cases._keep(is_kept)
        cases._numbers = self._numbers[is_kept]
        return cases

    def _keep(self, is_kept: Mask) -> None:
        self._columns = [column.filter(is_kept) for column in self._columns]
        self._sheet_rows = self._sheet_rows[is_kept]

    @property
    def sources(self) -> tuple[Source, ...]:
        """The files that the cases were read from."""
        return self._opened.sources

    def with_class(self, column: str) -> tuple["Cases", pl.Series]:
        """Give the cases that have a value in the class's column, and their classes. Say how many have none."""
        classes = self.texts(column)
        if not classes.count():
            raise self.error(f"no row has a class in the column {quoted(column)}")
        if not classes.has_nulls():
            return self, classes
        log.warning(f"Left out: {counted(classes.null_count(), 'row')} without a class in {quoted(column)}")
        return self._only(classes.is_not_null().to_numpy()), classes.drop_nulls()

    def refuse_idle(self, given: FileOptions) -> None:
        """Refuse a given option that this kind of file has no use for."""
        refuse_idle(self._sheet.name, given, idle_file_options(self._opened, given))

    def error(self, message: str, row: int | None = None) -> InputError:
        """Make an error that names the file and, for a case's row, the line."""
        return self._sheet.error(message, None if row is None else int(self._sheet_rows[row]))

    def name_of(self, column: str) -> str:
        """Give the table's own name for a column that the user named or numbered."""
        return self.names[self._position(column)]

    def has(self, column: str) -> bool:
        """Tell whether the table has a column of this name, in any letter case."""
        return column in self._positions or column.casefold() in map(str.casefold, self.names)

    def holds_decimals(self, column: str) -> bool:
        """Tell whether a column has a type with a fixed number of decimals, so that a text file would pad 1.5."""
        return self._cells(column).dtype.is_decimal()

    def _position(self, column: str) -> int:
        if self._has_distinct_names and column in self._positions:
            return self._positions[column]
        return self._sheet.find(column)

    def _cells(self, column: str) -> pl.Series:
        cells = self._columns[self._position(column)]
        if cells.dtype.is_nested():
            raise self.error(f"the column {quoted(column)} holds lists; leave it out with {option('ignore', column)}")
        return cells

    def _trimmed(self, column: str) -> pl.Series:
        texts = stripped(self._cells(column))
        if not self.options.missing:
            return texts
        is_missing = texts.is_in(self.options.missing) | as_typed(texts).is_in(self.options.missing)
        return texts.set(is_missing.fill_null(False), None)

    def texts(self, column: str) -> pl.Series:
        """Give a column's values, each in its one spelling, with null for no value."""
        cells = self._cells(column)
        if cells.dtype == pl.String and not self.options.missing and _are_few_and_plain(cells):
            return cells
        return as_typed(plain_column(self._trimmed(column)))

    def numbers(self, column: str) -> Floats:
        """Give a column's finite numbers, with NaN for any other cell."""
        numbers, words = self._numbers_and_words(column, has_codes=False)
        if len(words) > np.count_nonzero(~np.isnan(numbers)):
            row = self._trimmed(column).index_of(words[0])
            raise self.error(f"the rules compare {quoted(column)} with numbers, but it holds {quoted(words[0])}", row)
        _warn_of_words(column, words)
        return numbers

    def values(self, column: str) -> Column:
        """Give a column as numbers if the column holds quantities, and otherwise as texts."""
        cells = self._cells(column)
        has_numeric_texts = cells.dtype == pl.String and cells.str.contains(_LIKE_A_NUMBER).any()
        if not (cells.dtype.is_numeric() or has_numeric_texts):
            return self.texts(column)
        numbers, words = self._numbers_and_words(column, has_codes=True)
        known = numbers[~np.isnan(numbers)]
        if len(words):
            are_stray = len(words) <= _STRAY_SHARE * len(known) or words.n_unique() <= STRAY_WORDS
            has_codes = words.str.contains(r"^0\d+$").any()
            if has_codes or not are_stray or len(words) > len(known) or len(np.unique(known)) < _FEWEST_QUANTITIES:
                return self.texts(column)
        _warn_of_words(column, words)
        return numbers

    def _numbers_and_words(self, column: str, *, has_codes: bool) -> tuple[Floats, pl.Series]:
        """Give a column's numbers, and its cells that neither are numbers nor stand for no value."""
        cells = self._cells(column)
        if cells.dtype.is_numeric() and not self.options.missing:
            numbers = as_doubles(cells).to_numpy()
            return np.where(np.isfinite(numbers), numbers, np.nan), pl.Series(dtype=pl.String)
        texts = self._trimmed(column)
        # Each different text is parsed once. The first of each keeps its row, which a question may name.
        is_first = texts.is_first_distinct() & texts.is_not_null()
        first_rows = self._sheet_rows[is_first.to_numpy()]
        spellings = texts.filter(is_first)
        in_sheet = spellings.clear(int(first_rows.max(initial=0)) + 1).scatter(first_rows, spellings)
        decimal = "." if cells.dtype.is_numeric() else self.options.decimal
        parsed = as_numbers(self._sheet, in_sheet, column, decimal, has_codes=has_codes)
        found = texts.replace_strict(spellings, parsed.gather(first_rows), default=None).cast(pl.Float64)
        words = texts.filter(found.is_null()).drop_nulls()
        is_infinite = words.str.contains(r"^(?i)[+-]?inf(?:inity)?$")
        return found.to_numpy(), words.filter(~means_no_value(words) & ~is_infinite)

    def id_columns(self) -> list[str]:
        """Name the columns that plainly only name the rows: a frame's index, or a first column called like an id."""
        if self._sheet.labels:
            return [self.name_of(label) for label in self._sheet.labels]
        header = self._sheet.header
        if not header or not (naming.names_an_id(header[0]) or _ENDS_IN_ID.search(header[0])):
            return []
        return self.names[:1] if self._columns[0].n_unique() == len(self) else []

    def ids(self) -> pl.Series:
        """Give what the `id` columns call each case; or, without such columns, each case's number from 1."""
        columns = [self.texts(column) for column in self._present_id_columns()]
        if not columns:
            return pl.Series(self._numbers)
        return pl.select(pl.concat_str(map(pl.lit, columns), separator=", ", ignore_nulls=True)).to_series()

    def _present_id_columns(self) -> list[str]:
        return [column for column in self.options.id if self.has(column) or column.isdecimal()]

    def facts(self, text_columns: Sequence[str], number_columns: Sequence[str]) -> dict[str, pl.DataFrame]:
        """Give the tables `record`, `text` and `number` for these columns. A case is known by its number.

        Where columns name the cases, the table `record_id` gives each number's name.
        """
        records = pl.DataFrame({"t": self._numbers})

        def cells(column: str, values: pl.Series) -> pl.DataFrame:
            return records.with_columns(column=pl.lit(plain_text(column)), value=values).drop_nulls()

        texts = [cells(column, self.texts(column)) for column in text_columns]
        numbers = [cells(column, pl.Series(self.numbers(column), nan_to_null=True)) for column in number_columns]
        no_cells = records.clear().with_columns(column=pl.lit(""), value=pl.lit(""))
        facts = {"record": records, "text": pl.concat(texts or [no_cells]), "number": pl.concat(numbers or [no_cells])}
        if self._present_id_columns():
            facts[ID_TABLE] = records.with_columns(id=self.ids())
        return facts


def reread_cases(
    data: object, recorded: CaseOptions, given: CaseOptions, needed: Sequence[str], *, is_lenient: bool = False
) -> Cases:
    """Read the cases that have these columns, with the given options in place of a miner's recorded options.

    A lenient job, such as predicting, compares no counts, and so can do without a recorded condition on rows.
    """
    cases = _with_columns(data, recorded, given, needed)
    conditions = []
    for condition in cases.options.rows:
        lacking = [name for name in RowCondition(condition).columns if not cases.has(name)]
        if given.rows or not lacking:
            conditions.append(condition)
        elif is_lenient:
            log.warning(unused_condition_warning(condition))
        else:
            fix = f"Give another condition, or {option('rows', 'true')} for all the rows"
            raise cases.error(f"there is no column {quoted(lacking[0])} for {option('rows', condition)}. {fix}")
    if not conditions:
        return cases
    cases = cases.meeting(conditions)
    if not len(cases):
        fix = "" if given.rows else f"; give another condition, or {option('rows', 'true')} for all the rows"
        raise cases.error(f"no row meets {option('rows', conditions)}{fix}")
    return cases


def _with_columns(data: object, recorded: CaseOptions, given: CaseOptions, needed: Sequence[str]) -> Cases:
    """Read data as a miner did; or afresh, if the options that suited the miner's file do not find these columns."""
    open_as = opener(data)
    chosen = stated_values(given)
    about_the_file = dict.fromkeys(vars(FileOptions()))
    readings = [vars(recorded) | chosen, vars(recorded) | about_the_file | chosen]
    failures = []
    for options in dict.fromkeys(map(CaseOptions.of, readings)):
        try:
            cases = Cases(open_as(options), options, needed)
            cases.refuse_idle(given)
            for column in (*needed, *given.id):
                cases.name_of(column)
            return cases
        except InputError as error:
            failures.append(error)
    raise failures[0]


def fingerprint(columns: Sequence[Column]) -> str:
    """Hash the values that columns hold. The order of the rows and the kind of file make no difference."""
    digest = hashlib.sha256()
    for column in columns:
        if isinstance(column, pl.Series):
            digest.update(repr(sorted(column.drop_nulls().alias("text").value_counts().rows())).encode())
        else:
            # Single precision forgives the last digits, which some programs drop when they save a table.
            with np.errstate(over="ignore"):
                digest.update((np.sort(column[~np.isnan(column)]) + 0.0).astype("<f4").tobytes())
    return digest.hexdigest()


def _are_few_and_plain(texts: pl.Series) -> bool:
    """Tell quickly that no text of a column needs trimming or respelling."""
    distinct = texts.unique()
    if len(distinct) > _FEW_VALUES:
        return False
    return all(
        text and text.isascii() and text == text.strip() and not may_have_other_spellings(text)
        for text in distinct.drop_nulls().to_list()
    )


def _warn_of_words(column: str, words: pl.Series) -> None:
    if len(words):
        cells = counted(len(words), "cell")
        log.warning(f"The numeric column {quoted(column)} has {cells} like {quoted(words[0])}, taken as missing")
