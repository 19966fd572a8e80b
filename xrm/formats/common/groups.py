"""Groups of baskets in xrm's own tables. The column `group` is for people, and `group_key` says what a group means."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from xrm.base.messages import quoted
from xrm.base.unused import refuse_unused
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.kinds.groups import GroupKey, group_key, group_label, group_view
from xrm.kinds.itemsets import are_itemsets
from xrm.model.document import Document
from xrm.model.forms import in_form

KEY_COLUMN = "group_key"
_ABOUT_GROUPS = (KEY_COLUMN, "group", "referential")


def key_texts(document: Document) -> dict[str, str]:
    """Spell each referential's group as JSON, by the referential's id; or none, unless all are groups of baskets."""
    texts = {}
    for referential in document.referentials:
        key = group_key(document, referential.view)
        if key is None or referential.label != group_label(key) or len(dict(key)) < len(key):
            return {}
        texts[referential.id] = json.dumps(dict(key), ensure_ascii=False)
    are_distinct = len(set(texts.values())) == len(texts)
    return texts if are_distinct and are_itemsets(in_form(document, "short")).all() else {}


def with_keys(table: pl.DataFrame, texts: Mapping[str, str]) -> pl.DataFrame:
    """Add each row's group to a table that has the column `referential`, if there are groups."""
    if not texts:
        return table
    return table.with_columns(pl.col("referential").replace(dict(texts)).alias(KEY_COLUMN))


def by_group(source: Input, listing: Listing, stated: Mapping[str, Mapping[str, Any]]) -> list[Listing]:
    """Split a listing whose rows name their groups.

    `stated` gives, by a key's text, the fields of `Listing` that the source states for the group. Such a group need
    not have any row.
    """
    refuse_unused({"size": source.options.size}, f"on {source.name}, in which each group has a size of its own")
    rules = _rows_by_key(source, listing.rules)
    queries = _rows_by_key(source, listing.queries)
    fields = {_key_of(source, text): values for text, values in stated.items()}
    listings = []
    for number, key in enumerate(dict.fromkeys([*fields, *queries, *rules]), 1):
        of_group = replace(
            listing,
            rules=rules.get(key, _without_rows(listing.rules)),
            queries=queries.get(key, _without_rows(listing.queries)),
            view=group_view(number, key),
            label=group_label(key),
            is_of_a_group=True,
            parameters=tuple(("group-by", column) for column, _ in key if number == 1),  # for reading the data
            **fields.get(key, {}),
        )
        listings.append(of_group)
    return listings or [replace(listing, rules=_without_rows(listing.rules), queries=_without_rows(listing.queries))]


def _without_rows(table: pl.DataFrame | None) -> pl.DataFrame | None:
    return None if table is None else table.drop(_ABOUT_GROUPS, strict=False).clear()


def _rows_by_key(source: Input, table: pl.DataFrame | None) -> dict[GroupKey, pl.DataFrame]:
    """Give each group's rows, and refuse a row whose label is another group's."""
    if table is None:
        return {}
    firsts = table.unique([name for name in (KEY_COLUMN, "group") if name in table], keep="first", maintain_order=True)
    keys: dict[str, GroupKey] = {}
    for row in firsts.iter_rows(named=True):
        key = _key_of(source, row[KEY_COLUMN], row["line"])
        label = group_label(key)
        stated_label = row.get("group", label) or ""
        if stated_label not in (label, f"'{label}"):  # CSV has an apostrophe before what looks like a formula
            message = f"the group is {quoted(stated_label)}, but the column {KEY_COLUMN} says {quoted(label)}"
            raise source.error(message, row["line"])
        keys[row[KEY_COLUMN]] = key

    distinct_keys = list(dict.fromkeys(keys.values()))
    numbers = {key: number for number, key in enumerate(distinct_keys)}
    number_of_row = table[KEY_COLUMN].replace_strict({text: numbers[key] for text, key in keys.items()})
    parts = table.with_columns(number_of_row).partition_by(KEY_COLUMN)
    return {key: part.drop(_ABOUT_GROUPS, strict=False) for key, part in zip(distinct_keys, parts, strict=True)}


def _key_of(source: Input, text: object, line: int | None = None) -> GroupKey:
    try:
        values = json.loads(str(text))
    except (ValueError, RecursionError):
        values = None
    if not (isinstance(values, dict) and values and all(isinstance(value, str) for value in values.values())):
        example = '{"Country": "France"}'
        raise source.error(f"{quoted(str(text or ''))} is not a group, such as {example}", line)
    return tuple(values.items())
