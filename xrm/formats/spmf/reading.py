"""Reading SPMF's patterns. Its algorithms share one look, but not one meaning, so much of this tells them apart."""

import re
from collections.abc import Callable
from functools import partial

import polars as pl

from xrm.base.files import open_input
from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.errors import Unrecognised
from xrm.formats.common import words
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.spmf import figures
from xrm.kinds.itemsets import item_atom
from xrm.logic.formulas import Atom, Formula, Not, conjunction
from xrm.model.tables import SIDES

_NAME_LINE = re.compile(r"(?m)^@ITEM=(\S+?)=([^\r\n]*)")
_WORD = r"[^\s']*'[^']*'\S*|\S+"  # a name from an ARFF file can hold spaces between quotes
_EMPTY_SETS = ("__", "EMPTYSET")
_NEGATION = r"^NOT(?: (.*)|\((.*)\))$"
_ROWS_LOOKED_AT = 5000
_LETTERS_OF_DNA = 4
_ZART_TITLE = "======= List of "
_SEQUENTIAL_RULES = "spmf-sequential-rules"
_HAS_STEPS = r"(?:^| )-[12](?: |$)"
_HAS_COMMAS = r"^\d+(?:,\d+)+\s*==>|==>\s*\d+(?:,\d+)+$"
_OTHER_PATTERNS = {
    _HAS_STEPS: "is a sequential pattern or an episode, not an itemset: its order matters",
    r"^\{.*\}\s*==>|==>\s*\{.*\}$": "is an episode rule, not an association rule",
    r"^\{.*\}$|\d ?-> ?\d": "is an episode, not an itemset",
    _HAS_COMMAS: "is a sequential rule, not an association rule",
    r"(?:^| )\d+-(?: |$)": "is a classifier's rule with an absent item, which is not read",
    r"\(\d+, ?\d+(?:, ?\d+)?\)|^[\d ]*\d\.[LMH]\b": "has quantities or fuzzy sets, and is no plain itemset",
    r"^\d+ \([01]\.\d+\)": "has uncertain items, so its support is an expectation and no count",
}

_TEXT = pl.col("text")
_LEFT = pl.col("antecedent")
_RIGHT = pl.col("consequent")


def read(source: Input) -> Listing:
    """Read the itemsets and the association rules. Any other kind of pattern is refused by name."""
    rows, own_names = without_preamble(source.lines())
    if rows.height and rows["text"][0].startswith(_ZART_TITLE):
        rows = _zart_itemsets(rows)
    rows = with_pairs(source, rows)
    _refuse_other_patterns(source, rows)
    table = figures.columns_of(source, rows).hstack(rows.select(pl.selectors.matches("^closed$")))

    is_rule = rows["pattern"].str.contains("==>", literal=True)
    sides = _sides(rows["pattern"].filter(is_rule))
    rules = table.filter(is_rule).hstack(sides) if is_rule.any() else None
    itemsets = table.filter(~is_rule).with_columns(items=_plain(rows["pattern"].filter(~is_rule)))

    texts = pl.concat([itemsets["items"], *sides])
    negations = _negations(texts)
    names, split = naming(source, texts, negations, own_names)
    if rules is None and not own_names and "closed" not in itemsets:
        _require_itemsets(source, itemsets.head(_ROWS_LOOKED_AT), split)
    if rules is not None:
        is_sure = bool(own_names or negations) or rows["pattern"].str.starts_with("__").any()
        _require_association(source, rules.with_columns(rows["text"].filter(is_rule)), split, is_sure=is_sure)
        if figures.is_nar_miners(rules):
            rules = figures.with_nar_counts(source, rules)

    def atom_of(item: str) -> Atom:
        return item_atom(names.get(item, item))

    formulas: dict[str, Formula] = {}
    for text, items in zip(negations, split(pl.Series(list(negations.values()), dtype=pl.String)), strict=True):
        if items is None or not len(items):
            raise source.error(f"the items in {quoted(text)} cannot be read")
        formulas[text] = Not(conjunction(map(atom_of, sorted(items))))

    def split_unless_negated(sides: pl.Series) -> pl.Series:
        return split(sides.replace(list(negations), "") if negations else sides)

    return Listing(split_unless_negated, rules, itemsets, atom_of, formulas, annotations=("closed",))


def without_preamble(lines: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, str]]:
    """Give the lines that hold results, and the names that the other lines give to numbers."""
    is_preamble = _TEXT.str.starts_with("@ITEM=") | _TEXT.str.starts_with("@CONVERTED_FROM")
    names = dict(_NAME_LINE.findall("\n".join(lines.filter(is_preamble)["text"])))
    return lines.filter(~is_preamble), names


def _zart_itemsets(rows: pl.DataFrame) -> pl.DataFrame:
    """Take the itemsets out of Zart's report, and say which are `closed`.

    The report lists each closed itemset with its generators, and then all frequent itemsets, the generators included.
    """
    heading = _TEXT.str.extract(r"^(CLOSED|GENERATOR|ITEMSET|=======)").forward_fill()
    rows = rows.with_columns(closed=heading == "CLOSED").filter(heading.is_in(["CLOSED", "ITEMSET"]))
    rows = rows.with_columns(_TEXT.str.replace(r"^(?:CLOSED|ITEMSET) :\s*", "")).filter(_TEXT != "")
    itemset = _TEXT.str.extract(r"^([^#]*)").str.strip_chars()
    return rows.with_columns(pl.col("closed").any().over(itemset))


def with_pairs(source: Input, rows: pl.DataFrame) -> pl.DataFrame:
    """Cut each line into its `pattern` and its `pairs`."""
    spaced = " " + _TEXT.str.replace_all("\t", " ", literal=True)
    rows = rows.with_columns(spaced.str.splitn(" #", 2).struct.rename_fields(["pattern", "pairs"]).struct.unnest())
    rows = rows.with_columns(pl.col("pattern").str.strip_chars())
    lacks_figures = rows.filter(pl.col("pairs").is_null())
    is_default_class = _TEXT.str.starts_with("DEFAULT ==>")
    source.refuse(lacks_figures, is_default_class, "ends a classifier, whose rules hold only in their order")
    source.refuse(lacks_figures, ~is_default_class, "has no figure such as #SUP: 3")
    return rows


def _refuse_other_patterns(source: Input, rows: pl.DataFrame) -> None:
    odd = rows.filter(pl.col("pattern").str.contains_any(["-", "{", ",", "."]))
    advice = {_HAS_STEPS: f". {figures.as_sequences()}", _HAS_COMMAS: f". Add {option('format', _SEQUENTIAL_RULES)}"}
    for pattern, cause in _OTHER_PATTERNS.items():
        source.refuse(odd, pl.col("pattern").str.contains(pattern), cause + advice.get(pattern, ""))


def _sides(rules: pl.Series) -> pl.DataFrame:
    sides = rules.str.splitn("==>", 2).struct.rename_fields(SIDES).struct.unnest()
    return pl.DataFrame([_plain(side.str.strip_chars()) for side in sides])


def _plain(sets: pl.Series) -> pl.Series:
    """Give sets as bare items. Some algorithms have a word for the empty set, and some put numbers in brackets."""
    if sets.str.starts_with("[").any() and sets.str.contains(r"^\[[\d, ]*\]$").all():
        return sets.str.replace_all(r"[\[\],]", " ").str.strip_chars()
    is_empty = sets.is_in(_EMPTY_SETS)
    return sets.clone().set(is_empty, "") if is_empty.any() else sets


def _negations(texts: pl.Series) -> dict[str, str]:
    """Give the items of each `NOT(a b)` and `NOT a b`, which both mean "not all of these"."""
    candidates = texts.filter(texts.str.starts_with("NOT")).unique(maintain_order=True)
    found = (re.match(_NEGATION, text) for text in candidates)
    return {each[0]: each[1] or each[2] for each in found if each}


def _split_into_words(texts: pl.Series) -> pl.Series:
    is_untidy = texts.str.contains(r"'|  |^$").any()
    return texts.str.extract_all(_WORD) if is_untidy else texts.str.split(" ")


def naming(
    source: Input,
    texts: pl.Series,
    negations: dict[str, str],
    own_names: dict[str, str],
    items_in: Callable[[str], list[str]] = words.mined_items,
) -> tuple[dict[str, str], Callable[[pl.Series], pl.Series]]:
    """Give the names of numbered items, and the way to cut a side into items.

    If its input has names, SPMF puts each name in place of its number, with no quotes, except next to a parenthesis.
    `items_in` lists the items of the file that was mined.
    """
    if source.options.split not in (None, "space"):
        raise source.error(f"SPMF puts spaces between items, so only {option('split', 'space')} applies")
    if negations:
        texts = texts.replace(negations)
    has_names = texts.str.contains(r"[^\d ]").any()
    if source.options.names:
        names = names_in_data(source.options.names)
        if not has_names:
            return names, _split_into_words
        known = items_in(source.options.names)
        numbers_in_negations = {word for items in negations.values() for word in items.split() if word in names}
        return {number: names[number] for number in numbers_in_negations}, partial(
            words.split_by_names, names=[*known, *numbers_in_negations]
        )
    if has_names and not source.options.split:
        distinct = texts.unique(maintain_order=True)
        doubtful = words.first_doubtful(distinct, _split_into_words(distinct))
        kept_numbers = (text for text, items in negations.items() if re.search(r"\(\d+[ )]| \d+\)", text))
        doubtful = doubtful or next(kept_numbers, None)
        if doubtful:
            raise words.question(source, doubtful)
    return own_names, _split_into_words


def names_in_data(path: str) -> dict[str, str]:
    """Give the name of each numbered item of the data that was mined."""
    with open_input(path) as file:
        return dict(_NAME_LINE.findall(file.read().decode(errors="replace")))


def _require_itemsets(source: Input, itemsets: pl.DataFrame, split: Callable[[pl.Series], pl.Series]) -> None:
    """Raise if the patterns show an order. Some algorithms write sequences and strings just as itemsets."""
    if itemsets.is_empty():
        return
    items = split(itemsets["items"])
    cause = "so it is a sequential pattern, not an itemset"
    source.refuse(itemsets, items.list.n_unique() < items.list.len(), f"has an item twice, {cause}", "items")
    is_reordered = items.list.join(" ").is_first_distinct() & ~items.list.sort().list.join(" ").is_first_distinct()
    source.refuse(itemsets, is_reordered, f"has an earlier pattern's items in another order, {cause}", "items")
    string = None if source.is_named or source.options.names else _likely_string(itemsets["items"])
    if string:
        raise Unrecognised(
            f"{source.name}: {quoted(string)} looks like a sequence of letters, whose order matters, and not like "
            f"one item. Such patterns are not read. If each word is an item, add {option('format', 'spmf')}"
        )


def _likely_string(patterns: pl.Series) -> str | None:
    """Give a pattern that may be a string, if the words grow from each other by a letter, or have very few letters."""
    if not patterns.str.contains(r"^\p{L}+$").all():
        return None
    longer = patterns.filter(patterns.str.len_chars() > 1)
    listed = patterns.implode()
    has_grown = longer.str.head(-1).is_in(listed) | longer.str.tail(-1).is_in(listed)
    has_few_letters = len(longer) > 2 and len(set("".join(longer))) <= _LETTERS_OF_DNA
    return longer[-1] if has_few_letters or 2 * has_grown.sum() > len(longer) else None


def _require_association(
    source: Input, rules: pl.DataFrame, split: Callable[[pl.Series], pl.Series], *, is_sure: bool
) -> None:
    """Raise unless the rules are association rules. Sequential and episode rules look alike, but count other things."""

    def on_either_side(pattern: str) -> pl.Expr:
        return _LEFT.str.contains(pattern) | _RIGHT.str.contains(pattern)

    source.refuse(rules, on_either_side(r"==>|. NOT[ (]"), "cannot be read as a rule")
    could_repeat_an_item = _RIGHT.str.contains(" ", literal=True) | _LEFT.str.contains(_RIGHT, literal=True)
    suspects = rules.filter(could_repeat_an_item & (_RIGHT != "") & ~on_either_side(r"^NOT[ (]"))
    shared = split(suspects["antecedent"]).list.set_intersection(split(suspects["consequent"]))
    cause = "has an item on both sides, so it is an episode rule, not an association rule"
    source.refuse(suspects, shared.list.len() > 0, cause)
    if is_sure or source.is_named:
        return

    # Sequential rules join items with commas, and POERM's episode rules have four decimals and no lift.
    has_spaced_items = rules.select(on_either_side(" ").any()).item()
    has_four_decimals = "confidence" not in rules or rules["confidence"].str.contains(r"[.,]\d{4}$").all()
    if not has_spaced_items or (has_four_decimals and "lift" not in rules):
        raise Unrecognised(
            f"{source.name}: SPMF writes association, sequential and episode rules alike, and nothing here tells "
            f"which these are. If they are association rules, add {option('format', 'spmf')}; "
            f"if they are sequential rules, {option('format', _SEQUENTIAL_RULES)}"
        )
