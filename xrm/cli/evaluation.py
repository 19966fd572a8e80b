"""`xrm verify`, `xrm count` and `xrm explain`."""

from typing import Annotated, Any

import typer

from xrm.base.files import display_name, read_text
from xrm.base.messages import counted, printable
from xrm.cli.flags import File, From, Output, Scheduler, check_output, given
from xrm.cli.mining import deliver
from xrm.cli.problems import Outcome, report
from xrm.cli.validation import FormatFlag
from xrm.errors import InputError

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
    check_output(output, file, data or file)
    problems = verifying.verify(
        file,
        data,
        tolerance=tolerance,
        output=output,
        format=source_format,
        scheduler=scheduler,
        **given(options),
    )
    raise typer.Exit(report([Outcome(display_name(file), problems)], format, "matches the data"))


def count(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="A file in the text notation.")],
    data: DataArgument = None,
    output: Output = None,
    **options: Any,
) -> None:
    """Count queries and rules that are written as text, into a validated document."""
    from xrm.evaluation import verifying

    check_output(output, rules, data or rules)
    deliver(verifying.count(read_text(rules), data, file=display_name(rules), **given(options)), output)


def explain(
    file: File,
    rule: Annotated[str, typer.Argument(metavar="RULE", help="A rule's id, its number, or its text: 'tea => jam'.")],
    data: DataArgument = None,
    top: Annotated[
        int, typer.Option(min=0, max=10**9, metavar="N", help="How many individuals of each kind to print.")
    ] = 20,
    sql: Annotated[bool, typer.Option("--sql", help="Print the rule's SQL instead.")] = False,
    source_format: From = None,
    **options: Any,
) -> None:
    """List the individuals that support a rule, and those that contradict it."""
    from xrm.evaluation import verifying

    explanation = verifying.explain(file, rule, data, format=source_format, **given(options))
    lines = explanation.sql.split("\n") if sql else [explanation.rule]
    for verb, frame in (
        () if sql else [("Supported", explanation.supporting), ("Contradicted", explanation.contradicting)]
    ):
        lines.append(f"{verb} by {counted(frame.height, 'individual')} ({', '.join(frame.columns)}):")
        lines += ["  " + ", ".join(row) for row in frame.head(top).iter_rows()]
        lines += [f"  and {frame.height - top:,} more"] if frame.height > top else []
    print("\n".join(map(printable, lines)))
