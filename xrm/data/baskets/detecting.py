"""Settling how a sheet is laid out. Only what is plain is settled; otherwise the error lists the options to add."""

from dataclasses import replace
from typing import NoReturn

from xrm.base.messages import quoted
from xrm.data.baskets.options import BasketOptions, Layout
from xrm.data.tables import clues, headers, separators
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.opening import Opened
from xrm.data.tables.sheet import FrameSheet, Sheet, flag, listing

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
    header, rows = options.header, sheet.sample
    if header is None and rows:
        header = bool(wanted) or headers.is_plain_header(rows[0], rows[1:])
        if not header and options.layout in ("onehot", "table"):
            header = headers.heads_a_table(sheet)
        if not header and options.skip_rows is None:
            headers.doubt_title(sheet)
        if not header:
            headers.doubt_header(sheet, is_layout_open=not (options.layout or options.id or options.item))
    skipped = sheet.skipped
    if header:
        sheet.take_header()
        if options.header is None:
            headers.refuse_trimmings(sheet)
        if sheet.separator == " " and options.separator is None and len(sheet.header or ()) == 1 < sheet.width:
            choices = ("--separator space", "each word is an item"), ("--separator ,", "each line is one item")
            raise sheet.question("there is one column, with spaces in it", *choices)
    elif sheet.starts_with_empty_cells and clues.are_row_numbers(clues.column(rows, 0)):
        options = replace(options, ignore=options.ignore or ("1",))
    return replace(options, header=bool(header), skip_rows=skipped or None)


class _Layouts:
    def __init__(self, sheet: Sheet, options: BasketOptions, is_trusted: bool, *, is_arff: bool) -> None:
        self.sheet, self.options, self.is_trusted, self.is_arff = sheet, options, is_trusted, is_arff
        self.rows, self.names = sheet.sample, sheet.names
        self.used = used_columns(sheet, options)
        self.indexes: list[str] = []
        self.may_be_long = bool(options.id)
        self._set_labels_aside()

    def _set_labels_aside(self) -> None:
        """A frame's index holds no items. It names the baskets, unless the user or a column does."""
        options = self.options
        labels = [n for n in self.used if self.names[n] in self.sheet.labels and not options.column]
        names, rest = tuple(self.names[n] for n in labels), [n for n in self.used if n not in labels]
        if not labels or not (rest or options.item) or any(map(clues.names_an_item, names)):
            return
        self.used, ids = rest, clues.column(self.rows, labels[0])
        is_named_so = any(name != "index" and clues.names_an_id(name) for name in names)
        if options.id or self._names_id_and_item() or (options.item and rest and not is_named_so):
            self.options = replace(options, ignore=(*options.ignore, *names))
            return
        self.options = replace(options, id=names)
        self.may_be_long = len(set(ids)) < len(ids) and (is_named_so or not clues.are_dates(ids))

    def settle(self) -> BasketOptions:
        options, sheet = self.options, self.sheet
        is_long = options.item or (self.may_be_long and len(self.used) == 1 and not self._list_columns())
        layout = options.layout or ("long" if is_long else "onehot" if options.quantities else None)
        if options.item and layout != "long":
            raise sheet.error(f"--item belongs to --layout long, not {layout}")
        if layout is None and self._names_id_and_item():
            layout = "long"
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
        if layout == "baskets" and not options.missing and (mark := clues.padding(self.rows) if self.rows else None):
            self.options = replace(self.options, missing=(mark,))
        if layout == "baskets" and not self.is_trusted:
            self._doubt_baskets(is_stated=options.layout is not None)
        return self.options

    def _names_id_and_item(self) -> bool:
        names = [self.names[position] for position in self.used]
        is_pair = len(names) == 2 and not self._list_columns()
        return is_pair and any(clues.names_an_id(a) and clues.names_an_item(b) for a, b in (names, names[::-1]))

    def _list_columns(self) -> list[str]:
        columns = self.sheet.columns(self.used) if isinstance(self.sheet, FrameSheet) else []
        return [self.names[n] for n, column in zip(self.used, columns, strict=False) if column.dtype.is_nested()]

    @property
    def _is_wider_than_header(self) -> bool:
        return self.sheet.header is not None and self.sheet.width > len(self.sheet.header)

    def _ignore(self, position: int) -> None:
        self.used.remove(position)
        self.indexes.append(self.names[position])
        self.options = replace(self.options, ignore=(*self.options.ignore, self.names[position]))

    def _drop_index(self) -> None:
        """Leave out a column that plainly just numbers or names the rows: the first, or one without a name."""
        header = self.sheet.header
        if header and len(header) == 1:  # then it names the baskets
            return
        for position in [n for n in self.used if n == 0 or (header and not "".join(header[n : n + 1]))]:
            cells, others = clues.column(self.rows, position), [n for n in self.used if n != position]
            if not others or len(set(cells)) < max(len(cells), 0.9 * len(self.rows)):
                continue
            if header:
                is_named_so = clues.names_an_id("".join(header[position : position + 1]))
                are_names = clues.are_row_numbers(cells) or (len(cells) > 2 and not all(map(clues.is_number, cells)))
                is_index = is_named_so or (
                    self.options.layout != "table" and are_names and clues.are_flags(self.rows, others)
                )
            else:
                is_index = clues.are_row_numbers(cells) and not all(map(clues.is_number, clues.column(self.rows, 1)))
            if is_index:
                self._ignore(position)

    def _plain_layout(self) -> Layout:
        sheet, names = self.sheet, [self.names[position] for position in self.used]
        if lists := self._list_columns():
            if len(lists) > 1 or not all(clues.names_an_id(name) for name in names if name not in lists):
                choices = ((f"--layout baskets {flag('column', name)}", "it holds the baskets") for name in lists)
                raise sheet.question("a column holds lists", *choices)
            self.options = replace(self.options, column=tuple(lists))
            return "baskets"
        if sheet.header is None:
            return "baskets"
        if clues.are_flags(self.rows, self.used):
            return "onehot"
        titles = [name for name in sheet.header if name and name not in (*self.options.ignore, *sheet.labels)]
        is_one_list = len(titles) == 1 and headers.names_columns(titles)
        if is_one_list or (clues.are_numbered_slots(names) and not self._has_attributes()):
            return "baskets"
        if self.is_arff:
            return "table"
        return self._ask_for_layout(f"the columns are {listing(names)}, which can be read in more than one way")

    def _has_attributes(self) -> bool:
        """Whether numbered columns are variables, such as q1, q2, q3, and not just places for items."""
        rows = [[row[n] for n in self.used if n < len(row)] for row in self.rows]
        return not clues.names_an_item(self.names[self.used[0]].rstrip("0123456789")) and clues.is_rectangular(rows)

    def _ask_for_layout(self, doubt: str) -> NoReturn:
        cells = {self.names[n]: clues.column(self.rows, n) for n in self.used}
        dates = [name for name in cells if clues.are_dates(cells[name])]
        unflagged = [name for name in cells if not set(map(str.casefold, cells[name])) <= clues.SET | clues.UNSET]
        header = " --no-header" if self.sheet.header is None else ""

        def ignoring(names: list[str]) -> str:
            return "".join(" " + flag("ignore", name) for name in names)

        choices = []
        if not self._is_wider_than_header:
            choices += self._long_choices(cells, dates)
            choices.append(
                (f"--layout table{header}{ignoring(dates)}", "each row is a case, and its items are column=value")
            )
        uncounted = [name for name in cells if not all(map(clues.is_number, cells[name]))]
        if self.sheet.header and len(uncounted) < len(cells) / 2 <= len(unflagged):
            choices.append((f"--quantities{ignoring(uncounted)}", "columns are items, and cells say how many"))
        if len(unflagged) < len(cells) / 2:
            choices.append((f"--layout onehot{header}{ignoring(unflagged)}", "columns are items, set or not"))
        as_baskets = f"--layout baskets{header or ' --header'}{ignoring(self.indexes + dates)}"
        raise self.sheet.question(doubt, *choices, (as_baskets, "each row is a basket, and its cells are items"))

    def _long_choices(self, cells: dict[str, list[str]], dates: list[str]) -> list[tuple[str, str]]:
        names = [*self.indexes, *cells]
        numeric = [name for name in cells if all(map(clues.is_number, cells[name]))]
        guess = numeric[0] if self.sheet.header is None and numeric and not clues.are_ids(self.rows) else names[0]
        id = next(filter(clues.names_an_id, names), guess)
        others = [name for name in cells if name != id and name not in dates]
        if not others:
            return []
        texts = [name for name in others if name not in numeric] or others
        name = next(filter(clues.names_an_item, [*reversed(texts), *others]), texts[-1])
        ids = " ".join(flag("id", name) for name in self.options.id or [id])
        item = flag("item", name) + (f" {flag('split', mark)}" if (mark := clues.list_mark(cells[name])) else "")
        choices = [(f"{ids} {item}", f"each row is one item of the basket that {quoted(id)} names")]
        if dates and id not in dates:
            choices.append((f"{ids} {flag('id', dates[0])} {item}", "the date also tells baskets apart"))
        return choices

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
        if options.split:
            self._doubt_brackets([self.sheet.find(options.item)])
        return options

    def _doubt_dates(self) -> None:
        lasts = [row[-1] for row in self.rows[:40]]
        if self.options.layout == "baskets" and not clues.is_rectangular(self.rows) and clues.are_dates(lasts):
            doubt = f"lines end in dates, such as {quoted(lasts[0])}, that no one column holds; remove them, or"
            raise self.sheet.error(f"{doubt} add {_EVERY_LINE[0]} if they are items")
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
        is_plural = self.sheet.header is not None and self.names[positions[0]].casefold().endswith("s")
        if not self.options.split and (mark := clues.list_mark(cells, ",;| " if is_plural else ",;|")):
            whole = flag("item", self.names[positions[0]]) if self.options.layout == "long" else "--layout baskets"
            whole += " --header" if self.sheet.header else " --no-header"
            doubt = f"cells such as {quoted(next(cell for cell in cells if mark in cell))} may be lists of items"
            raise self.sheet.question(doubt, (flag("split", mark), "they are"), (whole, "each cell is one item"))

    def _doubt_brackets(self, positions: list[int]) -> None:
        lines = ["".join(row[n] for n in positions if n < len(row)) for row in self.rows[:40]]
        if self.options.trim is None and lines and all(line[:1] + line[-1:] in ("[]", "{}") for line in lines):
            choices = (
                (flag("trim", "[]{}'\""), "the brackets and quotes are no part of the items"),
                ("--trim ''", "they are"),
            )
            raise self.sheet.question("the baskets stand in brackets", *choices)

    def _doubt_baskets(self, *, is_stated: bool) -> None:
        rows = self.rows[:400]
        if len(self.used) == 1:
            self._doubt_lists(self.used)
        self._doubt_brackets(self.used)
        if any(row[-2:] == ["-1", "-2"] for row in rows):
            raise self.sheet.question("lines that end in -1 -2 are SPMF sequences, not baskets", _EVERY_LINE)
        if is_stated or self.sheet.header is not None or self.used[0] != 0:
            return
        is_table = clues.is_rectangular(rows) and len(rows) > 2 and self.sheet.width > 1
        is_long = self.sheet.width == 2 and (clues.are_runs(rows) or clues.are_ids([row[::-1] for row in rows]))
        are_flags = len(rows) >= 8 and all(cell in ("0", "1") for row in rows for cell in row)
        if is_table and (
            clues.repeats_inside_rows(rows) or is_long or are_flags or clues.has_numeric_fields(rows[:40])
        ):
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
