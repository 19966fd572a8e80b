"""Guesses at what the columns of an unknown table hold. A guess is only ever offered, and never taken silently."""

import re
from collections.abc import Mapping
from typing import TypeAlias

import polars as pl

from xrm.base.front_end import Settings
from xrm.data.tables.cells import as_text
from xrm.formats.common import figures
from xrm.formats.common.arrows import BACKWARD, FORWARD
from xrm.formats.common.columns import ROW_LABELS
from xrm.formats.common.table import ResultTable

# Parts of the words for each role, in the languages that results are often published in.
FIGURE_WORDS = {
    "confidence": "conf|konf|置信|信賴|信頼|確信|신뢰|достовер|уверен|ufno|güven|tin cậy|kepercayaan",
    "lift": "lift|提升|增益|リフト|향상|лифт|eleva",
    "count": "count|freq|frec|anzahl|jumlah|次数",
    "support": "sup|sopor|支持|지지|поддерж|wsparc|destek|hỗ trợ|dukungan",
}
_SIDE_WORDS = {
    "antecedent": r"antec|lhs|left|premis|body|base|source|from|^if|前|선행|조건",
    "consequent": r"conse|rhs|right|conclu|head|add|target|recommend|^to\b|then|后|後|후행|결과",
}
_ROWS_LOOKED_AT = 1000

Columns: TypeAlias = dict[int, pl.Series]


def guesses(table: ResultTable) -> list[Settings]:
    """Give the options that might read the table, the likeliest first."""
    texts, numbers = _texts_and_numbers(table)
    names = table.names
    named = _figures_by_name({position: names[position] for position in numbers})
    unnamed = {position: values for position, values in numbers.items() if position not in named.values()}
    if not texts:  # The items are numbers too.
        texts = {at: as_text(values) for at, values in unnamed.items() if (values == values.floor()).all()}
    unnamed = {position: values for position, values in unnamed.items() if position not in texts}

    found: list[Settings] = []
    for figure_roles in [named] if named else figures_by_value(unnamed):
        is_of_rules = "confidence" in figure_roles or "lift" in figure_roles
        for set_roles in _sets(texts, names, is_of_rules=is_of_rules, has_figures=bool(figure_roles)):
            guess: dict[str, object] = {role: [_name(names, at) for at in each] for role, each in set_roles.items()}
            if "rule" in set_roles:
                guess["rule"] = _name(names, set_roles["rule"][0])
            found.append(guess | {role: _name(names, at) for role, at in sorted(figure_roles.items(), key=_position)})
    return found


def _position(role_and_position: tuple[str, int]) -> int:
    return role_and_position[1]


def _name(names: list[str], position: int) -> str:
    """Call a column by its name, or by its number if the name would not find the column."""
    name = names[position]
    is_shared = [each.casefold() for each in names].count(name.casefold()) > 1
    is_made_up = name == f"column {position + 1}"
    if is_shared or is_made_up or not name.isprintable():
        return str(position + 1)
    return name


def _texts_and_numbers(table: ResultTable) -> tuple[Columns, Columns]:
    """Sort the columns that have values, but for the columns that only number the rows."""
    texts = {}
    numbers = {}
    for position, name in enumerate(table.names):
        cells = as_text(table.column(position).head(_ROWS_LOOKED_AT)).drop_nulls()
        values = figures.values_of(cells.str.strip_chars_end(" %"))
        are_numbers = 2 * len(values) > len(cells)
        counts_up = are_numbers and len(values) > 2 and (values.diff().drop_nulls() == 1).all()
        has_label_name = table.header and ROW_LABELS.fullmatch(name)
        if cells.is_empty() or (position == 0 and are_numbers and (counts_up or has_label_name)):
            continue
        if are_numbers:
            numbers[position] = values
        elif not cells.str.contains(f"^{FORWARD}$").all():
            texts[position] = cells
    return texts, numbers


def figure_called(label: str) -> str | None:
    """Give the role of a figure with this heading or label, if the words show one."""
    if re.search(r"(?i)antec|conse|lhs|rhs|min", label):  # of one side, or a threshold
        return None
    return next((role for role, words in FIGURE_WORDS.items() if re.search(words, label, re.IGNORECASE)), None)


def _figures_by_name(names: Mapping[int, str]) -> dict[str, int]:
    """Give each role's column. `support_a` may be a side's, so the shortest name wins, and in a tie none does."""
    roles = {}
    for role in FIGURE_WORDS:
        found = sorted((len(name), at) for at, name in names.items() if figure_called(name) == role)
        if len(found) == 1 or (found and found[0][0] < found[1][0]):
            roles[role] = found[0][1]
    return roles


def figures_by_value(numbers: Columns) -> list[dict[str, int]]:
    """Guess the roles of figures that have no names. A support is never above its confidence."""
    fractional = {at: values for at, values in numbers.items() if (values != values.floor()).any()}
    shares = [at for at, values in fractional.items() if values.is_between(0, 1).all()]
    larger = [at for at in fractional if at not in shares]
    if not shares:
        return [{}]
    lift = {"lift": larger[0]} if len(larger) == 1 else {}
    if len(shares) == 1:
        return [{"confidence": shares[0], **lift}, {"support": shares[0], **lift}]
    support, confidence = sorted(shares[:2], key=lambda at: numbers[at].sum())
    return [{"support": support, "confidence": confidence, **lift}]


def _sets(texts: Columns, names: list[str], *, is_of_rules: bool, has_figures: bool) -> list[dict[str, list[int]]]:
    """Guess which of the columns of text hold the items."""
    with_arrows = [at for at, cells in texts.items() if cells.str.contains(f"{FORWARD}| {BACKWARD} ").all()]
    if with_arrows:
        return [{"rule": with_arrows[:1]}] if has_figures else []
    if not has_figures or not texts:
        return []
    by_name = {
        side: [at for at in texts if re.search(words, names[at], re.IGNORECASE)] for side, words in _SIDE_WORDS.items()
    }
    if all(by_name.values()) and not set(by_name["antecedent"]) & set(by_name["consequent"]):
        return [by_name]
    positions = list(texts)
    as_itemsets = {"items": positions}
    if len(positions) == 1:
        return [] if is_of_rules else [as_itemsets]
    as_rules = {"antecedent": positions[:-1], "consequent": positions[-1:]}
    if is_of_rules:
        return [as_rules]
    return [as_itemsets, as_rules] if len(positions) == 2 else [as_itemsets]
