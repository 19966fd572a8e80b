"""Which columns join: those that the user names, and those that foreign keys or the columns' names suggest."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import TypeAlias

import polars as pl

from xrm.plugin import option, quoted

from .columns import Column, Columns
from .options import AUTO

log = logging.getLogger("xrm")

Link: TypeAlias = list[Column]
"""Columns that hold the same kind of value, so that one variable may stand in any of them."""
KeyLinks: TypeAlias = list[Link]
"""A foreign key, as a link for each of its columns."""

_ENDINGS_OF_IDS = ("id", "key", "subject")


def given_links(columns: Columns, used: Sequence[Column], joins: Sequence[str]) -> list[Link]:
    """Read the values of the `join` option, and warn of columns that would join no rows."""
    links = []
    for text in joins:
        if text != AUTO:
            links.append([column for name in text.split("=") for column in columns.named_by_option("join", name)])
    for link in links:
        can_join = len(link) > 1 and set(link).issubset(used)
        if can_join and not any(columns.shared_values(*pair) for pair in combinations(link, 2)):
            samples = ", ".join(f"{column} has {quoted(str(columns.text(column).min() or ''))}" for column in link[:2])
            log.warning(f"{option('join', spelt_link(link))}: these share no value, as text; {samples}")
    return links


def spelt_link(link: Link) -> str:
    """Spell a link as the `join` option takes it."""
    return "=".join(map(str, link))


def declared_links(columns: Columns, foreign_key: Sequence[tuple[str, str]]) -> KeyLinks:
    """Find the columns of a foreign key, which is given as pairs of names."""
    return [columns.named(own) + columns.named(referred) for own, referred in foreign_key]


def scopes_of(keys: Sequence[KeyLinks], used: Sequence[Column]) -> dict[Column, Column]:
    """Give for each later column of a composite key the key's first column in the same table.

    A later column means nothing without the first, as the number of a line means nothing without its order.
    """
    first_columns = {column for key in keys for column in key[0]}
    scopes = {}
    for first_link, *later_links in keys:
        for link in later_links:
            for column, scope in zip(link, first_link, strict=False):
                if column not in first_columns and scope in used:
                    scopes[column] = scope
    return scopes


def links_by_name(columns: Columns, used: Sequence[Column]) -> Iterator[Link]:
    """Link the columns that have one name, if their values bear the link out."""
    by_stem: dict[str, list[Column]] = {}
    for column in used:
        for stem in _stems(column):
            by_stem.setdefault(stem, []).append(column)
    for stem, namesakes in by_stem.items():
        for first, second in combinations(namesakes, 2):
            if stem.endswith(_ENDINGS_OF_IDS):
                is_link = columns.shared_values(first, second) > 0
            else:
                is_link = _hold_the_same_things(columns, first, second)
            if is_link:
                yield [first, second]


def _hold_the_same_things(columns: Columns, first: Column, second: Column) -> bool:
    """Tell whether two columns that are not called ids share several values, and most of the smaller column's."""
    fewer = min(columns.distinct(first), columns.distinct(second), key=len)
    shared = columns.shared_values(first, second)
    if shared <= max(len(fewer) / 2, 1):
        return False
    # Equal prices or codes are no link, unless they identify rows.
    has_words = fewer.cast(pl.String).cast(pl.Float64, strict=False).has_nulls()
    return has_words or columns.is_key(first) or columns.is_key(second)


def _stems(column: Column) -> set[str]:
    """Give the names that a column goes by. A bare `id` is its table's own: customers.id is a customer_id."""
    name = _stem(column.name)
    if name in ("id", "key"):
        table = _stem(column.table)
        singulars = {table, table.removesuffix("s"), table.removesuffix("es"), re.sub("ies$", "y", table)}
        return {singular + name for singular in singulars}
    if name == "object":  # in triples, an object can be a subject too
        return {"subject"}
    if name in ("", "column"):  # a table without a header has column1, column2, and so on
        return set()
    return {name}


def _stem(name: str) -> str:
    """Give a name in lower case, without punctuation and without a last number."""
    return re.sub(r"[\W_]|\d+$", "", name.casefold())


def merged(links: Iterable[Link]) -> list[Link]:
    """Merge the links that share a column, and sort the result."""
    groups: list[set[Column]] = []
    for link in filter(None, links):
        touching = [group for group in groups if not group.isdisjoint(link)]
        groups = [group for group in groups if group.isdisjoint(link)]
        groups.append(set(link).union(*touching))
    return sorted(map(sorted, groups))
