"""Finding the rule or the query that a user names."""

import re

import polars as pl

from xrm.base.messages import printable, quoted, suggestion
from xrm.errors import InputError
from xrm.kinds import readable
from xrm.kinds.object_identity import ALL_DISTINCT
from xrm.model.document import Document

_THOUSANDS_COMMA = re.compile(r",(?=\d{3}\b)")  # Tables print the number 1234 as 1,234.
_MOST_DIGITS = 18  # Far beyond any table, and Python refuses to read a number of thousands of digits.
_IDS_TO_SUGGEST_FROM = 1000  # Each is compared with the wrong id in Python.


def rule_row(document: Document, wanted: str | int) -> int:
    """Find a rule by its id, by its number from 1, or by its text with each side's items in any order."""
    if isinstance(wanted, str) and "=>" in wanted:
        return _row_by_text(document, wanted)
    return _row_by_id_or_number(document.rule_table, "rule", wanted)


def query_row(document: Document, wanted: str | int) -> int:
    """Find a query by its id, or by its number from 1."""
    return _row_by_id_or_number(document.query_table, "query", wanted)


def query_row_by_any_name(document: Document, wanted: str | int) -> int:
    """Find a query by the text that xrm shows; or else by its id, or by its number from 1.

    A query whose text is a number is found by its id, since the number stands for a row.
    """
    if isinstance(wanted, str) and not wanted.isdecimal() and wanted not in document.query_table["id"]:
        texts = readable.texts(document, document.query_table).to_frame("text")
        row = texts.select(_sorted_parts(pl.col("text")) == _sorted_parts(pl.lit(wanted))).to_series().index_of(True)
        if row is not None:
            return int(row)
    return query_row(document, wanted)


def _row_by_text(document: Document, text: str) -> int:
    labels = [referential.label for referential in document.referentials]
    label = max((each for each in labels if each and text.endswith(f" in {each}")), key=len, default=None)
    is_in_group = pl.Series([label in (None, each) for each in labels], dtype=pl.Boolean).gather(
        document.rule_referentials
    )
    if label:
        text = text.removesuffix(f" in {label}")

    # An item's name may hold "=>", so the arrow with spaces around it is preferred.
    arrow = " => " if " => " in text else "=>"
    antecedent, _, consequent = text.partition(arrow)

    queries = readable.texts(document, document.query_table).to_frame("text")
    query_parts = _sorted_parts(pl.col("text"))
    matches = queries.select(
        antecedent=query_parts == _sorted_parts(pl.lit(antecedent)),
        consequent=query_parts == _sorted_parts(pl.lit(consequent)),
    )
    has_antecedent = matches["antecedent"].gather(document.antecedents)
    has_consequent = matches["consequent"].gather(document.consequents)
    if consequent.strip().startswith("then "):  # the query of such a consequent starts with the antecedent
        whole = _sorted_parts(pl.lit(f"{antecedent.strip()}, {consequent.strip()}"))
        has_consequent |= queries.select(query_parts == whole).to_series().gather(document.consequents)
    rows = (has_antecedent & has_consequent & is_in_group).arg_true()
    groups = sorted({labels[referential] or "" for referential in document.rule_referentials[rows.to_numpy()]})
    if len(groups) > 1:
        example = printable(f"{text} in {groups[-1]}")
        raise InputError(f"{len(groups):,} groups have that rule. Name one, as in '{example}'")
    row: int | None = next(iter(rows), None)
    if row is None and ALL_DISTINCT in antecedent:  # these words belong to a whole rule, and to neither query alone
        rules = readable.texts(document, document.rule_table.filter(has_consequent))
        bodies = _sorted_parts(pl.lit(rules).str.split(" => ").list.first())
        is_match = pl.select(bodies == _sorted_parts(pl.lit(antecedent))).to_series()
        row = has_consequent.scatter(has_consequent.arg_true(), is_match).index_of(True)
    if row is None:
        raise InputError(f"there is no rule {quoted(text)} among {document.rule_table.height:,}")
    return row


def _sorted_parts(text: pl.Expr) -> pl.Expr:
    """Split a side at its commas, and sort the parts. Steps that follow each other stay one part, in their order."""
    in_order = text.str.replace_all(r",\s*then ", " then ")
    return in_order.str.split(",").list.eval(pl.element().str.strip_chars()).list.sort()


def _row_by_id_or_number(table: pl.DataFrame, noun: str, wanted: str | int) -> int:
    ids = table["id"]
    row = ids.index_of(wanted) if isinstance(wanted, str) else None
    if row is not None:
        return row

    digits = _THOUSANDS_COMMA.sub("", str(wanted))
    if digits.isdecimal() and len(digits) <= _MOST_DIGITS and 1 <= int(digits) <= len(ids):
        return int(digits) - 1

    hint = suggestion(str(wanted), ids.drop_nulls().head(_IDS_TO_SUGGEST_FROM))
    raise InputError(f"there is no {noun} {quoted(str(wanted))} among {len(ids):,}, by id or by number{hint}")
