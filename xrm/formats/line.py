"""Home-made text, read by the templates that the user gives."""

from dataclasses import replace

import polars as pl

from xrm.base.front_end import option
from xrm.base.messages import printable
from xrm.formats.common import columns, runs, templates, units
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
        compiled = {text: templates.compiled(text) for text in source.options.line}
        of_results = {text: template for text, template in compiled.items() if template.is_of_results}
        of_prose = {text: template for text, template in compiled.items() if not template.is_of_results}
        if not of_results:
            example = option("line", "{antecedent} -> {consequent} ({confidence})")
            raise source.error(f"this format needs a template for the results, such as {example}")
        unfit = source.lines()
        found = []
        for text, template in of_results.items():
            fitted = templates.fit(template, unfit)
            if fitted.rows.is_empty():
                raise self._nothing_fits(source, text, unfit)
            found.append(fitted.rows)
            unfit = fitted.unfit

        headings = unfit.clear()
        for text, template in of_prose.items():
            fitted = templates.fit_prose(template, unfit)
            if fitted.rows.is_empty():
                raise self._nothing_fits(source, text, unfit)
            if templates.RUN in template.fields:
                headings = pl.concat([headings, fitted.rows]).sort("line")
                unfit = fitted.unfit
        source.pass_over(unfit, "that no template fits")
        units.refuse_absent_percentages(source, *found)
        all_runs = runs.split_at(headings, found)
        has_dismissed_the_prose = any(not template.fields for template in of_prose.values())
        if not has_dismissed_the_prose:
            for run in all_runs:
                runs.ask_about_runs(source, run.found, unfit)
        return [self._listing(source, run) for run in all_runs]

    def _listing(self, source: Input, run: runs.Run) -> Listing:
        rules = [rows for rows in run.found if "items" not in rows]
        itemsets = [rows for rows in run.found if "items" in rows]
        results = [self._in_units(source, parts) for parts in (rules, itemsets) if parts]
        label = None if run.heading is None else printable(run.heading)
        return replace(columns.listing_of(source, results), label=label)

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
