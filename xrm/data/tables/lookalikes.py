"""Characters that a keyboard or a web page puts in place of plain ones. Left as they are, they would break joins."""

import polars as pl

LOOKALIKES = "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}" + "".join(
    chr(ord("\N{FULLWIDTH DIGIT ZERO}") + digit) for digit in range(10)
)
PLAIN = "  0123456789"
"""The character that each of the lookalikes stands for."""

_TRANSLATION = str.maketrans(LOOKALIKES, PLAIN)


def plain_column(texts: pl.Series) -> pl.Series:
    """Replace the no-break spaces and the full-width digits in a column."""
    is_ascii = texts.str.len_bytes().sum() == texts.str.len_chars().sum()
    return texts if is_ascii else texts.str.replace_many(list(LOOKALIKES), list(PLAIN))


def plain_text(text: str) -> str:
    """Replace the no-break spaces and the full-width digits in one text."""
    return text.translate(_TRANSLATION)
