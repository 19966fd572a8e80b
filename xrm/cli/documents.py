"""Commands that print a document or the schema."""

import sys
from typing import Annotated, Literal

import typer

from xrm.cli.flags import check_output
from xrm.wording import printable

File = Annotated[str, typer.Argument(metavar="FILE", help="An XRM document; - for standard input.")]


def show(
    file: File,
    top: Annotated[int, typer.Option(min=0, max=10**9, metavar="N", help="How many rows to print.")] = 20,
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


def notation(
    file: File, symbols: Annotated[bool, typer.Option("--symbols", help="Use ∀ ∃ ¬ ∧ ∨ → ⇒.")] = False
) -> None:
    """Print a document in the text notation."""
    from xrm.model.text import format_document
    from xrm.xml.reader import read

    sys.stdout.writelines(
        printable(line) + "\n" for line in format_document(read(file), symbols=symbols).split("\n")[:-1]
    )


def convert(
    file: File,
    output: Annotated[str, typer.Argument(metavar="OUT", help="The document to write; - for standard output.")],
    form: Annotated[Literal["short", "full"] | None, typer.Option(help="Spell queries in this form.")] = None,
) -> None:
    """Write a document again: in the short or the full form, compressed, or just in the standard layout."""
    from xrm.model.forms import in_form
    from xrm.xml.reader import read

    check_output(output, file)
    document = read(file)
    (in_form(document, form) if form else document).write(output)
