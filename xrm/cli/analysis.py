"""Commands that work on finished results: diff, merge, filter, measures, apply, evaluate and report."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from xrm.base.messages import counted, printable
from xrm.base.unused import refuse_unused
from xrm.cli import statuses
from xrm.cli.escaping import respelt_json
from xrm.cli.flags import MOST_ROWS, File, From, Output, given, one_of, with_flags
from xrm.cli.outputs import announce, deliver, deliver_table, document_format
from xrm.cli.printing import print_data, writing_data
from xrm.cli.problems import print_json
from xrm.reporting import REPORTED_RESULTS

if TYPE_CHECKING:
    import polars as pl


TableOutput = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the table as .csv, .parquet or .jsonl.")
]
DiffFormat = Literal["text", "json"]
_LISTED_DIFFERENCES = 50  # of each kind; about a screen
_INDENTED_DIFFERENCES = 1000  # more are for a program, and polars writes them much faster
_SIGNS = {"added": "+", "removed": "-"}


def diff(
    before: Annotated[str, typer.Argument(metavar="A", help="The results before, in any format.")],
    after: Annotated[str, typer.Argument(metavar="B", help="The results after.")],
    tolerance: Annotated[str | None, typer.Option(metavar="SHARE", help="Let each ratio differ by this much.")] = None,
    format: Annotated[
        DiffFormat, typer.Option(metavar=one_of(DiffFormat), help="How to print the differences.")
    ] = "text",
    top: Annotated[
        int | None,
        typer.Option(min=0, max=MOST_ROWS, metavar="N", help="How many of each kind to print as text.  [default: 50]"),
    ] = None,
    source_format: From = None,
) -> None:
    """List what was added, removed or changed between two results.

    The two results may come from different tools. The exit status is 1 if there is a difference.
    """
    from xrm.analysis import diffing

    if format == "json":
        refuse_unused({"top": top}, "with --format json, which lists every difference")
    differences = diffing.diff(before, after, tolerance=tolerance, format=source_format)
    if format == "text":
        _print_differences(differences, _LISTED_DIFFERENCES if top is None else top)
    elif differences.height > _INDENTED_DIFFERENCES:
        print_data(differences.write_json() + "\n", respelt_json)
    else:
        print_json(differences.to_dicts())
    raise typer.Exit(statuses.of_verdict(has_fault=differences.height > 0))


def _print_differences(differences: "pl.DataFrame", top: int) -> None:
    """Print the first differences of each kind, and then the totals."""
    totals = []
    for (kind, change), rows in differences.group_by("kind", "change", maintain_order=True):
        sign = _SIGNS.get(change, "~")
        for text, figure, old, new in rows.head(top).select("text", "figure", "before", "after").rows():
            print(printable(f"{sign} {kind} {text}{_detail(figure, old, new)}"))
        if rows.height > top:
            print(f"  and {rows.height - top:,} more; --top or --format json lists them")
        # A changed result has a row for each figure that moved.
        number = rows["text"].rle_id().n_unique() if change == "changed" else rows.height
        plural = kind.removesuffix("y") + "ies" if kind.endswith("y") else kind + "s"
        totals.append(f"{counted(number, kind, plural)} {change}")
    print(", ".join(totals) or "no difference")


def _detail(figure: str | None, old: float | None, new: float | None) -> str:
    """Say which figure changed, and how."""
    if figure is None:
        return ""
    if old is None and new is None:
        return f": {figure}"
    before, after = ("unstated" if value is None else f"{value:.10g}" for value in (old, new))
    return f": {figure} {before} -> {after}"


def merge(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Results, in any formats.")],
    output: Output = None,
    same_data: Annotated[
        bool, typer.Option("--same-data", help="The files count the same data, so unite their rules.")
    ] = False,
    source_format: From = None,
) -> None:
    """Combine several results into one file.

    Results from different data are kept apart inside the file, each with its own figures.
    """
    from xrm.analysis import merging

    deliver(merging.merge(*files, same_data=same_data, format=source_format), output)


def filter(file: File, output: Output = None, source_format: From = None, **criteria: Any) -> None:
    """Keep the rules that meet your conditions.

    A rule must meet every condition that you give. The antecedent is a rule's left side, and the consequent its right.
    """
    from xrm.analysis import filtering, measuring

    kept = filtering.filter(file, format=source_format, **given(criteria))
    by = criteria["by"]
    is_listing_top_rules = output is None and criteria["top"] is not None and kept.rule_table.height > 0
    if by is None and is_listing_top_rules and measuring.Figures(kept).first_stated() == "lift":
        by = "lift"  # the rules are listed by the measure that chose them
    deliver(kept, output, by=by)


def rules(
    file: File,
    data: Annotated[
        str | None, typer.Argument(metavar="DATA", help="The baskets, for the counts that FILE does not give.")
    ] = None,
    output: Output = None,
    source_format: From = None,
    **options: Any,
) -> None:
    """Make rules from the itemsets that any tool has found."""
    from xrm.analysis import inducing

    document_format(output)
    deliver(inducing.rules(file, data, format=source_format, **given(options)), output)


def measures(
    file: File,
    measure: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="List only this measure.  [repeatable]")
    ] = None,
    output: TableOutput = None,
    source_format: From = None,
) -> None:
    """List the rules with lift, conviction and other measures."""
    from xrm.analysis import measuring

    deliver_table(measuring.measures(file, measure, format=source_format), output)


def apply_command(*, with_options: bool) -> Callable[..., None]:
    """Make `xrm apply`. Its flags are the options of every installed applier, which takes loading the plugins."""

    def apply(
        file: File,
        data: Annotated[str, typer.Argument(metavar="DATA", help="New data, of the kind that was mined.")],
        output: TableOutput = None,
        source_format: From = None,
        **options: Any,
    ) -> None:
        """Recommend, classify or forecast on new data.

        The kind of rules decides the job. Basket rules recommend items, a decision list predicts a column, Horn rules
        predict new facts, windowed rules are located in sequences, and episodes forecast a trace.
        """
        from xrm.analysis import applying

        deliver_table(applying.apply(file, data, format=source_format, **given(options)), output)

    if not with_options:
        return with_flags(apply)
    from xrm.analysis.applying import installed_appliers

    return with_flags(apply, *installed_appliers())


def evaluate_command(*, with_options: bool) -> Callable[..., None]:
    """Make `xrm evaluate`. Its flags are the options of every installed scorer, which takes loading the plugins."""

    def evaluate(
        file: File,
        test: Annotated[str, typer.Option(metavar="DATA", help="The data to score on, which was not mined.")],
        train: Annotated[
            str | None,
            typer.Argument(metavar="TRAIN", help="The data that was mined. Horn rules predict from this data."),
        ] = None,
        known: Annotated[
            list[str] | None,
            typer.Option(metavar="TRIPLES", help="For Horn rules: other true triples, to filter out.  [repeatable]"),
        ] = None,
        output: TableOutput = None,
        source_format: From = None,
        **options: Any,
    ) -> None:
        """Score the predictions that rules make for test data."""
        from xrm.analysis import scoring

        scores = scoring.evaluate(file, train, test=test, known=known or None, format=source_format, **given(options))
        deliver_table(scores, output)

    if not with_options:
        return with_flags(evaluate)
    from xrm.analysis.scoring import installed_scorers

    return with_flags(evaluate, *installed_scorers())


def report(
    file: File,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write.")],
    data: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="For groups, the data that was mined; for windowed rules, examples to draw."),
    ] = None,
    drift: Annotated[
        str | None, typer.Option(metavar="NEW_DATA", help="Also show which rules have changed on this data.")
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, max=MOST_ROWS, metavar="N", help="The most rules that the page holds.")
    ] = REPORTED_RESULTS,
    by: Annotated[
        str | None, typer.Option(metavar="MEASURE", help="Rank by this measure; lift_lower_bound by default.")
    ] = None,
    source_format: From = None,
) -> None:
    """Write an offline HTML page for exploring a result."""
    from xrm.reporting.job import report

    with writing_data(respelt_json):  # the page holds the document's text as JSON
        report(file, output, data=data, drift=drift, top=top, by=by, format=source_format)
    announce("written to", output)
