"""Reading data for a document that was mined earlier, perhaps from a file of another shape."""

import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from xrm.base.messages import counted, quoted
from xrm.base.options import declared_options
from xrm.data.baskets.advice import Opener, advised
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.complements import with_complements
from xrm.data.baskets.detecting import understand
from xrm.data.baskets.fitting import (
    column_of,
    column_of_cuts,
    recovered_cuts,
    refuse_overlapping_ranges,
    without_absent_columns,
)
from xrm.data.baskets.idle import idle_options
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.partitions import files_of
from xrm.data.baskets.reading import announced, baskets_of, read_baskets
from xrm.data.baskets.recorded import fitted_to_columns, point_out_unused_conditions
from xrm.data.baskets.spelling import folded
from xrm.data.tables.idle import refuse_idle
from xrm.data.tables.opening import Opened, opener
from xrm.data.tables.respelling import respelt, were_values_typed
from xrm.errors import Ambiguous, InputError
from xrm.kinds.groups import GroupKey
from xrm.model.declarations import Provenance

log = logging.getLogger("xrm")
_ALL = frozenset(each.spelling for each in declared_options(BasketOptions))
_FLAG = "=t"
_MEANING = frozenset({"rows", "group-by", "hierarchy", "category"})  # what is counted, in a file of any shape
_ITEMS = _MEANING | {"fold-case", "trim", "split", "missing", "skip-empty"}
_COLUMNS = _ITEMS | {"layout", "id", "item", "column", "ignore", "cuts", "quantities", "skip-missing-ids", "fill-ids"}


def overridden(step: Provenance | None, given: BasketOptions, kept: frozenset[str] = _ALL) -> list[tuple[str, str]]:
    """The step's parameters, with the given options in place of the recorded ones."""
    if given.layout or given.item:  # then the recorded columns are another file's, though its ranges still hold
        kept = _ITEMS | ({"cuts"} if given.layout == "table" else set())
    dropped = (_ALL - kept) | {name for name, _ in given.parameters()}
    return [*(pair for pair in (step.parameters if step else ()) if pair[0] not in dropped), *given.parameters()]


def reread(
    data: object,
    step: Provenance | None,
    given: BasketOptions,
    items: Sequence[str | None],
    *,
    needed_columns: Collection[str] | None = None,
    groups: Sequence[GroupKey] = (),
) -> Baskets:
    """Read the data as the step did; or as for a first time, if that finds more of the document's items.

    A table may lack any column but the needed ones, which by default are the columns of all the items. `groups`
    are the document's groups.
    """
    known = _distinct(items)
    files = files_of(data)
    if isinstance(data, Baskets):
        baskets = read_baskets(data, given)
    elif files:
        baskets = read_baskets(data, _best_reading(files[0], step, given, known, needed_columns).options)
    else:
        best = _best_reading(data, step, given, known, needed_columns)
        baskets = announced(best.baskets, best.how)
    baskets = _in_known_spellings(baskets, known, step)
    if step is not None and step.algorithm == "convert":  # arules' items also arrive as PMML, or in any table
        baskets = with_complements(baskets, known)
    baskets = _with_known_group_columns(baskets, step)
    if groups and baskets.groups is not None:
        is_typed = were_values_typed([step] if step else [])
        baskets = replace(baskets, groups=baskets.groups.spelt_as(groups, is_typed=is_typed))
    _point_out_absent(known, baskets.items)
    if not isinstance(data, Baskets):
        point_out_unused_conditions(step, given, baskets.options)
    if needed_columns and baskets.options.layout == "table":
        grouping = baskets.groups.values.columns if baskets.groups else []
        for column in sorted(set(needed_columns).difference(map(column_of, baskets.items), grouping)):
            log.warning(f"The data has no value in a column {quoted(column)}, so no rule that needs one applies")
    return baskets


def options_for(path: str, step: Provenance | None, given: BasketOptions, items: Sequence[str | None]) -> BasketOptions:
    """Give the options with which `reread` would read a file."""
    return _best_reading(path, step, given, _distinct(items), None).options


def _in_known_spellings(baskets: Baskets, known: pl.Series, step: Provenance | None) -> Baskets:
    """Rename the items that the document has under another spelling of the same value, such as True for true."""
    is_typed = baskets.options.separator is None or were_values_typed([step] if step else [])
    names = baskets.items
    if is_typed or baskets.options.layout == "table":  # among a text file's items, 17850.0 is not 17850
        # Only between two text files may 1.10 and 1.1 be different versions.
        was_text = step is None or any(name == "separator" for name, _ in step.parameters)
        names = respelt(names, known, is_typed=is_typed or not was_text)
    names = _with_known_padding(names, known)
    if _are_flags(known) and not _are_flags(names.filter(names.is_in(known.implode()))):
        as_flags = names + _FLAG
        names = as_flags.zip_with(as_flags.is_in(known.implode()), names)
    changed = (names != baskets.items).arg_true()
    if changed.is_empty():
        return baskets
    more = f", and {counted(len(changed) - 1, 'more item')} like that" if len(changed) > 1 else ""
    log.info(f"The data's {quoted(baskets.items[changed[0]])} is the results' {quoted(names[changed[0]])}{more}")
    items = names.sort()
    return replace(baskets, items=items, cells=items.search_sorted(names).to_numpy()[baskets.cells])


def _with_known_group_columns(baskets: Baskets, step: Provenance | None) -> Baskets:
    """Call the columns that group the baskets as the document does, which is how its views know the columns."""
    recorded = BasketOptions.from_parameters(step.parameters if step else ()).group_by
    if baskets.groups is None or len(recorded) != baskets.groups.values.width:
        return baskets
    if set(recorded) == set(baskets.groups.values.columns):
        return baskets
    return replace(baskets, groups=baskets.groups.named(recorded))


def _with_known_padding(names: pl.Series, known: pl.Series) -> pl.Series:
    """Give back the spaces around a name, which other tools keep. Names that differ only in such spaces stay apart."""
    trimmed = known.str.strip_chars()
    is_padded = (trimmed != known) & trimmed.is_unique() & ~known.is_in(names.implode())
    return names.replace(trimmed.filter(is_padded), known.filter(is_padded))


def _are_flags(items: pl.Series) -> bool:
    """Tell whether there are items, and all are like `bread=t`, which is how Weka says that a basket has bread."""
    return len(items) > 0 and items.str.ends_with(_FLAG).all()


def _distinct(items: Sequence[str | None]) -> pl.Series:
    return pl.Series(items, dtype=pl.String).drop_nulls().unique(maintain_order=True)


class _TriedReading(NamedTuple):
    options: BasketOptions
    baskets: Baskets
    how: str


class _Reader:
    """Reads one piece of data in several ways, and keeps each different outcome."""

    def __init__(
        self,
        open_as: Opener,
        step: Provenance | None,
        given: BasketOptions,
        known: pl.Series,
        needed_columns: Collection[str] | None,
    ) -> None:
        self._needed_columns = needed_columns
        self._open_as = open_as
        self._step = step
        self._given = given
        self._known = known
        self.readings: dict[BasketOptions, _TriedReading] = {}

    def read(self, options: BasketOptions, needed_columns: Collection[str] | None) -> _TriedReading:
        """Read the data with these options; or without the columns that they name and that the data lacks."""
        opened = self._open_as(options)
        options = fitted_to_columns(options, opened.sheet, self._step, self._given, self._needed_columns)
        try:
            return self._read(opened, options)
        except InputError:
            columns = set(map(column_of, self._known))
            needed = columns if needed_columns is None else needed_columns
            fitted = without_absent_columns(options, opened.sheet, self._given, needed)
            if fitted == options or columns.isdisjoint(opened.sheet.names):
                raise
        return self._read(self._open_as(fitted), fitted)

    def _read(self, opened: Opened, options: BasketOptions) -> _TriedReading:
        settled = understand(opened, options)
        refuse_idle(opened.sheet.name, self._given, idle_options(opened, self._given, settled))
        if settled not in self.readings:
            # A recorded option may have been meant for a file of another kind.
            idle = idle_options(opened, options, settled).keys() - {"column", "ignore", "cuts"}
            options = BasketOptions.of(vars(options) | dict.fromkeys(idle))
            self.readings[settled] = _TriedReading(options, *baskets_of(opened, settled))
        return self.readings[settled]

    def known_cells(self, reading: _TriedReading) -> int:
        """Count the cells that hold an item of the document."""
        is_known = reading.baskets.items.is_in(self._known.implode()).to_numpy()
        return int(is_known[reading.baskets.cells].sum())

    def best(self) -> _TriedReading:
        """Give the reading with the most known cells, and then with the fewest cells."""
        return max(self.readings.values(), key=lambda each: (self.known_cells(each), -len(each.baskets.cells)))


def _best_reading(
    data: object,
    step: Provenance | None,
    given: BasketOptions,
    known: pl.Series,
    needed_columns: Collection[str] | None,
) -> _TriedReading:
    """Give the reading that fits the document best, or raise a question whose offers have been tried."""
    open_as = opener(data)

    def trial(open_start: Opener, offered: BasketOptions) -> Baskets:
        return _compare_readings(open_start, step, offered, known, needed_columns).baskets

    try:
        return _compare_readings(open_as, step, given, known, needed_columns)
    except Ambiguous as question:
        raise advised(question, given, open_as, trial) from None


def _compare_readings(
    open_as: Opener,
    step: Provenance | None,
    given: BasketOptions,
    known: pl.Series,
    needed_columns: Collection[str] | None,
) -> _TriedReading:
    recorded, by_columns, afresh = (
        BasketOptions.from_parameters(overridden(step, given, kept)) for kept in (_ALL, _COLUMNS, _ITEMS)
    )
    has_no_columns = recorded.layout in (None, "baskets")
    if has_no_columns:  # stating this layout would silence the questions
        by_columns = replace(by_columns, layout=given.layout)
    reader = _Reader(open_as, step, given, known, needed_columns)

    by_items = _as_the_items_show(recorded, step, given, known)
    if by_items:
        with suppress(InputError):  # then the data is no such table, and one of the other ways will say what it is
            reader.read(by_items, needed_columns=())
        has_other_flags = _are_flags(known) and not any(map(reader.known_cells, reader.readings.values()))
        if reader.readings and not has_other_flags:
            refuse_overlapping_ranges(known)
            return reader.best()

    hashes = {source.sha256 for source in (step.sources if step else ())}
    names_columns = any(not name.isdecimal() for name in (*recorded.column, *recorded.ignore, *recorded.id))
    errors: dict[BasketOptions, InputError] = {}
    for options in dict.fromkeys([recorded, by_columns, afresh]):
        if options == afresh and reader.readings and names_columns:  # a file with those columns is of the same kind
            break
        try:
            reading = reader.read(options, needed_columns)
        except InputError as error:
            errors[options] = error
            continue
        if options is recorded and any(source.sha256 in hashes for source in reading.baskets.sources):
            return reading
    if not reader.readings:
        raise errors[afresh if has_no_columns else by_columns]

    best = reader.best()
    # Any file can be read as baskets. If that gives mostly strangers, a fresh look's question is the better answer.
    is_doubtful = best.baskets.options.layout == "baskets" and 2 * reader.known_cells(best) < len(best.baskets.cells)
    if is_doubtful and len(known) and afresh in errors:
        raise errors[afresh]
    return best


def _as_the_items_show(
    recorded: BasketOptions, step: Provenance | None, given: BasketOptions, known: pl.Series
) -> BasketOptions | None:
    """Give the options for a table with the document's ranges, where no record of the cuts is in force."""
    has_record = step is not None and "layout" in dict(step.parameters) and not given.cuts
    if has_record or recorded.layout not in (None, "table") or given.item or given.bins or given.quantities:
        return None
    cut_by_user = set(map(column_of_cuts, given.cuts))
    cuts = [each for each in recovered_cuts(known.to_list()) if column_of_cuts(each) not in cut_by_user]
    return replace(recorded, layout="table", cuts=(*given.cuts, *cuts)) if cuts else None


def _point_out_absent(known: pl.Series, found: pl.Series) -> None:
    absent = known.filter(~known.is_in(found.implode()))
    strangers = found.filter(~found.is_in(known.implode()))
    twins = absent.filter(folded(absent).is_in(folded(strangers).implode()))
    if len(twins):
        twin = strangers.filter(folded(strangers) == folded(twins)[0])[0]
        more = f", and {counted(len(twins) - 1, 'more item')} like that" if len(twins) > 1 else ""
        log.warning(
            f"The results have {quoted(twins[0])} where the data has {quoted(twin)}{more}; "
            "items match only if they are spelt alike"
        )
    elif len(absent) == len(known) > 0 and len(found):
        log.warning(
            f"The data has no item of the results: the data's items look like {quoted(found[0])}, "
            f"and the results' items like {quoted(known[0])}. Check that this is the right data, read in the right way"
        )
