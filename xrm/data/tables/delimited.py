"""Delimited text. polars reads the bulk; the csv module reads the sample, and files whose quoting is irregular."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice, takewhile
from statistics import median_low
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.front_end import option
from xrm.base.lists import flattened
from xrm.base.messages import counted, quoted
from xrm.data.tables import separators
from xrm.data.tables.sheet import SAMPLE_ROWS, CodedCells, Row, Sheet, trimmed
from xrm.errors import InputError, Offer

if TYPE_CHECKING:
    from _csv import Reader

_SAMPLE_CELLS = 3000  # bounds the time that the clues take on wide files
_LEAST_SAMPLE_ROWS = 50  # however wide the file is
_LONGEST_CELL = 2**24  # characters; the csv module's own limit would refuse a long list in one cell
_TAIL_BYTES = 2**12  # enough for a row of totals
_BYTES_WORTH_A_KERNEL = 2**17  # polars splits less in a few milliseconds, and then no kernel need be loaded
_SEPARATOR_HINT = re.compile(rb'"?sep=([^\w\s]|\t)"?\s')  # Excel's way to state the separator


class DelimitedSheet(Sheet):
    """Text that is read from the top down: first past any title, and then past the header.

    `data` is UTF-8 whose lines end in a line feed. No method changes a list in place, so a shallow copy is independent.
    """

    sample_lines: list[int]
    """The line that each row of the sample starts on."""

    def __init__(self, name: str, data: bytes, separator: str | None, skip_rows: int) -> None:
        self.name = name
        self._data = data
        self.skipped = 0
        self._header_lines = 0
        self._drop_lines(skip_rows)
        if self._data.startswith(b"```"):
            raise self.error("the data stands in a Markdown fence; remove the lines that start with ```")
        hint = _SEPARATOR_HINT.match(self._data)
        if hint:
            separator = separator or hint[1].decode()
            self._drop_lines(1)
        self.separator = separators.BY_NAME.get(separator.lower(), separator) if separator else self._plain_separator()
        if len(self.separator.encode()) != 1 or self.separator in '"\r\n':
            raise InputError(f"{option('separator', self.separator)}: expected one ASCII character, 'tab' or 'space'")
        self._take_sample()

    @property
    def lines_above(self) -> int:
        """The lines that were passed over above the header, or above the data if there is no header."""
        return self.skipped - self._header_lines

    def _take_sample(self) -> None:
        self.sample = []
        self.sample_lines = []
        sampled_cells = 0
        for line, cells in self._rows():
            row = trimmed(cells)
            if row:
                self.sample.append(row)
                self.sample_lines.append(line)
                sampled_cells += len(row)
            has_enough_cells = sampled_cells > _SAMPLE_CELLS and len(self.sample) >= _LEAST_SAMPLE_ROWS
            if has_enough_cells or len(self.sample) == SAMPLE_ROWS:
                break

    def _drop_lines(self, lines: int) -> None:
        if lines:
            self._data = b"".join(self._data.split(b"\n", lines)[lines:])
            self.skipped += lines

    def _drop_sample_rows(self, rows: int) -> None:
        self.sample = self.sample[rows:]
        self.sample_lines = self.sample_lines[rows:]

    def skip_to(self, sample_row: int) -> None:
        """Pass over everything above a row of the sample, or over everything if the sample has no such row."""
        if sample_row < len(self.sample):
            self._drop_lines(self.sample_lines[sample_row] - 1 - self.skipped)
        else:
            self._drop_lines(self._data.count(b"\n") + 1)
        self._drop_sample_rows(sample_row)

    def take_header(self) -> None:
        """Make the first row the header, and pass over it."""
        if not self.sample:
            self.header = []
            return
        self.header = self.sample[0]
        skipped_before = self.skipped
        self.skip_to(0)
        header_line = self._data[: self._data.find(b"\n") + 1]
        reader = self._reader()
        header_width = len(next(reader))
        self._drop_lines(reader.line_num)  # and not the rows of empty cells below, which may be baskets
        self._drop_sample_rows(1)
        self._header_lines = self.skipped - skipped_before
        row_names = {row[0] for row in self.sample if len(row) == header_width + 1}
        if len(row_names) == len(self.sample) > 1:  # R leaves the column of row names out of its header
            self.header = ["", *self.header]
        is_repeated = header_line and b"\n" + header_line in self._data  # as in files that were joined end to end
        if len(self.header) > 1 and is_repeated:
            self._data = self._data.replace(b"\n" + header_line, b"\n\n")
            self._take_sample()

    def head(self, size: int) -> str:
        """Give the text of the first `size` bytes."""
        return self._data[:size].decode(errors="ignore")

    def keep_start(self, size: int) -> int | None:
        """Keep only the rows of about the first `size` bytes. Give their number, or None if no row was cut off."""
        if len(self._data) <= size:
            return None
        lines = self._data.count(b"\n", 0, size) + 1
        rows = lines
        if self._has_quotes:  # a quoted cell may hold line breaks
            reader = self._reader()
            with suppress(csv.Error):  # the reading that follows names the faulty line
                rows = sum(1 for _ in takewhile(lambda _: reader.line_num < lines, reader)) + 1
            lines = reader.line_num
        end = sum(map(len, islice(io.BytesIO(self._data), lines)))
        if end == len(self._data):
            return None
        self._data = self._data[:end]
        return rows

    def as_one_column(self) -> "DelimitedSheet":
        """The same lines, with their spaces taken as part of the cells."""
        return DelimitedSheet(self.name, b"\n" * self.skipped + self._data, ",", self.skipped)

    def last_row(self) -> Row:
        """Give the last row that is not blank, roughly: a separator inside quotes separates too."""
        tail = self._data[-_TAIL_BYTES:].rstrip(b"\n \t" + self.separator.encode())
        line = tail.rpartition(b"\n")[2]
        return trimmed(cell.strip('"') for cell in line.decode(errors="replace").split(self.separator))

    @property
    def starts_with_empty_cells(self) -> bool:
        """Whether the first line is separators alone, as a header without names is saved."""
        return bool(re.match(rb"%s+\r?\n" % re.escape(self.separator.encode()), self._data)) and self.separator != " "

    def _plain_separator(self) -> str:
        rivals = separators.plausible_separators(self._data)
        if len(rivals) > 1:
            names = [separators.NAMES.get(mark, mark) for mark in rivals]
            offers = [Offer({"separator": name}, f"{quoted(name)} separates the cells") for name in names]
            raise self.question("more than one character could separate the cells", *offers)
        return rivals[0]

    def _reader(self) -> "Reader":
        lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(self._data), "utf-8", newline="\n")
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        elif self._has_quotes:
            # The csv module takes no spaces after a closing quote, and no tab before an opening one.
            mark = re.escape(self.separator)
            padding = rf'(?<!")"[ \xa0]+(?={mark}|\s*$)'
            if self.separator != "\t":
                padding += rf'|(?<={mark})\t"'
            padded_quote = re.compile(padding)
            lines = (padded_quote.sub('"', line) if '"' in line else line for line in lines)
        csv.field_size_limit(_LONGEST_CELL)
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)

    def _rows(self) -> Iterator[tuple[int, Row]]:
        """Each row with the line that it starts on."""
        reader = self._reader()
        line = 1
        try:
            for cells in reader:
                yield self.skipped + line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            cause = "a stray line break" if "new-line" in str(error) else "a quote is not closed, or has text after it"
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
        """Tell for each row of `columns` whether the row has not even a separator."""
        return pl.Series([len(cells) <= 1 and not trimmed(cells) for cells in self._all_rows()])

    def coded_cells(self) -> CodedCells | None:
        if len(self._data) < _BYTES_WORTH_A_KERNEL:
            return None
        if self._has_quotes and self.separator == " ":  # `_reader` changes the white space inside such quotes
            return None
        from xrm.data.tables.splitting import split_lines

        return split_lines(self._data, self.separator)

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
        width = self.width
        if self.header:
            # An unnamed last column is a column only if most rows fill it; otherwise those rows are too long.
            width = max(len(self.header), median_low(map(len, self.sample or [[]])))
        if self._data and self.separator != " " and self._is_regular:
            with suppress(pl.exceptions.PolarsError):
                columns = self._columns_by_polars(positions, width)
                if columns is not None:
                    return columns
        rows = self._all_rows()
        for number, row in enumerate(rows):
            if len(row) > width and len(trimmed(row)) > width:
                fault = f"{counted(len(trimmed(row)), 'cell')} in a table of {counted(width, 'column')}"
                raise self.error(fault, number)
        return [pl.Series([row[at] if at < len(row) else None for row in rows], dtype=pl.String) for at in positions]

    def _columns_by_polars(self, positions: Sequence[int], width: int) -> list[pl.Series] | None:
        """Read the columns quickly. Give None if some row is too long, since polars cannot name that row's line."""
        spare = str(width)  # a column that only rows which are too long fill
        scan = pl.scan_csv(
            self._data,
            has_header=False,
            separator=self.separator,
            schema=dict.fromkeys(map(str, range(width + 1)), pl.String),
            missing_columns="insert",
            truncate_ragged_lines=False,
        )
        wanted = [str(min(position, width)) for position in positions]
        frame = scan.select(*dict.fromkeys(wanted), is_long=pl.col(spare).str.strip_chars() != "").collect()
        return None if frame["is_long"].any() else [frame[name] for name in wanted]

    @property
    def _is_regular(self) -> bool:
        """Whether quotes stand only around whole cells, which is all that polars reads as the csv module does."""
        if not self._has_quotes:
            return True
        mark = f"\\x{ord(self.separator):02x}"
        cell = rf'(?:"(?:[^"]|"")*"|[^"{mark}\n]*)'
        return bool(pl.Series([self._data]).cast(pl.String).str.contains(rf"\A{cell}(?:(?:{mark}|\r?\n){cell})*\z")[0])
