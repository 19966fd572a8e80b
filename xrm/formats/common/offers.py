"""The ways to read a file that no format recognises. Each way is tried before it is offered."""

import polars as pl

from xrm.base.front_end import Settings
from xrm.data.tables.sheet import listing as names_listed
from xrm.errors import Ambiguous, InputError, Offer
from xrm.formats.common import column_guesses, figures, line_guesses, opening, plugins
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import ResultOptions
from xrm.kinds.itemsets import item_name

_TABLE_FORMATS = {"parquet": "parquet", "json": "jsonl"}
_MOST_QUESTIONS = 3  # in a row: the units of the rules, the units of the itemsets, and what separates items
_MOST_OFFERS = 4
_MOST_COLUMNS_SHOWN = 30
_ITEMS_SHOWN = 4


def offers_for(source: Input) -> tuple[str, list[Offer]]:
    """Say what the source looks like, and give the options that read the source."""
    looks, offers = _as_table(source)
    if not offers and source.is_text:
        for guess in line_guesses.guesses(source.lines()):
            offers += _tried(source, "line", guess)
        if offers:
            looks = "Its lines can be read by a template"
    return looks, offers[:_MOST_OFFERS]


def _as_table(source: Input) -> tuple[str, list[Offer]]:
    try:
        table = opening.tables_in(source.with_options(source.options))[0]
    except InputError:
        return "", []
    if table.width < 2:
        return "", []
    has_names = bool(table.header) and not all(name.isdecimal() for name in table.names)
    if source.is_text and not has_names and _is_cut_inside_sets(table.columns(range(table.width))):
        return "", []
    offers = []
    format = _TABLE_FORMATS.get(source.container, "csv")
    for guess in column_guesses.guesses(table):
        offers += _tried(source, format, guess)
    if has_names:
        return f"Its columns are {names_listed(table.names, _MOST_COLUMNS_SHOWN)}", offers
    return f"It has {table.width} columns without names" if offers else "", offers


def _is_cut_inside_sets(columns: list[pl.Series]) -> bool:
    """Tell whether cells open brackets that they do not close, as when a line of prose is cut at its commas."""
    for column in columns:
        opened = column.str.count_matches(r"[\[{(]")
        if (opened != column.str.count_matches(r"[\]})]")).any():
            return True
    return False


def _tried(source: Input, format: str, settings: Settings, questions: int = 0) -> list[Offer]:
    """Read the source with these options. A question that the reader then asks gives an offer for each answer."""
    trial = source.with_options(ResultOptions.of(vars(source.options) | dict(settings)))
    try:
        (listing,) = plugins.find(format, "read").read(trial)  # type: ignore[misc]
        return [Offer(settings, _first_result(trial, listing))]
    except Ambiguous as question:
        if questions == _MOST_QUESTIONS:
            return []
        answers = [{**settings, **offer.options} for offer in question.offers]
        return [offer for answer in answers for offer in _tried(source, format, answer, questions + 1)]
    except InputError:
        return []


def _first_result(source: Input, listing: Listing) -> str:
    """Spell out the first result as it was read, so that the user can judge the offer."""
    rows = listing.queries if listing.rules is None else listing.rules
    if rows is None or rows.is_empty():
        raise source.error("there are no results")
    first = rows.head(1)
    if listing.rules is None:
        result = f"the first itemset is {_set(source, listing, rows['items'])}"
    else:
        sides = [_set(source, listing, rows[side]) for side in ("antecedent", "consequent")]
        result = f"the first rule is {' => '.join(sides)}"
    for name in ("count", "support", "confidence", "lift"):
        if name in first:
            value = figures.numbers(source, rows, name, in_percent=name in listing.percentages)[0]
            result += "" if value is None else f", {name} {value:.6g}"
    return result


def _set(source: Input, listing: Listing, texts: pl.Series) -> str:
    """Spell the first of the sets. Raise InputError unless all of the sets can be read."""
    sets = listing.split(texts.unique(maintain_order=True))
    try:
        if sets.has_nulls():
            raise ValueError("not a set")
        names = [item_name(listing.atom_of(spelling)) or "" for spelling in sets[0]]
    except ValueError as error:
        raise source.error(str(error)) from None
    return "{" + names_listed(names, _ITEMS_SHOWN) + "}"
