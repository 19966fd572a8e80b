"""A document as text for a terminal."""

import polars as pl
from rich.cells import cell_len

from xrm.base.messages import printable
from xrm.display.summary import about, cell_text, sections
from xrm.model.document import Document


def summary(document: Document, top: int = 20, by: str | None = None, *, of_queries: bool = False) -> str:
    """Describe the document in a few lines, followed by tables of its best results."""
    lines = [printable(line) for line in about(document)]
    for title, table in sections(document, top, by, of_queries=of_queries):
        lines += ["", printable(f"{title}:"), *aligned(table.get_columns())]
    return "\n".join(lines)


def aligned(columns: list[pl.Series]) -> list[str]:
    """Lay out the columns under their names, as lines. Each column but the last is set right."""
    *figures, last = [_cells(column) for column in columns]
    padded = [_set_right(cells) for cells in figures]
    return ["  ".join(row) for row in zip(*padded, last, strict=True)]


def side_by_side(panels: list[tuple[str, list[pl.Series]]], gap: str) -> list[str]:
    """Lay out panels of columns, each under its title. Every column is set right, but for the very last."""
    *figures, (last_title, last_columns) = panels
    laid_out = []
    for title, columns in figures:
        rows = zip(*(_set_right(_cells(column)) for column in columns), strict=True)
        laid_out.append(_set_right([title, *map("  ".join, rows)]))
    laid_out.append([last_title, *aligned(last_columns)])
    return [gap.join(row).rstrip() for row in zip(*laid_out, strict=True)]


def _cells(column: pl.Series) -> list[str]:
    if not column.dtype.is_numeric():
        return [printable(cell) for cell in [column.name, *map(cell_text, column)]]
    figures = column.to_list()
    # Most figures come many times. A set takes -0.0 for 0.0, so zero loses its sign.
    text_of = {figure: cell_text(abs(figure) if figure == 0 else figure) for figure in set(figures)}
    return [printable(column.name), *map(text_of.__getitem__, figures)]


def _set_right(cells: list[str]) -> list[str]:
    """Pad the cells to one width on the screen, where a character may take two places."""
    widths = {cell: cell_len(cell) for cell in set(cells)}
    widest = max(widths.values())
    return [" " * (widest - widths[cell]) + cell for cell in cells]
