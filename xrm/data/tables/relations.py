"""Several tables that are read with one set of options, such as the files of a folder."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property

import polars as pl

from xrm.base.messages import quoted
from xrm.data.tables import headers, padding, titles
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.first_rows import FirstRow, has_names
from xrm.data.tables.idle import idle_file_options, refuse_idle
from xrm.data.tables.opening import Opened
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import Row, listing
from xrm.data.tables.table import Table, open_table, table_of
from xrm.errors import InputError

_TEXT_ENDINGS = (".csv", ".tsv", ".txt")
_NUMBERED_COLUMN = re.compile(r"column(?P<number>[1-9][0-9]{0,8})")


class Relations:
    """Tables by name, each opened when it is first needed.

    `earlier_files` names the files that a document was counted on without a word on headers. The document's attributes
    were then taken from those files' first rows, so the attributes are no evidence that those rows are headers.
    With `are_profiled`, the attributes are a profiler's, so column1 and the like show that a table has no header.
    """

    def __init__(
        self,
        tables: Mapping[str, object],
        options: FileOptions,
        earlier_files: Collection[str] = (),
        *,
        are_profiled: bool = False,
    ) -> None:
        self._are_profiled = are_profiled
        self._tables = tables
        self._options = options
        self._earlier_files = earlier_files
        self._opened: dict[str, Opened] = {}

    def refuse_idle(self, name: str, given: FileOptions) -> None:
        """Refuse an option that none of the tables has a use for."""
        if not FileOptions.from_parameters(given.parameters()).parameters():
            return
        idle: dict[str, str] | None = None
        for symbol in self._tables:
            own = idle_file_options(self._open(symbol), given)
            idle = own if idle is None else {option: idle[option] for option in idle if option in own}
            if not idle:
                return
        refuse_idle(name, given, idle or {})

    def read(self, symbol: str, attributes: Sequence[str]) -> Table:
        opened = self._open(symbol)
        is_circular = opened.file_name in self._earlier_files

        def judge(sheet: DelimitedSheet) -> FirstRow:
            verdict = headers.judge_table(sheet)
            return self._judge_by_others(symbol, sheet) if verdict is FirstRow.DOUBT else verdict

        options = self._options
        if options.header is None and isinstance(opened.sheet, DelimitedSheet) and self.numbers_in(attributes):
            has_such_header = any(has_names(row, attributes) for row in opened.sheet.sample[:1])
            options = replace(options, header=has_such_header)
        return table_of(opened, options, judge, attributes, trusts_names=not is_circular)

    def numbers_in(self, attributes: Sequence[str]) -> list[int]:
        """Give the columns' positions, if a profiler has made up all these names from the columns' numbers."""
        matches = [_NUMBERED_COLUMN.fullmatch(name) for name in attributes]
        if not self._are_profiled or None in matches:
            return []
        return [int(match["number"]) - 1 for match in matches if match]

    @cached_property
    def may_hold_typed_numbers(self) -> bool:
        """Whether some table is not a text file. Among text files alone, 1.50 stays as it is."""
        return not all(map(_is_named_as_text, self._tables.values()))

    @cached_property
    def padded_numbers(self) -> pl.Series:
        """The texts such as 1.50 whose value another of the tables holds as a typed number."""
        may_be_typed = [symbol for symbol, table in self._tables.items() if not _is_named_as_text(table)]
        numbers = padding.typed_fractions(self._columns(may_be_typed))
        if numbers.is_empty():
            return numbers
        return padding.padded_spellings(numbers, self._columns(self._tables))

    def _columns(self, symbols: Iterable[str]) -> Iterator[padding.HeldColumn]:
        """Give every column of these tables, each with its container."""
        for symbol in symbols:
            with suppress(InputError):  # a table that cannot be read joins nothing
                opened = self._open(symbol)
                for cells in opened.sheet.columns(range(opened.sheet.width)):
                    yield padding.HeldColumn(cells, opened.container)

    def _open(self, symbol: str) -> Opened:
        if symbol not in self._opened:
            self._opened[symbol] = open_table(self._tables[symbol], self._options)
        opened = self._opened[symbol]
        return replace(opened, sheet=copy(opened.sheet))  # reading moves a sheet past its header

    def _judge_by_others(self, symbol: str, sheet: DelimitedSheet) -> FirstRow:
        """Judge a first row by the other tables: tables that join share a column's name, or its values."""
        others = list(self._tops(without=symbol))
        cells = {cell.casefold() for cell in sheet.sample[0] if cell}
        names = {name.casefold() for _, verdict, rows in others if verdict is FirstRow.HEADER for name in rows[0]}
        values = {cell.casefold() for _, _, rows in others for row in rows[1:] for cell in row}
        if cells.isdisjoint(names) != cells.isdisjoint(values):
            return FirstRow.DATA if cells.isdisjoint(names) else FirstRow.HEADER
        # The option holds for every text file, so an answer that is wrong for another file is not offered.
        plain = {verdict: name for name, verdict, _ in others if verdict is not FirstRow.DOUBT and name is not None}
        if not plain:
            return FirstRow.DOUBT
        doubt = f"line {sheet.sample_lines[0]} may be a header or data: {listing(sheet.sample[0])}"
        if FirstRow.DATA in plain:
            doubt += f". {quoted(plain[FirstRow.DATA])} has no header; if this file has one, give every file a header"
        else:
            doubt += f". {quoted(plain[FirstRow.HEADER])} has a header; if this file lacks one, add a line of names"
        if len(plain) > 1:
            raise sheet.error(doubt)
        raise sheet.question(doubt, titles.AS_DATA if FirstRow.DATA in plain else headers.AS_HEADER)

    def _tops(self, without: str) -> Iterator[tuple[str | None, FirstRow, list[Row]]]:
        """Give each other table's name if it is text, the verdict on its first row, and its first rows."""
        for symbol in self._tables:
            with suppress(InputError):  # a table that cannot be read is no evidence, and may not be needed
                sheet = self._open(symbol).sheet
                if symbol == without or not sheet.sample:
                    continue
                if isinstance(sheet, DelimitedSheet):
                    titles.skip_title(sheet, ())
                    yield symbol, headers.judge_table(sheet), sheet.sample
                else:
                    yield None, FirstRow.HEADER, [sheet.names, *sheet.sample]


def _is_named_as_text(table: object) -> bool:
    is_path = isinstance(table, str | os.PathLike)
    return is_path and str(table).lower().removesuffix(".gz").endswith(_TEXT_ENDINGS)
