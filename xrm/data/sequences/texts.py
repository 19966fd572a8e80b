"""Text files that are no tables: SPMF's sequences and timed events, cSPADE's events, and lines of words."""

import re
from functools import cached_property

import numpy as np
import polars as pl

from xrm.base.lists import Lists, flattened
from xrm.base.messages import quoted
from xrm.data.sequences.events import Sequences, numbered, of_events
from xrm.errors import InputError

_LINES_LOOKED_AT = 20  # enough to tell the kinds of file apart, though one line is damaged
_END_OF_STEP = "-1"
_END_OF_SEQUENCE = "-2"
_SPMF_SEQUENCE = r"(?:^|\s)-1\s+-2(?:\s|$)|^-2$|\s-1\s.*\s-[12]$"
_TIMED_EVENTS = r"^[^|,;\t]*\|\s*-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?$"
_HEADER_WITH_BAR = r"\|\s*\p{L}"
_TIME_MARK = r"^<(-?[0-9]+(?:\.[0-9]+)?)>$"
_NO_PLAIN_ITEM = r"^-[0-9]+$|^<.*>$|^[0-9]+[\[(].*[\])]$|^SUtility:"  # dimensions, odd times, utilities and values
_NAME_LINE = re.compile(r"@ITEM=(\S+?)=(.*)")
_CSPADE_FIELDS = 3  # the sequence, the time and the number of items

_TEXT = pl.col("text")
_WORD = pl.col("word")


class Text:
    """The lines of a file of data."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        lines = pl.scan_lines(content).select(text=pl.first().str.strip_chars()).collect() if content else None
        self._all_lines = pl.DataFrame(lines, {"text": pl.String}).with_row_index("line", 1)

    @cached_property
    def _lines(self) -> pl.DataFrame:
        """The lines that SPMF reads: all but blank lines, comments and metadata."""
        return self._all_lines.filter(~_TEXT.str.contains(r"^(?:[#%@]|$)"))

    def _error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {message}")

    def _refuse(self, rows: pl.DataFrame, is_wrong: pl.Expr, column: str, cause: str) -> None:
        wrong = rows.filter(is_wrong)
        if wrong.height:
            raise self._error(wrong["line"][0], f"{quoted(wrong[column][0])} {cause}")

    def _mostly_match(self, pattern: str) -> bool:
        matches = self._lines["text"].head(_LINES_LOOKED_AT).str.contains(pattern)
        return bool(matches.any()) and 2 * matches.sum() >= len(matches)

    def in_known_format(self) -> Sequences | None:
        """Read the file if its lines show a format of SPMF's or of cSPADE's; or else give None."""
        has_header = self._lines["text"].head(1).str.contains(_HEADER_WITH_BAR).any()
        if self._mostly_match(_TIMED_EVENTS) and not has_header:
            return self._timed_events()
        if self._mostly_match(_SPMF_SEQUENCE):
            return self._spmf_sequences()
        if _are_cspade_events(self._lines.head(_LINES_LOOKED_AT)):
            return self._cspade_events()
        return None

    def _with_names(self, items: pl.Series) -> pl.Series:
        """Put the names that `@ITEM` lines give in place of the items' numbers."""
        name_lines = self._all_lines["text"].filter(self._all_lines["text"].str.starts_with("@ITEM="))
        names = dict(_NAME_LINE.findall("\n".join(name_lines)))
        return items.replace(names) if names else items

    def _spmf_sequences(self) -> Sequences:
        """Read lines such as `1 2 -1 3 -1 -2`, where each step may start with its time, as in `<5>`."""
        lines = self._lines
        cause = "does not end in -2, as a sequence of plain items does"
        self._refuse(lines, ~_TEXT.str.contains(r"(?:^|\s)-2$"), "text", cause)
        words = _words_of(lines)
        is_last = pl.col("owner").ne_missing(pl.col("owner").shift(-1))
        self._refuse(words, (_WORD == _END_OF_SEQUENCE) & ~is_last, "word", "ends a sequence in mid-line")

        ends_step = _WORD.is_in([_END_OF_STEP, _END_OF_SEQUENCE])
        words = words.with_columns(step=ends_step.cum_sum() - ends_step)
        first_steps = words.filter(pl.col("owner").is_first_distinct())["step"]
        words = words.filter(~ends_step).with_columns(time=pl.col("step") - pl.lit(first_steps).gather("owner") + 1)
        spellings = words["word"].unique()
        marks = spellings.filter(spellings.str.contains(_TIME_MARK))
        if len(marks):
            words = self._with_marked_times(words)
        odd = spellings.filter(spellings.str.contains(_NO_PLAIN_ITEM))
        cause = "is not a plain item. Sequences with utilities, values or dimensions are not read"
        self._refuse(words, _WORD.is_in(odd.implode()), "word", cause)
        events = words.select("owner", "time", item=self._with_names(words["word"]))
        return of_events(numbered(lines.height), events, "numbers" if len(marks) else "positions")

    def _with_marked_times(self, words: pl.DataFrame) -> pl.DataFrame:
        words = words.with_columns(mark=_WORD.str.extract(_TIME_MARK).cast(pl.Float64))
        words = words.with_columns(time=pl.col("mark").first().over("step"))
        self._refuse(words, pl.col("time").is_null(), "word", "starts a step that has no time, as other steps have")
        is_mark = pl.col("mark").is_not_null()
        is_not_later = (pl.col("owner").diff() == 0) & (pl.col("mark").diff() <= 0)
        self._refuse(words.filter(is_mark), is_not_later, "word", "is not later than the time before it")
        return words.filter(~is_mark)

    def _timed_events(self) -> Sequences:
        """Read lines such as `1 2|7`: some items, and their time."""
        self._refuse(self._lines, ~_TEXT.str.contains(_TIMED_EVENTS), "text", "is not items, a | and a time")
        parts = self._lines["text"].str.split_exact("|", 1).struct.rename_fields(["text", "time"]).struct.unnest()
        times = parts["time"].str.strip_chars().cast(pl.Float64)
        words = _words_of(self._lines.with_columns(parts["text"]))
        items = self._with_names(words["word"])
        events = pl.DataFrame({"time": times.gather(words["owner"]), "item": items}).with_columns(owner=0)
        return of_events(numbered(1), events, "numbers", is_stream=True)

    def _cspade_events(self) -> Sequences:
        """Read lines such as `1 10 2 C D`: a sequence, a time, a number of items, and the items."""
        cause = "is not a sequence, a time, a number of items and that many items, as the lines above are"
        self._refuse(self._lines, ~_is_cspade_event(), "text", cause)
        fields = self._lines["text"].str.extract_all(r"\S+")
        ids = fields.list.get(0).unique(maintain_order=True)
        owners = fields.list.get(0).cast(pl.Enum(ids)).to_physical()
        times = fields.list.get(1).cast(pl.Float64)
        events = pl.DataFrame({"owner": owners, "time": times, "item": fields.list.slice(_CSPADE_FIELDS)})
        return of_events(ids, events.explode("item"), "numbers")

    def as_lines(self, separator: str | None, *, is_stream: bool) -> Sequences:
        """Read each line as a sequence of single items; or, for a stream, as the items of one moment."""
        lines = self._all_lines.filter(_TEXT != "")
        if separator is None and lines["text"].head(_LINES_LOOKED_AT).str.contains(",", literal=True).any():
            separator = ","
        words = _words_of(lines, separator).with_columns(item=_WORD.str.strip_chars().replace("", None))
        if is_stream:  # a blank line is a moment at which nothing happens
            return of_events(numbered(1), words.with_columns(owner=0, time="line"), "positions", is_stream=True)
        return of_events(numbered(lines.height), words.with_columns(time="place"), "positions")


def _words_of(lines: pl.DataFrame, separator: str | None = None) -> pl.DataFrame:
    """Give a row for each `word`, with its `line`, that line's row as `owner`, and its `place` in the line from 1."""
    texts = lines["text"]
    is_untidy = separator is None and texts.str.contains(r"\t|  | $|^$").any()
    split = texts.str.extract_all(r"\S+") if is_untidy else texts.str.split(separator or " ")
    words, lengths = flattened(split)
    positions = Lists.from_lengths(lengths, np.arange(len(words)))
    owners = positions.owners
    places = positions.cells - positions.starts[owners] + 1
    return pl.DataFrame({"word": words, "owner": owners, "place": places, "line": lines["line"].gather(owners)})


def _is_cspade_event() -> pl.Expr:
    stated_size = _TEXT.str.extract(r"^\S+\s+[0-9]+\s+([0-9]{1,9})\s").cast(pl.Int64)
    return (stated_size == _TEXT.str.count_matches(r"\S+") - _CSPADE_FIELDS).fill_null(False)


def _are_cspade_events(lines: pl.DataFrame) -> bool:
    return lines.height > 0 and bool(lines.select(_is_cspade_event().all()).item())
