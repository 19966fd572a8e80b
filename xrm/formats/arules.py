"""What R's arules writes or prints: a column of "{a,b} => {c}", columns LHS and RHS, or a column of itemsets."""

import re
from functools import partial
from typing import IO

import polars as pl

from xrm.base.messages import quoted
from xrm.formats import arules_table
from xrm.formats.common import cells, columns, groups
from xrm.formats.common.headers import Header, find_header
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import TABLE_OPTIONS, Format
from xrm.kinds.itemsets import item_atom
from xrm.logic.formulas import Atom
from xrm.model.document import Document
from xrm.model.tables import SIDES

_SET_COLUMNS = {"rules", "rule", "LHS", "lhs", "items"}
_BRACED = re.compile(r"""(?:^|[\s,;|])"?<?\{(?!')""")  # and not one of Python's sets
_INTERVAL = r"[\[(][^,\[\]()]*,[^,\[\]()]*[\])]"


class Arules(Format):
    options = TABLE_OPTIONS

    def recognises(self, source: Input) -> bool:
        header = find_header(source)
        if header is None:
            return source.head.strip() == '""'
        if not _SET_COLUMNS.intersection(header.names):
            return False
        if groups.KEY_COLUMN in header.names:  # xrm's own table, in which the braces are a group's
            return False
        if header.has("antecedent", "antecedents") and not header.has("rules", "lhs"):
            return False
        if not header.below:
            return True
        has_other_arrow = header.has("rule", "rules") and not header.has("lhs") and "=>" not in header.below[0]
        return _BRACED.search(header.below[0]) is not None and not has_other_arrow

    def read(self, source: Input) -> list[Listing]:
        if source.is_text and not source.text.strip(b'" \n'):  # what write() makes of no rules
            return [Listing(partial(_items, has_commas_in_names=False), rules=pl.DataFrame())]
        header = find_header(source)
        if header is None or not header.has("rules", "rule", "lhs", "items"):
            raise source.error("this is not arules' table, which has a column 'rules' or 'items', or 'LHS' and 'RHS'")
        results = columns.results_in(source)
        results = [each._replace(rows=_with_coverage_as_figure(each.rows)) for each in results]
        if source.options.split or not self.recognises(source):  # DATAFRAME() can change the braces and the commas
            return [columns.listing_of(source, results)]

        listing = Listing(_items, atom_of=_atom, percentages=columns.shared_percentages(source, results))
        sets = []
        for rows, _ in results:
            if "items" in rows:
                listing.queries = rows
                sides = ["items"]
            else:
                listing.rules = rows
                sides = list(SIDES)
            cells.refuse_other_kinds(source, rows, sides[-1])
            sets += [rows[side] for side in sides]
        has_commas_in_names = _has_commas_in_names(source, header, _inside_braces(pl.concat(sets)))
        listing.split = partial(_items, has_commas_in_names=has_commas_in_names)
        return [columns.with_closed_marks(listing)]

    def write(self, document: Document, file: IO[bytes]) -> None:
        arules_table.write(document, file)


def _with_coverage_as_figure(rows: pl.DataFrame) -> pl.DataFrame:
    """Give `coverage` its role: in arules, a rule's coverage is the support of its antecedent."""
    if "coverage" in rows and "items" not in rows and "antecedent_support" not in rows:
        return rows.rename({"coverage": "antecedent_support"})
    return rows


def _atom(item: str) -> Atom:
    if not item.strip():
        raise ValueError("is an empty item; arules does not escape a comma in a name, so it cannot be read back")
    return item_atom(item.strip())  # as the data is read


def _inside_braces(texts: pl.Series) -> pl.Series:
    return texts.str.strip_prefix("{").str.strip_suffix("}")


def _items(texts: pl.Series, *, has_commas_in_names: bool = False) -> pl.Series:
    """Split sets at their commas. arules escapes no comma, but one in brackets, as in x=[1,5), is part of a name."""
    inner = _inside_braces(texts)
    unbroken = []
    if inner.str.contains(_INTERVAL).any():
        unbroken.append(_INTERVAL)
    if has_commas_in_names:
        unbroken.append(", ")
    items = inner.str.extract_all(rf"(?:{'|'.join(unbroken)}|[^,])+") if unbroken else inner.str.split(",")
    is_set = texts.str.starts_with("{") & texts.str.ends_with("}")
    return pl.select(pl.when(is_set).then(pl.when(inner == "").then([]).otherwise(items))).to_series()


def _has_commas_in_names(source: Input, header: Header, sets: pl.Series) -> bool:
    """Tell whether a comma before a space is part of a name.

    write() and DATAFRAME() join items by a bare comma, and inspect() by a comma and a space.
    """
    spaced = sets.filter(sets.str.contains(", ", literal=True))
    if spaced.is_empty():
        return False
    bare = sets.unique().str.replace_all(_INTERVAL, "~")
    if not bare.str.contains(", ", literal=True).any():
        return False
    if bare.str.starts_with(" ").any():  # The space starts a name.
        is_in_names = False
    elif bare.str.contains(",[^ ]").any() and not _is_inspected(header):
        is_in_names = True
    else:
        # The first part of a name never stands last in a set.
        parts = bare.str.split(", ")
        earlier_parts = parts.list.shift(1).explode().drop_nulls()
        do_parts_part = earlier_parts.is_in(parts.list.last().implode()).any()
        is_home_made = header.has("rule") and not header.has("coverage")
        is_in_names = not (do_parts_part or is_home_made or _is_inspected(header))
    how = "is taken as part of a name" if is_in_names else "is taken to separate items"
    source.notes.append(f"a comma before a space, as in {quoted(spaced[0])}, {how}")
    return is_in_names


def _is_inspected(header: Header) -> bool:
    """Tell whether the table comes from inspect(), which numbers rows in brackets and writes `lhs` in lower case."""
    return "lhs" in header.names or re.match(r'\s*"?\[1\]', header.below[0]) is not None
