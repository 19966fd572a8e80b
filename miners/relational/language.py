"""Which queries may be asked of a database: the columns that join, those that supply constants, and the keys."""

import logging
import re
from collections.abc import Iterable, Sequence

from xrm import InputError
from xrm.plugin import cuts_text, option

from .columns import Column, Columns
from .joins import Link, declared_links, given_links, links_by_name, merged, scopes_of, spelt_link
from .options import AUTO, RelationalOptions
from .ranges import choose_cuts

log = logging.getLogger("xrm")

_COLUMNS_SHOWN = 12  # of one join; triples can have hundreds
_LOOKUP_TABLE_WIDTH = 2  # an id and what the id stands for
_ABBREVIATION_LETTERS = 3  # dept_name and departments agree on so many


class Language:
    """The joins and the constants that queries may use.

    Args:
        columns: The database's columns.
        foreign_keys: The keys that the database declares, each as pairs of names.
        anchors: For each of the referential's variables, the columns where the variable stands.
        targets: The columns that a fixed consequent is about.
        options: The options that name joins, constants, and what to leave out.

    Attributes:
        joins: The groups of columns that hold the same kind of value.
        anchors: For each of the referential's variables, its group of `joins`; or nothing, if its columns are left out.
        tables: The tables that joins reach from the anchors.
        constants: The columns that supply constants.
        cuts: For each of the `constants` that supplies ranges in place of values, the cut points.
        is_distinct: Whether each existential variable differs from the other variables of its join.
        keys: The columns of `joins` and `constants` in which no value repeats.
        scopes: For each later column of a composite key, the key's first column.
    """

    def __init__(
        self,
        columns: Columns,
        foreign_keys: Iterable[Sequence[tuple[str, str]]],
        anchors: Sequence[Link],
        targets: Sequence[Column],
        options: RelationalOptions,
    ) -> None:
        self._columns = columns
        ignored = {each for text in options.ignore for each in columns.named_by_option("ignore", text, tables_too=True)}
        self._used = [column for column in columns.all if column not in ignored]

        links = given_links(columns, self._used, options.join)
        self.scopes: dict[Column, Column] = {}
        if options.assumes_joins:
            declared = [declared_links(columns, key) for key in foreign_keys]
            links += [link for key in declared for link in key] or links_by_name(columns, self._used)
            self.scopes = scopes_of(declared, self._used)
        all_joins = merged([column for column in link if column not in ignored] for link in [*links, *anchors])

        self.anchors = [_join_with_any(all_joins, anchor) for anchor in anchors]
        reached = _reached_tables(all_joins, self.anchors)
        self.tables = [table for table in columns.tables if table in reached]
        self.joins = [join for join in all_joins if join[0].table in reached]

        self.constants, self.cuts = self._suppliers(targets, options)
        self.is_distinct = options.distinct

        in_queries = set(self.constants).difference(self.cuts).union(*self.joins)
        self.keys = [column for column in self._used if column in in_queries and columns.is_key(column)]

    def _suppliers(
        self, targets: Sequence[Column], options: RelationalOptions
    ) -> tuple[list[Column], dict[Column, list[float]]]:
        """Choose the columns that supply constants, and give the cut points of each column of ranges."""
        reached = [column for column in self._used if column.table in self.tables]
        joined = {column for join in self.joins for column in join}
        texts = [text for text in options.constant if text != AUTO]
        named = {column for text in texts for column in self._columns.named_by_option("constant", text)}

        chosen = set(named)
        may_be_numeric = []
        if options.assumes_constants:
            chosen |= self._assumed_constants(options.max_values).difference(targets, *self.anchors)
            may_be_numeric = [column for column in reached if column not in joined and column not in targets]
        cuts = choose_cuts(self._columns, may_be_numeric, named.intersection(reached) - joined, options)
        for column in joined.intersection(cuts):
            if cuts[column]:
                raise InputError(f"{option('cuts')}: {column} joins, and so cannot supply ranges")
        constants = [column for column in reached if column in chosen or column in cuts]
        return constants, {column: cuts[column] for column in constants if cuts.get(column)}

    def _assumed_constants(self, max_values: int) -> set[Column]:
        """Choose the columns with few values. A key or an id says nothing of a row, unless it is the row's label."""
        columns = self._columns
        joined = {column for join in self.joins for column in join}
        ids = {column for join in self.joins if any(map(columns.is_key, join)) for column in join if _is_id(column)}
        chosen = set()
        for column in self._used:
            if column.table not in self.tables or not columns.has_few_values(column, max_values):
                continue
            is_in_lookup_table = columns.tables[column.table].width == _LOOKUP_TABLE_WIDTH
            is_label = column not in joined and (is_in_lookup_table or _names_rows(column))
            if is_label or not (columns.is_key(column) or column in ids):
                chosen.add(column)
        return chosen

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """The joins and the constants, as a provenance records them."""
        joins = [("join", spelt_link(join)) for join in self.joins]
        constants = [("constant", str(column)) for column in self.constants]
        cuts = [("cuts", cuts_text(str(column), points)) for column, points in self.cuts.items()]
        return joins + constants + cuts

    def announce(self) -> None:
        """Tell the user what was given or assumed, and which option changes each choice."""
        # A key that is linked to no other column joins a row only to itself.
        joins = [_shortened(join) for join in self.joins if len(join) > 1 or join[0] not in self.keys]
        with_values = [column for column in self.constants if column not in self.cuts]
        lines = [
            f"Joins ({option('join')}): {', '.join(joins) or 'none'}",
            f"Constants ({option('constant')}): {', '.join(map(str, with_values)) or 'none'}",
        ]
        if self.cuts:
            cuts = [cuts_text(str(column), points) for column, points in self.cuts.items()]
            lines.append(f"Ranges ({option('cuts')}): {'; '.join(cuts)}")
        if self.keys:
            lines.append(f"Keys, since no value repeats: {', '.join(map(str, self.keys))}")
        headerless = [column.table for column in self._columns.all if column.name == "column1"]
        if headerless:
            lines.append(f"Read without a header ({option('header')}): {', '.join(headerless)}")
        unreached = dict.fromkeys(column.table for column in self._used if column.table not in self.tables)
        if unreached:
            lines.append(f"No join reaches: {', '.join(unreached)}")
        log.info("\n".join(lines))


def _join_with_any(joins: Sequence[Link], columns: Link) -> Link:
    """Give the first join that has one of the columns, or nothing."""
    return next((join for join in joins if not set(join).isdisjoint(columns)), [])


def _reached_tables(joins: Sequence[Link], anchors: Sequence[Link]) -> set[str]:
    """Give the tables of the anchors, and all that a chain of joins leads to from those tables."""
    tables_of_joins = [{column.table for column in join} for join in joins]
    reached: set[str] = set()
    frontier = {column.table for anchor in anchors for column in anchor}
    while frontier:
        reached |= frontier
        neighbours = {table for tables in tables_of_joins if tables & frontier for table in tables}
        frontier = neighbours - reached
    return reached


def _shortened(join: Link) -> str:
    text = spelt_link(join[:_COLUMNS_SHOWN])
    if len(join) > _COLUMNS_SHOWN:
        text += f" and {len(join) - _COLUMNS_SHOWN} more"
    return text


def _names_rows(column: Column) -> bool:
    """Tell whether a column names its table's rows, as `name` or `dept_name` does, and `last_name` does not."""
    found = re.fullmatch(r"(?P<owner>\w*?)[\W_]?(?:name|title|label)", column.name.casefold())
    return found is not None and column.table.casefold().startswith(found["owner"][:_ABBREVIATION_LETTERS])


def _is_id(column: Column) -> bool:
    return re.search(r"(?i)(?:id|key)[\W_]*\d*$", column.name) is not None
