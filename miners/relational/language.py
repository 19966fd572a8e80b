"""Which queries may be asked of a database: the columns that join, those that supply constants, and the keys."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

import xrm
from xrm.plugin import quoted, suggestion

if TYPE_CHECKING:
    from . import Relational

log = logging.getLogger("xrm")


class Column(NamedTuple):
    table: str
    name: str

    def __str__(self) -> str:
        return f"{self.table}.{self.name}"


class Language:
    """`anchors` has the columns where each of the referential's variables stands, and `targets` the consequent's."""

    def __init__(
        self,
        tables: Mapping[str, pl.DataFrame],
        foreign_keys: Iterable[Sequence[tuple[str, str]]],
        anchors: Sequence[Sequence[Column]],
        targets: Sequence[Column],
        options: "Relational",
    ) -> None:
        self._all = [Column(table, name) for table, frame in tables.items() for name in frame.columns]
        ignored = {each for text in options.ignore for each in self._named(text, "--ignore", tables_too=True)}
        self._values = {each: tables[each.table][each.name] for each in self._all if each not in ignored}
        self._distinct = {each: values.drop_nulls().unique() for each, values in self._values.items()}
        self.keys = {each for each, values in self._values.items() if len(self._distinct[each]) == values.count()}
        self.scopes: dict[Column, Column] = {}
        """A column of a composite key that means nothing without the first, as a line's number without its order."""
        classes = _classes(
            [
                [each for each in link if each in self._values]
                for link in (*self._links(foreign_keys, options.join), *anchors)
            ]
        )
        self.anchors = [next((each for each in classes if set(each) & set(columns)), []) for columns in anchors]
        reached, size = {column.table for each in self.anchors for column in each}, -1
        while size < (size := len(reached)):
            reached |= {
                column.table for each in classes if any(one.table in reached for one in each) for column in each
            }
        self.tables = [table for table in tables if table in reached]
        self.joins = [each for each in classes if each[0].table in reached]
        chosen = {each for text in options.constant if text != "auto" for each in self._named(text, "--constant")}
        if not options.constant or "auto" in options.constant:
            few = {each for each in self._values if 1 < len(self._distinct[each]) <= options.max_values}
            labels = {each for each in few if tables[each.table].width == 2 or _names_rows(each)}.difference(*classes)
            ids = {each for one in classes for each in one if _is_id(each) and not self.keys.isdisjoint(one)}
            chosen |= ((few - self.keys - ids) | labels).difference(targets, *self.anchors)
        self.constants = [each for each in self._values if each in chosen and each.table in reached]
        self._say(list(dict.fromkeys(each.table for each in self._values if each.table not in reached)))

    def _links(self, foreign_keys: Iterable[Sequence[tuple[str, str]]], given: Sequence[str]) -> list[list[Column]]:
        links = [
            [each for name in text.split("=") for each in self._named(name, "--join")]
            for text in given
            if text != "auto"
        ]
        for link in links:
            if (
                len(link) > 1
                and set(link) <= self._values.keys()
                and not any(self._shared(*pair) for pair in combinations(link, 2))
            ):
                samples = ", ".join(
                    f"{each} has {quoted(next(iter(self._distinct[each].sort()), ''))}" for each in link[:2]
                )
                log.warning(f"--join {'='.join(map(str, link))}: these share no value, as text; {samples}")
        if not given or "auto" in given:
            keys = [[self._named(own, "") + self._named(other, "") for own, other in key] for key in foreign_keys]
            links += [link for key in keys for link in key] or list(self._by_name())
            firsts = {column for key in keys for column in key[0]}
            self.scopes = {
                column: scope
                for first, *others in keys
                for link in others
                for column, scope in zip(link, first, strict=False)
                if column not in firsts and scope in self._values
            }
        return links

    def _shared(self, first: Column, second: Column) -> int:
        return int(self._distinct[first].is_in(self._distinct[second].implode()).sum())

    def _named(self, text: str, flag: str, *, tables_too: bool = False) -> list[Column]:
        def names(column: Column) -> list[str]:
            return [str(column), column.name, *[column.table] * tables_too]

        whole = [each for each in self._all if tables_too and each.table == text.strip()]
        found = whole or [each for each in self._all if text.strip().casefold() in map(str.casefold, names(each))]
        if not found and flag:
            raise xrm.InputError(f"{flag}: there is no column {quoted(text)}{suggestion(text, map(str, self._all))}")
        return found

    def _by_name(self) -> Iterator[list[Column]]:
        """Columns of one name join if the values bear it out. Equal prices or codes are no link."""
        stems: dict[str, list[Column]] = {}
        for column in self._values:
            for stem in _stems(column):
                stems.setdefault(stem, []).append(column)
        for stem, columns in stems.items():
            for pair in combinations(columns, 2):
                fewer, is_id = (
                    min((self._distinct[each] for each in pair), key=len),
                    stem.endswith(("id", "key", "subject")),
                )
                is_link = is_id or not self.keys.isdisjoint(pair) or fewer.cast(pl.Float64, strict=False).has_nulls()
                if is_link and self._shared(*pair) > (0 if is_id else max(len(fewer) / 2, 1)):
                    yield list(pair)

    @property
    def parameters(self) -> list[tuple[str, str]]:
        return [
            *(("join", "=".join(map(str, each))) for each in self.joins),
            *(("constant", str(each)) for each in self.constants),
        ]

    def _say(self, unreached: list[str]) -> None:
        keys = [
            str(each)
            for each in self._values
            if each in self.keys and any(each in one for one in (self.constants, *self.joins))
        ]
        joins = [
            "=".join(map(str, each[:12])) + f" and {len(each) - 12} more" * (len(each) > 12)
            for each in self.joins
            if len(each) > 1 or each[0] not in self.keys
        ]
        bare = [each.table for each in self._all if each.name == "column1"]
        lines = [
            f"Joins (--join): {', '.join(joins) or 'none'}",
            f"Constants (--constant): {', '.join(map(str, self.constants)) or 'none'}",
            *([f"Keys, since no value repeats: {', '.join(keys)}"] if keys else []),
            *([f"Read without a header (--header): {', '.join(bare)}"] if bare else []),
            *([f"No join reaches: {', '.join(unreached)}"] if unreached else []),
        ]
        log.info("\n".join(lines))


def _stems(column: Column) -> set[str]:
    """Its name without a last number. A bare `id` is its table's own: customers.id is a customer_id."""
    name, table = (re.sub(r"[\W_]|\d+$", "", each.casefold()) for each in (column.name, column.table))
    if name in ("id", "key"):
        return {
            each + name
            for each in (table, table.removesuffix("s"), table.removesuffix("es"), re.sub("ies$", "y", table))
        }
    return {"subject" if name == "object" else name} - {"", "column"}


def _names_rows(column: Column) -> bool:
    """As `name` or `dept_name` does in a table of departments, and `last_name` does not."""
    found = re.fullmatch(r"(\w*?)[\W_]?(?:name|title|label)", column.name.casefold())
    return found is not None and column.table.casefold().startswith(found[1][:3])


def _is_id(column: Column) -> bool:
    return bool(re.search(r"(?i)(?:id|key)[\W_]*\d*$", column.name))


def _classes(links: Iterable[Sequence[Column]]) -> list[list[Column]]:
    classes: list[set[Column]] = []
    for link in map(set, filter(None, links)):
        touching = [each for each in classes if each & link]
        classes = [each for each in classes if not each & link] + [link.union(*touching)]
    return sorted(map(sorted, classes))
