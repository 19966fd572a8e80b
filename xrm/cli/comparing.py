"""`xrm compare`, and its table, in which each group's figures stand under the group's label."""

import math
from typing import TYPE_CHECKING, Annotated, Any

import typer

from xrm.base.messages import SMALLEST_SHOWN_P, counted, printable
from xrm.cli.analysis import TableOutput
from xrm.cli.flags import From, given
from xrm.cli.outputs import deliver_table

if TYPE_CHECKING:
    import polars as pl

_PRINTED_RESULTS = 20  # about a screen
_PRINTED_GROUPS = 4  # more would not fit on a line
_SURE_LEVEL = 0.05  # above this p-value, no group is said to stand out
_IS_BOUND = " is_bound"
_COLUMNS = {"count": ("count", 0), "support": ("supp", 3), "confidence": ("conf", 2), "lift": ("lift", 1)}
"""Each figure's heading and decimals."""
_TRUSTED_DECIMALS = 9  # a float's error must not round a bound up a whole step
_GAP = "   "


def compare(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="A result mined with --group-by, or several results.")
    ],
    data: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="The data that was mined: once, or once for each FILE.  [repeatable]"),
    ] = None,
    output: TableOutput = None,
    source_format: From = None,
    **options: Any,
) -> None:
    """Show how rules differ between groups or periods.

    Each rule's figures stand side by side, and the surest differences come first.
    """
    from xrm.evaluation.comparison import job

    settings = given(options)
    if output is None:
        settings.setdefault("top", _PRINTED_RESULTS)
    table = job.compare(*files, data=data or None, format=source_format, **settings)
    if output is None and table.is_empty():
        print("No group has a result to compare." if options["top"] is None else "No result is shown.")
    elif output is None:
        print("\n".join(_lines(table, is_cut=table.height == _PRINTED_RESULTS and options["top"] is None)))
    else:
        deliver_table(table, output)


def _lines(table: "pl.DataFrame", *, is_cut: bool) -> list[str]:
    import polars as pl

    from xrm.cli.display import side_by_side

    labels = [name.removesuffix(_IS_BOUND) for name in table.columns if name.endswith(_IS_BOUND)]
    shown = _shown_labels(labels, table)
    difference = pl.format("{}: {} {}", "stands_out", "direction", "figure")
    differences = table.select(pl.when(pl.col("p_value") <= _SURE_LEVEL).then(difference)).to_series()
    p_values = [f"{p:.2g}" if p > SMALLEST_SHOWN_P else f"<{SMALLEST_SHOWN_P:g}" for p in table["p_value"]]
    panels = [("", [pl.Series("p_value", p_values, pl.String), differences.alias("stands out")])]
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


def _shown_labels(labels: list[str], table: "pl.DataFrame") -> list[str]:
    """Choose the groups that fit on a line: first any group that stands out, and then by the highest counts."""
    by_counts = sorted(labels, key=lambda label: -table[f"{label} count"].sum())
    chosen = list(dict.fromkeys([*table["stands_out"].drop_nulls(), *by_counts]))[:_PRINTED_GROUPS]
    return [label for label in labels if label in chosen]


def _figures(table: "pl.DataFrame", label: str) -> list["pl.Series"]:
    import polars as pl

    columns = []
    for figure, (heading, decimals) in _COLUMNS.items():
        if f"{label} {figure}" in table:
            cells = zip(table[f"{label} {figure}"], table[label + _IS_BOUND], strict=True)
            texts = [_cell(value, decimals, is_bound=is_bound) for value, is_bound in cells]
            columns.append(pl.Series(heading, texts, pl.String))
    return columns


def _cell(value: float | None, decimals: int, *, is_bound: bool) -> str:
    """Spell a figure. A bound is rounded up, so that the bound stays true, and nothing is rounded to 0."""
    if value is None:
        return "-"
    while 0 < value < 10**-decimals:
        decimals += 1
    if not is_bound:
        return f"{value:,.{decimals}f}"
    steps = math.ceil(round(value * 10**decimals, _TRUSTED_DECIMALS))
    return f"<{steps / 10**decimals:,.{decimals}f}"
