"""What R's arules writes: a column of "{a,b} => {c}", columns LHS and RHS, or a column of itemsets."""

import logging
import re
from dataclasses import replace
from functools import partial
from typing import IO

import polars as pl

from xrm.base.messages import quoted
from xrm.formats import arules_table
from xrm.formats.common.cells import BRACED
from xrm.formats.common.inputs import Input, separator_in
from xrm.formats.common.listing import SIDES, Listing
from xrm.formats.common.plugins import Format
from xrm.kinds.itemsets import item_atom
from xrm.logic.formulas import Atom
from xrm.model.document import Document

log = logging.getLogger("xrm")
_HEADER = re.compile(r"(?im)^(?=.*\b(?:support|confidence)\b)(?:.*[\s,;|\"])?(?:rules|lhs|items)(?:[\s,;|\"].*)?$")
_INTERVAL = r"[\[(][^,\[\]()]*,[^,\[\]()]*[\])]"


class Arules(Format):
    def recognises(self, source: Input) -> bool:
        header = _HEADER.search(source.head)
        rest = source.head[header.end() :] if header else ""
        if not header:
            return source.head.strip() == '""'
        is_other = re.search(r"(?i)\bantecedents?\b", header[0]) and not re.search(r"(?i)\b(rules|lhs)\b", header[0])
        return bool(BRACED.search(rest) or not rest.strip()) and not is_other

    def read(self, source: Input) -> list[Listing]:
        if source.is_text and not source.text.strip(b'" \n'):  # what write() makes of no rules
            return [Listing(partial(_items, source), rules=pl.DataFrame())]
        table = _quoted(source).columns(_HEADER).rename({"coverage": "antecedent_support"}, strict=False)
        if "items" in table and "rules" not in table and "lhs" not in table:
            return [Listing(partial(_items, source), queries=table, atom_of=_atom)]
        table = table.drop("items", strict=False)
        if "rules" in table:
            source.refuse(
                table, pl.col("rules").str.contains(r"^<"), "is a sequential rule, not an association rule", "rules"
            )
            sides = pl.col("rules").str.splitn("} => {", 2).struct.rename_fields(SIDES).struct.unnest()
            table = table.with_columns(sides)
            source.refuse(table, pl.col("consequent").is_null(), "is not a rule such as {a,b} => {c}", "rules")
            table = table.drop("rules").with_columns(pl.col("antecedent") + "}", consequent="{" + pl.col("consequent"))
        elif "lhs" in table and "rhs" in table:
            table = table.rename({"lhs": "antecedent", "rhs": "consequent"})
        else:
            raise source.error("there is no column 'rules' or 'items', and no 'LHS' and 'RHS'")
        return [Listing(partial(_items, source), rules=table, atom_of=_atom)]

    def write(self, document: Document, file: IO[bytes]) -> None:
        arules_table.write(document, file)


def _atom(item: str) -> Atom:
    if not item.strip():
        raise ValueError("is an empty item; arules does not escape a comma in a name, so it cannot be read back")
    return item_atom(item.strip())  # as the data is read


def _items(source: Input, texts: pl.Series) -> pl.Series:
    """arules escapes no comma. One inside brackets, as in x=[1,5), is part of a name, and one before a space may be."""
    inner = texts.str.strip_prefix("{").str.strip_suffix("}")
    within = [_INTERVAL] * inner.str.contains(_INTERVAL).any() + [", "] * _has_commas_in_names(source, inner)
    items = inner.str.extract_all(rf"(?:{'|'.join(within)}|[^,])+") if within else inner.str.split(",")
    is_set = texts.str.starts_with("{") & texts.str.ends_with("}")
    return pl.select(pl.when(is_set).then(pl.when(inner == "").then([]).otherwise(items))).to_series()


def _has_commas_in_names(source: Input, sets: pl.Series) -> bool:
    """write() joins items by a bare comma, and inspect() by a comma and a space. A name's own parts never part."""
    if not (is_spaced := sets.str.contains(", ", literal=True)).any():
        return False
    bare = sets.str.replace_all(_INTERVAL, "~")
    parts = bare.str.split(", ")
    do_parts_part = parts.list.shift(1).explode().drop_nulls().is_in(parts.list.last().implode()).any()
    is_inspected = re.search(r"(?m)^\W?\[1\]", source.head)
    is_in_names = bare.str.contains(",[^ ]").any() or not (do_parts_part or is_inspected)
    is_in_names = bool(is_in_names and not bare.str.starts_with(" ").any())  # or the space starts a name
    how = "is taken as part of a name" if is_in_names else "is taken to separate items"
    log.info(f"{source.name}: a comma before a space, as in {quoted(sets.filter(is_spaced)[0])}, {how}")
    return is_in_names


def _quoted(source: Input) -> Input:
    """Files without quotes, with spaces between cells or with \\" in a name, as CSV with the same line numbers."""
    header = _HEADER.search(source.head)
    if header is None or not source.is_text:
        return source
    mark, below = separator_in(header[0]), source.head[header.end() :]
    if mark != " " and re.match(r'[^{]*"[<{]|[^{]*$', below) and b'\\"' not in source.text:
        return source
    first = source.head.count("\n", 0, header.start()) + 1
    lines = source.lines().filter(pl.col("line") > first)
    start, rest = (pl.col("text").str.splitn("{", 2).struct[n] for n in (0, 1))
    lines = lines.with_columns(start=start, rest=rest).with_columns(figures=pl.col("rest").str.split("}").list.last())
    source.refuse(lines, pl.col("start").str.ends_with("<"), "is a sequential rule, not an association rule")
    cause = "has no set in braces. If R wrapped the table, save it with write() instead"
    source.refuse(lines, pl.col("rest").is_null() | (pl.col("rest") == pl.col("figures")), cause)
    sets = pl.col("rest").str.strip_suffix(pl.col("figures"))
    names = re.findall(r'[^\s",;|]+', header[0].lower())
    names = names[next(n for n, name in enumerate(names) if name in ("rules", "lhs", "items")) :]
    if names[0] == "lhs":
        sets = sets.str.replace(rf'\}}"?(?:\s*=>)?{re.escape(mark)}\s*"?\{{', "} => {")
        names[:2] = ["rules"]
    sets = (
        pl.when(pl.col("start").str.ends_with('"'))
        .then(sets.str.replace_many(['\\"', '""'], ['"', '"']))
        .otherwise(sets)
    )
    figures = pl.col("figures").str.strip_prefix('"').str.strip_chars_end()
    figures = figures.str.replace_all(" +", "\t") if mark == " " else figures.str.replace_all(mark, "\t", literal=True)
    cells = figures.str.count_matches("\t", literal=True)
    source.refuse(lines, cells > len(names) - 1, "has more cells than the header names")
    rows = lines.select(
        pl.format('{}\t"{}{}"{}', "line", pl.lit("{"), sets.str.replace_all('"', '""', literal=True), figures)
    )
    content = "\t".join(["source line", *names]) + "\n" + rows.write_csv(include_header=False, quote_style="never")
    return replace(source, content=content.encode(), options=replace(source.options, encoding=None))
