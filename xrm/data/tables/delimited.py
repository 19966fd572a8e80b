"""Delimited text. polars reads the bulk; the csv module reads the sample, and files whose quoting is irregular."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from statistics import median_low
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import flattened
from xrm.base.messages import counted, quoted
from xrm.data.tables import separators
from xrm.data.tables.sheet import SAMPLE_ROWS, Row, Sheet, trimmed
from xrm.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader


class DelimitedSheet(Sheet):
    """`data` is UTF-8 whose lines end in a line feed."""

    def __init__(self, name: str, data: bytes, separator: str | None, skip_rows: int) -> None:
        self.name, self._data, self.skipped = name, data, 0
        self._drop_lines(skip_rows)
        if self._data.startswith(b"```"):
            raise self.error("the data stands in a Markdown fence; remove the lines that start with ```")
        if hint := re.match(rb'"?sep=([^\w\s]|\t)"?\s', self._data):  # Excel's way to state the separator
            separator = separator or hint[1].decode()
            self._drop_lines(1)
        self.separator = separators.BY_NAME.get(separator.lower(), separator) if separator else self._plain_separator()
        if len(self.separator.encode()) != 1 or self.separator in '"\r\n':
            raise InputError(f"--separator {quoted(self.separator)}: expected one ASCII character, 'tab' or 'space'")
        self._take_sample()

    def _take_sample(self) -> None:
        numbered = ((line, row) for line, cells in self._rows() if (row := trimmed(cells)))
        self.sample, self.sample_lines, cells = [], list[int](), 0
        for line, row in islice(numbered, SAMPLE_ROWS):
            self.sample.append(row)
            self.sample_lines.append(line)
            if (cells := cells + len(row)) > 3000 and len(self.sample) >= 50:
                break

    def _drop_lines(self, lines: int) -> None:
        if lines:
            self._data = b"".join(self._data.split(b"\n", lines)[lines:])
            self.skipped += lines

    def skip_to(self, sample_row: int) -> None:
        """Pass over everything above a row of the sample."""
        line = (
            self.sample_lines[sample_row]
            if sample_row < len(self.sample)
            else self._data.count(b"\n") + self.skipped + 2
        )
        self._drop_lines(line - 1 - self.skipped)
        del self.sample[:sample_row], self.sample_lines[:sample_row]

    def take_header(self) -> None:
        self.header = self.sample[0] if self.sample else []
        if self.sample:
            self.skip_to(0)
            line = self._data[: self._data.find(b"\n") + 1]
            names = len(next(reader := self._reader()))
            self._drop_lines(reader.line_num)  # and not the rows of empty cells below it, which may be baskets
            del self.sample[0], self.sample_lines[0]
            firsts = {row[0] for row in self.sample if len(row) == names + 1}
            if len(firsts) == len(self.sample) > 1:  # R leaves the column of row names out of its header
                self.header = ["", *self.header]
            if len(self.header) > 1 and line and b"\n" + line in self._data:  # files joined end to end repeat it
                self._data = self._data.replace(b"\n" + line, b"\n\n")
                self._take_sample()

    def as_one_column(self) -> "DelimitedSheet":
        """The same lines, with their spaces taken as part of the cells."""
        return DelimitedSheet(self.name, b"\n" * self.skipped + self._data, ",", self.skipped)

    def last_row(self) -> Row:
        line = self._data[-4096:].rstrip(b"\n \t" + self.separator.encode()).rpartition(b"\n")[2]
        return trimmed(cell.strip('"') for cell in line.decode(errors="replace").split(self.separator))

    @property
    def starts_with_empty_cells(self) -> bool:
        """Whether the first line is separators alone, as a header without names is saved."""
        return bool(re.match(rb"%s+\r?\n" % re.escape(self.separator.encode()), self._data)) and self.separator != " "

    def _plain_separator(self) -> str:
        rivals = separators.plausible_separators(self._data)
        if len(rivals) > 1:
            fixes = " or ".join(f"--separator {separators.NAMES.get(mark) or quoted(mark)}" for mark in rivals)
            raise self.error(f"more than one character could separate the cells. Add {fixes}")
        return rivals[0]

    def _reader(self) -> "Reader":
        lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(self._data), "utf-8", newline="\n")
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        elif self._has_quotes:
            mark = re.escape(self.separator)
            padded = re.compile(
                rf'(?<!")"[ \xa0]+(?={mark}|\s*$)' + (rf'|(?<={mark})\t"' if self.separator != "\t" else "")
            )
            lines = (padded.sub('"', line) for line in lines)
        csv.field_size_limit(2**24)
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)

    def _rows(self) -> Iterator[tuple[int, Row]]:
        """Each row with the line that it starts on."""
        reader, line = self._reader(), 1
        try:
            for cells in reader:
                yield self.skipped + line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            cause = (
                "a quote is not closed, or has text after it" if "new-line" not in str(error) else "a stray line break"
            )
            raise InputError(f"{self.name}, line {self.skipped + line}: {cause}") from error

    @cached_property
    def _has_quotes(self) -> bool:
        return b'"' in self._data

    def _all_rows(self) -> list[Row]:
        try:
            return list(self._reader())
        except csv.Error:
            return [cells for _, cells in self._rows()]  # again, to name the line

    def place(self, row: int) -> str:
        return f"line {next(islice(self._rows(), row, None), (0, []))[0]}"

    def is_blank_line(self) -> pl.Series:
        """For each row of `columns`, whether it has not even a separator."""
        return pl.Series([len(trimmed([*cells, "x"])) < 3 and not trimmed(cells) for cells in self._all_rows()])

    def cells(self, positions: Sequence[int] | None) -> tuple[pl.Series, NDArray[np.int64]]:
        if self._has_quotes or not self._data:
            rows = self._all_rows()
            lengths = np.fromiter(map(len, rows), np.int64, len(rows))
            return pl.Series(list(chain.from_iterable(rows)), dtype=pl.String), lengths
        line = pl.first()
        if self.separator == " ":
            line = line.str.strip_chars()
            if b"\t" in self._data or positions is not None:
                line = line.str.replace_all(r"[ \t]+", " ")
        # Cells become codes while their lines are still in the cache.
        codes = pl.List(pl.Categorical(pl.Categories.random()))
        return flattened(
            pl.scan_lines(self._data).select(line.str.split(self.separator).cast(codes)).collect().to_series()
        )

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        # An unnamed last column is one only if most rows fill it; otherwise those rows are too long.
        width = max(len(self.header), median_low(map(len, self.sample or [[]]))) if self.header else self.width
        if self._data and self.separator != " " and self._is_regular:
            # A spare column shows rows that are too long; only a row with more cells still makes polars stop.
            schema = dict.fromkeys(map(str, range(width + 1)), pl.String)
            options = {"has_header": False, "separator": self.separator, "schema": schema, "missing_columns": "insert"}
            try:
                scan = pl.scan_csv(self._data, truncate_ragged_lines=False, **options)  # type: ignore[arg-type]
                wanted = [str(min(position, width)) for position in positions]
                is_long = pl.col(str(width)).str.strip_chars() != ""
                frame = scan.select(*dict.fromkeys(wanted), is_long=is_long).collect()
                if not frame["is_long"].any():
                    return [frame[name] for name in wanted]
            except pl.exceptions.PolarsError:
                pass
        rows = self._all_rows()
        for number, row in enumerate(rows):
            if len(row) > width and len(trimmed(row)) > width:
                raise self.error(
                    f"{counted(len(trimmed(row)), 'cell')} in a table of {counted(width, 'column')}", number
                )
        return [pl.Series([row[n] if n < len(row) else None for row in rows], dtype=pl.String) for n in positions]

    @property
    def _is_regular(self) -> bool:
        """Whether quotes stand only around whole cells, which is all that polars reads as the csv module does."""
        if not self._has_quotes:
            return True
        mark = f"\\x{ord(self.separator):02x}"
        cell = rf'(?:"(?:[^"]|"")*"|[^"{mark}\n]*)'
        return bool(pl.Series([self._data]).cast(pl.String).str.contains(rf"\A{cell}(?:(?:{mark}|\r?\n){cell})*\z")[0])
