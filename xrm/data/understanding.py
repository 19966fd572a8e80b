"""Settling how a sheet is laid out. Only what is plain is settled; otherwise the error lists the options to add."""

import shlex
from dataclasses import replace
from typing import NoReturn

from xrm.data import clues
from xrm.data.containers import Opened
from xrm.data.delimited import SEPARATOR_NAMES, DelimitedSheet
from xrm.data.options import BasketOptions, Layout
from xrm.data.sheet import FrameSheet, Row, Sheet, listing
from xrm.wording import printable, quoted

_EVERY_LINE = "--layout baskets --no-header", "every line is a basket, and every cell an item"


def understand(opened: Opened, options: BasketOptions) -> BasketOptions:
    """The options with nothing left open, so that they read any later file the same way. Moves past a header."""
    sheet = opened.sheet
    if opened.kind in ("lists", "spmf"):
        if options.layout not in (None, "baskets") or options.id or options.item or options.column or options.ignore:
            raise sheet.error("these are baskets already, so the options for columns and layouts do not apply")
        return replace(options, layout="baskets")
    is_trusted = options.layout == "baskets" and options.header is not None
    if isinstance(sheet, DelimitedSheet):
        options = _settle_top(sheet, options)
        if opened.kind == "text":
            options = replace(options, separator=SEPARATOR_NAMES.get(sheet.separator, sheet.separator))
    if not sheet.width:
        return replace(options, layout="baskets", id=(), item=None, column=(), ignore=())
    return _Layouts(sheet, options, is_trusted, is_arff=opened.kind == "arff").settle()


def _ask(sheet: Sheet, doubt: str, *choices: tuple[str, str]) -> NoReturn:
    width = max(len(flags) for flags, _ in choices)
    lines = "".join(f"\n  {flags.ljust(width)}   if {meaning}" for flags, meaning in choices)
    raise sheet.error(f"{doubt}. Add one of:{lines}")


def _flag(name: str, value: str) -> str:
    return f"--{name} {shlex.quote(printable(value))}"


def skip_title(sheet: DelimitedSheet, wanted: tuple[str, ...] = ()) -> None:
    """Pass over short lines that stand above what is plainly a header."""
    rows = sheet.sample
    for top in range(1, min(len(rows) - 1, 12)):
        above = max(sum(map(bool, row)) for row in rows[:top])
        is_named = bool(wanted) and {name.casefold() for name in wanted} <= {cell.casefold() for cell in rows[top]}
        if above < len(rows[top]) and above <= 2 and (is_named or _is_plain_header(rows[top], rows[top + 1 :])):
            sheet.skip_to(top)
            return


def _is_plain_header(first: Row, rest: list[Row]) -> bool:
    """Whether the row's words name columns, or the cells below it are of another kind."""
    names = [cell for cell in first if cell]
    below = {cell for row in rest for cell in row}
    if not rest or len(set(names)) < len(names) or clues.are_dates(names):
        return False
    if clues.are_flags(rest, range(1, len(first))) and not clues.are_flags([first], range(1, len(first))):
        return max(map(len, rest)) <= len(first) and (
            not all(map(clues.is_number, names)) or clues.repeats_inside_rows(rest)
        )
    if not below.isdisjoint(names):
        return False
    if slots := next((each for each in (names, names[1:], names[2:]) if clues.are_numbered_slots(each)), None):
        stem = slots[0].rstrip("0123456789")
        return not any(cell.rstrip("0123456789") == stem for row in rest for cell in row[len(first) - len(slots) :])
    if any(map(clues.is_number, names)):
        return False
    if any(map(clues.names_an_item, names)) or (len(first) > 1 and clues.names_an_id(first[0])):
        return True
    if max(map(len, rest)) > len(first):
        return False
    typed = (cells for n in range(len(first)) if len(cells := clues.column(rest, n)) > 0.9 * len(rest))
    has_typed_column = any(all(map(clues.is_number, cells)) or clues.are_dates(cells) for cells in typed)
    return len(first) > 1 and (
        has_typed_column or (clues.is_rectangular(rest) and len(rest) >= 8 and _has_own_values(rest))
    )


def _has_own_values(rows: list[Row]) -> bool:
    """Whether values recur in their own column, as attributes do."""
    return all(len(set(cells := clues.column(rows, n))) < len(cells) for n in range(len(rows[0])))


def _settle_top(sheet: DelimitedSheet, options: BasketOptions) -> BasketOptions:
    named = (*options.id, *options.column, *options.ignore, *filter(None, [options.item]))
    wanted = tuple(name for name in named if not name.isdecimal())
    if options.skip_rows is None and options.header is not False:
        skip_title(sheet, wanted)
    header, rows = options.header, sheet.sample
    if header is None and rows:
        if wanted or (options.layout in ("onehot", "table") and not clues.are_flags(rows[:1], range(len(rows[0])))):
            header = True
        else:
            header = _is_plain_header(rows[0], rows[1:])
        if options.layout == "baskets" and header and clues.is_rectangular(rows) and not _names_columns(rows[0]):
            header = False  # the user says that these are baskets, and only their shape says otherwise
        if not header:
            _doubt_first_row(sheet, options)
    skipped = sheet.skipped
    if header:
        sheet.take_header()
    elif sheet.starts_with_empty_cells and clues.are_row_numbers(clues.column(rows, 0)):
        options = replace(options, ignore=options.ignore or ("1",))
    return replace(options, header=bool(header), skip_rows=skipped or None)


def _names_columns(row: Row) -> bool:
    return (
        any(map(clues.names_an_item, row))
        or clues.names_an_id(row[0])
        or clues.are_numbered_slots(row[-2:])
        or clues.are_numbered_slots(row)
    )


def _doubt_first_row(sheet: DelimitedSheet, options: BasketOptions) -> None:
    rows, lines = sheet.sample, sheet.sample_lines
    first, novelty = rows[0], clues.Novelty(rows[:400])
    if (
        len(rows) < 3
        or all(map(clues.is_number, filter(None, first)))
        or not novelty.is_novel([c for c in first if not clues.is_number(c)])
    ):
        return
    as_data = "--no-header", "it is data like the other lines"
    top = next((n for n, row in enumerate(rows) if not novelty.is_novel(row)), 1) or 1
    is_set_apart = (
        any(lines[n + 1] > lines[n] + 1 for n in range(min(top, len(rows) - 1)))
        and lines[-1] - lines[0] < 1.5 * len(rows) + 2
    )
    is_wordy = len(first) == 1 and len(first[0].split()) > 1
    among_numbers = all(clues.is_number(cell) for row in rows[top : top + 50] for cell in row if cell) and top < len(
        rows
    )
    is_title = first[0].startswith("#") and not rows[-1][0].startswith("#")
    if options.skip_rows is None and (
        is_title
        or among_numbers
        or (is_set_apart and (is_wordy or novelty.is_rare(top)))
        or (is_wordy and len(first[0].split()) > 2 and novelty.is_rare(top))
    ):
        skip = f"--skip-rows {lines[min(top, len(rows) - 1)] - 1}", "it is a title"
        _ask(sheet, f"line {lines[0]}, {quoted(' '.join(first))}, may be a title", skip, as_data)
    is_wide = len(first) >= max(map(len, rows)) > 1
    if is_wide and (
        novelty.is_rare(1)
        or (options.layout != "baskets" and clues.is_rectangular(rows) and not all(map(novelty.is_novel, rows)))
    ):
        choices = [("--header", "it names the columns"), as_data]
        if options.layout is None:
            choices[:1] = [
                ("--header --layout baskets", "it is a header above baskets"),
                ("--header --layout table", "it names attributes"),
            ]
            choices.append(
                (f"--layout long {_flag('id', first[0])} {_flag('item', first[-1])}", "each line is one item")
            )
        _ask(sheet, f"line {lines[0]} may be a header: {listing(first)}", *choices)


class _Layouts:
    def __init__(self, sheet: Sheet, options: BasketOptions, is_trusted: bool, *, is_arff: bool) -> None:
        self.sheet, self.options, self.is_trusted, self.is_arff = sheet, options, is_trusted, is_arff
        self.rows, self.names = sheet.sample, sheet.names
        self.used = used_columns(sheet, options)

    def settle(self) -> BasketOptions:
        options, sheet = self.options, self.sheet
        layout = options.layout or ("long" if options.item or (options.id and len(self.used) == 1) else None)
        if options.item and layout != "long":
            raise sheet.error(f"--item belongs to --layout long, not {layout}")
        if layout != "long" and not options.column and not self.is_trusted:
            self._drop_index()
        layout = layout or self._plain_layout()
        if (options.bins or options.cuts) and layout != "table":
            raise sheet.error(f"--bins and --cuts belong to --layout table, not {layout}")
        self.options = replace(self.options, layout=layout)
        if layout == "long":
            return self._long()
        if not self.used:
            raise sheet.error("no column is left to take items from")
        if not options.column and not self.is_trusted:
            self._doubt_dates()
        if layout == "baskets" and not self.is_trusted:
            self._doubt_baskets(is_stated=options.layout is not None)
        return self.options

    def _ignore(self, position: int) -> None:
        self.used.remove(position)
        self.options = replace(self.options, ignore=(*self.options.ignore, self.names[position]))

    def _drop_index(self) -> None:
        """Leave out a first column that plainly just numbers or names the rows."""
        if self.used[:1] != [0] or len(self.used) < 2:
            return
        cells, header = clues.column(self.rows, 0), self.sheet.header
        if len(set(cells)) < len(self.rows) or clues.are_flags(self.rows, [0]):
            return
        if header:
            is_index = clues.names_an_id(header[0]) or (clues.are_flags(self.rows, self.used[1:]) and len(cells) > 2)
        else:
            is_index = clues.are_row_numbers(cells) and clues.are_ids(self.rows)
        if is_index:
            self._ignore(0)

    def _plain_layout(self) -> Layout:
        sheet, names = self.sheet, [self.names[position] for position in self.used]
        if isinstance(sheet, FrameSheet) and any(column.dtype.is_nested() for column in sheet.columns(self.used)):
            lists = [
                name for name, column in zip(names, sheet.columns(self.used), strict=True) if column.dtype.is_nested()
            ]
            if len(names) > 1 and not (len(lists) == 1 and all(clues.names_an_id(n) for n in names if n != lists[0])):
                _ask(
                    sheet,
                    "a column holds lists",
                    *((f"--layout baskets {_flag('column', n)}", "it holds the baskets") for n in lists),
                )
            self.options = replace(self.options, column=tuple(lists))
            return "baskets"
        if sheet.header is None:
            return "baskets"
        if clues.are_flags(self.rows, self.used):
            return "onehot"
        if (clues.are_numbered_slots(names) and not self._has_attributes()) or (
            len(names) == 1 and clues.names_an_item(names[0])
        ):
            return "baskets"
        if self.is_arff:
            return "table"
        if len(names) == 2 and any(clues.names_an_id(a) and clues.names_an_item(b) for a, b in (names, names[::-1])):
            return "long"
        return self._ask_for_layout(f"the columns are {listing(names)}, which can be read in more than one way")

    def _has_attributes(self) -> bool:
        """Whether numbered columns are variables, such as q1, q2, q3, and not just places for items."""
        rows = [[row[n] for n in self.used if n < len(row)] for row in self.rows]
        return not clues.names_an_item(self.names[self.used[0]].rstrip("0123456789")) and clues.is_rectangular(rows)

    def _ask_for_layout(self, doubt: str) -> NoReturn:
        names, rows = [self.names[position] for position in self.used], self.rows
        dates = [self.names[n] for n in self.used if clues.are_dates(clues.column(rows, n))]
        texts = [self.names[n] for n in self.used if not all(map(clues.is_number, clues.column(rows, n)))]
        id = next(filter(clues.names_an_id, names), names[0])
        items = [name for name in texts if name != id and name not in dates] or names[-1:]
        item = next(filter(clues.names_an_item, [*reversed(items), *names]), items[-1])
        ids = " ".join(_flag("id", name) for name in self.options.id or [id])
        no_dates = "".join(" " + _flag("ignore", name) for name in dates)
        choices = [(f"{ids} {_flag('item', item)}", f"each row is one item of the basket that {quoted(id)} names")]
        if dates and id not in dates:
            choices.append(
                (f"{ids} {_flag('id', dates[0])} {_flag('item', item)}", "the date also tells baskets apart")
            )
        choices.append((f"--layout table{no_dates}", "each row is a case, and its items are column=value"))
        others = [
            self.names[n]
            for n in self.used
            if not {c.casefold() for c in clues.column(rows, n)} <= clues.SET | clues.UNSET
        ]
        if len(others) < len(names) / 2:
            choices.append(
                ("--layout onehot" + "".join(" " + _flag("ignore", n) for n in others), "columns are items, set or not")
            )
        header = "--no-header" if self.sheet.header is None else "--header"
        choices.append((f"--layout baskets {header}{no_dates}", "each row is a basket, and its cells are items"))
        _ask(self.sheet, doubt, *choices)

    def _long(self) -> BasketOptions:
        options, free = self.options, [self.names[position] for position in self.used]
        if not options.id and not options.item and len(free) == 2:
            id, item = free[::-1] if clues.names_an_item(free[0]) or clues.names_an_id(free[1]) else free
            options = replace(options, id=(id,), item=item)
        elif len(free) == 1 and bool(options.id) != bool(options.item):
            options = replace(options, id=options.id or tuple(free), item=options.item or free[0])
        elif not (options.id and options.item):
            raise self.sheet.error(f"the long layout needs --id and --item; the columns are {listing(self.names)}")
        assert options.item
        if not self.options.item:
            self._doubt_lists([self.sheet.find(options.item)])
        return options

    def _doubt_dates(self) -> None:
        for position in self.used[:200]:
            cells, name = clues.column(self.rows[:40], position), self.names[position]
            if clues.are_dates(cells):
                if self.options.layout == "baskets" and clues.is_rectangular(self.rows) and self.sheet.header is None:
                    self._ask_for_layout(f"column {name} holds dates, such as {quoted(cells[0])}")
                header = "--no-header" if self.sheet.header is None else "--header"
                keep = f"--layout baskets {header}" if self.options.layout == "baskets" else "--column NAME ..."
                doubt = f"the column {quoted(name)} holds dates, such as {quoted(cells[0])}"
                _ask(self.sheet, doubt, (_flag("ignore", name), "they are not items"), (keep, "they are"))

    def _doubt_lists(self, positions: list[int]) -> None:
        cells = [cell for position in positions for cell in clues.column(self.rows, position)]
        for mark in () if self.options.split else ",;|":
            if sum(mark in cell for cell in cells) > 0.3 * len(cells):
                whole = _flag("item", self.names[positions[0]]) if self.options.layout == "long" else "--layout baskets"
                whole += " --header" if self.sheet.header else " --no-header"
                doubt = f"cells such as {quoted(next(cell for cell in cells if mark in cell))} may be lists of items"
                _ask(self.sheet, doubt, (_flag("split", mark), "they are"), (whole, "each cell is one item"))

    def _doubt_baskets(self, *, is_stated: bool) -> None:
        rows = self.rows[:400]
        if len(self.used) == 1:
            self._doubt_lists(self.used)
        if any(row[-2:] == ["-1", "-2"] for row in rows):
            _ask(self.sheet, "lines that end in -1 -2 are SPMF sequences, not baskets", _EVERY_LINE)
        if is_stated or self.sheet.header is not None or self.used[0] != 0:
            return
        is_table = clues.is_rectangular(rows) and len(rows) > 2 and self.sheet.width > 1
        is_long = clues.are_runs(rows) and self.sheet.width == 2
        if is_table and (clues.repeats_inside_rows(rows) or is_long):
            self._ask_for_layout("there is no header, yet the rows look like a table's")
        if clues.are_ids(rows):
            if is_table:
                self._ask_for_layout(f"the first column may hold ids, such as {quoted(rows[0][0])}")
            doubt = f"the first cell of each line may be an id, such as {quoted(rows[0][0])}"
            _ask(self.sheet, doubt, ("--ignore 1", "it is not an item"), _EVERY_LINE)


def used_columns(sheet: Sheet, options: BasketOptions) -> list[int]:
    """The columns that no option sets aside."""
    aside = {sheet.find(name) for name in (*options.ignore, *options.id, *filter(None, [options.item]))}
    chosen = dict.fromkeys(map(sheet.find, options.column)) if options.column else range(sheet.width)
    return [position for position in chosen if position not in aside]
