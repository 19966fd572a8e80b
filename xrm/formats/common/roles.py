"""Which column of a table holds which part of a result: as the user says, or else as the names show."""

import re
from typing import TypeAlias

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.data.tables.sheet import listing
from xrm.errors import Offer
from xrm.formats.common.headers import SETS, key_of, known_roles
from xrm.formats.common.inputs import Input
from xrm.formats.common.table import ResultTable

Roles: TypeAlias = dict[str, list[int]]
"""The positions of the columns in each role. Only a set of items can have several columns."""

# The ways in which a table can hold results, in the order of preference.
_SHAPES = (("antecedent", "consequent"), ("rule",), ("items",))


def roles_in(source: Input, table: ResultTable) -> Roles:
    """Give the roles of one shape of results, and of the figures."""
    chosen = {role: [table.find(name) for name in names] for role, names in source.options.columns.items()}
    taken = [position for positions in chosen.values() for position in positions]
    for position in taken:
        if taken.count(position) > 1:
            raise source.error(f"the column {quoted(table.names[position])} is chosen twice")
    by_name = {role: [position] for role, position in known_roles(table.names).items() if position not in taken}
    roles = by_name | chosen
    shape = _shape(source, table, roles, chosen)
    roles = {role: positions for role, positions in roles.items() if role in shape or role not in SETS}
    for role in shape:
        if role not in chosen:
            _ask_about_further_columns(source, table, role, roles[role][0])
    if shape != ("items",) and "support" in roles and "support" not in chosen and "antecedent_support" not in roles:
        _settle_whose_support(source, table, roles)
    return roles


def _shape(source: Input, table: ResultTable, roles: Roles, chosen: Roles) -> tuple[str, ...]:
    asked_for = [shape for shape in _SHAPES if any(role in chosen for role in shape)]
    ways = f"{option('antecedent')} and {option('consequent')}, or {option('rule')}, or {option('items')}"
    if len(asked_for) > 1:
        raise source.error(f"a table holds one kind of result, so give either {ways}")
    for shape in asked_for or _SHAPES:
        if all(role in roles for role in shape):
            return shape
    raise source.error(f"it is not clear which of the columns {listing(table.names)} hold the items. Give {ways}")


def _ask_about_further_columns(source: Input, table: ResultTable, role: str, position: int) -> None:
    """Raise a question if a set may go on in other columns, as `antecedent` may in `antecedent 2`."""
    first = table.names[position]
    further = [name for name in table.names if re.fullmatch(rf"{re.escape(key_of(first))} ?\d+", key_of(name))]
    if further and role != "rule":
        raise source.question(
            f"the items may stand in {quoted(further[0])} too",
            Offer({role: [first, *further]}, "each of these columns holds one item"),
            Offer({role: [first]}, f"{quoted(first)} holds all the items"),
        )


def _settle_whose_support(source: Input, table: ResultTable, roles: Roles) -> None:
    """Deal with the tables in which `support` may be the antecedent's."""
    keys = [key_of(name) for name in table.names]
    support = roles["support"][0]
    if keys[support] == "rule support":
        if "support" in keys:
            roles["antecedent_support"] = [keys.index("support")]
        return
    # mlxtend printed the antecedent's support until version 0.9, and mended its spelling some versions later.
    if "antecedants" in keys:
        tool = "mlxtend before 0.9"
    elif keys[:2] == ["consequent", "antecedent"] and "%" in table.names[support]:
        tool = "SPSS Modeler"
    else:
        return
    name = table.names[support]
    raise source.question(
        f"in a table with these columns, {quoted(name)} has two meanings",
        Offer({"antecedent_support": name}, f"the column counts the antecedent alone, as in {tool}"),
        Offer({"support": name}, "the column counts both sides"),
    )
