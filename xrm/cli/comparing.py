"""`xrm compare`, and its table, in which each group's figures stand under the group's label."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from xrm.base.messages import counted, printable
from xrm.cli.analysis import TableOutput
from xrm.cli.flags import From, given
from xrm.cli.outputs import deliver_table

if TYPE_CHECKING:
    import polars as pl

_PRINTED_RESULTS = 20  # about a screen
_PRINTED_GROUPS = 4  # more would not fit on a line
_IS_BOUND = " is_bound"
_SMALLEST_SHOWN_P = 1e-300  # a float cannot hold much less
_HEADINGS = {"count": "count", "support": "supp", "confidence": "conf", "lift": "lift"}
_GAP = "   "


def compare(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Grouped results, or several results.")],
    data: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="The data that was mined: once, or once for each FILE.  [repeatable]"),
    ] = None,
    output: TableOutput = None,
    source_format: From = None,
    **options: Any,
) -> None:
    """Show each rule's figures in several groups side by side, the surest differences first."""
    from xrm.evaluation.comparison import job

    settings = given(options)
    if output is None:
        settings.setdefault("top", _PRINTED_RESULTS)
    table = job.compare(*files, data=data or None, format=source_format, **settings)
    if output is None:
        print("\n".join(_lines(table, is_cut=table.height == _PRINTED_RESULTS and options["top"] is None)))
    else:
        deliver_table(table, output)


def _lines(table: "pl.DataFrame", *, is_cut: bool) -> list[str]:
    import polars as pl

    from xrm.cli.display import side_by_side

    labels = [name.removesuffix(_IS_BOUND) for name in table.columns if name.endswith(_IS_BOUND)]
    shown = _shown_labels(labels, table["stands_out"])
    differences = table.select(pl.format("{} {} in {}", "figure", "direction", "stands_out")).to_series()
    p_values = [f"{p:.2g}" if p > _SMALLEST_SHOWN_P else f"<{_SMALLEST_SHOWN_P:g}" for p in table["p_value"]]
    panels = [("", [pl.Series("p_value", p_values, pl.String), differences.alias("difference")])]
    panels += [(label, _figures(table, label)) for label in shown]
    panels.append(("", [table.to_series(0)]))

    notes = []
    if any(table[label + _IS_BOUND].any() for label in shown):
        notes.append("< is a bound and - is unknown, where a group does not list the result. --data counts it there.")
    if len(shown) < len(labels):
        notes.append(
            f"{len(shown)} of {counted(len(labels), 'group')} are shown. --group chooses, and -o FILE has all."
        )
    if is_cut:
        notes.append(f"These are the top {_PRINTED_RESULTS}. --top N shows more, and -o FILE has all.")
    return [*side_by_side([(printable(title), columns) for title, columns in panels], _GAP), *notes]


def _shown_labels(labels: list[str], standing_out: "pl.Series") -> list[str]:
    """Choose the groups that fit on a line: those that stand out first, and then any."""
    chosen = list(dict.fromkeys([*standing_out.drop_nulls(), *labels]))[:_PRINTED_GROUPS]
    return [label for label in labels if label in chosen]


def _figures(table: "pl.DataFrame", label: str) -> list["pl.Series"]:
    import polars as pl

    are_bounds = table[label + _IS_BOUND]
    columns = []
    for figure, heading in _HEADINGS.items():
        if f"{label} {figure}" in table:
            cells = zip(table[f"{label} {figure}"], are_bounds, strict=True)
            columns.append(pl.Series(heading, [_cell(value, is_bound=bound) for value, bound in cells], pl.String))
    return columns


def _cell(value: float | None, *, is_bound: bool) -> str:
    """Spell a figure in few digits. A bound is rounded up, so that the bound stays true."""
    if value is None:
        return "-"
    if isinstance(value, int):
        return f"<{value:,}" if is_bound else f"{value:,}"
    from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Context, Decimal

    digits = Context(prec=2 if value < 1 else 3, rounding=ROUND_CEILING if is_bound else ROUND_HALF_EVEN)
    text = format(digits.plus(Decimal(repr(value))), "f")
    return f"<{text}" if is_bound else text
