"""Conditions on a table's rows, such as `Quantity > 0 and Country != 'France'`.

A text file's columns have no types. So each mention of a column is read as what the mention is compared with: as a
number, as text, as a date, or as true and false. The same condition then means the same on any later file.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

import polars as pl

from xrm.base.front_end import option
from xrm.base.messages import clipped, quoted, suggestion
from xrm.data.tables import clues
from xrm.data.tables.cells import MISSING_WORDS, as_typed, means_no_value
from xrm.data.tables.conditions import SUBQUERY, as_given, with_sql_operators
from xrm.data.tables.numbers import as_numbers
from xrm.data.tables.sheet import Sheet, stripped
from xrm.data.tables.times import readings_of_dates
from xrm.errors import InputError

_Reading: TypeAlias = Literal["number", "text", "text or nothing", "date", "truth", "presence"]

_QUOTED = re.compile(r"""('(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`)""")
_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?!\w)|\w+|[<>=!]=|<>|\S")
_METHOD = re.compile(r"\.[a-z_]+\(")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)?")
_OTHER_DATE = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d{2,4}\b")

_ORDERINGS = frozenset({"<", "<=", ">", ">=", "between"})
_EQUALITIES = frozenset({"=", "==", "!=", "<>", "in"})
_LIKES = frozenset({"like", "ilike"})
_ARITHMETIC = frozenset("+-*/%")
_TRUTHS = frozenset({"true", "false"})
_KEYWORDS = frozenset({"and", "or", "not", "is", "null", "in", "between", *_LIKES, *_TRUTHS})
_TEXT_FUNCTIONS = frozenset(
    {"lower", "upper", "length", "left", "right", "substr", "starts_with", "ends_with", "regexp_like", "replace"}
)
_DATE_FUNCTIONS = frozenset({"year", "month", "day", "hour", "date", "date_part", "extract", "strftime"})
_LONGEST_CAUSE = 120  # the parser repeats the whole condition
_EXAMPLE = "One such is \"Quantity > 0 and Country != 'France'\""


class _Token(NamedTuple):
    kind: Literal["column", "text", "number", "word"]
    """A word is a keyword, a function's name or a sign."""
    value: str


class RowCondition:
    """One condition. `columns` has the names of the columns that the condition mentions."""

    def __init__(self, condition: str) -> None:
        self._as_given = as_given("rows", condition)
        self._comparisons = list(_comparisons(self._tokens(condition)))
        tokens = [token for comparison in self._comparisons for token in comparison]
        self.columns = list(dict.fromkeys(token.value for token in tokens if token.kind == "column"))
        self.doubts: list[str] = []
        """What looked like a slip when the condition was last judged."""
        if not self.columns and tokens != [_Token("word", "true")]:
            raise InputError(f"{self._as_given} names no column. {_EXAMPLE}")

    def _tokens(self, condition: str) -> list[_Token]:
        tokens: list[_Token] = []
        for piece in _QUOTED.split(condition):
            if _QUOTED.fullmatch(piece):
                tokens.append(_quoted_token(piece, tokens))
            elif SUBQUERY.search(piece) or re.search("['\"`$;]", piece):
                fault = "a subquery, a stray sign or an open quote"
                fix = "Put text in 'single quotes', and a column's name in `backticks`"
                raise InputError(f"{self._as_given} has {fault}. {fix}")
            elif _METHOD.search(piece):
                fix = "Write SQL instead, such as \"Code like 'C%'\""
                raise InputError(f"{self._as_given} calls a method, but a condition has no methods. {fix}")
            else:
                tokens += _plain_tokens(piece)
        return tokens

    def verdicts(
        self, sheet: Sheet, columns: Mapping[str, pl.Series], missing: Sequence[str], decimal: str | None
    ) -> pl.Series:
        """Judge each row. A verdict is null where a cell that the verdict needs has no value."""
        cells = _Cells(sheet, columns, missing, decimal, self._as_given)
        sql = " ".join(self._as_sql(comparison, cells) for comparison in self._comparisons)
        try:
            verdicts = pl.DataFrame(cells.read).select(pl.sql_expr(f"({sql})")).to_series()
        except pl.exceptions.PolarsError as error:
            cause = clipped(re.split(r" at Line|\n", cells.with_names(str(error)))[0], _LONGEST_CAUSE)
            raise InputError(f"{self._as_given} cannot be read: {cause}. {_EXAMPLE}") from None
        if verdicts.dtype != pl.Boolean or len(verdicts) != len(next(iter(columns.values()))):
            raise InputError(f"{self._as_given} is not true or false of a row. {_EXAMPLE}")
        self.doubts = cells.doubts
        return verdicts

    def _as_sql(self, comparison: list[_Token], cells: "_Cells") -> str:
        signs = [token.value for token in comparison if token.kind == "word"]
        texts = [token.value for token in comparison if token.kind == "text"]
        if sum(sign in _ORDERINGS for sign in signs) > 1:  # SQL would read 0 < x < 5 as (0 < x) < 5
            raise InputError(f"{self._as_given}: join two comparisons with 'and', as in 'x > 0 and x < 5'")
        if _DATE_FUNCTIONS.intersection(signs):
            raise InputError(f"{self._as_given}: give a period by its ends, as in \"Day >= '2024-12-01'\"")
        if _ORDERINGS.intersection(signs) and any(map(_OTHER_DATE.match, texts)):
            raise InputError(f"{self._as_given}: write a date as '2024-12-31', however the data spells its dates")
        reading = _reading_of(comparison) or cells.common_reading(comparison)
        if reading == "text" and _EQUALITIES.intersection(signs) and not _TEXT_FUNCTIONS.intersection(signs):
            comparison = cells.in_their_spelling(comparison)
        if reading == "text" and "" in texts:
            reading = "text or nothing"

        words = []
        for position, (kind, value) in enumerate(comparison):
            if kind == "column":
                is_argument = position > 1 and comparison[position - 2].value in _TEXT_FUNCTIONS
                words.append(cells.name_of(value, "text" if is_argument else reading))
            elif kind == "text":
                words.append(self._literal(value, reading))
            else:
                words.append(value)
        return " ".join(words)

    def _literal(self, text: str, reading: _Reading) -> str:
        if reading == "number":
            return text
        if reading != "date":
            return "'" + text.replace("'", "''") + "'"
        readings = readings_of_dates(pl.Series([text]))
        if not readings:
            raise InputError(f"{self._as_given}: there is no such date as {quoted(text)}")
        return repr(readings[0][0])


def _quoted_token(piece: str, earlier: Sequence[_Token]) -> _Token:
    """Read a quoted piece. Double quotes hold text where a value is due, as in Python, and otherwise a name."""
    quote = piece[0]
    content = piece[1:-1].replace(2 * quote, quote)
    signs = [token.value for token in earlier[-2:] if token.kind == "word"]
    follows_comparison = bool(earlier) and earlier[-1].value in {*_ORDERINGS, *_EQUALITIES, *_LIKES, ","}
    ends_range = len(earlier) > 2 and earlier[-3].value == "between"
    is_value_due = follows_comparison or ends_range or signs == ["in", "("]
    is_text = quote == "'" or (quote == '"' and is_value_due)
    return _Token("text" if is_text else "column", content)


def _plain_tokens(piece: str) -> Iterator[_Token]:
    as_in_sql = re.sub(r"~|!(?!=)", " not ", with_sql_operators(piece)).replace("[", "(").replace("]", ")")
    words = _TOKEN.findall(as_in_sql)
    for word, following in zip(words, [*words[1:], ""], strict=False):
        is_name = re.fullmatch(r"\w+", word) is not None
        if re.fullmatch(r"[\d.]+(?:[eE][+-]?\d+)?", word):
            yield _Token("number", word)
        elif is_name and word.lower() not in _KEYWORDS and following != "(":
            yield _Token("column", word)
        else:
            yield _Token("word", word.lower())


def _comparisons(tokens: Sequence[_Token]) -> Iterator[list[_Token]]:
    """Cut the tokens after each `and` and `or` that joins two comparisons."""
    comparison: list[_Token] = []
    is_in_range = False
    for token in tokens:
        comparison.append(token)
        if token.kind != "word":
            continue
        if token.value == "between":
            is_in_range = True
        elif token.value == "and" and is_in_range:
            is_in_range = False
        elif token.value in ("and", "or"):
            yield comparison
            comparison = []
    yield comparison


def _reading_of(comparison: Sequence[_Token]) -> _Reading | None:
    """Tell what a comparison's columns are read as; or None where columns are only compared with each other."""
    signs = {token.value for token in comparison if token.kind == "word"}
    texts = [token.value for token in comparison if token.kind == "text"]
    if texts:
        is_on_values = not signs & (_LIKES | _TEXT_FUNCTIONS)
        if is_on_values and all(map(_ISO_DATE.fullmatch, texts)):
            return "date"
        is_on_numbers = is_on_values and signs & _ORDERINGS and all(re.fullmatch(r"-?[\d.]+", text) for text in texts)
        return "number" if is_on_numbers else "text"
    if signs & _ARITHMETIC or any(token.kind == "number" for token in comparison):
        return "number"
    if "null" in signs:
        return "presence"
    if signs & _TRUTHS or not signs & (_ORDERINGS | _EQUALITIES):
        return "truth"
    return None


class _Cells:
    """Reads the mentioned columns in the ways that the comparisons need, each under a name that is safe in SQL."""

    def __init__(
        self, sheet: Sheet, columns: Mapping[str, pl.Series], missing: Sequence[str], decimal: str | None, subject: str
    ) -> None:
        self._sheet = sheet
        self._columns = columns
        self._missing = list(missing)
        self._decimal = decimal
        self._subject = subject
        self._names: dict[tuple[str, _Reading], str] = {}
        self.read: dict[str, pl.Series] = {}
        self.doubts: list[str] = []

    def name_of(self, column: str, reading: _Reading) -> str:
        """Read a column, and give the name under which `read` has the column."""
        if (column, reading) not in self._names:
            name = f"column_{len(self._names)}_"
            self._names[column, reading] = name
            self.read[name] = self._read(column, reading)
        return self._names[column, reading]

    def with_names(self, message: str) -> str:
        """Put the user's names back into a message about the SQL."""
        for (column, _), name in self._names.items():
            message = message.replace(name, column)
        return message

    def common_reading(self, comparison: Sequence[_Token]) -> _Reading:
        """Choose how to read columns that are compared with each other."""
        values = [self._values(token.value) for token in comparison if token.kind == "column"]
        samples = [each.filter(~means_no_value(each)).head(clues.CLOSE_LOOK) for each in values]
        if all(clues.are_numbers(sample.to_list()) for sample in samples):
            return "number"
        return "date" if all(map(readings_of_dates, samples)) else "text"

    def in_their_spelling(self, comparison: list[_Token]) -> list[_Token]:
        """Spell each text as the column does that the text is compared with, so that '17850' finds 17850.0.

        A text that the column never has is mostly a slip, and is noted among the doubts.
        """
        columns = [token.value for token in comparison if token.kind == "column"]
        if len(columns) != 1:
            return comparison
        values = self._values(columns[0]).drop_nulls().unique().sort()

        def respelt(text: str) -> str:
            if not text or text in values:
                return text
            equals = values.filter(as_typed(values) == as_typed(pl.Series([text]))[0])
            if len(equals) == 1:
                return str(equals[0])
            hint = suggestion(text, values)
            self.doubts.append(f"{self._subject}: no row has {quoted(text)} in {quoted(columns[0])}{hint}")
            return text

        return [_Token(kind, respelt(value) if kind == "text" else value) for kind, value in comparison]

    def _values(self, column: str) -> pl.Series:
        values = stripped(self._columns[column])
        return values.set(values.is_in(self._missing).fill_null(False), None) if self._missing else values

    def _read(self, column: str, reading: _Reading) -> pl.Series:
        if reading == "number" and self._columns[column].dtype.is_numeric() and not self._missing:
            return as_numbers(self._sheet, self._columns[column], column, None)
        values = self._values(column)
        if reading == "text":
            return values
        if reading == "text or nothing":
            return values.fill_null("")
        if reading == "presence":
            # Among codes with digits, NA is no value; among countries NA is one.
            has_digits = values.str.contains(r"\d").any()
            return values.set(values.is_in(MISSING_WORDS).fill_null(False), None) if has_digits else values
        # Only the distinct values are worked on. Each stands in its first row, so that a message can name the line.
        first_values = values.set(~values.is_first_distinct(), None)
        distinct = first_values.drop_nulls()
        distinct = distinct.filter(~means_no_value(distinct))
        converted = self._converted(column, distinct, first_values, reading)
        if converted.has_nulls():
            stray = distinct.filter(converted.is_null())[0]
            kind = "true or false" if reading == "truth" else f"a {reading}"
            fault = f"{self._subject} needs {kind} in {quoted(column)}, which holds {quoted(stray)}"
            raise self._sheet.error(fault, values.index_of(stray))
        return values.replace_strict(distinct, converted, default=None, return_dtype=converted.dtype)

    def _converted(self, column: str, distinct: pl.Series, first_values: pl.Series, reading: _Reading) -> pl.Series:
        """Give each distinct value as a number, as seconds or as a truth value; or null if the value is none."""
        if reading == "number":
            is_used = first_values.is_in(distinct.implode())
            return as_numbers(self._sheet, first_values, column, self._decimal, has_codes=False).filter(is_used)
        if reading == "truth":
            words = as_typed(distinct).str.to_lowercase()
            truths = dict.fromkeys(clues.SET, True) | dict.fromkeys(clues.UNSET, False)
            return words.replace_strict(truths, default=None, return_dtype=pl.Boolean)
        readings = readings_of_dates(distinct)
        if not readings:
            return pl.Series(dtype=pl.Float64).clear(len(distinct))
        if len(readings) > 1 and not readings[1].has_nulls():
            doubt = f"the dates in {quoted(column)}, such as {quoted(distinct[0])}, may start with the day or the month"
            raise self._sheet.error(f"{doubt}. Compare the column with text, as in \"{column} like '{distinct[0]}%'\"")
        return readings[0]


def unused_condition_warning(condition: str) -> str:
    """Say that data was read without a recorded condition."""
    return f"The data lacks a column that {option('rows', condition)} needs, so the condition is not used"
