"""How to read a table. An option that is left as None is settled from the data where the data is plain."""

from typing import Annotated, Literal

from xrm.base.options import Option, Options


class FileOptions(Options):
    separator: Annotated[str | None, Option("What separates cells: one character, or 'tab' or 'space'.")] = None
    header: Annotated[bool | None, Option("Whether the first row names the columns.", has_opposite=True)] = None
    skip_rows: Annotated[int | None, Option("Lines to pass over at the top, such as a title.", least=0)] = None
    encoding: Annotated[str | None, Option("The text encoding, if it is not UTF-8.", placeholder="NAME")] = None
    decimal: Annotated[Literal[".", ","] | None, Option("The decimal mark of numeric columns.")] = None
    sheet: Annotated[str | None, Option("The sheet of a workbook.", placeholder="NAME")] = None
