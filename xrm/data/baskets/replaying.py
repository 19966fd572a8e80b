"""Reading data for a document that was mined earlier, perhaps from a file of another shape."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from xrm.base.messages import counted, quoted
from xrm.base.options import declared_options
from xrm.data.baskets.detecting import understand
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.partitions import files_of
from xrm.data.baskets.reading import Baskets, announced, baskets_of, read_baskets
from xrm.data.baskets.spelling import folded
from xrm.data.tables.opening import opener
from xrm.errors import InputError
from xrm.model.declarations import Provenance

log = logging.getLogger("xrm")
_ALL = frozenset(each.spelling for each in declared_options(BasketOptions))
_ITEMS = frozenset({"fold-case", "trim", "split", "missing", "skip-empty"})
_COLUMNS = _ITEMS | {"layout", "id", "item", "column", "ignore", "cuts", "quantities", "skip-missing-ids", "fill-ids"}


def overridden(step: Provenance | None, given: BasketOptions, kept: frozenset[str] = _ALL) -> list[tuple[str, str]]:
    """The step's parameters, with the given options in place of the recorded ones."""
    if given.layout or given.item:  # then the recorded columns are another file's, though its ranges still hold
        kept = _ITEMS | ({"cuts"} if given.layout == "table" else set())
    dropped = (_ALL - kept) | {name for name, _ in given.parameters()}
    return [*(pair for pair in (step.parameters if step else ()) if pair[0] not in dropped), *given.parameters()]


def reread(data: object, step: Provenance | None, given: BasketOptions, items: Sequence[str | None]) -> Baskets:
    """As the step read its data; or as for a first time, if that finds more of the document's items."""
    if isinstance(data, Baskets):
        baskets = read_baskets(data, given)
    elif files := files_of(data):
        baskets = read_baskets(data, options_for(files[0], step, given, items))
    else:
        baskets = announced(*_best_reading(data, step, given, _distinct(items))[1:])
    _point_out_absent(_distinct(items), baskets.items)
    return baskets


def options_for(path: str, step: Provenance | None, given: BasketOptions, items: Sequence[str | None]) -> BasketOptions:
    """How `reread` would read a file."""
    return _best_reading(path, step, given, _distinct(items))[0]


def _distinct(items: Sequence[str | None]) -> pl.Series:
    return pl.Series(items, dtype=pl.String).drop_nulls().unique(maintain_order=True)


def _best_reading(
    data: object, step: Provenance | None, given: BasketOptions, known: pl.Series
) -> tuple[BasketOptions, Baskets, str]:
    ways = [BasketOptions.from_parameters(overridden(step, given, kept)) for kept in (_ALL, _COLUMNS, _ITEMS)]
    recorded, hashes = ways[0], {source.sha256 for source in (step.sources if step else ())}
    if recorded.layout in (None, "baskets"):  # stating this would silence the questions
        ways[1] = replace(ways[1], layout=given.layout)
    names_columns = any(not name.isdecimal() for name in (*recorded.column, *recorded.ignore, *recorded.id))
    open_as, readings = opener(data), dict[BasketOptions, tuple[BasketOptions, Baskets, str]]()
    errors: dict[BasketOptions, InputError] = {}
    for options in dict.fromkeys(ways):
        if options == ways[-1] and readings and names_columns:  # a file that has those columns is of the same kind
            break
        try:
            opened = open_as(options)
            if (settled := understand(opened, options)) not in readings:
                readings[settled] = (options, *baskets_of(opened, settled))
            if options is recorded and any(source.sha256 in hashes for source in opened.sources):
                return readings[settled]
        except InputError as error:
            errors[options] = error
    if not readings:
        raise errors[ways[-1 if recorded.layout in (None, "baskets") else 1]]

    def fit(reading: tuple[BasketOptions, Baskets, str]) -> tuple[int, int]:
        baskets = reading[1]
        return int(baskets.items.is_in(known.implode()).to_numpy()[baskets.cells].sum()), -len(baskets.cells)

    best = max(readings.values(), key=fit)
    # Any file can be read as baskets. If that gives mostly strangers, a fresh look's question is the better answer.
    is_doubtful = best[1].options.layout == "baskets" and 2 * fit(best)[0] < len(best[1].cells)
    if is_doubtful and len(known) and ways[-1] in errors:
        raise errors[ways[-1]]
    return best


def _point_out_absent(known: pl.Series, found: pl.Series) -> None:
    absent = known.filter(~known.is_in(found.implode()))
    strangers = found.filter(~found.is_in(known.implode()))
    if len(twins := absent.filter(folded(absent).is_in(folded(strangers).implode()))):
        twin = strangers.filter(folded(strangers) == folded(twins)[0])[0]
        more = f", and {counted(len(twins) - 1, 'more item')} like that" if len(twins) > 1 else ""
        log.warning(f"The results have {quoted(twins[0])} where the data has {quoted(twin)}{more}; these do not match")
    elif len(absent) == len(known) > 0 and len(found):
        log.warning(f"The data has no item of the results: it has {quoted(found[0])}, and they have {quoted(known[0])}")
