"""`xrm verify`, `xrm drift`, `xrm count` and `xrm explain`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from xrm.base.files import display_name, read_text
from xrm.base.messages import counted, printable
from xrm.base.unused import refuse_unused
from xrm.cli.flags import MOST_ROWS, File, From, Output, Scheduler, given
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
        help="A folder of tables, a database, triples, or a miner's input. Without it, the document's facts.",
    ),
]


def verify(
    file: File,
    data: DataArgument = None,
    tolerance: Annotated[
        str | None, typer.Option(metavar="SHARE", help="On new data: how far a support or a confidence may have moved.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail for a named measure that xrm cannot recount.")] = False,
    complete: Annotated[
        bool, typer.Option("--complete", help="Fail for each itemset or rule within the bounds that is not listed.")
    ] = False,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the document with the true figures.")
    ] = None,
    format: FormatFlag = "text",
    source_format: From = None,
    scheduler: Scheduler = None,
    **options: Any,
) -> None:
    """Recount a document on data, and report every difference."""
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
    **options: Any,
) -> None:
    """Test new data for rules that have changed, and for rules that are new. The exit status is 1 if there are any."""
    from xrm.evaluation.drift import job

    found = job.drift(file, data, level=level, size=size, format=source_format, scheduler=scheduler, **given(options))
    outcome = Outcome(display_name(file), found, scope=found.scope)
    raise typer.Exit(report([outcome], format, "no drift"))


def count(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="A file in the text notation.")],
    data: DataArgument = None,
    output: Output = None,
    **options: Any,
) -> None:
    """Count queries and rules that are written as text, into a validated document."""
    from xrm.evaluation import counting

    document = counting.count(read_text(rules), data, file=display_name(rules), **given(options))
    deliver(document, output)


def explain(
    file: File,
    rule: Annotated[str, typer.Argument(metavar="RULE", help="A rule's id, its number, or its text: 'tea => jam'.")],
    data: DataArgument = None,
    top: Annotated[
        int | None,
        typer.Option(min=0, max=MOST_ROWS, metavar="N", help="How many individuals of each kind.  [default: 20]"),
    ] = None,
    sql: Annotated[bool, typer.Option("--sql", help="Print the rule's SQL instead.")] = False,
    source_format: From = None,
    **options: Any,
) -> None:
    """List the individuals that support a rule and those that contradict it, or a dependency's rows."""
    from xrm.evaluation import explaining

    if sql:
        refuse_unused({"top": top}, "with --sql, which prints no individuals")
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
