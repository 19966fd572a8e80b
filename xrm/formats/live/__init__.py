"""What other Python libraries return, read from the objects themselves. None of the libraries is imported."""

import inspect
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from xrm.base.front_end import option
from xrm.base.unused import refuse_unused
from xrm.errors import InputError
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import PROFILER_OPTIONS, ResultOptions
from xrm.formats.live import apyori, desbordante, efficient_apriori, prefixspan, pyfim, spark
from xrm.formats.live.sides import exact_listing, shown
from xrm.model.document import Document

# pyfim comes last: its plain tuples say least about where they are from.
_LIBRARIES = {
    "efficient-apriori": efficient_apriori,
    "apyori": apyori,
    "spark": spark,
    "prefixspan": prefixspan,
    "pyfim": pyfim,
}


class LiveResults(NamedTuple):
    """The results of one library, with the library's name and the input that messages point into."""

    source: Input
    library: str
    results: Document | list[Listing]
    options: tuple[str, ...] = ()
    """The options that only some formats take, and that these results take."""


def read(results: object, format: str | None, settings: ResultOptions) -> LiveResults | None:
    """Read a library's own objects. Give None for anything else, such as a frame."""
    if isinstance(results, Iterator):
        results = _drained(results)
    source = Input("the results", b"", settings, frame=pl.DataFrame())
    is_empty = isinstance(results, list) and not results  # Any of the libraries may have found nothing.
    expects_dependencies = format == "desbordante" or bool(settings.table)
    if desbordante.recognises(results) or (is_empty and expects_dependencies):
        if format != "desbordante":
            refuse_unused({"format": format}, "on these results, which are from desbordante")
        return LiveResults(source, "desbordante", desbordante.read(source, results), PROFILER_OPTIONS)
    if is_empty and format == "prefixspan":
        return LiveResults(source, format, [prefixspan.read(source, [])])
    if is_empty:
        return LiveResults(source, format or "list", [exact_listing(source)])
    for name, library in _LIBRARIES.items():
        if library.recognises(results):
            if format != name:
                refuse_unused({"format": format}, f"on these results, which are from {name}")
            return LiveResults(source, name, [library.read(source, results)])
    if isinstance(results, list):
        raise InputError(
            f"this list is not from desbordante, {', '.join(_LIBRARIES)}: it starts with {shown(results[0])}. "
            "Put the results into a frame with the columns antecedent, consequent, support and confidence, "
            "or items and support"
        )
    return None


def _drained(results: Iterator[object]) -> list[object]:
    """Take everything from an iterator. A generator that was started would pass for fewer results, or for none."""
    if inspect.isgenerator(results) and inspect.getgeneratorstate(results) != inspect.GEN_CREATED:
        raise InputError("this generator has been read from, so results are gone. Keep them with list(...) first")
    return list(results)


def with_stated_size(frame: object, settings: ResultOptions) -> ResultOptions:
    """Add the number of baskets that rusket notes on its pandas frames, under the name that mlxtend gave it."""
    notes = getattr(frame, "attrs", None)
    size = notes.get("num_itemsets") if isinstance(notes, dict) else None
    if not isinstance(size, int) or size < 1:
        return settings
    if settings.size not in (None, size):
        raise InputError(f"the frame states a size of {size:,}, which contradicts {option('size', settings.size)}")
    return replace(settings, size=size)
