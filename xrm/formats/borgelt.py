"""The output of Borgelt's apriori, eclat and fpgrowth: `head <- body (figures)`, or `items (figures)`."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import polars as pl

from xrm.base.front_end import call, option
from xrm.errors import Offer
from xrm.formats.common import words
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.common.questions import OpenQuestion
from xrm.model.tables import SIDES

# The codes of the programs' -v option.
_ITEMSET_CODES = {
    "a": "count",
    "s": "support",
    "S": "support",
    "e": "evaluation",
    "E": "evaluation-percent",
    "p": "borgelt-p-value",
    "P": "borgelt-p-value-percent",
    "i": "length",
    "Q": "size",
}
_RULE_CODES = _ITEMSET_CODES | {
    "b": "antecedent_count",
    "h": "consequent_count",
    "x": "antecedent_support",
    "X": "antecedent_support",
    "y": "consequent_support",
    "Y": "consequent_support",
    "c": "confidence",
    "C": "confidence",
    "l": "lift",
    "L": "lift",
}
_PERCENT_CODES = "SXYCL"
_USUAL_FIGURES = r"(?:^| )\([\d.e+%-]+(?:(?:, |/)[\d.e+%-]+)*\)\s*$"
_OTHER_ARROW = r"(?:^| )(?:[-=]+>|<[-=]+|→)(?: |$)"
_OTHER_SEPARATORS = [",", ";", "\t", "|"]  # what -k is set to, in place of a space
_SAMPLE_LINES = 20
_LEAST_DECIMALS = 3  # old versions print a percentage with one decimal

_TEXT = pl.col("text")


class _Layout(NamedTuple):
    """A -v format, cut up: each code, the text before each code, and the text after the last code."""

    text: str
    codes: list[str]
    openers: list[str]
    closer: str


class Borgelt(Format):
    options = ("names", "split")

    def recognises(self, source: Input) -> bool:
        lines = [line for line in source.head.split("\n")[:_SAMPLE_LINES] if line.strip()]
        fitting = [line for line in lines if re.search(_USUAL_FIGURES, line)]
        return 2 * len(fitting) > len(lines) and not re.search("[-=]>", source.head)

    def read(self, source: Input) -> list[Listing]:
        rows = source.lines()
        are_rules = bool(rows["text"].str.contains(" <- ", literal=True).any())
        name_of_code = _RULE_CODES if are_rules else _ITEMSET_CODES
        usual = "(%X, %C)" if are_rules else "(%S)"
        layout = _parse_layout(source, source.options.figures or usual, name_of_code)
        names = [name_of_code[code] for code in layout.codes]
        table = _cut_off_figures(source, rows, layout, names)
        percentages = [name_of_code[code] for code in layout.codes if code in _PERCENT_CODES]
        if not source.options.figures and _are_counts(source, rows, table[names[0]], are_rules=are_rules):
            table = table.rename({names[0]: "antecedent_count" if are_rules else "count"})

        size = _stated_size(source, table)
        table = table.drop("size", strict=False)
        listing = partial(Listing, size=size, percentages=percentages, least_decimals=_LEAST_DECIMALS)
        if not are_rules:
            _refuse_other_arrows(source, table, "items")
            return [listing(_splitter(source, table["items"], heads=table["items"].clear()), queries=table)]
        rules = _with_sides(source, table)
        return [listing(_splitter(source, rules["antecedent"], rules["consequent"]), rules=rules)]


def _parse_layout(source: Input, text: str, name_of_code: dict[str, str]) -> _Layout:
    text = text.strip()
    pieces = re.split(r"%\d*([A-Za-z])", text.replace("%%", ""))
    *openers, closer = (piece.strip() or piece[:1] for piece in pieces[::2])
    codes = pieces[1::2]
    distinct_names = {name_of_code[code] for code in codes if code in name_of_code}
    if not codes or len(distinct_names) < len(codes) or not all(openers[1:]):
        known = " ".join(f"%{code}" for code in name_of_code)
        raise source.error(f"{option('figures', text)}: expected some of {known}, with text between, as in (%a, %S)")
    if not openers[0] and not closer and re.search(r"(?m)\)\s*$", source.head):  # the parentheses go without saying
        return _Layout(text, codes, ["(", *openers[1:]], ")")
    return _Layout(text, codes, [openers[0] or " ", *openers[1:]], closer)


def _cut_off_figures(source: Input, rows: pl.DataFrame, layout: _Layout, names: list[str]) -> pl.DataFrame:
    """Give each line's `items`, and its figures under these names."""
    cause = f"does not end with figures such as {layout.text}"
    first_opener = layout.openers[0]
    rows = rows.with_columns(items=_TEXT.str.strip_suffix(layout.closer).str.strip_chars_end())
    # Items may hold any mark, so the figures are found from the end of the line.
    pieces = 1 + "".join(layout.openers[1:]).count(first_opener)
    parts = pl.col("items").str.split(first_opener)
    rows = rows.with_columns(rest=parts.list.last() if pieces == 1 else parts.list.tail(pieces).list.join(first_opener))
    rows = rows.with_columns(pl.col("items").str.strip_suffix(first_opener + pl.col("rest")))
    is_other_format = ~_TEXT.str.ends_with(layout.closer) | ~_TEXT.str.contains(first_opener, literal=True)
    if not source.options.figures:  # the usual figures follow a space
        is_other_format |= ~pl.col("items").str.ends_with(" ") & (pl.col("items") != "")
    source.refuse(rows, is_other_format, f"{cause}, so this is not Borgelt's output")

    for name, separator in zip(names, layout.openers[1:], strict=False):
        figure_and_rest = pl.col("rest").str.strip_chars().str.splitn(separator, 2).struct.rename_fields([name, "rest"])
        rows = rows.with_columns(figure_and_rest.struct.unnest())
    rows = rows.rename({"rest": names[-1]}).with_columns(pl.col(names).str.strip_chars(" \t%"))
    is_unread = pl.any_horizontal(pl.col(names).cast(pl.Float64, strict=False).is_null())
    source.refuse(rows, is_unread, f"{cause}. Run {call('convert', figures=...)} with the run's -v format")
    return rows.select("line", pl.col("items").str.strip_chars(), *names)


def _are_counts(source: Input, rows: pl.DataFrame, supports: pl.Series, *, are_rules: bool) -> bool:
    """Tell whether the supports are counts, as they are after a negative -s. Raises Ambiguous if nothing tells."""
    if supports.is_empty() or supports.str.contains_any([".", "e"]).any() or rows["text"][0].endswith("%)"):
        return False
    if (supports.cast(pl.Float64) > 100).any():
        return True
    raise OpenQuestion(
        f"{source.name}: every support is a whole number, so it may be a percentage or a count",
        [
            Offer({"figures": "(%b, %C)" if are_rules else "(%a)"}, "they are counts, as after a negative -s"),
            Offer({"figures": "(%X, %C)" if are_rules else "(%S)"}, "they are percentages"),
        ],
    )


def _stated_size(source: Input, table: pl.DataFrame) -> int | None:
    if "size" not in table or table.is_empty():
        return None
    is_other = (pl.col("size") != table["size"][0]) | ~pl.col("size").str.contains(r"^\d{1,15}$")
    source.refuse(table, is_other, "is not the number of baskets that every line must give", "size")
    return int(table["size"][0])


def _refuse_other_arrows(source: Input, table: pl.DataFrame, column: str) -> None:
    suspects = table.filter(pl.col(column).str.contains_any([">", "<", "→"]))
    cause = "has an arrow other than the one <- of Borgelt's rules, so the sides cannot be told"
    source.refuse(suspects, pl.col(column).str.contains(_OTHER_ARROW), cause, column)


def _with_sides(source: Input, table: pl.DataFrame) -> pl.DataFrame:
    sides = (pl.col("items") + " ").str.splitn(" <- ", 2).struct.rename_fields(SIDES[::-1])
    table = table.with_columns(sides.struct.unnest()).with_columns(pl.col(SIDES).str.strip_chars())
    source.refuse(table, pl.col("antecedent").is_null(), "is not a rule such as c <- a b", "items")
    for side in SIDES:
        _refuse_other_arrows(source, table, side)
    return table.drop("items")


def _splitter(source: Input, sets: pl.Series, heads: pl.Series) -> Callable[[pl.Series], pl.Series]:
    """Choose how sides are cut into items. A head is always one item, so the heads show what a name can hold."""
    if source.options.names:
        return partial(words.split_by_names, names=words.mined_items(source.options.names))
    if source.options.split:
        return _split_at_spaces if source.options.split == "space" else partial(_split_at, source.options.split)
    marked = sets.filter(sets.str.contains_any(_OTHER_SEPARATORS))
    for separator in _OTHER_SEPARATORS:
        joined = marked.filter(marked.str.contains(separator, literal=True))
        if len(joined):
            single_items = pl.concat([sets, heads]).implode()
            if joined.str.split(separator).explode().str.strip_chars().is_in(single_items).any():
                return partial(_split_at, separator)
    spaced_heads = heads.filter(heads.str.contains(" ", literal=True))
    if len(spaced_heads):
        raise words.question(source, spaced_heads[0])
    return _split_at_spaces


def _split_at_spaces(sides: pl.Series) -> pl.Series:
    return sides.str.split(" ").list.filter(pl.element() != "")


def _split_at(separator: str, sides: pl.Series) -> pl.Series:
    return sides.str.split(separator).list.eval(pl.element().str.strip_chars()).list.filter(pl.element() != "")
