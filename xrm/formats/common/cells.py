"""Sets of items in the cells of a table: as Python prints sets, in brackets, or as plain text."""

import ast
import json
import re
import warnings
from functools import partial

import polars as pl

from xrm.base.lists import flattened, nested
from xrm.base.messages import quoted
from xrm.data.tables.separators import BY_NAME
from xrm.errors import Offer
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.kinds.itemsets import item_atom
from xrm.logic.formulas import Atom
from xrm.model.tables import SIDES

# Sets of Python's literals, such as frozenset({'a', 2}). numpy prints no commas.
_IN_DOUBLE_QUOTES = r'"(?:[^"\\]|\\.)*"'
_STRING = rf"'(?:[^'\\]|\\.)*'|{_IN_DOUBLE_QUOTES}"
_LITERAL = rf"{_STRING}|[-+]?[0-9][0-9.e+-]*|True|False|None|nan"
_ITEM = rf"np\.[a-z_0-9]+\((?:{_LITERAL})\)|u?(?:{_STRING})|{_LITERAL}"
_LITERALS = rf"\s*(?:(?:{_ITEM})\s*(?:,\s*(?:{_ITEM})\s*)*,?)?"
_IN_BRACKETS = rf"\[{_LITERALS}\]|\{{{_LITERALS}\}}|\({_LITERALS}\)"
_NUMPY_ARRAY = rf"\[\s*(?:{_ITEM})(?:\s+(?:{_ITEM}))+\s*\]"
_LITERAL_SET = rf"^(?:(?:frozen)?set\((?:{_IN_BRACKETS})?\)|{_IN_BRACKETS}|{_NUMPY_ARRAY})$"
_LITERALS_ALONE = rf"^'(?:[^'\\]|\\.)*'(?:,\s*(?:{_STRING}))*,?$"

# Names without quotes. A comma in parentheses or in an interval, as in age=[18,65), is part of a name.
_BOUND = r" *[-+]?(?:[0-9.][0-9.e+-]*|[Ii]nf) *"
_INTERVAL = rf"[\[(]{_BOUND},{_BOUND}[\])]"
_WHOLE_PART = rf"{_INTERVAL}|\([^()]*\)"
_NAME = rf"""{_IN_DOUBLE_QUOTES}|(?:{_WHOLE_PART}|[^,"'\s])(?:{_WHOLE_PART}|[^,])*"""
_NAMES = rf"^(?:(?:{_NAME})(?:\s*,\s*(?:{_NAME}))*,?)?$"
_WRAPPERS = (
    r"(?:frozen)?set\(\{(.*)\}\)|(?:frozen)?set\(\[(.*)\]\)|(?:WrappedArray|ArraySeq)\((.*)\)"
    r"|\{(.*)\}|\[(.*)\]|\((.*)\)"
)
_OPENS_SET = r"^(?:(?:frozen)?set\(|[\[{(])"
_UNCLOSED = r"^(?:(?:frozen)?set\([\[{]|\{|\[[^\])]*$|\([^\])]*$)"
_NAME_MARK = "\0"  # before an item that is no Python literal

# What xrm itself writes without quotes.
_PLAIN_NAME = r"""^(?:[^,"()\s'\[{]|\b\([^()]*\))(?:[^,"()]|\([^()]*\))*$"""
_CALL = rf'^\w+\((?:[^()"]|{_IN_DOUBLE_QUOTES})*\)$'

# People also join items with these marks. The first are rare in names; the others count only if their parts recur.
_RARE_MARKS = (";", "|", " + ", " ^ ", "∧", " AND ", " && ")
_COMMON_MARKS = (" & ", " and ", "&", "+", "/", "、", "\uff0c", " - ", " ")
_CELLS_LOOKED_AT = 5000

_HORN_ATOM = r"(?:^|\s)\?[a-z]\w*(?:\s|$)|^[^\s(]+\((?:\??[A-Za-z],[^()]*|[^()]*,\s*\??[A-Za-z])\)$"
_SEQUENCE = r"^(?:<[\[{(].*[\]})]>|\[\[[^\[\]]*\](?:, ?\[[^\[\]]*\])+\])$"


def joined(lists: pl.Series) -> pl.Series:
    """Spell each list as `a, b`, with an item in quotes if the item would otherwise read as something else."""
    items, lengths = flattened(lists)
    names = items.unique()
    is_plain = names.str.contains(f"{_PLAIN_NAME}|{_CALL}") & ~names.str.contains(rf"\s$|\{{|{_OPENS_SET}")
    odd = names.filter(~is_plain).to_list()
    if odd:
        in_quotes = [json.dumps(name, ensure_ascii=False) for name in odd]
        lists = nested(items.replace(odd, in_quotes), lengths)
    return lists.list.join(", ")


def listing_of(source: Input, *tables: pl.DataFrame, separator: str | None = None) -> Listing:
    """Make the listing of a table of rules, a table of itemsets, or both.

    `separator` is what the format puts between items. Without one, the cells must show that commas do.
    """
    given = source.options.split
    separator = BY_NAME.get(given.lower(), given) if given else separator
    listing = Listing(partial(_items, separator), atom_of=_atom)
    for table in tables:
        sides = SIDES if "antecedent" in table else ("items",)
        table = table.with_columns(pl.col(sides).cast(pl.String))
        refuse_other_kinds(source, table, sides[-1])
        if sides == SIDES and separator is None:  # Such a row is a total, or is damaged.
            is_empty = pl.col("consequent").fill_null("") == ""
            source.refuse(table, is_empty, "has an empty consequent", "antecedent")
        for side in sides:
            table = _with_empty_sets(source, table, side)
        if separator is None:
            _ask_for_separator(source, pl.concat([table[side].head(_CELLS_LOOKED_AT) for side in sides]))
        if sides == SIDES:
            listing.rules = table
        else:
            listing.queries = table
    return listing


def refuse_other_kinds(source: Input, table: pl.DataFrame, side: str) -> None:
    """Refuse sequences and first-order rules, whose text would otherwise pass for the names of items."""
    texts = table[side].head(_CELLS_LOOKED_AT)
    what = "pattern, not an itemset" if side == "items" else "rule, not an association rule"
    source.refuse(table.head(len(texts)), texts.str.contains(_SEQUENCE), f"belongs to a sequential {what}", side)
    if side != "items" and texts.count() and texts.str.contains(_HORN_ATOM).all():
        raise source.fault(table, "has variables, and a table gives only itemsets and their rules", side)


def _with_empty_sets(source: Input, table: pl.DataFrame, side: str) -> pl.DataFrame:
    """Take an empty cell among plain text as the empty set. Among sets in brackets, each cell must be such a set."""
    distinct = table[side].unique()
    is_cut = distinct.str.contains(r"^(?:frozenset)?[\[{(].*(?:\.\.\.|…)(?:[\]})]{1,2})?$|^\[.* \.\.\. ")
    cause = "was cut short for printing, so items are missing"
    source.refuse(table, pl.col(side).is_in(distinct.filter(is_cut).implode()), cause, side)

    sets = distinct.filter(_is_wrapped(distinct))
    # Some programs leave out the brackets around a single item.
    if sets.str.contains(",", literal=True).all():
        return table.with_columns(pl.col(side).fill_null(""))
    if len(sets) < len(distinct):
        is_other = ~pl.col(side).is_in(sets.implode()).fill_null(False)
        source.refuse(table, is_other, "cannot be read as a set of items", side)
    return table


def _is_wrapped(texts: pl.Series) -> pl.Series:
    """Tell which texts stand in one pair of brackets. `(a) b (c)` does not."""
    is_wrapped = texts.str.contains(f"(?s)^(?:{_WRAPPERS}|(?:frozen)?set\\(\\))$")
    has_two_pairs = texts.str.contains(r"""^(?:\([^(\['"]*\).*\(|\[[^(\['"]*\].*\[)""")
    return is_wrapped & ~has_two_pairs


def _unwrapped(texts: pl.Series) -> pl.Series:
    """Give the text inside a set's brackets, and other text as it is."""
    # xrm puts an apostrophe before text that a spreadsheet would take for a formula.
    plain = texts.str.replace(r"^'([=+@-])", "$1")
    inner = texts.str.replace(r"^(?:frozen)?set\(|^(?:WrappedArray|ArraySeq)", "")
    inner = inner.str.strip_suffix(")").zip_with(texts.str.contains(r"^(?:frozen)?set\("), inner)
    inner = inner.str.slice(1).str.head(-1).str.strip_chars()
    return inner.zip_with(_is_wrapped(texts), plain)


def _ask_for_separator(source: Input, cells: pl.Series) -> None:
    """Raise a question if something other than a comma may stand between the items."""
    cells = cells.unique(maintain_order=True)
    cells = cells.filter(~cells.str.contains(f"{_LITERAL_SET}|{_LITERALS_ALONE}"))
    bare = _unwrapped(cells).str.replace_all(f"{_IN_DOUBLE_QUOTES}|{_WHOLE_PART}", "~")
    has_tight_comma = bare.str.contains(r",\S")
    has_spaced_comma = bare.str.contains(", ", literal=True)
    if has_tight_comma.any() and has_spaced_comma.any():
        raise source.question(
            f"some commas have a space after them and some have none, as in {quoted(cells.filter(has_tight_comma)[0])}",
            Offer({"split": ", "}, "a comma without a space is part of a name"),
            Offer({"split": ","}, "every comma separates items"),
        )
    has_commas = has_tight_comma.any() or has_spaced_comma.any()
    for mark in (*_RARE_MARKS, *_COMMON_MARKS):
        has_mark = bare.str.contains(mark, literal=True)
        if not has_mark.any():
            continue
        if (mark in _RARE_MARKS and not has_commas) or _do_parts_recur(bare.filter(has_mark), mark, bare):
            raise source.question(
                f"{quoted(cells.filter(has_mark)[0])} may be one item or several",
                Offer({"split": "space" if mark == " " else mark}, f"{quoted(mark)} separates items"),
                Offer({"split": ","}, f"{quoted(mark)} is part of a name"),
            )


def _do_parts_recur(marked: pl.Series, mark: str, cells: pl.Series) -> bool:
    """Tell whether most marked cells fall into numbers or other cells, or are another cell with one part more."""
    part = pl.element().str.strip_chars()
    is_item = part.is_in(cells.implode())
    if mark == " ":
        is_item |= part.str.contains(r"^\d+$")
    falls_into_items = marked.str.split(mark).list.eval(is_item).list.all()
    without_last_part = marked.str.extract(f"^(.*){pl.escape_regex(mark)}")
    extends_a_set = without_last_part.is_in(marked.implode())
    return 2 * falls_into_items.sum() > len(marked) or 2 * extends_a_set.sum() >= len(marked)


def _items(separator: str | None, texts: pl.Series) -> pl.Series:
    """Split each text into the spellings that `_atom` reads. A text that is no set gives null."""
    is_literal = texts.str.contains(f"{_LITERAL_SET}|{_LITERALS_ALONE}") & ~texts.str.contains(r"^'[=+@-]")
    literals = pl.select(pl.when(is_literal).then(texts)).to_series().str.extract_all(_ITEM)
    if is_literal.all():
        return literals
    inner = _unwrapped(texts)
    is_readable = ~inner.str.contains(_UNCLOSED)
    if separator in (None, ","):
        is_readable &= inner.str.contains(_NAMES)
        names = inner.str.extract_all(_NAME)
    else:
        escaped = pl.escape_regex(separator)
        names = inner.str.extract_all(f"(?s)(?:{_WHOLE_PART}|.)+?(?:(?:{escaped})+|$)")
        names = names.list.eval(pl.element().str.replace(f"(?:{escaped})+$", ""))
    marked = names.list.eval(_NAME_MARK + pl.element())
    return pl.select(pl.when(is_literal).then(literals).when(is_readable).then(marked)).to_series()


def _atom(spelling: str) -> Atom:
    if not spelling.startswith(_NAME_MARK):
        return item_atom(_literal_as_text(spelling))
    name = spelling.removeprefix(_NAME_MARK).strip()
    if not name:
        raise ValueError("is an empty item")
    return item_atom(json.loads(name, strict=False) if re.fullmatch(_IN_DOUBLE_QUOTES, name) else name)


def _literal_as_text(literal: str) -> str:
    """Give the text of a Python string. A number keeps its spelling, so that 007 stays 007."""
    literal = re.sub(r"(?s)^np\.\w+\((.*)\)$", r"\1", literal)
    if not literal.endswith(("'", '"')):
        return literal
    try:
        if literal.startswith('"') and re.search(r"\\/|\\ud[89ab]", literal):  # escapes that only JSON has
            return str(json.loads(literal))
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(literal))
    except (SyntaxError, ValueError):
        raise ValueError("is not a Python string or number") from None
