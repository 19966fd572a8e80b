"""Sets of items in the cells of a table: as Python prints them, or joined by commas."""

import ast
import json
import re
import warnings
from dataclasses import replace

import polars as pl

from xrm.formats.listing import SIDES, Listing
from xrm.logic.formulas import Atom
from xrm.model.itemsets import item_atom
from xrm.model.tables import flattened, nested

_LITERAL = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[-+]?\d[\d.e+-]*|True|False"""
_ITEM = rf"np\.\w+\((?:{_LITERAL})\)|{_LITERAL}"
_SET = (
    rf"^(?:(?:frozen)?set\(\)|(?:(?:frozen)?set\()?[\[{{(]\s*(?:(?:{_ITEM})\s*(?:,\s*(?:{_ITEM})\s*)*,?)?[\]}})]\)?)$"
)
_BARE = r"""(?:[^,"()\s'\[{]|\b\([^()]*\))(?:[^,"()]|\([^()]*\))*"""
_JOINED_ITEM = rf'"(?:[^"\\]|\\.)*"|{_BARE}'
ATOM = r"^\w+\(.*\)$"


def joined(lists: pl.Series) -> pl.Series:
    """`a, b`, with an item in quotes if it would otherwise read as something else."""
    items, lengths = flattened(lists)
    names = items.unique()
    is_plain = (names.str.contains(f"^{_BARE}$") & ~names.str.contains(r"\s$")) | names.str.contains(ATOM)
    if odd := names.filter(~is_plain).to_list():
        lists = nested(items.replace(odd, [json.dumps(name, ensure_ascii=False) for name in odd]), lengths)
    return lists.list.join(", ")


def listing_of(table: pl.DataFrame) -> Listing:
    """Of rules if the table has both sides, and otherwise of its `items`."""
    sides = SIDES if all(side in table for side in SIDES) else ("items",)
    if table[sides[-1]].head(100).str.contains(r"^(?:(?:frozen)?set\(|[\[{(])").any():
        listing = Listing(_literals, atom_of=_literal_atom)
    else:
        listing = Listing(_joined_items, atom_of=_joined_atom)
        table = table.with_columns(pl.col(sides).cast(pl.String).fill_null(""))
    return replace(listing, rules=table) if sides == SIDES else replace(listing, queries=table)


def _literals(texts: pl.Series) -> pl.Series:
    return pl.select(pl.when(texts.str.contains(_SET)).then(texts.str.extract_all(_ITEM))).to_series()


def _literal_atom(literal: str) -> Atom:
    try:
        with warnings.catch_warnings(action="ignore"):
            return item_atom(str(ast.literal_eval(re.sub(r"(?s)^np\.\w+\((.*)\)$", r"\1", literal))))
    except (SyntaxError, ValueError):
        raise ValueError("is not a Python string or number") from None


def _joined_items(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace(r"^'([=+@-])", "$1")  # what kept it text in a spreadsheet
    is_list = texts.str.contains(rf"^(?:(?:{_JOINED_ITEM})(?:,\s*(?:{_JOINED_ITEM}))*)?$")
    return pl.select(pl.when(is_list).then(texts.str.extract_all(_JOINED_ITEM))).to_series()


def _joined_atom(text: str) -> Atom:
    return item_atom(json.loads(text) if text.startswith('"') else text.strip())
