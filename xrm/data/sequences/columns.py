"""Which columns of a long table hold the id, the time and the item."""

import re
from typing import NamedTuple

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.data.sequences.options import SequenceOptions
from xrm.data.sequences.times import is_day_and_clock, looks_like_times
from xrm.data.tables import naming
from xrm.data.tables.table import Table
from xrm.errors import Ambiguous, Offer

_KEY = "(?:id|no|nr|num|number|key)?"
_USUAL_NAMES = {
    "id": re.compile(
        r"s?id|(?:sequence|seq|session|customer|cust|client|user|visitor|member|patient|student|case|trace|example)"
        + _KEY
    ),
    "time": re.compile(
        r"t|ts|eid|eventid|(?:event|order|invoice|purchase|visit)?(?:time|date|datetime|timestamp)|createdat"
        r"|minute|hour|day|week|month|frame|position|pos|step"
    ),
    "item": re.compile(r"(?:event|symbol|activity|action|page|state)s?(?:name|type|code)?"),
}
_MOST_OFFERS = 5  # more would bury the likeliest


class Columns(NamedTuple):
    """The positions of the columns that play each role."""

    id: list[int]
    """None of the columns, if the table is one stream."""
    time: list[int]
    """One column, or a day and a clock time; or none, if the rows stand in their order."""
    item: list[int]


def find_columns(table: Table, options: SequenceOptions, name: str, *, is_stream: bool) -> Columns:
    """Settle each role by the options, by the columns' names, and by what is left. Raise Ambiguous if in doubt."""
    chosen = {"id": options.id, "time": _as_tuple(options.time), "item": _as_tuple(options.item)}
    roles = {role: list(map(table.position, names)) for role, names in chosen.items() if names}
    taken = [position for positions in roles.values() for position in positions]
    if len(set(taken)) < len(taken):
        raise table.error(f"{option('id')}, {option('time')} and {option('item')} must name different columns")
    if options.by_row:
        roles["time"] = []

    for role in Columns._fields:
        named = [at for at in _unused(table, roles) if _is_named_for(role, table.names[at])]
        if role == "time" and role not in roles:
            named = named or [at for at in _unused(table, roles) if looks_like_times(table, at, only_dates=True)]
            named = _with_clock(table, named, _unused(table, roles))
        if role in roles or not named:
            continue
        if len(named) > 1 and not (role == "time" and is_day_and_clock(table, named)):
            raise _question(table, name, role, named)
        roles[role] = named
    if is_stream:
        roles.setdefault("id", [])
    columns = Columns(**_with_remaining_roles(table, roles, name))
    if not options.id and columns.id:
        _doubt_guessed_id(table, columns, name)
    return columns


def _doubt_guessed_id(table: Table, columns: Columns, name: str) -> None:
    """Raise Ambiguous if the table may be lines of items, or if its ids may only number the rows."""
    (position,) = columns.id
    are_lines_uneven = table.header is None and table.column(table.width - 1).has_nulls()
    others = _unused(table, columns._asdict())
    ids = table.column(position)
    numbers_the_rows = bool(others) and len(ids) > 1 and ids.is_unique().all()
    if are_lines_uneven or numbers_the_rows:
        raise _question(table, name, "id", [*others, position])


def _as_tuple(name: str | None) -> tuple[str, ...]:
    return () if name is None else (name,)


def _unused(table: Table, roles: dict[str, list[int]]) -> list[int]:
    taken = {position for positions in roles.values() for position in positions}
    return [position for position in range(table.width) if position not in taken]


def _is_named_for(role: str, name: str) -> bool:
    is_usual = _USUAL_NAMES[role].fullmatch(naming.folded(name)) is not None
    return is_usual or (role == "item" and naming.names_an_item(name))


def _with_clock(table: Table, named: list[int], unused: list[int]) -> list[int]:
    """Add the column of clock times that stands right after a column of days, whatever the column is called."""
    if len(named) == 1 and named[0] + 1 in unused and is_day_and_clock(table, [named[0], named[0] + 1]):
        return [named[0], named[0] + 1]
    return named


def _with_remaining_roles(table: Table, roles: dict[str, list[int]], name: str) -> dict[str, list[int]]:
    """Give the remaining columns the remaining roles, in the order id, time, item, if the numbers agree."""
    unused = _unused(table, roles)
    lacking = [role for role in Columns._fields if role not in roles]
    if "time" in lacking and len(unused) == len(lacking) - 1:  # no column is left for the time
        lacking.remove("time")
        roles = roles | {"time": []}
    if not lacking:
        return roles
    if len(unused) < len(lacking):
        raise table.error(
            "sequences need a column of ids and a column of items. "
            f"If each line is a sequence, add {option('lines', True)}"
        )
    if len(unused) > len(lacking):
        raise _question(table, name, lacking[0], unused)
    guessed = {role: [position] for role, position in zip(lacking, unused, strict=True)}
    if "time" in guessed:
        could_be_times = [at for at in unused if looks_like_times(table, at)]
        # In a table without a header, the usual order is all that there is to go by.
        has_rival = table.header is not None and bool(set(could_be_times) & set(guessed.get("item", ())))
        is_amount = not naming.AMOUNTS.isdisjoint(naming.words_of(table.names[guessed["time"][0]]))
        if has_rival or is_amount or guessed["time"][0] not in could_be_times:
            raise _question(table, name, "time", could_be_times)
    return roles | guessed


def _question(table: Table, name: str, role: str, candidates: list[int]) -> Ambiguous:
    meanings = {"id": "tells the sequences apart", "time": "says when each event was", "item": "holds the items"}
    if role == "time":
        candidates = [position for position in candidates if looks_like_times(table, position)]
    offers = []
    for position in candidates[:_MOST_OFFERS]:
        column = table.names[position]
        offers.append(Offer({role: column}, f"the column {quoted(column)} {meanings[role]}"))
    if role == "time":
        offers.append(Offer({"by_row": True}, "the rows of each sequence stand in their order"))
    if table.header is None:
        offers.append(Offer({"lines": True}, "each line is a sequence"))
    return Ambiguous(f"{name}: nothing tells which column {meanings[role]}", offers)
