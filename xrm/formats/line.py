"""Home-made text, read by the templates that the user gives."""

import polars as pl

from xrm.base.front_end import option
from xrm.formats.common import columns, templates, units
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.common.units import InUnits


class Line(Format):
    """Each line is read by the first template that fits the line."""

    options = ("line", "percent", "split")

    def recognises(self, source: Input) -> bool:
        return bool(source.options.line)

    def read(self, source: Input) -> list[Listing]:
        if not source.options.line:
            example = option("line", "{antecedent} -> {consequent} ({confidence})")
            raise source.error(f"this format needs a template, such as {example}")
        unfit = source.lines()
        found = []
        for text in source.options.line:
            template = templates.compiled(text)
            fitted = templates.fit(template, unfit)
            if fitted.rows.is_empty():
                raise self._nothing_fits(source, text, unfit)
            found.append(fitted.rows)
            unfit = fitted.unfit
        source.pass_over(unfit, "that no template fits")

        rules = [rows for rows in found if "items" not in rows]
        itemsets = [rows for rows in found if "items" in rows]
        results = [self._in_units(source, parts) for parts in (rules, itemsets) if parts]
        units.refuse_absent_percentages(source, *found)
        return [columns.listing_of(source, results)]

    def _nothing_fits(self, source: Input, template: str, lines: pl.DataFrame) -> Exception:
        cause = f"does not fit {option('line', template)}, and no other line does"
        with_digits = lines.filter(pl.col("text").str.contains(r"\d"))
        for examples in (with_digits, lines):
            if examples.height:
                return source.fault(examples, cause)
        return source.error(f"no line is left for {option('line', template)}")

    def _in_units(self, source: Input, parts: list[pl.DataFrame]) -> InUnits:
        """Put together the rules, or the itemsets, that the templates found."""
        rows = pl.concat(parts, how="diagonal").sort("line")
        own = [text for text in source.options.line if ("{items}" in text) == ("items" in rows)]
        counting = [text.replace("{support}", "{count}") if text in own else text for text in source.options.line]
        # A percent sign that the template holds is not in the figure's cell.
        marked = {name for name in rows.columns for text in own if f"{{{name}}}%" in text.replace("} %", "}%")}
        return units.in_units(source, rows, marked, {"line": counting})
