"""Commands that work on finished results: diff, merge, filter, measures, apply and report."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from xrm.analysis.criteria import Recommending
from xrm.base.messages import counted, printable
from xrm.cli.flags import File, From, Output, check_output, given, with_flags
from xrm.cli.mining import deliver
from xrm.cli.problems import inert
from xrm.cli.terminal import say
from xrm.errors import PluginError

if TYPE_CHECKING:
    import polars as pl


TableOutput = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the table as .csv, .parquet or .jsonl.")
]
_TERMINAL_ROWS = 1000


def diff(
    before: Annotated[str, typer.Argument(metavar="A", help="The results before, in any format.")],
    after: Annotated[str, typer.Argument(metavar="B", help="The results after.")],
    tolerance: Annotated[str | None, typer.Option(metavar="SHARE", help="How far a ratio may have moved.")] = None,
    format: Annotated[Literal["text", "json"], typer.Option(help="How to print the differences.")] = "text",
    top: Annotated[
        int, typer.Option(min=0, max=10**9, metavar="N", help="How many of each kind to print as text.")
    ] = 50,
    source_format: From = None,
) -> None:
    """List the queries and rules that were added, removed or changed. The exit status is 1 if there are any."""
    from xrm.analysis import diffing

    found = diffing.diff(before, after, tolerance=tolerance, format=source_format)
    if format == "json":
        print(found.write_json() if found.height > _TERMINAL_ROWS else json.dumps(found.to_dicts(), indent=2))
        raise typer.Exit(int(found.height > 0))
    totals = []
    for (kind, change), rows in found.group_by("kind", "change", maintain_order=True):
        for text, figure, old, new in rows.head(top).select("text", "figure", "before", "after").rows():
            detail = "" if figure is None else f": {figure}" + ("" if old is None else f" {old:.10g} -> {new:.10g}")
            print(inert(f"{ {'added': '+', 'removed': '-'}.get(change, '~') } {kind} {text}{detail}"))
        if rows.height > top:
            print(f"  and {rows.height - top:,} more; --top or --format json lists them")
        number = rows["text"].rle_id().n_unique() if change == "changed" else rows.height
        totals.append(f"{counted(number, kind, kind.replace('query', 'querie') + 's')} {change}")
    print(", ".join(totals) or "no difference")
    raise typer.Exit(int(found.height > 0))


def merge(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Results, in any formats.")],
    output: Output = None,
    same_data: Annotated[
        bool, typer.Option("--same-data", help="They are all on the same data, so unite them.")
    ] = False,
    source_format: From = None,
) -> None:
    """Make one document of several. Results on different data keep separate referentials."""
    from xrm.analysis import merging

    check_output(output, *files)
    deliver(merging.merge(*files, same_data=same_data, format=source_format), output)


def filter(file: File, output: Output = None, source_format: From = None, **criteria: Any) -> None:
    """Keep the rules that meet every criterion."""
    from xrm.analysis import filtering

    check_output(output, file)
    deliver(filtering.filter(file, format=source_format, **given(criteria)), output, by=criteria["by"])


def measures(
    file: File,
    measure: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this one.  [repeatable]")] = None,
    output: TableOutput = None,
    source_format: From = None,
) -> None:
    """Tabulate the rules with their interest measures."""
    from xrm.analysis import measuring

    check_output(output, file)
    _deliver_table(measuring.measures(file, measure, format=source_format), output)


def _deliver_table(table: "pl.DataFrame", output: str | None) -> None:
    from xrm.cli.display import aligned
    from xrm.formats import tidy

    if output is not None:
        tidy.write_table(table, output)
        (say if output == "-" else print)(f"{counted(table.height, 'row')}, written to {printable(output)}")
        return
    shown = table.head(_TERMINAL_ROWS) if sys.stdout.isatty() else table
    print("\n".join(aligned(tidy.with_joined_lists(shown).get_columns())))
    if shown.height < table.height:
        print(f"and {table.height - shown.height:,} more; -o FILE writes them all")


def apply_command(*, with_options: bool) -> Callable[..., None]:
    """Its flags are those of every installed miner's applier, so plugins are loaded only if it is the one to run."""

    def apply(
        file: File,
        data: Annotated[str, typer.Argument(metavar="DATA", help="New data, of the kind that was mined.")],
        output: TableOutput = None,
        source_format: From = None,
        **options: Any,
    ) -> None:
        """Put rules to work on new data: recommend items, locate windowed rules, or forecast a trace."""
        from xrm.analysis import applying

        check_output(output, file, data)
        _deliver_table(applying.apply(file, data, format=source_format, **given(options)), output)

    appliers: list[type] = []
    if with_options:
        from xrm.mining import plugins

        for entry in plugins.installed().values():
            with suppress(PluginError):  # reported if the document turns out to be that plugin's
                appliers += [applier] if (applier := plugins.load(entry).applier) else []
    return with_flags(apply, *appliers, Recommending)


def report(
    file: File,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write.")],
    data: Annotated[
        str | None, typer.Option(metavar="FILE", help="For windowed rules: examples to draw responses for.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="The most rules to list.")] = 5000,
    by: Annotated[str | None, typer.Option(metavar="MEASURE", help="What makes a rule best; lift by default.")] = None,
    source_format: From = None,
) -> None:
    """Write one HTML page, which works offline, for exploring a result."""
    from xrm.display.report import report

    check_output(output, file, data or file)
    report(file, output, data=data, top=top, by=by, format=source_format)
    (say if output == "-" else print)(f"written to {printable(output)}")
