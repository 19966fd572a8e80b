"""The output of Borgelt's apriori: `head <- body (figures)`, or `items (figures)`."""

import re

import polars as pl

from xrm.base.messages import quoted
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format

# A capital letter gives the same figure as a percentage.
_CODES = {
    "a": "count",
    "b": "antecedent_count",
    "h": "consequent_count",
    "s": "support",
    "x": "antecedent_support",
    "y": "consequent_support",
    "c": "confidence",
    "l": "lift",
    "e": "evaluation",
    "i": "length",
}
_FIGURES = r"\([\d.e+-]+(?:(?:, |/)[\d.e+-]+)*\)"


class Borgelt(Format):
    def recognises(self, source: Input) -> bool:
        lines = [line for line in source.head.split("\n")[:20] if line.strip()]
        return (
            2 * sum(bool(re.search(rf"(?:^| ){_FIGURES}\s*$", line)) for line in lines) > len(lines)
            and "==>" not in source.head
        )

    def read(self, source: Input) -> list[Listing]:
        rows, text = source.lines(), pl.col("text")
        are_rules = bool(rows["text"].str.contains(" <- ", literal=True).any())
        layout = (
            (source.options.figures or ("(%X, %C)" if are_rules else "(%S)"))
            .strip()
            .removeprefix("(")
            .removesuffix(")")
        )
        first, *parts = re.split(r"%\d*([A-Za-z])", layout)
        codes, marks = parts[::2], parts[1::2]
        allowed = _CODES.keys() if are_rules else set("asei")
        known = " ".join(sorted(allowed))
        if first or not all(marks[:-1]) or not codes or len(set(map(str.lower, codes)) & allowed) < len(codes):
            raise source.error(f"--figures {quoted(layout)}: expected codes from {known}, as in (%a, %S)")
        rows = rows.with_columns(rest=text.str.split("(").list.last())
        rows = rows.with_columns(items=text.str.strip_suffix("(" + pl.col("rest")).str.strip_chars_end())
        source.refuse(
            rows, ~text.str.ends_with(")") | (text == pl.col("rest")), "does not end with figures in parentheses"
        )
        rows = rows.with_columns(pl.col("rest").str.strip_suffix(marks[-1] + ")"))
        names = [_CODES[code.lower()] for code in codes]
        for name, mark in zip(names, [*marks[:-1], "\n"], strict=True):
            rows = rows.with_columns(
                pl.col("rest").str.splitn(mark.strip() or mark, 2).struct.rename_fields([name, "rest"]).struct.unnest()
            )
            rows = rows.with_columns(pl.col(name, "rest").str.strip_chars())
        is_unread = pl.any_horizontal(pl.col(names).cast(pl.Float64, strict=False).is_null())
        source.refuse(
            rows, is_unread, f"does not have the figures ({layout}). Convert it with --figures and its -v format"
        )
        if not source.options.figures and rows.height and not rows[names[0]].str.contains(".", literal=True).any():
            as_counts = "(%b, %C)" if are_rules else "(%a)"
            raise source.error(
                f"every support is a whole number, so it may be a percentage or a count. Convert it with "
                f"--figures '({layout})' for percentages, or --figures '{as_counts}' for counts"
            )
        table, percentages = (
            rows.select("line", "items", *names),
            [name for name, code in zip(names, codes, strict=True) if code.isupper()],
        )
        if not are_rules:
            return [Listing(_items, queries=table, percentages=percentages, least_decimals=3)]
        sides = (pl.col("items") + " ").str.splitn(" <- ", 2).struct.rename_fields(["consequent", "antecedent"])
        table = table.with_columns(sides.struct.unnest())
        source.refuse(table, pl.col("antecedent").is_null(), "is not a rule such as c <- a b", "items")
        rules = table.drop("items").with_columns(pl.col("antecedent").str.strip_chars())
        return [Listing(_items, rules=rules, percentages=percentages, least_decimals=3)]


def _items(texts: pl.Series) -> pl.Series:
    return texts.str.split(" ").list.filter(pl.element() != "")
