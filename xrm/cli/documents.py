"""Commands that print a document or the schema."""

from typing import Annotated, Any, Literal

import typer

from xrm.cli.escaping import respelling_for, respelt_notation, respelt_xml
from xrm.cli.flags import MOST_ROWS, File, From, MaxGap, Window, given, one_of
from xrm.cli.outputs import announce
from xrm.cli.printing import print_data, print_for_reading, writing_data

Form = Literal["short", "full"]


def show(
    file: File,
    top: Annotated[int, typer.Option(min=0, max=MOST_ROWS, metavar="N", help="How many rows to print.")] = 20,
    by: Annotated[
        str | None, typer.Option(metavar="MEASURE", help="Rank by this measure; lift_lower_bound by default.")
    ] = None,
    queries: Annotated[
        bool, typer.Option("--queries", help="Print the most frequent itemsets or queries instead.")
    ] = False,
    source_format: From = None,
    window: Window = None,
    max_gap: MaxGap = None,
) -> None:
    """Print a summary of a result, and its best rules."""
    from xrm.cli.display import summary
    from xrm.io import read

    document = read(file, source_format, **given({"window": window, "max_gap": max_gap}))
    print(summary(document, top, by, of_queries=queries))


def schema() -> None:
    """Print the XML schema (XSD) of the XRM language."""
    from xrm.model.schema import schema_text

    print_data(schema_text(), respelt_xml)


def notation(
    file: File,
    symbols: Annotated[bool, typer.Option("--symbols", help="Write ∀ ∃ ¬ ∧ ∨ → ⇒ in place of words.")] = False,
    source_format: From = None,
) -> None:
    """Print a result as text that you can edit and count again."""
    from xrm.io import read
    from xrm.notation.writer import format_document

    data = format_document(read(file, source_format), symbols=symbols).encode()
    print_for_reading(data, respelt_notation)


def convert(
    file: File,
    output: Annotated[str, typer.Argument(metavar="OUT", help="The file to write; - for standard output.")],
    source_format: From = None,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="The format to write, if OUT's ending does not tell.")
    ] = None,
    queries: Annotated[bool, typer.Option("--queries", help="Write the itemsets or queries, and no rules.")] = False,
    form: Annotated[Form | None, typer.Option(metavar=one_of(Form), help="Spell XRM's queries in this form.")] = None,
    **options: Any,
) -> None:
    """Convert results between XRM and other tools' formats.

    Start without options. If xrm needs to know more, its message gives the command to run next.

    xrm reads pmml, spmf, arules, mlxtend, weka, borgelt, amie, anyburl, efficient-apriori, apyori, csv, parquet, jsonl,
    xlsx, desbordante, metanome; any other table by its columns, and any other text by a template.

    xrm writes pmml, spmf, arules, mlxtend, amie, prolog, csv, parquet, jsonl, xlsx, graphml, sqlite, duckdb, sql, dbt.
    """
    from xrm import io
    from xrm.display.summary import contents

    target_format = to.lower() if to else io.output_format(output)
    with writing_data(respelling_for(target_format)):
        document = io.convert(file, output, format=source_format, to=to, form=form, queries=queries, **given(options))
    announce(f"{contents(document)}, converted to", output)
