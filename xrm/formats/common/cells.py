"""Sets of items in the cells of a table: as Python prints them, or joined by commas."""

import ast
import json
import re
import warnings

import polars as pl

from xrm.base.lists import flattened, nested
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import SIDES, Listing
from xrm.kinds.itemsets import item_atom
from xrm.logic.formulas import Atom

_LITERAL = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[-+]?\d[\d.e+-]*|True|False"""
_ITEM = rf"np\.\w+\((?:{_LITERAL})\)|{_LITERAL}"
_SET = (
    rf"^(?:(?:frozen)?set\(\)|(?:(?:frozen)?set\()?[\[{{(]\s*(?:(?:{_ITEM})\s*(?:,\s*(?:{_ITEM})\s*)*,?)?[\]}})]\)?)$"
)
_BARE = r"""(?:[^,"()\s'\[{]|\b\([^()]*\))(?:[^,"()]|\([^()]*\))*"""
_JOINED_ITEM = rf'"(?:[^"\\]|\\.)*"|{_BARE}'
_CALL = r'^\w+\((?:[^()"]|"(?:[^"\\]|\\.)*")*\)$'
_OPENS_SET = r"^(?:(?:frozen)?set\(|[\[{(])"
_BARE_MARK = "\0"  # before an item that is no Python literal
BRACED = re.compile(r'(?m)(?:^|[\s,;|])"?<?\{')
"""A cell as arules writes one."""


def joined(lists: pl.Series) -> pl.Series:
    """`a, b`, with an item in quotes if it would otherwise read as something else."""
    items, lengths = flattened(lists)
    names = items.unique()
    is_plain = names.str.contains(f"^{_BARE}$|{_CALL}") & ~names.str.contains(rf"\s$|\{{|{_OPENS_SET}")
    if odd := names.filter(~is_plain).to_list():
        lists = nested(items.replace(odd, [json.dumps(name, ensure_ascii=False) for name in odd]), lengths)
    return lists.list.join(", ")


def listing_of(source: Input, table: pl.DataFrame, precision: int | None = None) -> Listing:
    """Of rules if the table has both sides, and otherwise of its `items`."""
    sides = SIDES if all(side in table for side in SIDES) else ("items",)
    table = table.with_columns(pl.col(sides).cast(pl.String))
    for side in sides:
        if (is_set := table[side].str.contains(_OPENS_SET)).any():
            source.refuse(table, ~is_set, "cannot be read as a set of items", side)
        else:  # joined, the empty set is an empty cell
            table = table.with_columns(pl.col(side).fill_null(""))
    rules, queries = (table, None) if sides == SIDES else (None, table)
    return Listing(_items, rules, queries, _atom, precision=precision)


def _items(texts: pl.Series) -> pl.Series:
    items = pl.select(pl.when(texts.str.contains(_SET)).then(texts.str.extract_all(_ITEM))).to_series()
    if (is_set := texts.str.contains(_OPENS_SET)).all():
        return items
    texts = texts.str.replace(r"^'([=+@-])", "$1")  # what kept it text in a spreadsheet
    is_list = texts.str.contains(rf"^(?:(?:{_JOINED_ITEM})(?:,\s*(?:{_JOINED_ITEM}))*)?$")
    marked = texts.str.extract_all(_JOINED_ITEM).list.eval(_BARE_MARK + pl.element())
    return pl.select(pl.when(is_set).then(items).when(is_list).then(marked)).to_series()


def _atom(item: str) -> Atom:
    if (text := item.removeprefix(_BARE_MARK)) != item:
        return item_atom(json.loads(text) if text.startswith('"') else text.strip())
    try:
        with warnings.catch_warnings(action="ignore"):
            return item_atom(str(ast.literal_eval(re.sub(r"(?s)^np\.\w+\((.*)\)$", r"\1", item))))
    except (SyntaxError, ValueError):
        raise ValueError("is not a Python string or number") from None
