"""The ways in which a table's columns could make baskets, ranked by the evidence for each.

Evidence is counted in points. A column's name is worth most, since someone chose the name to say what the column holds.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from xrm.base.messages import quoted
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables import clues, naming
from xrm.data.tables.cells import MISSING_WORDS
from xrm.data.tables.sheet import Row, Sheet
from xrm.errors import Offer

_HINT = 1.0
_SIGN = 2.0
_PLAIN_NAME = 3.0
_TIE_BREAK = 0.25
_ANY_TABLE = 4.0
"""Any columns can be read as attributes, so another reading needs more than one good name to come first."""
_PLAIN_PATTERN = 9.0
"""Cells that fit one layout only, which outweighs any names."""
_COLUMNS_PER_ROLE = 4  # the best few ids are paired with the best few items, which keeps wide tables quick
_LEAST_BASKETS = 4  # in a file of more rows than this
_LONG_OFFERS = 3  # more would crowd out the other layouts


class _Candidate(NamedTuple):
    points: float
    offer: Offer


@dataclass(frozen=True)
class _Column:
    """One column of the sample, with a cell for every row."""

    name: str
    all_cells: list[str]

    @cached_property
    def cells(self) -> list[str]:
        return [cell for cell in self.all_cells if cell]

    @cached_property
    def words(self) -> set[str]:
        return set(naming.words_of(self.name))

    @cached_property
    def values(self) -> set[str]:
        return set(self.cells)

    @cached_property
    def is_numeric(self) -> bool:
        return clues.are_numbers([cell for cell in self.values if cell not in MISSING_WORDS])

    @cached_property
    def is_date(self) -> bool:
        return clues.are_dates(self.cells) and not self.words & naming.KEYS

    @property
    def is_unique(self) -> bool:
        return len(self.values) == len(self.cells)

    @property
    def is_flag(self) -> bool:
        return {cell.casefold() for cell in self.values} <= clues.SET | clues.UNSET

    @property
    def is_amount(self) -> bool:
        has_fractions = self.is_numeric and not all(cell.removesuffix(".0").isdecimal() for cell in self.values)
        return has_fractions or bool(self.words & naming.AMOUNTS)

    @property
    def names_rows(self) -> bool:
        """Tell whether the column gives each row a name of its own, which no two baskets could share."""
        is_key = bool(self.words & naming.KEYS) or naming.names_an_id(self.name)
        is_long_text = not self.is_numeric and len(self.cells) >= clues.ENOUGH_ROWS
        return self.is_unique and len(self.cells) == len(self.all_cells) and (is_key or is_long_text)


def ranked_offers(sheet: Sheet, options: BasketOptions, used: Sequence[int], indexes: Sequence[int]) -> list[Offer]:
    """List the readings of the `used` columns, the likeliest first. The `indexes` only number or name the rows."""
    names = sheet.names
    rows = sheet.sample

    def column_at(position: int) -> _Column:
        return _Column(names[position], [row[position] if position < len(row) else "" for row in rows])

    columns = [column_at(position) for position in used]
    index_columns = [column_at(position) for position in indexes]
    has_header = sheet.header is not None
    candidates = list(_as_baskets(columns, index_columns, has_header=has_header))
    if sheet.header is None or sheet.width <= len(sheet.header):
        candidates += _as_long(columns, index_columns, options)
        candidates += _as_table(columns, has_header=has_header)
    candidates += _as_onehot(columns, has_header=has_header)
    candidates.sort(key=lambda candidate: -candidate.points)
    return [candidate.offer for candidate in candidates]


def _ignoring(columns: Sequence[_Column]) -> dict[str, object]:
    return {"ignore": tuple(column.name for column in columns)} if columns else {}


def _as_table(columns: list[_Column], *, has_header: bool) -> Iterator[_Candidate]:
    header = {} if has_header else {"header": False}
    unfit = [column for column in columns if column.is_date or column.names_rows]
    settings = {"layout": "table", **header, **_ignoring(unfit)}
    points = _ANY_TABLE if has_header else _SIGN  # without a header, the attributes would have no names
    yield _Candidate(points, Offer(settings, "each row is a case, and its items are column=value"))


def _as_onehot(columns: list[_Column], *, has_header: bool) -> Iterator[_Candidate]:
    header = {} if has_header else {"header": False}
    unflagged = [column for column in columns if not column.is_flag]
    if len(unflagged) < len(columns) / 2:
        loses_attributes = any(not column.is_date and not column.is_unique for column in unflagged)
        offer = Offer({"layout": "onehot", **header, **_ignoring(unflagged)}, "columns are items, set or not")
        yield _Candidate(_PLAIN_NAME if loses_attributes else _PLAIN_PATTERN, offer)
    counts = [column for column in columns if column.is_numeric and not column.is_date and not column.names_rows]
    if has_header and len(counts) > len(columns) / 2 and not all(column.is_flag for column in counts):
        others = [column for column in columns if column not in counts]
        offer = Offer({"quantities": True, **_ignoring(others)}, "columns are items, and cells say how many")
        # Few items are in every basket, whereas a measurement is seldom zero.
        with_zeros = sum(not clues.UNSET.isdisjoint(column.all_cells) for column in counts)
        are_quantities = with_zeros >= clues.NEARLY_ALL * len(counts)
        if with_zeros >= len(counts) / 2:
            yield _Candidate(_PLAIN_PATTERN if are_quantities else _HINT, offer)


def _as_baskets(columns: list[_Column], indexes: list[_Column], *, has_header: bool) -> Iterator[_Candidate]:
    places = Counter(value for column in columns for value in column.values)
    holders = [column for column in columns if not column.is_date and not _is_id_beside_items(column, places)]
    others = [column for column in columns if column not in holders]
    settings = {"layout": "baskets", "header": has_header, **_ignoring(indexes + others)}
    rows: list[Row] = [list(filter(None, row)) for row in zip(*(each.all_cells for each in holders), strict=True)]
    if not rows:
        return
    filler = _filler(holders)
    if filler is not None:
        meaning = f"each row is a basket, and {quoted(filler)} stands for no item"
        yield _Candidate(_PLAIN_PATTERN, Offer({**settings, "missing": (filler,)}, meaning))
        return
    has_fields = clues.repeats_inside_rows(rows) or any(column.is_amount for column in holders)
    if has_header and (has_fields or len(holders) == 1):
        return  # such cells mean nothing without their columns' names, and one column gives no pair of items
    # An item turns up in any column, whereas an attribute's values stay in their own.
    cells = [cell for row in rows for cell in row]
    wandering = sum(places[cell] > 1 for cell in cells)
    has_numbers = any(column.is_numeric for column in holders)
    if has_header and has_numbers and not wandering:
        return
    is_plain = wandering > len(cells) / 2 and not has_fields and not has_numbers
    points = _ANY_TABLE + _SIGN if is_plain else _HINT
    yield _Candidate(points, Offer(settings, "each row is a basket, and its cells are items"))


def _is_id_beside_items(column: _Column, places: Counter[str]) -> bool:
    is_apart = all(places[value] == 1 for value in column.values)
    return is_apart and (column.names_rows or naming.names_an_id(column.name))


def _filler(columns: list[_Column]) -> str | None:
    """Find the word for "no item" in a table whose cells hold either that word or their own column's item."""
    others = {value for column in columns for value in column.values if value.casefold() != column.name.casefold()}
    named = sum(not column.values <= others for column in columns)
    return others.pop() if len(others) == 1 and named > len(columns) / 2 else None


def _as_long(columns: list[_Column], indexes: list[_Column], options: BasketOptions) -> list[_Candidate]:
    usable = [column for column in columns if column.cells and not column.is_amount]
    items = [column for column in usable if not column.is_date and len(column.values) > 1]
    items = sorted(items, key=_item_points, reverse=True)[:_COLUMNS_PER_ROLE]
    if options.id:
        return [_Candidate(_PLAIN_NAME + _item_points(item), _of_given_id(item)) for item in items[:_LONG_OFFERS]]
    ids = sorted(indexes + usable, key=_id_points, reverse=True)[:_COLUMNS_PER_ROLE]
    dates = [column for column in columns if column.is_date]
    candidates = [each for id in ids for item in items if id is not item for each in _pairings(id, item, dates)]
    candidates.sort(key=lambda candidate: -candidate.points)
    # Beside a well supported pair of columns, a much weaker pair is noise.
    least = candidates[0].points - _SIGN if candidates else 0
    return [candidate for candidate in candidates[:_LONG_OFFERS] if candidate.points >= least]


def _of_given_id(item: _Column) -> Offer:
    return Offer({"item": item.name}, f"each row is one item, which {quoted(item.name)} names")


def _pairings(id: _Column, item: _Column, dates: list[_Column]) -> Iterator[_Candidate]:
    """Give the readings in which one column tells the baskets apart, and another holds the items."""
    points = _id_points(id) + _item_points(item)
    settings = {"id": (id.name,), "item": item.name}
    mark = clues.list_mark(item.cells, list_marks(item.name))
    if mark and id.is_unique:
        parts = [part.strip() for cell in item.cells for part in cell.split(mark)]
        if len(set(parts)) < clues.NEARLY_ALL * len(parts) and not item.words & naming.LABELS:
            meaning = f"each row is a basket, whose items {quoted(item.name)} lists"
            yield _Candidate(points + _SIGN, Offer({**settings, "split": mark}, meaning))
        return
    pairs = [pair for pair in zip(id.all_cells, item.all_cells, strict=True) if all(pair)]
    is_named_so = _item_points(item) >= _PLAIN_NAME and _id_points(id) >= _SIGN
    # A basket seldom lists an item twice; a basket has several items; and an item is in several baskets.
    may_recur = not item.names_rows or clues.stand_in_runs(id.cells)
    fits = len(set(pairs)) > max(len(pairs) / 2, len(id.values)) and may_recur
    if not fits and not is_named_so:
        return
    has_few_baskets = len(id.values) < _LEAST_BASKETS and len(pairs) > _LEAST_BASKETS
    if has_few_baskets and _id_points(id) < _SIGN and not is_named_so:
        return  # so few values, with no other sign of an id, are those of an attribute
    if not fits:
        points -= _SIGN
    if not is_named_so and not clues.stand_in_runs(id.cells):
        points -= _HINT
    yield _Candidate(points, Offer(settings, f"each row is one item of the basket that {quoted(id.name)} names"))
    if dates and not id.is_date and _date_may_divide(id, dates[0]):
        with_date = {**settings, "id": (id.name, dates[0].name)}
        meaning = f"each row is one item, and {quoted(id.name)} and the date together name its basket"
        yield _Candidate(points + _TIE_BREAK, Offer(with_date, meaning))


def _date_may_divide(id: _Column, date: _Column) -> bool:
    """Tell whether an id comes back on other dates, as a person does, or a receipt's number that starts afresh."""
    visits = len(set(zip(id.all_cells, date.all_cells, strict=True)))
    is_time_of_each_row = visits == len(id.all_cells) and ":" in date.cells[0]
    comes_back = len(id.values) < clues.NEARLY_ALL * visits
    return not is_time_of_each_row and (comes_back or bool(id.words & naming.PEOPLE))


def list_marks(name: str) -> str:
    """Give the marks that may separate items in a column of this name. Under a plural, even a space may."""
    return ",;| " if name.casefold().endswith("s") else ",;|"


def _id_points(column: _Column) -> float:
    """Weigh the evidence that the column tells baskets apart."""
    words = column.words
    if words & (naming.ITEMS | naming.GROUPINGS):
        return -_SIGN
    points = 0.0
    if words & naming.BASKETS and not column.is_date:
        points += _PLAIN_NAME
    elif words & naming.PEOPLE:
        points += _SIGN
    if words & naming.KEYS or all(clues.shape(value) != value for value in column.values):
        points += _HINT
    if len(column.values) > 1 and clues.stand_in_runs(column.cells):
        points += _SIGN
    is_nameless_constant = len(column.values) == 1 and points < _SIGN
    return points - _SIGN if column.is_date or is_nameless_constant else points


def _item_points(column: _Column) -> float:
    """Weigh the evidence that the column holds items."""
    words = column.words
    points = 0.0 if column.is_numeric else _HINT
    if words & naming.ITEMS:
        points += _HINT if words & naming.GROUPINGS else _PLAIN_NAME
    elif words & (naming.BASKETS | naming.PEOPLE | naming.GROUPINGS):
        points -= _SIGN
    if words & naming.LABELS:
        points += _HINT
    # Items are more varied than their categories.
    return points + _TIE_BREAK * len(column.values) / len(column.all_cells)
