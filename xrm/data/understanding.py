"""Settling how a sheet is laid out. Only what is plain is settled; otherwise the error lists the options to add."""

from dataclasses import replace
from typing import NoReturn

from xrm.data import clues, headers, separators
from xrm.data.containers import Opened
from xrm.data.delimited import DelimitedSheet
from xrm.data.options import BasketOptions, Layout
from xrm.data.sheet import FrameSheet, Sheet, flag, listing
from xrm.wording import quoted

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
            options = replace(options, separator=separators.NAMES.get(sheet.separator, sheet.separator))
    if not sheet.width:
        return replace(options, layout="baskets", id=(), item=None, column=(), ignore=())
    return _Layouts(sheet, options, is_trusted, is_arff=opened.kind == "arff").settle()


def _settle_top(sheet: DelimitedSheet, options: BasketOptions) -> BasketOptions:
    named = (*options.id, *options.column, *options.ignore, *filter(None, [options.item]))
    wanted = [name for name in named if not name.isdecimal()]
    if options.skip_rows is None and options.header is not False:
        headers.skip_title(sheet, wanted)
    header, rows, are_baskets = options.header, sheet.sample, options.layout == "baskets"
    if header is None and rows:
        has_names = options.layout in ("onehot", "table") and not clues.are_flags(rows[:1], range(len(rows[0])))
        header = bool(wanted) or has_names or headers.is_plain_header(rows[0], rows[1:])
        if not header and options.skip_rows is None:
            headers.doubt_title(sheet)
        if not header:
            headers.doubt_header(sheet, are_baskets=are_baskets)
    skipped = sheet.skipped
    if header:
        sheet.take_header()
        headers.refuse_trimmings(sheet)
    elif sheet.starts_with_empty_cells and clues.are_row_numbers(clues.column(rows, 0)):
        options = replace(options, ignore=options.ignore or ("1",))
    return replace(options, header=bool(header), skip_rows=skipped or None)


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
        """Leave out a column that plainly just numbers or names the rows: the first, or one without a name."""
        header = self.sheet.header
        for position in [n for n in self.used if n == 0 or (header and not "".join(header[n : n + 1]))]:
            cells, others = clues.column(self.rows, position), [n for n in self.used if n != position]
            if not others or len(set(cells)) < max(len(cells), 0.9 * len(self.rows)):
                continue
            if header:
                is_named_so = clues.names_an_id("".join(header[position : position + 1]))
                is_index = is_named_so or (clues.are_flags(self.rows, others) and len(cells) > 2)
            else:
                is_index = clues.are_row_numbers(cells) and not all(map(clues.is_number, clues.column(self.rows, 1)))
            if is_index and not clues.are_flags(self.rows, [position]):
                self._ignore(position)

    def _plain_layout(self) -> Layout:
        sheet, names = self.sheet, [self.names[position] for position in self.used]
        columns = sheet.columns(self.used) if isinstance(sheet, FrameSheet) else []
        if lists := [name for name, column in zip(names, columns, strict=False) if column.dtype.is_nested()]:
            if len(lists) > 1 or not all(clues.names_an_id(name) for name in names if name not in lists):
                choices = ((f"--layout baskets {flag('column', name)}", "it holds the baskets") for name in lists)
                raise sheet.question("a column holds lists", *choices)
            self.options = replace(self.options, column=tuple(lists))
            return "baskets"
        if sheet.header is None:
            return "baskets"
        if clues.are_flags(self.rows, self.used):
            return "onehot"
        is_one_item = len(names) == 1 and clues.names_an_item(names[0])
        if is_one_item or (clues.are_numbered_slots(names) and not self._has_attributes()):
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
        ids = " ".join(flag("id", name) for name in self.options.id or [id])
        no_dates = "".join(" " + flag("ignore", name) for name in dates)
        choices = [(f"{ids} {flag('item', item)}", f"each row is one item of the basket that {quoted(id)} names")]
        if dates and id not in dates:
            choices.append((f"{ids} {flag('id', dates[0])} {flag('item', item)}", "the date also tells baskets apart"))
        choices.append((f"--layout table{no_dates}", "each row is a case, and its items are column=value"))
        others = [
            self.names[n]
            for n in self.used
            if not {c.casefold() for c in clues.column(rows, n)} <= clues.SET | clues.UNSET
        ]
        if len(others) < len(names) / 2:
            choices.append(
                ("--layout onehot" + "".join(" " + flag("ignore", n) for n in others), "columns are items, set or not")
            )
        header = "--no-header" if self.sheet.header is None else "--header"
        choices.append((f"--layout baskets {header}{no_dates}", "each row is a basket, and its cells are items"))
        raise self.sheet.question(doubt, *choices)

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
                raise self.sheet.question(doubt, (flag("ignore", name), "they are not items"), (keep, "they are"))

    def _doubt_lists(self, positions: list[int]) -> None:
        cells = [cell for position in positions for cell in clues.column(self.rows, position)]
        for mark in () if self.options.split else ",;|":
            if sum(mark in cell for cell in cells) > 0.3 * len(cells):
                whole = flag("item", self.names[positions[0]]) if self.options.layout == "long" else "--layout baskets"
                whole += " --header" if self.sheet.header else " --no-header"
                doubt = f"cells such as {quoted(next(cell for cell in cells if mark in cell))} may be lists of items"
                raise self.sheet.question(doubt, (flag("split", mark), "they are"), (whole, "each cell is one item"))

    def _doubt_baskets(self, *, is_stated: bool) -> None:
        rows = self.rows[:400]
        if len(self.used) == 1:
            self._doubt_lists(self.used)
        if any(row[-2:] == ["-1", "-2"] for row in rows):
            raise self.sheet.question("lines that end in -1 -2 are SPMF sequences, not baskets", _EVERY_LINE)
        if is_stated or self.sheet.header is not None or self.used[0] != 0:
            return
        is_table = clues.is_rectangular(rows) and len(rows) > 2 and self.sheet.width > 1
        is_long = clues.are_runs(rows) and self.sheet.width == 2
        if is_table and (clues.repeats_inside_rows(rows) or is_long):
            self._ask_for_layout("there is no header, yet the rows look like a table's")
        is_numbered = len(rows) >= 8 and self.sheet.width > 1 and clues.are_row_numbers(clues.column(rows, 0))
        if is_numbered or clues.are_ids(rows):
            if is_table:
                self._ask_for_layout(f"the first column may hold ids, such as {quoted(rows[0][0])}")
            doubt = f"the first cell of each line may be an id, such as {quoted(rows[0][0])}"
            raise self.sheet.question(doubt, ("--ignore 1", "it is not an item"), _EVERY_LINE)


def used_columns(sheet: Sheet, options: BasketOptions) -> list[int]:
    """The columns that no option sets aside."""
    aside = {sheet.find(name) for name in (*options.ignore, *options.id, *filter(None, [options.item]))}
    chosen = dict.fromkeys(map(sheet.find, options.column)) if options.column else range(sheet.width)
    return [position for position in chosen if position not in aside]
