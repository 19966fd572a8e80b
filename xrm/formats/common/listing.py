"""Results as a source lists them, and the one way from there to a document."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import Lists, distinct_numbers, first_equal, flattened
from xrm.base.messages import quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.figures.precision import SOURCE_DECIMALS
from xrm.formats.common import figures
from xrm.formats.common.inputs import Input
from xrm.kinds.groups import GROUP_SIGNATURE
from xrm.kinds.itemsets import BASKET_PREDICATES, BASKET_VIEW, item_atom
from xrm.logic.formulas import Atom, Formula
from xrm.model.declarations import Counting, DeclaredAtom, Predicate, Referential, View
from xrm.model.document import Document
from xrm.model.tables import FLAGS, SIDES, has_values
from xrm.model.tags import RULE

_TRUSTED_DECIMALS = 5  # beside rounded figures, a longer one may have been computed from them
_ROUNDED_AMONG_SHORT = 2  # decimals; a column of 0.5 and 1.0 is often exact
_ROUNDED_BESIDE_LONG = 3  # a tool that prints other figures in full has seldom rounded to fewer
_ROUNDED_SUPPORT_BESIDE_LONG = 6  # an exact support out of a round number, such as 10,000 baskets, is short
_NOT_MEASURES = {"line", "id", "items", "auxiliary", *SIDES}


@dataclass
class Listing:
    """The results over one referential. Figures are numbers, or text in the source's spelling.

    Each table has `line`, and any of `count` and `support`. `queries` has `items`. `rules` has `antecedent` and
    `consequent`, and any of `id`, `confidence`, `lift`, `antecedent_count`, `antecedent_support` and the consequent's
    two. Any other column is a named measure.
    """

    split: Callable[[pl.Series], pl.Series]
    """From the distinct texts of sides to lists of their items; null for one that cannot be read."""
    rules: pl.DataFrame | None = None
    queries: pl.DataFrame | None = None
    """None where the source does not speak of that kind."""
    atom_of: Callable[[str], Atom] = item_atom
    """Raises ValueError for an item that cannot be read."""
    formulas: Mapping[str, Formula] = field(default_factory=dict)
    """The sides that are not conjunctions, by their text."""
    individuals: tuple[str, ...] | None = None
    """The variables that are counted, unless baskets are."""
    view: View = BASKET_VIEW
    """The baskets that are counted, unless `individuals` are."""
    predicates: tuple[Predicate, ...] = ()
    """The predicates of the view and of the data, if the view counts something other than baskets."""
    counting: Counting = "distinct"
    size: int | None = None
    minsup: float | None = None
    minconf: float | None = None
    percentages: Collection[str] = ()
    precision: int | None = None
    """For a source that states its own."""
    least_decimals: int | None = None
    """For a tool that always rounds: the fewest decimals that the tool can have kept."""
    parameters: tuple[tuple[str, str], ...] = ()
    is_exact: bool = False
    """Whether the figures are as they were computed, however few digits they have."""
    annotations: Collection[str] = ()
    """The columns among `closed`, `maximal` and `note` that go into the document as they are."""
    label: str | None = None
    """A name for people, where the source holds several runs."""
    is_of_a_group: bool = False
    """Whether the view lists one group of the baskets."""


class Assembled(NamedTuple):
    document: Document
    query_lines: NDArray[np.int64]
    rule_lines: NDArray[np.int64]
    findings: Findings


def precisions(listing: Listing) -> list[int | None]:
    """Give the roundings to try in turn. Too coarse a guess only loosens the checks, so the first errs that way."""
    if listing.precision is not None:
        return [listing.precision]
    if listing.is_exact:  # unless the figures contradict each other, as they do if the user has rounded them
        return [None, *precisions(replace(listing, is_exact=False))]
    short, has_long = _short_columns(listing)
    rounded = [places for name, places in short if places >= _fewest_rounded_decimals(name, has_long=has_long)]
    if rounded and not has_long and listing.rules is not None and ("lift", 1) in short:
        rounded.append(max(figures.least_decimals(listing.rules["lift"]), 0))
    if not rounded and not has_long:  # Every figure is as short as 0.8, which is how a rounded figure looks too.
        rounded = [places for _, places in short if places == 1]
    first = min(rounded, default=None)
    coarsest = 2 if has_long else 1
    coarser = {places for _, places in short if places >= coarsest and (first is None or places < first)}
    return [first, *sorted(coarser, reverse=True)]


def _short_columns(listing: Listing) -> tuple[list[tuple[str, int]], bool]:
    """Give the name and the decimals of each ratio that has fewer digits than a float; and whether any has all."""
    short = []
    has_long = False
    for table in (listing.rules, listing.queries):
        for name in figures.RATIOS:
            if table is None or name not in table or not has_values(table[name]):
                continue
            places = figures.decimals(table[name])
            if places is None:
                has_long = True
            else:
                short.append((name, max(_as_fraction(listing, name, places), listing.least_decimals or 0)))
    return short, has_long


def _as_fraction(listing: Listing, name: str, places: int) -> int:
    """Give the decimals that a figure has as a fraction: 12.5% has three."""
    return places + 2 if name in listing.percentages else places


def _fewest_rounded_decimals(name: str, *, has_long: bool) -> int:
    """Give the decimals from which a short column is taken as rounded, and not as exact."""
    if not has_long:
        return _ROUNDED_AMONG_SHORT
    return _ROUNDED_SUPPORT_BESIDE_LONG if "support" in name else _ROUNDED_BESIDE_LONG


def finer_columns(listings: Sequence[Listing], roundings: Sequence[int | None]) -> list[tuple[str, str]]:
    """Give parameters that keep the decimals of each figure which is finer than a referential's one precision.

    `roundings` has each listing's precision. A parameter speaks of the whole file, so the coarsest listing decides.
    """
    rounded = [
        (listing, precision)
        for listing, precision in zip(listings, roundings, strict=True)
        if precision is not None and listing.rules is not None and not listing.rules.is_empty()
    ]
    if not rounded:
        return []
    coarsest = min(precision for _, precision in rounded)
    parameters = []
    for name in ("support", "confidence", "lift"):
        places = min(_trusted_decimals(listing, name, precision) for listing, precision in rounded)
        if places > coarsest:
            parameters.append((SOURCE_DECIMALS, f"{name}={places}"))
    return parameters


def _trusted_decimals(listing: Listing, name: str, precision: int) -> int:
    """Give the decimals that a column of the rules is good to, which are at least those of the precision."""
    rules = listing.rules
    if listing.precision is not None or rules is None or name not in rules or rules[name].has_nulls():
        return precision
    places = _as_fraction(listing, name, figures.least_decimals(rules[name]))
    return max(min(places, _TRUSTED_DECIMALS), precision)


def _typed(source: Input, listing: Listing, table: pl.DataFrame | None, texts: tuple[str, ...]) -> pl.DataFrame:
    """Turn a table's figures into numbers, and its further columns into named measures. `texts` hold the sets."""
    if table is None or not table.height:
        return pl.DataFrame(schema={"line": pl.Int64} | dict.fromkeys(texts, pl.String))
    are_rules = texts == SIDES
    own = (*figures.RATIOS, *figures.COUNTS) if are_rules else ("support", "count")
    columns = [
        figures.numbers(source, table, name, in_percent=name in listing.percentages) for name in own if name in table
    ]
    not_measures = (*own, *_NOT_MEASURES, *listing.annotations)
    named = figures.measures(source, table, [name for name in table.columns if name not in not_measures])
    if named is not None:
        columns.append(named)
    as_they_are = (*texts, "id" if are_rules else "auxiliary", *listing.annotations)
    kept = [name for name in as_they_are if name in table]
    return table.select(pl.col("line").cast(pl.Int64), *kept).hstack(columns)


def _mentions(queries: pl.DataFrame, rules: pl.DataFrame) -> pl.DataFrame:
    """List every mention of a set with the set's figures: the queries, then the antecedents, then the consequents."""
    tables = [queries]
    for side in SIDES:
        of_side = rules.select("line", pl.col(side).alias("items"), pl.selectors.starts_with(f"{side}_"))
        tables.append(of_side.rename(lambda name: name.rpartition("_")[2]).with_columns(auxiliary=True))
    blank = pl.DataFrame(schema={"count": pl.Int64, "support": pl.Float64, "auxiliary": pl.Boolean})
    return pl.concat([*tables, blank], how="diagonal")


def assemble(source: Input, listing: Listing, *, least_slack: float, most_slack: float) -> Assembled:
    """Make the document, in which each set of atoms is one query, whichever lines mention the set.

    The slacks belong to the finest and to the coarsest rounding that the source may have.
    """
    queries = _typed(source, listing, listing.queries, ("items",))
    rules = _typed(source, listing, listing.rules, SIDES)
    mentions = _mentions(queries, rules)
    source.refuse(mentions, pl.col("items").is_null(), "is not a set of items", "items")

    spelt_first, text_of = _in_order_met(mentions["items"])
    atoms, lists, set_of = _sets(source, listing, mentions[spelt_first])
    keys = pl.Series(set_of[text_of])
    if listing.counting == "estimated":  # each sample of a body has a count of its own
        keys = pl.DataFrame([keys, mentions["count"]]).to_struct()
    firsts, query_of = _in_order_met(keys)
    # A line that says something else of a set than the first line gets a query of its own, for `verify` to check.
    first_supports = _first_stated(mentions["support"], query_of, len(firsts)).gather(query_of)
    other_supports = _rounded_otherwise(mentions["support"], first_supports, least_slack, most_slack)
    other_repeats = _repeats_that_differ(queries, firsts[query_of[: queries.height]])
    if has_values(other_supports) or len(other_repeats):
        query_of[other_repeats] = len(firsts) + np.arange(len(other_repeats))
        firsts, query_of = _in_order_met(pl.DataFrame({"query": query_of, "support": other_supports}).to_struct())
    table = mentions[firsts].with_columns(atoms=lists.gather(text_of[firsts]))
    findings = Findings()
    for name, allowed in ("count", 0), ("support", 2 * most_slack):
        table = table.with_columns(_agreed(mentions, name, query_of, len(firsts), allowed, findings))

    is_full = table["items"].is_in(list(listing.formulas))
    antecedents, consequents = np.split(query_of[queries.height :], 2)
    sides = pl.DataFrame({"antecedent": antecedents, "consequent": consequents})
    variables = listing.individuals or ()
    view = None if variables else listing.view.symbol
    document = Document(
        predicates=_predicates(listing, atoms),
        atoms=tuple(DeclaredAtom(f"a{n}", atom) for n, atom in enumerate(atoms, 1)),
        views=() if variables else (listing.view,),
        referentials=(Referential("r", view, variables, listing.size, None, listing.counting, label=listing.label),),
        query_table=table.with_columns(pl.when(~is_full).then("atoms")).drop("line", "items"),
        query_formulas={f"q{row + 1}": listing.formulas[table["items"][row]] for row in is_full.arg_true()},
        rule_table=sides.hstack(rules.drop("line", pl.selectors.starts_with(*SIDES)).get_columns()),
    )
    return Assembled(document, table["line"].to_numpy(), rules["line"].to_numpy(), findings)


def _predicates(listing: Listing, atoms: list[Atom]) -> tuple[Predicate, ...]:
    if listing.individuals or listing.predicates:
        used = (Predicate(atom.symbol, len(atom.terms)) for atom in atoms)
        return tuple(dict.fromkeys([*listing.predicates, *used]))
    of_data = [predicate for predicate in BASKET_PREDICATES if predicate.symbol != BASKET_VIEW.symbol]
    of_groups = [Predicate(*GROUP_SIGNATURE)] if listing.is_of_a_group else []
    return (*of_data, *of_groups, Predicate(listing.view.symbol, 1))


def _in_order_met(keys: pl.Series) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Give where each distinct key first stands, and for each key its number among the distinct keys."""
    firsts = first_equal(keys)
    is_first = firsts == np.arange(len(keys))
    return np.flatnonzero(is_first), distinct_numbers(firsts)


def _sets(source: Input, listing: Listing, rows: pl.DataFrame) -> tuple[list[Atom], pl.Series, NDArray[np.intp]]:
    """Give the atoms, each row's list of them, and a number that is equal for rows with equal sets."""
    texts = rows["items"]
    items = listing.split(texts) if len(texts) else pl.Series(dtype=pl.List(pl.String))
    what = "a pattern" if listing.predicates else "a set of items"
    source.refuse(rows, items.is_null(), f"cannot be read as {what}", "items")
    cells, lengths = flattened(items)
    spellings = cells.unique(maintain_order=True)
    atoms: dict[Atom, int] = {}
    numbers = []
    for spelling in spellings:
        try:
            numbers.append(atoms.setdefault(listing.atom_of(spelling), len(atoms)))
        except ValueError as error:
            row = items.list.contains(spelling).arg_true()[0]
            raise source.error(f"{quoted(spelling)} {error}", rows["line"][row]) from None
    codes = np.array(numbers, np.uint32)[cells.cast(pl.Enum(spellings)).to_physical().to_numpy()]
    as_written = Lists.from_lengths(lengths, codes)
    as_sets = as_written.as_sets()
    set_of = as_sets.first_equal()
    is_formula = texts.is_in(list(listing.formulas)).to_numpy()
    set_of[is_formula] = len(texts) + np.flatnonzero(is_formula)
    # A body reads best in its own order, and an itemset is checked fastest in a sorted one.
    lists = as_written if listing.individuals or listing.predicates else as_sets
    return list(atoms), lists.to_column(), set_of


def _rounded_otherwise(supports: pl.Series, firsts: pl.Series, least_slack: float, most_slack: float) -> pl.Series:
    """Give each support that differs from its set's first support as two roundings of one share can; else null.

    A support that is nearer adds nothing to the first, and a support that is further off contradicts the first.
    """
    distance = (supports - firsts).abs()
    is_another_rounding = (distance > least_slack) & (distance <= 2 * most_slack)
    return pl.select(pl.when(is_another_rounding).then(supports)).to_series()


def _repeats_that_differ(queries: pl.DataFrame, first_rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """Give the rows that list a set again, with other measures or flags than the set's first row has."""
    repeats = np.flatnonzero(first_rows != np.arange(queries.height))
    differs = np.zeros(len(repeats), np.bool_)
    for name in ("measures", *FLAGS):
        if name in queries:
            differs |= queries[name].gather(repeats).ne_missing(queries[name].gather(first_rows[repeats])).to_numpy()
    return repeats[differs]


def _first_stated(figure: pl.Series, query_of: NDArray[np.intp], queries: int) -> pl.Series:
    """Give for each query the figure of the first mention that has a figure."""
    rows = figure.is_not_null().arg_true().to_numpy()
    first = np.full(queries, len(figure))
    np.minimum.at(first, query_of[rows], rows)
    return figure.clone().extend_constant(None, 1).gather(first)


def _agreed(
    mentions: pl.DataFrame, name: str, query_of: NDArray[np.intp], queries: int, allowed: float, findings: Findings
) -> pl.Series:
    """Give each query's figure from the first line that states one. A finding's row here is a line."""
    agreed = _first_stated(mentions[name], query_of, queries)
    differs = ((mentions[name] - agreed.gather(query_of)).abs() > allowed).arg_true().to_numpy()

    def describe(row: int) -> Finding:
        line, items, value = mentions.select("line", "items", name).row(row)
        message = f"{quoted(items)} has {name} {value} here, but {agreed[int(query_of[row])]} elsewhere in the file"
        return Finding("conflicting-counts", Place(RULE, line), message)

    findings.add_rows(differs, describe)
    return agreed
