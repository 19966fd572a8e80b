"""Commands that print a document or the schema."""

from typing import Annotated, Any, Literal

import typer

from xrm.cli.escaping import may_hold_command, respelling_for, respelt_notation, respelt_xml
from xrm.cli.flags import MOST_ROWS, File, From, given
from xrm.cli.outputs import announce
from xrm.cli.printing import print_data, print_for_reading, writing_data


def show(
    file: File,
    top: Annotated[int, typer.Option(min=0, max=MOST_ROWS, metavar="N", help="How many rows to print.")] = 20,
    by: Annotated[
        str | None, typer.Option(metavar="MEASURE", help="What ranks rules; lift_lower_bound by default.")
    ] = None,
    queries: Annotated[bool, typer.Option("--queries", help="Print the most frequent queries instead.")] = False,
    source_format: From = None,
) -> None:
    """Print a summary of a document, and its best rules."""
    from xrm.cli.display import summary
    from xrm.io import read

    document = read(file, source_format)
    print(summary(document, top, by, of_queries=queries))


def schema() -> None:
    """Print the XSD."""
    from xrm.model.schema import schema_text

    print_data(schema_text(), respelt_xml)


def notation(
    file: File,
    symbols: Annotated[bool, typer.Option("--symbols", help="Use ∀ ∃ ¬ ∧ ∨ → ⇒.")] = False,
    source_format: From = None,
) -> None:
    """Print a document in the text notation."""
    from xrm.io import read
    from xrm.notation.writer import format_document

    text = format_document(read(file, source_format), symbols=symbols)
    data = text.encode()
    if may_hold_command(data):  # Respelling looks at each constant in turn, and so is slow.
        data = respelt_notation(text).encode()
    print_for_reading(data)


def convert(
    file: File,
    output: Annotated[str, typer.Argument(metavar="OUT", help="The file to write; - for standard output.")],
    source_format: From = None,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="The format to write, if OUT's ending does not tell.")
    ] = None,
    queries: Annotated[bool, typer.Option("--queries", help="Write the frequent queries, without the rules.")] = False,
    form: Annotated[Literal["short", "full"] | None, typer.Option(help="Spell XRM's queries in this form.")] = None,
    **options: Any,
) -> None:
    """Convert results between XRM and other tools' formats.

    Read: pmml, spmf, arules, mlxtend, weka, borgelt, amie, anyburl, efficient-apriori, apyori, csv, parquet, jsonl,
    xlsx, desbordante, metanome; any other table by its columns, and any other text by a template.
    Written: pmml, spmf, arules, mlxtend, amie, prolog, csv, parquet, jsonl, xlsx, graphml, sqlite, duckdb, sql, dbt.
    """
    from xrm import io
    from xrm.display.summary import contents

    target_format = to.lower() if to else io.output_format(output)
    with writing_data(respelling_for(target_format)):
        document = io.convert(file, output, format=source_format, to=to, form=form, queries=queries, **given(options))
    announce(f"{contents(document)}, converted to", output)
