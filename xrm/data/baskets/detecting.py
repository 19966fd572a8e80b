"""Settling how a sheet is laid out. Only what is plain is settled; anything else is raised as a question."""

from dataclasses import replace
from functools import partial

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.data.baskets import doubts
from xrm.data.baskets.candidates import ranked_offers
from xrm.data.baskets.columns import index_columns, list_columns, named_columns, used_columns
from xrm.data.baskets.options import BasketOptions, Layout
from xrm.data.baskets.results import refuse_results
from xrm.data.tables import clues, first_rows, headers, naming, separators
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.opening import Opened
from xrm.data.tables.row_conditions import RowCondition
from xrm.data.tables.sheet import Sheet, listing
from xrm.errors import Ambiguous, Offer


def understand(opened: Opened, options: BasketOptions) -> BasketOptions:
    """Give the options with nothing left open, so that they read any later file the same way.

    The sheet is moved past its title and header.
    """
    sheet = opened.sheet
    if not (options.column or options.item or _leaves_nothing_to_ask(options)):
        refuse_results(sheet)
    if opened.kind in ("lists", "spmf"):
        if options.layout not in (None, "baskets") or named_columns(options) or options.rows:
            raise sheet.error("these are baskets already, so the options for columns and layouts do not apply")
        return replace(options, layout="baskets")
    given = options
    if isinstance(sheet, DelimitedSheet):
        options = _settle_top(sheet, options)
        if opened.kind == "text":
            options = replace(options, separator=separators.NAMES.get(sheet.separator, sheet.separator))
    if not sheet.width:
        return replace(options, layout="baskets", id=(), item=None, column=(), ignore=(), category=())
    return _Detection(sheet, given, options, is_arff=opened.kind == "arff").settle()


def _leaves_nothing_to_ask(given: BasketOptions) -> bool:
    return given.layout == "baskets" and given.header is not None


def _settle_top(sheet: DelimitedSheet, options: BasketOptions) -> BasketOptions:
    names = named_columns(options) + [name for each in options.rows for name in RowCondition(each).columns]
    judge: headers.Judge
    if not all(map(str.isdecimal, names)):
        judge = headers.expect_header
    elif options.layout in ("onehot", "table") or options.quantities:
        judge = headers.judge_named_columns
    else:
        is_layout_open = not (options.layout or options.id or options.item)
        judge = partial(headers.judge_baskets, options=options, is_layout_open=is_layout_open)
    has_header = headers.settle_header(sheet, options, judge, names)
    has_one_name = len(sheet.header or ()) == 1
    if has_one_name and sheet.width > 1 and options.separator is None and sheet.separator == " ":
        raise sheet.question(
            "there is one column, with spaces in its cells",
            Offer({"separator": "space"}, "each word is an item"),
            Offer({"separator": ","}, "each line is one item"),
        )
    if not has_header and sheet.starts_with_empty_cells and clues.are_row_numbers(clues.column(sheet.sample, 0)):
        options = replace(options, ignore=options.ignore or ("1",))
    return replace(options, header=has_header, skip_rows=sheet.lines_above or None)


class _Detection:
    """Narrows down `options` and the `used` columns, step by step, from the options that were `given`."""

    def __init__(self, sheet: Sheet, given: BasketOptions, options: BasketOptions, *, is_arff: bool) -> None:
        self.sheet = sheet
        self.names = sheet.names
        self.given = given
        self.options = options
        self.is_arff = is_arff
        self.used = used_columns(sheet, options)
        self.indexes: list[int] = []
        self.has_ids_that_may_repeat = bool(options.id)

    def settle(self) -> BasketOptions:
        self._set_labels_aside()
        layout = self._implied_layout()
        may_doubt = not _leaves_nothing_to_ask(self.given)
        if layout != "long" and may_doubt and not self.options.column:
            self.indexes = index_columns(self.sheet, self.used, is_table=layout == "table")
            self._ignore(self.indexes)
        layout = layout or self._plain_layout()
        self.options = replace(self.options, layout=layout)
        if layout == "long":
            return self._settle_long()
        if not self.used:
            raise self.sheet.error("no column is left to take items from")
        if may_doubt and not self.options.column:
            self._doubt_dates()
        if layout == "baskets":
            self._find_padding()
            if may_doubt:
                self._doubt_baskets()
        return self.options

    @property
    def _used_names(self) -> list[str]:
        return [self.names[position] for position in self.used]

    def _ignore(self, positions: list[int]) -> None:
        self.used = [position for position in self.used if position not in positions]
        names = [self.names[position] for position in positions]
        self.options = replace(self.options, ignore=(*self.options.ignore, *names))

    def _set_labels_aside(self) -> None:
        """Take a frame's index out of the items. The index names the baskets, unless the user or a column does."""
        options = self.options
        labels = [position for position in self.used if self.names[position] in self.sheet.labels]
        names = tuple(self.names[position] for position in labels)
        rest = [position for position in self.used if position not in labels]
        if options.column or not labels or not (rest or options.item) or any(map(naming.names_an_item, names)):
            return
        self.used = rest
        is_called_id = any(name != "index" and naming.names_an_id(name) for name in names)
        if options.id or self._has_id_and_item() or (options.item and rest and not is_called_id):
            self._ignore(labels)
            return
        self.options = replace(options, id=names)
        ids = clues.column(self.sheet.sample, labels[0])
        self.has_ids_that_may_repeat = len(set(ids)) < len(ids) and (is_called_id or not clues.are_dates(ids))

    def _has_id_and_item(self) -> bool:
        """Tell whether there are just two columns, with names such as `order` and `item`."""
        names = self._used_names
        if len(names) != 2 or list_columns(self.sheet, self.used):
            return False
        return any(naming.names_an_id(id) and naming.names_an_item(item) for id, item in (names, names[::-1]))

    def _implied_layout(self) -> Layout | None:
        """Give the layout that the options or the columns' names imply."""
        if self.options.layout:
            return self.options.layout
        has_one_plain_column = len(self.used) == 1 and not list_columns(self.sheet, self.used)
        if self.options.item or (self.has_ids_that_may_repeat and has_one_plain_column):
            return "long"
        if self.options.quantities:
            return "onehot"
        return "long" if self._has_id_and_item() else None

    def _plain_layout(self) -> Layout:
        """Give the layout that the cells plainly have, or else ask."""
        sheet = self.sheet
        lists = list_columns(sheet, self.used)
        if lists:
            self._choose_list(lists)
            return "baskets"
        if sheet.header is None:
            return "baskets"
        if clues.are_flags_with_slips(sheet.sample, self.used):  # reading then names the slip's line
            return "onehot"
        titles = [name for name in sheet.header if name and name not in (*self.options.ignore, *sheet.labels)]
        if (len(titles) == 1 and first_rows.names_columns(titles)) or self._has_slots():
            return "baskets"
        if self.is_arff:
            return "table"
        raise self._layout_question(f"the columns are {listing(self._used_names)}, which can be read in several ways")

    def _choose_list(self, lists: list[str]) -> None:
        others = [name for name in self._used_names if name not in lists]
        if len(lists) > 1 or not all(map(naming.names_an_id, others)):
            lists = sorted(lists, key=naming.names_an_item, reverse=True)
            offers = (
                Offer({"layout": "baskets", "column": (name,)}, f"each list in {quoted(name)} is a basket")
                for name in lists
            )
            raise self.sheet.question("a column holds lists", *offers)
        self.options = replace(self.options, column=tuple(lists))

    def _has_slots(self) -> bool:
        """Tell whether the columns are numbered places for items, and not variables such as q1, q2, q3."""
        names = self._used_names
        if not clues.are_numbered_slots(names):
            return False
        rows = [[row[position] for position in self.used if position < len(row)] for row in self.sheet.sample]
        return naming.names_an_item(names[0].rstrip("0123456789")) or not clues.is_rectangular(rows)

    def _layout_question(self, doubt: str) -> Ambiguous:
        return self.sheet.question(doubt, *ranked_offers(self.sheet, self.options, self.used, self.indexes))

    def _settle_long(self) -> BasketOptions:
        is_item_given = self.options.item is not None
        ids, item = self._id_and_item()
        # A column that is named twice, perhaps once by its number, is still one column.
        distinct_ids = {self.sheet.find(name): name for name in ids}
        options = replace(self.options, id=tuple(distinct_ids.values()), item=item)
        if not is_item_given:
            doubts.doubt_lists(self.sheet, options, self.sheet.find(item))
        if options.split:
            doubts.doubt_brackets(self.sheet, options, [self.sheet.find(item)])
        return options

    def _id_and_item(self) -> tuple[tuple[str, ...], str]:
        """Give the long layout's columns. A column that the options lack is settled if only one can be meant."""
        ids = self.options.id
        item = self.options.item
        free = self._used_names
        if ids and item:
            return ids, item
        if ids and len(free) == 1:
            return ids, free[0]
        if item and len(free) == 1:
            return (free[0],), item
        if not ids and not item and len(free) == 2:
            if naming.names_an_item(free[0]) or naming.names_an_id(free[1]):
                free.reverse()
            return (free[0],), free[1]
        doubt = f"the long layout needs {option('id')} and {option('item')}; the columns are {listing(self.names)}"
        if item:
            self.used.append(self.sheet.find(item))
        offers = ranked_offers(self.sheet, self.options, self.used, self.indexes)
        raise self.sheet.question(doubt, *(offer for offer in offers if "item" in offer.options))

    def _find_padding(self) -> None:
        mark = None if self.options.missing else clues.padding(self.sheet.sample)
        if mark is not None:
            self.options = replace(self.options, missing=(mark,))

    def _doubt_dates(self) -> None:
        sheet = self.sheet
        position = doubts.date_column(sheet, self.used)
        is_layout_open = self.given.layout is None and sheet.header is None
        if position is not None and is_layout_open and clues.is_rectangular(sheet.sample):
            example = clues.column(sheet.sample, position)[0]
            raise self._layout_question(f"column {self.names[position]} holds dates, such as {quoted(example)}")
        doubts.doubt_dates(sheet, self.options, self.used, position)

    def _doubt_baskets(self) -> None:
        sheet = self.sheet
        if len(self.used) == 1:
            doubts.doubt_lists(sheet, self.options, self.used[0])
        doubts.doubt_brackets(sheet, self.options, self.used)
        doubts.doubt_sequences(sheet)
        if self.given.layout or sheet.header is not None or self.used[0] != 0:
            return
        if doubts.looks_like_table(sheet):
            raise self._layout_question("there is no header, yet the rows look like a table's")
        if not doubts.may_start_with_ids(sheet):
            return
        if doubts.is_grid(sheet):
            raise self._layout_question(f"the first column may hold ids, such as {quoted(sheet.sample[0][0])}")
        raise doubts.ids_question(sheet)
