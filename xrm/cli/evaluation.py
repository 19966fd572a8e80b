"""`xrm verify`, `xrm drift`, `xrm count` and `xrm explain`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from xrm.base.files import display_name, read_text
from xrm.base.messages import counted, printable
from xrm.base.unused import refuse_unused
from xrm.cli.flags import MOST_ROWS, File, From, MaxGap, Output, Scheduler, Window, about_results, given
from xrm.cli.outputs import deliver
from xrm.cli.printing import print_for_reading
from xrm.cli.problems import Outcome, report
from xrm.cli.validation import FormatFlag
from xrm.errors import InputError

if TYPE_CHECKING:
    import polars as pl

_LISTED_INDIVIDUALS = 20  # of each kind, so that both kinds fit on a screen

DataArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="DATA",
        help="The data file, folder of tables or database. Leave DATA out to use facts that the rules' file holds.",
    ),
]


def verify(
    file: File,
    data: DataArgument = None,
    tolerance: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="For new data: let each support and confidence differ by this much."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail if FILE has a measure that xrm cannot recount.")
    ] = False,
    complete: Annotated[
        bool,
        typer.Option("--complete", help="Also report each missing itemset or rule. Give the run's thresholds too."),
    ] = False,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Also write the result with the true figures.")
    ] = None,
    format: FormatFlag = "text",
    source_format: From = None,
    scheduler: Scheduler = None,
    window: Window = None,
    max_gap: MaxGap = None,
    table: Annotated[
        list[str] | None, about_results("FILE", "A table that was profiled; by default DATA.  [repeatable]")
    ] = None,
    error: Annotated[str | None, about_results("SHARE", "The error that the profiler allowed.")] = None,
    error_measure: Annotated[
        str | None, about_results("g1|g3", "The measure of an FD's or a key's error; g1 by default.")
    ] = None,
    **options: Any,
) -> None:
    """Recount a result on its data, to find wrong and missing rules.

    FILE may come from xrm or from another tool. The exit status is 1 if there is a problem.
    """
    from xrm.evaluation import verifying

    if output == "-":
        raise InputError("the report goes to standard output, so -o needs a file")
    verdict = verifying.verify(
        file,
        data,
        tolerance=tolerance,
        strict=strict,
        complete=complete,
        output=output,
        format=source_format,
        window=window,
        max_gap=max_gap,
        table=table,
        error=error,
        error_measure=error_measure,
        scheduler=scheduler,
        **given(options),
    )
    outcome = Outcome(display_name(file), verdict, scope=str(verdict.coverage or ""))
    raise typer.Exit(report([outcome], format, "matches the data"))


def drift(
    file: File,
    data: Annotated[str, typer.Argument(metavar="NEW_DATA", help="New data, of the kind that was mined.")],
    level: Annotated[
        str, typer.Option(metavar="SHARE", help="The greatest chance of any alarm, where nothing has changed.")
    ] = "5%",
    size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many baskets were mined, if the results do not say.")
    ] = None,
    format: FormatFlag = "text",
    source_format: From = None,
    scheduler: Scheduler = None,
    window: Window = None,
    max_gap: MaxGap = None,
    **options: Any,
) -> None:
    """Test whether rules still hold on new data.

    xrm reports the rules that changed by more than chance explains, and the rules that are new. The exit status is 1 if
    there are any.
    """
    from xrm.evaluation.drift import job

    options |= {"size": size, "window": window, "max_gap": max_gap}
    found = job.drift(file, data, level=level, format=source_format, scheduler=scheduler, **given(options))
    outcome = Outcome(display_name(file), found, scope=found.scope)
    raise typer.Exit(report([outcome], format, "no drift"))


def count(
    rules: Annotated[
        str,
        typer.Argument(metavar="RULES", help="A file of rules in the text notation, such as `xrm notation` prints."),
    ],
    data: DataArgument = None,
    output: Output = None,
    **options: Any,
) -> None:
    """Count rules that you have written as text."""
    from xrm.evaluation import counting

    document = counting.count(read_text(rules), data, file=display_name(rules), **given(options))
    deliver(document, output)


def explain(
    file: File,
    rule: Annotated[str, typer.Argument(metavar="RULE", help="A rule's id, its number, or its text: 'tea => jam'.")],
    data: DataArgument = None,
    top: Annotated[
        int | None,
        typer.Option(min=0, max=MOST_ROWS, metavar="N", help="How many to list of each kind.  [default: 20]"),
    ] = None,
    sql: Annotated[bool, typer.Option("--sql", help="Print the rule's SQL instead.")] = False,
    source_format: From = None,
    window: Window = None,
    max_gap: MaxGap = None,
    **options: Any,
) -> None:
    """List the baskets or rows that support or contradict a rule.

    Given the id of a dependency, the command lists the rows that break the dependency.
    """
    from xrm.evaluation import explaining

    if sql:
        refuse_unused({"top": top}, "with --sql, which prints no individuals")
    options |= {"window": window, "max_gap": max_gap}
    explanation = explaining.explain(file, rule, data, format=source_format, **given(options))
    if sql:
        print_for_reading(f"{explanation.sql}\n".encode())
        return
    listed = _LISTED_INDIVIDUALS if top is None else top
    print(printable(explanation.rule))
    _print_individuals("Supported", explanation.supporting, explanation.noun, listed)
    _print_individuals("Contradicted", explanation.contradicting, explanation.noun, listed)
    if explanation.unknown is not None:
        _print_open_world(explanation.unknown.height, explanation.figures)


def _print_open_world(unknown: int, figures: dict[str, float | None]) -> None:
    """Print a Horn rule's figures, and how many of the contradictions may be gaps in the graph."""
    from xrm.display.digits import figure_text

    if unknown:
        print(f"PCA confidence leaves out {unknown:,} of these, where the graph gives the relation no value at all.")
    print(", ".join(f"{name} {figure_text(value)}" for name, value in figures.items() if value is not None))


def _print_individuals(verb: str, individuals: "pl.DataFrame", noun: str, top: int) -> None:
    variables = ", ".join(individuals.columns)
    print(printable(f"{verb} by {counted(individuals.height, noun)} ({variables}):"))
    for row in individuals.head(top).iter_rows():
        print(printable("  " + ", ".join(cell or "" for cell in row)))
    if individuals.height > top:
        print(f"  and {individuals.height - top:,} more")
