"""A document as text for a terminal."""

import polars as pl
from rich.cells import cell_len

from xrm.base.messages import printable
from xrm.display.summary import about, cell_text, sections
from xrm.model.document import Document


def summary(document: Document, top: int = 20, by: str | None = None, *, of_queries: bool = False) -> str:
    lines = list(map(printable, about(document)))
    for title, table in sections(document, top, by, of_queries=of_queries):
        lines += ["", printable(f"{title}:"), *aligned(table.get_columns())]
    return "\n".join(lines)


def aligned(columns: list[pl.Series]) -> list[str]:
    """Columns under their names, set right, except the last."""
    *figures, last = ([printable(cell) for cell in [column.name, *map(cell_text, column)]] for column in columns)
    widths = [max(map(cell_len, cells)) for cells in figures]
    padded = (
        [" " * (width - cell_len(cell)) + cell for cell in cells] for cells, width in zip(figures, widths, strict=True)
    )
    return ["  ".join(row) for row in zip(*padded, last, strict=True)]
