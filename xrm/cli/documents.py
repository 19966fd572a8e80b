"""Commands that print a document or the schema."""

import sys
from typing import Annotated, Literal

import typer

File = Annotated[str, typer.Argument(metavar="FILE", help="An XRM document; - for standard input.")]


def show(
    file: File,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="How many rows to print.")] = 20,
    by: Annotated[Literal["lift", "confidence", "support"], typer.Option(help="What makes a rule best.")] = "lift",
    queries: Annotated[bool, typer.Option("--queries", help="Print the most frequent queries instead.")] = False,
) -> None:
    """Print a summary of a document, and its best rules."""
    from xrm.cli.display import summary
    from xrm.xml.reader import read

    print(summary(read(file), top, by, of_queries=queries))


def schema() -> None:
    """Print the XSD."""
    from xrm.schema import schema_text

    sys.stdout.write(schema_text())
