"""Delivering a command's result: a document or a table, to the terminal or to the output."""

import sys
from typing import TYPE_CHECKING

from xrm.base.messages import counted, printable
from xrm.cli.escaping import respelling_for
from xrm.cli.printing import say, writing_data

if TYPE_CHECKING:
    import polars as pl

    from xrm.model.document import Document

_TERMINAL_ROWS = 1000  # more would only scroll past


def announce(sentence: str, output: str) -> None:
    """End a sentence with the output's name, and print the sentence where it cannot mix with the output."""
    line = f"{sentence} {printable(output)}"
    if output == "-":
        say(line)
    else:
        print(line)


def document_format(output: str | None) -> str:
    """Give the format that the output's ending names. Ask before the work, so that a wrong name is refused at once."""
    from xrm.formats.common.endings import ending_of
    from xrm.io import output_format

    if output is None or ending_of(output) == ".xml":
        return "xrm"
    return output_format(output)


def deliver(document: "Document", output: str | None, by: str | None = None) -> None:
    """Write the document in the format that the output's ending names. Without an output, print a summary."""
    from xrm.cli.display import summary
    from xrm.display.summary import contents
    from xrm.io import convert

    if output is None:
        print(summary(document, by=by))
        say("Add -o FILE to keep the result.")
        return
    format = document_format(output)
    with writing_data(respelling_for(format)):
        convert(document, output, to=format)
    announce(f"{contents(document)}, written to", output)


def deliver_table(table: "pl.DataFrame", output: str | None) -> None:
    """Write the table in the format that the output's ending names. Without an output, print the table."""
    from xrm.cli.display import aligned
    from xrm.formats import tidy

    if output is not None:
        tidy.write_table(table, output)
        announce(f"{counted(table.height, 'row')}, written to", output)
        return
    shown = table.head(_TERMINAL_ROWS) if sys.stdout.isatty() else table
    print("\n".join(aligned(tidy.with_joined_lists(shown).get_columns())))
    if shown.height < table.height:
        print(f"and {table.height - shown.height:,} more; -o FILE writes them all")
