"""What R's arules writes: a column of "{a,b} => {c}", columns LHS and RHS, or a column of itemsets."""

import re
from dataclasses import replace

import polars as pl

from xrm.formats.inputs import Input, separator_in
from xrm.formats.listing import SIDES, Listing
from xrm.formats.plugins import Format
from xrm.logic.formulas import Atom
from xrm.model.itemsets import item_atom

_HEADER = re.compile(r"(?im)^(?=.*\b(?:support|confidence)\b)(?:.*[\s,;|\"])?(?:rules|lhs|items)(?:[\s,;|\"].*)?$")
_INTERVAL = r"[\[(][^,\[\]()]*,[^,\[\]()]*[\])]"


class Arules(Format):
    def recognises(self, source: Input) -> bool:
        header = _HEADER.search(source.head)
        rest = source.head[header.end() :] if header else ""
        return bool(header) and ("{" in rest or not rest.strip()) and "frozenset(" not in rest

    def read(self, source: Input) -> list[Listing]:
        if source.is_text and not source.text.strip(b'" \n'):  # what write() makes of no rules
            return [Listing(_items, rules=pl.DataFrame())]
        table = _quoted(source).columns(_HEADER).rename({"coverage": "antecedent_support"}, strict=False)
        if "items" in table:
            return [Listing(_items, queries=table, atom_of=_atom)]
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
        return [Listing(_items, rules=table, atom_of=_atom)]


def _atom(item: str) -> Atom:
    if not item:
        raise ValueError("is an empty item; arules does not escape a comma in a name, so it cannot be read back")
    return item_atom(item)


def _items(texts: pl.Series) -> pl.Series:
    """Items are joined by bare commas. Only one inside brackets, as in x=[1,5), can be told from those."""
    inner = texts.str.strip_prefix("{").str.strip_suffix("}")
    has_brackets = inner.str.contains(_INTERVAL).any()
    items = inner.str.extract_all(rf"(?:{_INTERVAL}|[^,])+") if has_brackets else inner.str.split(",")
    is_set = texts.str.starts_with("{") & texts.str.ends_with("}")
    return pl.select(pl.when(is_set).then(pl.when(inner == "").then([]).otherwise(items))).to_series()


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
    source.refuse(lines, pl.col("rest").is_null() | (pl.col("rest") == pl.col("figures")), "has no set in braces")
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
