"""The ways to read a file that no format recognises. Each way is tried before it is offered."""

import re
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from xrm.base.front_end import Settings, options
from xrm.base.messages import counted
from xrm.data.tables.sheet import listing as names_listed
from xrm.errors import Ambiguous, InputError, Offer
from xrm.formats.common import column_guesses, figures, line_guesses, opening, plugins
from xrm.formats.common.checking import Checked, checked
from xrm.formats.common.columns import ROW_LABELS
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import ResultOptions
from xrm.model.document import Document
from xrm.model.tables import SIDES

_TABLE_FORMATS = {"parquet": "parquet", "json": "jsonl"}
_MOST_QUESTIONS = 3  # in a row: the units of the rules, the units of the itemsets, and what separates items
_MOST_OFFERS = 4
_MOST_COLUMNS_SHOWN = 30
_ITEMS_SHOWN = 4
_LABEL = r"(?i)^(?:[=:]|\W?(?:sup|supp|support|conf|confidence|lift|count)[=:]?)$"


class _Reading(NamedTuple):
    """An offer that reads the source, and whether the figures then agree with each other."""

    offer: Offer
    is_consistent: bool


def offers_for(source: Input) -> tuple[str, list[Offer]]:
    """Say what the source looks like, and give the options that read the source."""
    looks, offers = _as_table(source)
    if not offers and source.is_text:
        offers = template_offers(source)
        if offers:
            looks = "Its lines can be read by a template"
        elif not looks:
            looks = _obstacle(source, "line", line_guesses.guesses(source.lines()))
    return looks, offers[:_MOST_OFFERS]


def template_offers(source: Input) -> list[Offer]:
    """Give the templates that read a text."""
    return [offer for guess in line_guesses.guesses(source.lines()) for offer in _tried(source, "line", guess)]


def _as_table(source: Input) -> tuple[str, list[Offer]]:
    try:
        table = opening.tables_in(source.with_options(source.options))[0]
    except InputError:
        return "", []
    if table.width < 2:
        return "", []
    has_names = sum(not ROW_LABELS.fullmatch(name) and not name.isdecimal() for name in table.names) > 1
    if source.is_text and not has_names:
        columns = table.columns(range(table.width))
        if _is_cut_inside_sets(columns) or any(map(_holds_labels, columns)):
            return "", []
    offers = []
    format = _TABLE_FORMATS.get(source.container, "csv")
    guesses = column_guesses.guesses(table)
    for guess in guesses:
        offers += _tried(source, format, guess)
    if has_names and (offers or not any(re.search(r"[={]", name) for name in table.names)):
        looks = f"Its columns are {names_listed(table.names, _MOST_COLUMNS_SHOWN)}"
        obstacle = "" if offers else _obstacle(source, format, guesses)
        return f"{looks}. {obstacle}" if obstacle else looks, offers
    return f"It has {table.width} columns without names" if offers else "", offers


def _is_cut_inside_sets(columns: list[pl.Series]) -> bool:
    """Tell whether cells open brackets that they do not close, as when a line of prose is cut at its commas."""
    for column in columns:
        opened = column.str.count_matches(r"[\[{(]")
        if (opened != column.str.count_matches(r"[\]})]")).any():
            return True
    return False


def _holds_labels(column: pl.Series) -> bool:
    """Tell whether a column only labels a figure, as when `a: support = 0.5` is cut at its spaces."""
    return 2 * column.str.contains(_LABEL).sum() > len(column)


def _tried(source: Input, format: str, settings: Settings) -> list[Offer]:
    """Give the offers that a guess leads to. A support that cannot be the rule's is tried as the antecedent's."""
    readings = _readings(source, format, settings)
    if not any(reading.is_consistent for reading in readings):
        others = _readings(source, format, _with_support_of_antecedent(settings))
        readings = [reading for reading in others if reading.is_consistent] or readings
    return [reading.offer for reading in sorted(readings, key=lambda reading: not reading.is_consistent)]


def _with_support_of_antecedent(settings: Settings) -> Settings:
    changed = {("antecedent_support" if name == "support" else name): value for name, value in settings.items()}
    templates = settings.get("line")
    if isinstance(templates, list) and "{antecedent}" in templates[0]:
        changed["line"] = [templates[0].replace("{support}", "{antecedent_support}"), *templates[1:]]
    return settings if "items" in settings else changed


def _readings(source: Input, format: str, settings: Settings, answers: tuple[str, ...] = ()) -> list[_Reading]:
    """Read the source with these options. A question that the reader then asks gives a reading for each answer.

    `answers` are the meanings of the offers that were taken on the way.
    """
    trial = _with_settings(source, settings)
    try:
        part, stated, findings = _first_run(trial, format)
    except Ambiguous as question:
        if len(answers) == _MOST_QUESTIONS:
            return []
        readings = []
        for offer in question.offers:
            readings += _readings(source, format, {**settings, **offer.options}, (*answers, offer.meaning))
        return readings
    except InputError:
        return []
    if stated.query_table.is_empty() or _has_an_item_on_both_sides(stated):
        return []
    losses = [f"{counted(lines, 'line')} may be passed over" for lines, _ in trial.passed_over]
    offer = Offer(settings, "; ".join([*answers, _first_result(stated), *losses]))
    return [_Reading(offer, not findings.total and not part.findings.total)]


def _with_settings(source: Input, settings: Settings) -> Input:
    return source.with_options(ResultOptions.of(vars(source.options) | dict(settings)))


def _first_run(source: Input, format: str) -> Checked:
    listing, *_ = plugins.find(format, "read").read(source)  # type: ignore[misc]
    return checked(source, _without_measures(listing))


def _obstacle(source: Input, format: str, guesses: list[Settings]) -> str:
    """Say what stops the likeliest guess, if there is a guess and an error stops the guess."""
    if not guesses:
        return ""
    try:
        _first_run(_with_settings(source, guesses[0]), format)
    except Ambiguous:
        return ""
    except InputError as error:
        return f"{options(guesses[0])} would fit, but for this: {error}"
    return ""


def _without_measures(listing: Listing) -> Listing:
    """Keep only the columns that bear on the reading, so that a trial says nothing about the other columns."""
    kept = pl.selectors.by_name("line", "items", *SIDES, *figures.RATIOS, *figures.COUNTS, require_all=False)
    rules = None if listing.rules is None else listing.rules.select(kept)
    queries = None if listing.queries is None else listing.queries.select(kept)
    return replace(listing, rules=rules, queries=queries)


def _has_an_item_on_both_sides(document: Document) -> bool:
    """Tell whether the supposed rules are something else, such as itemsets beside the baskets that hold them."""
    atoms = document.query_table["atoms"]
    shared = atoms.gather(document.antecedents).list.set_intersection(atoms.gather(document.consequents))
    return bool((shared.list.len() > 0).any())


def _first_result(document: Document) -> str:
    """Spell out the first result as it was read, so that the user can judge the offer."""
    if document.rule_table.is_empty():
        first = document.queries.row(0, named=True)
        words = [f"the first itemset is {_set(first['items'])}"]
    else:
        first = replace(document, rule_table=document.rule_table.head(1)).rules.row(0, named=True)
        first["antecedent's support"] = document.query_table["support"][int(document.antecedents[0])]
        words = [f"the first rule is {_set(first['antecedent'])} => {_set(first['consequent'])}"]
    for name in ("count", "support", "antecedent's support", "confidence", "lift"):
        if first.get(name) is not None:
            words.append(f"{name} {first[name]:.6g}")
    return ", ".join(words)


def _set(names: list[str]) -> str:
    return "{" + names_listed(names, _ITEMS_SHOWN) + "}"
