"""Weka's ARFF, by the rules of Weka's own reader, `weka.core.converters.ArffLoader`.

Commas and white space both separate tokens. Either kind of quote encloses a token, with Java's escapes inside.
A comment runs from % to the end of the line, and a bare ? is a missing value.
"""

import re
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from xrm.base.messages import counted, quoted
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import FrameSheet, Sheet
from xrm.errors import InputError

_START = re.compile(rb"(?:\s|%[^\n]*+)*+@relation\b", re.IGNORECASE)
_TOKEN = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\x00-\x20,'"{}%]+|%.*|[{}'"]"""
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROL_CHARACTERS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_DEFAULT_DATE_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
_DATE_PATTERN_PART = re.compile(r"'[^']*'|([A-Za-z])\1*|.")
# The fields of Java's SimpleDateFormat. For a run of letters that is not listed, the single letter counts.
_DATE_FIELDS = {
    "y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j", "E": "%a", "EEEE": "%A",
    "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%3f", "Z": "%#z", "X": "%#z", "''": "'",
}  # fmt: skip
# polars wants whole dates and times. For each field: the fields that can stand in its place, and Java's default.
_DATE_DEFAULTS = [("%Y", "%[Yy]", 1970), ("%m", "%[mbBj]", 1), ("%d", "%[dj]", 1), ("%H", "%[HI]", 0), ("%M", "%M", 0)]

_TOKEN_COLUMN = pl.col("token")
_PLACE = pl.col("place")


class _Attribute(NamedTuple):
    name: str
    kind: Literal["numeric", "nominal", "string", "date"]
    labels: tuple[str, ...] = ()
    date_pattern: str = ""


class _Malformed(Exception):
    """The arguments are a line's number, and what is wrong on the line."""


def read(name: str, text: bytes, options: FileOptions) -> Sheet | None:
    """Read an ARFF file, whose rows may be dense or sparse."""
    if not _START.match(text):
        return None
    try:
        tokens = _tokens(text)
        attributes, data_line = _header(tokens)
        return FrameSheet(name, _table(tokens.filter(pl.col("line") > data_line), attributes))
    except _Malformed as error:
        line, cause = error.args
        raise InputError(f"{name} cannot be read as ARFF, at line {line}: {cause}") from None


def _refuse(rows: pl.DataFrame, is_wrong: pl.Expr | pl.Series, cause: str) -> None:
    """Raise for the first wrong token. The token takes the place of <token> in the cause."""
    wrong = rows.filter(is_wrong)
    if wrong.height:
        raise _Malformed(wrong["line"][0], cause.replace("<token>", quoted(wrong["token"][0])))


def _tokens(text: bytes) -> pl.DataFrame:
    """Give each `token` with its `line`, its `place` on the line, and the `length` of the line in tokens."""
    lines = pl.scan_lines(text).select(token=pl.first().str.extract_all(_TOKEN)).with_row_index("line", 1)
    has_comment = _TOKEN_COLUMN.list.last().str.starts_with("%")
    lines = lines.with_columns(length=(_TOKEN_COLUMN.list.len() - has_comment).cast(pl.Int32))
    lines = lines.filter(pl.col("length") > 0).with_columns(
        _TOKEN_COLUMN.list.head("length"), place=pl.int_ranges("length", dtype=pl.Int32)
    )
    return lines.explode("token", "place").collect()


def _unquoted(token: str) -> str:
    return _ESCAPE.sub(_unescaped, token[1:-1]) if token[0] in "'\"" else token


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROL_CHARACTERS.get(code, code)


def _header(tokens: pl.DataFrame) -> tuple[list[_Attribute], int]:
    """Give the attributes, and the number of the line that says @data."""
    firsts = tokens.filter(_PLACE == 0)
    data_lines = firsts.filter(_TOKEN_COLUMN.str.to_lowercase() == "@data")
    if data_lines.is_empty():
        raise _Malformed(tokens["line"][-1], "the file ends with no @data")
    data_line = data_lines["line"][0]
    _refuse(data_lines.head(1), pl.col("length") > 1, "the rows must start on the line below @data")
    declarations = tokens.filter(pl.col("line").is_between(firsts["line"][0], data_line, closed="none"))
    attributes: dict[str, _Attribute] = {}
    for line, words in declarations.group_by("line", maintain_order=True).agg("token").iter_rows():
        attribute = _attribute(line, words)
        if attribute.name in attributes:
            raise _Malformed(line, f"two attributes are called {quoted(attribute.name)}")
        attributes[attribute.name] = attribute
    if not attributes:
        raise _Malformed(data_line, "no attribute is declared")
    return list(attributes.values()), data_line


def _attribute(line: int, words: list[str]) -> _Attribute:
    if "'" in words or '"' in words:
        raise _Malformed(line, "a quote is not closed")
    if len(words) < 3 or words[0].lower() != "@attribute":
        raise _Malformed(line, "expected @attribute, a name and a type")
    name = _unquoted(words[1])
    kind = words[2].lower()
    rest = words[3:]
    if kind in ("numeric", "real", "integer"):  # Weka does not round an integer attribute
        return _Attribute(name, "numeric")
    if kind == "string":
        return _Attribute(name, "string")
    if kind == "date":
        has_pattern = rest and rest[0] != "{"  # a brace starts the attribute's weight
        return _Attribute(name, "date", date_pattern=_unquoted(rest[0]) if has_pattern else _DEFAULT_DATE_PATTERN)
    if kind == "{" and "}" in rest:
        return _Attribute(name, "nominal", tuple(map(_unquoted, rest[: rest.index("}")])))
    if kind == "{":
        raise _Malformed(line, f"the values of {quoted(name)} are not closed by }}")
    if kind == "relational":
        raise _Malformed(line, f"{quoted(name)} is a relational attribute, whose cells are tables; flatten the data")
    raise _Malformed(line, f"{quoted(words[2])} is not a type of attribute. A name with spaces needs quotes")


def _table(tokens: pl.DataFrame, attributes: list[_Attribute]) -> pl.DataFrame:
    _refuse(tokens, _TOKEN_COLUMN.is_in(["'", '"']), "a quote is not closed")
    starts_row = _PLACE == 0
    tokens = tokens.with_columns(
        row=starts_row.cum_sum() - 1, is_sparse=pl.when(starts_row).then(_TOKEN_COLUMN == "{").forward_fill()
    )
    height = tokens.select(starts_row.sum()).item()
    tokens = _without_weights(tokens)
    dense = _dense_cells(tokens.filter(~pl.col("is_sparse")), len(attributes))
    sparse = _sparse_cells(tokens.filter("is_sparse"), len(attributes))
    cells = pl.concat([dense, sparse])
    _refuse(cells, _TOKEN_COLUMN.is_in(["{", "}"]), "<token> stands where a value should")
    cells = cells.with_columns(value=_values(cells["token"]))
    by_place = cells.partition_by("place", as_dict=True)
    columns = [_column(each, by_place.get((place,), cells.clear()), height) for place, each in enumerate(attributes)]
    return pl.DataFrame(columns)


def _without_weights(tokens: pl.DataFrame) -> pl.DataFrame:
    """Drop the {1} that may end a row. No count can honour another weight, so any other is refused."""
    weight_tokens = 3
    starts_weight = (_TOKEN_COLUMN == "{") & (_PLACE > 0) & (pl.col("length") - _PLACE == weight_tokens)
    weights = tokens.filter(starts_weight.shift(1))
    is_other = _TOKEN_COLUMN.cast(pl.Float64, strict=False).ne_missing(1)
    _refuse(weights, is_other, "the row has the weight <token>, but each row counts once here; remove the weights")
    is_weighted = pl.col("line").is_in(weights["line"].implode()).cast(pl.Int32)
    return tokens.with_columns(pl.col("length") - weight_tokens * is_weighted).filter(pl.col("length") > _PLACE)


def _dense_cells(tokens: pl.DataFrame, width: int) -> pl.DataFrame:
    uneven = tokens.filter(pl.col("length") != width)
    if uneven.height:
        cause = f"{counted(uneven['length'][0], 'value')} for {counted(width, 'attribute')}"
        raise _Malformed(uneven["line"][0], f"{cause}. A value with spaces needs quotes, and a missing one is ?")
    return tokens.select("line", "row", "place", "token")


def _sparse_cells(tokens: pl.DataFrame, width: int) -> pl.DataFrame:
    """Take the cells of rows such as {0 a, 3 b}."""
    is_last = pl.col("length") - 1 == _PLACE
    is_malformed = is_last & ((_TOKEN_COLUMN != "}") | (_PLACE % 2 == 0))
    _refuse(tokens, is_malformed, "a sparse row must be pairs of an index and a value, between { and }")
    pairs = tokens.with_columns(following=_TOKEN_COLUMN.shift(-1)).filter((_PLACE % 2 == 1) & ~is_last)
    pairs = pairs.with_columns(place=_TOKEN_COLUMN.cast(pl.Int32, strict=False))
    _refuse(pairs, ~_PLACE.is_between(0, width - 1).fill_null(False), f"<token> is not an index from 0 to {width - 1}")
    _refuse(pairs, ~pl.struct("row", "place").is_first_distinct(), "the index <token> stands twice")
    return pairs.select("line", "row", "place", token="following")


def _values(tokens: pl.Series) -> pl.Series:
    """Give what each token says, which is null for a bare question mark."""
    escaped = tokens.filter(tokens.str.contains(r"""^['"].*\\""")).unique()
    unescaped = pl.Series(list(map(_unquoted, escaped)), dtype=pl.String)
    token = pl.first()
    is_quoted = token.str.starts_with("'") | token.str.starts_with('"')
    plain = pl.when(is_quoted).then(token.str.slice(1).str.head(-1)).when(token != "?").then(token)
    return tokens.to_frame().select(token.replace_strict(escaped, unescaped, default=plain)).to_series()


def _column(attribute: _Attribute, cells: pl.DataFrame, height: int) -> pl.Series:
    """Type an attribute's cells. What a sparse row leaves out is Weka's zero: 0, the first label, or 1970."""
    text = cells["value"]
    omitted: str | int | None = 0
    if attribute.kind == "numeric":
        values = text.cast(pl.Float64, strict=False)
        expected = "a number"
    elif attribute.kind == "date":
        values = _dates(text, attribute.date_pattern)
        expected = f"a date that xrm can read by the pattern {quoted(attribute.date_pattern)}"
    elif attribute.kind == "nominal":
        values = text.clone().set(~text.is_in(attribute.labels), None)
        expected = "a declared value"
        omitted = next(iter(attribute.labels), None)
    else:
        values = text
        expected = "text"
        omitted = None  # Weka would take the first string of any other row, which its manual calls a known problem
    if values.null_count() > text.null_count():
        _refuse(
            cells, values.is_null() & text.is_not_null(), f"<token> is not {expected}, for {quoted(attribute.name)}"
        )
    cell_of_row = np.full(height, len(values))
    cell_of_row[cells["row"].to_numpy()] = np.arange(len(values))
    return pl.concat([values, pl.Series([omitted]).cast(values.dtype)]).gather(cell_of_row).alias(attribute.name)


def _dates(text: pl.Series, pattern: str) -> pl.Series:
    """Parse dates by a pattern of Java's. Give null for a date that does not fit, or for a field that is unknown."""
    spelling = "".join(_date_field(part[0]) for part in _DATE_PATTERN_PART.finditer(pattern))
    has_day = re.search("%[YymbBdj]", spelling)
    for field, equivalents, default in _DATE_DEFAULTS:
        if not re.search(equivalents, spelling):
            spelling += f"|{field}"
            text = text + f"|{default}"
    try:
        instants = text.str.to_datetime(spelling, time_unit="us", strict=False)
    except pl.exceptions.PolarsError:
        return pl.Series(dtype=pl.Datetime("us")).clear(len(text))
    return instants if has_day else instants.dt.time()


def _date_field(part: str) -> str:
    if part in _DATE_FIELDS or part[0] in _DATE_FIELDS:
        return _DATE_FIELDS.get(part) or _DATE_FIELDS[part[0]]
    return part.strip("'").replace("%", "%%")
