"""Running a chain of SELECTs a piece at a time.

DuckDB sets megabytes aside for each join and each DISTINCT of a statement, however few rows there are. So a long chain
runs as many statements, each of which leaves its rows in a table until the last reader has run.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeAlias

Select: TypeAlias = tuple[str, str]
"""A name and its SELECT."""

_MOST_SELECTS_A_STATEMENT = 32  # ordinary formulas need fewer, and so stay one statement
_NAME = re.compile(r"\w+")


def with_clause(selects: Sequence[Select]) -> str:
    """Define the names for the statement that follows."""
    return "WITH\n" + ",\n".join(f"  {name} AS ({sql})" for name, sql in selects)


def staged(selects: Sequence[Select], action: str) -> Iterator[str]:
    """Give the statements that do the action, such as `INSERT INTO t`, with the rows of the last SELECT."""
    if len(selects) <= _MOST_SELECTS_A_STATEMENT:
        yield _statement(action, selects)
        return
    # The SQL holds no text of the user's, so a word that is a SELECT's name is a reference to that SELECT.
    names = {name for name, _ in selects}
    inputs = {name: sorted(names.intersection(_NAME.findall(sql))) for name, sql in selects}
    readers = Counter(name for read in inputs.values() for name in read)
    waiting: dict[str, list[Select]] = {}  # SELECTs that will run in the statement of their one reader
    tables: set[str] = set()

    def run(action: str, piece: list[Select]) -> Iterator[str]:
        yield _statement(action, piece)
        for name, _ in piece:
            readers.subtract(inputs[name])
        for table in sorted(table for table in tables if not readers[table]):
            tables.remove(table)
            yield f"DROP TABLE {table}"

    def store(piece: list[Select]) -> Iterator[str]:
        name, _ = piece[-1]
        yield from run(f"CREATE OR REPLACE TABLE {name} AS", piece)
        tables.add(name)

    for name, sql in selects:
        piece: list[Select] = []
        for earlier in (waiting.pop(read) for read in inputs[name] if read in waiting):
            if len(piece) + len(earlier) < _MOST_SELECTS_A_STATEMENT:
                piece += earlier
            else:
                yield from store(earlier)
        piece.append((name, sql))
        if name == selects[-1][0]:
            yield from run(action, piece)
        elif readers[name] == 1:
            waiting[name] = piece
        else:
            yield from store(piece)


def _statement(action: str, selects: Sequence[Select]) -> str:
    last, _ = selects[-1]
    return f"{action} {with_clause(selects)} FROM {last}"
