"""Adding and removing queries and rules. The result is valid, or the change is refused."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count as numbers_from
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from xrm.analysis.identity import Meanings, number_queries
from xrm.base.messages import counted, quoted, suggestion
from xrm.checks import check
from xrm.errors import InputError, InvalidDocument
from xrm.io import as_document
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Formula, Truth, Variable, conjunction, leaves
from xrm.logic.renaming import Vocabulary
from xrm.logic.rewriting import conjuncts
from xrm.model import readable
from xrm.model.declarations import DeclaredAtom, Predicate, own_step
from xrm.model.document import Document
from xrm.model.pruning import keeping
from xrm.model.tables import QUERY_COLUMNS, RULE_COLUMNS, conformed
from xrm.xml.writer import require_valid

Side: TypeAlias = Formula | Sequence[str]
"""A formula, or a list of items."""


def add_query(source: object, query: Side, /, *, referential: str | None = None, **figures: Any) -> Document:
    """With a frequent query more. `figures` are its columns, such as `count` and `id`."""
    document = as_document(source)
    longer, row = _with_query(document, query, referential, figures)
    table = longer.query_table
    if row < document.query_table.height:
        if not table["auxiliary"][row]:
            raise InputError(f"the document has that query already, as {quoted(table['id'][row])}")
        for name in figures.keys() - {"id"}:
            value = _row(dict(figures), QUERY_COLUMNS)[name]
            if table[name][row] is not None and not table[name][row : row + 1].equals(value):
                raise InputError(f"that query is a side of a rule, and has {name} {table[name][row]} there")
            table = _set(table, row, name, value)
    return _checked(replace(longer, query_table=_set(table, row, "auxiliary", pl.Series([None], dtype=pl.Boolean))))


def add_rule(
    source: object, antecedent: Side, consequent: Side, /, *, referential: str | None = None, **figures: Any
) -> Document:
    """With a rule more. A side that the document lacks is added as an auxiliary query."""
    document, left = _with_query(as_document(source), antecedent, referential, {})
    document, right = _with_query(document, consequent, referential, {})
    if len(same := document.rule_table.with_row_index().filter(antecedent=left, consequent=right)):
        raise InputError(f"the document has that rule already, as number {same['index'][0] + 1}")
    rule = _row({**figures, "antecedent": left, "consequent": right}, RULE_COLUMNS)
    return _checked(replace(document, rule_table=pl.concat([document.rule_table, rule])))


def remove(
    source: object, /, *, rules: Iterable[str | int] = (), queries: Iterable[str] = (), cascade: bool = False
) -> Document:
    """Without these rules, by id or by number from 1, and these queries, by id.

    A query that is a side of a remaining rule is refused; with `cascade`, that rule goes too.
    """
    document = as_document(source)
    has_rule, has_query = (np.ones(table.height, np.bool_) for table in (document.rule_table, document.query_table))
    has_rule[[rule_row(document, each) for each in _several(rules)]] = False
    has_query[[_row_of(document.query_table, "query", each) for each in _several(queries)]] = False
    left, right = (has_query[document.rule_table[side].to_numpy()] for side in ("antecedent", "consequent"))
    if len(orphans := np.flatnonzero(has_rule & ~(left & right))) and not cascade:
        raise InputError(
            f"{counted(len(orphans), 'rule')} would lose a side, such as number {orphans[0] + 1}; "
            "cascade=True removes them too"
        )
    has_query &= ~document.query_table["auxiliary"].fill_null(False).to_numpy()
    return _checked(keeping(document, rules=np.flatnonzero(has_rule & left & right), queries=np.flatnonzero(has_query)))


def rule_row(document: Document, wanted: str | int) -> int:
    """By id, by number from 1, or by its text, with each side's items in any order."""
    if not isinstance(wanted, str) or "=>" not in wanted:
        return _row_of(document.rule_table, "rule", wanted)

    def parts(texts: pl.Expr) -> pl.Expr:
        return texts.str.split(",").list.eval(pl.element().str.strip_chars()).list.sort()

    queries, (left, _, right) = (
        readable.texts(document, document.query_table).to_frame("text"),
        wanted.partition(" => " if " => " in wanted else "=>"),
    )
    is_left, is_right = queries.select(
        (parts(pl.col("text")) == parts(pl.lit(side))).alias(str(n)) for n, side in enumerate((left, right))
    )
    rules = document.rule_table
    if (row := (is_left.gather(rules["antecedent"]) & is_right.gather(rules["consequent"])).index_of(True)) is None:
        raise InputError(f"there is no rule {quoted(wanted)} among {rules.height:,}")
    return row


def _row_of(table: pl.DataFrame, noun: str, wanted: str | int) -> int:
    """By id, or else by number from 1."""
    ids = table["id"]
    row = ids.index_of(wanted) if isinstance(wanted, str) else None
    digits = re.sub(r",(?=\d{3}\b)", "", str(wanted))  # as tables print it
    if row is None and not (digits.isdecimal() and 0 <= (row := int(digits[:18]) - 1) < len(ids)):
        hint = suggestion(str(wanted), ids.drop_nulls().head(1000))
        raise InputError(f"there is no {noun} {quoted(str(wanted))} among {len(ids):,}, by id or by number{hint}")
    assert row is not None
    return row


def _several(names: Iterable[str | int]) -> Iterable[str | int]:
    return [names] if isinstance(names, str | int) else names


def _set(table: pl.DataFrame, row: int, name: str, value: pl.Series) -> pl.DataFrame:
    return table.with_columns(pl.concat([table[name][:row], value, table[name][row + 1 :]]))


def _row(cells: dict[str, Any], columns: pl.Schema) -> pl.DataFrame:
    if isinstance(named := cells.get("measures"), Mapping):
        cells["measures"] = [{"name": name, "value": float(value)} for name, value in named.items()]
    try:
        return conformed(pl.DataFrame({name: [value] for name, value in cells.items()}), columns)
    except ValueError as error:
        raise InputError(str(error)) from None


def _with_query(
    document: Document, side: Side, referential: str | None, figures: dict[str, Any]
) -> tuple[Document, int]:
    """The row of the query with this meaning, added if there is none."""
    ids = [each.id for each in document.referentials]
    if referential not in ids and (referential is not None or len(ids) != 1):
        raise InputError(f"say which referential the query is over: {', '.join(map(quoted, ids)) or 'there is none'}")
    number = ids.index(referential) if referential else 0
    individuals = document.individuals(document.referentials[number])
    if isinstance(side, str) or not isinstance(side, Formula | Iterable):
        raise InputError("a side is a list of items, or a formula such as xrm.parse_formula gives")
    formula = (
        side
        if isinstance(side, Formula)
        else conjunction(Atom("item", (Variable(individuals[0]), Constant(str(name)))) for name in side)
    )
    id = figures.get("id") or next(
        f"q{n}" for n in numbers_from(document.query_table.height + 1) if f"q{n}" not in document.query_table["id"]
    )
    atoms, members = list(document.atoms), None
    if (parts := conjuncts(formula, individuals)) is not None:
        parts = tuple(atom for atom in parts if atom != Truth(True))
        fresh = (f"a{n}" for n in numbers_from(len(atoms) + 1) if f"a{n}" not in document.atoms_by_id)
        atoms += [
            DeclaredAtom(next(fresh), atom)
            for atom in dict.fromkeys(parts)
            if atom not in document.atoms_by_id.values()
        ]
        members = list(map([each.atom for each in atoms].index, parts))
    used = {leaf.symbol for leaf in leaves(formula) if isinstance(leaf, Atom)}
    row = _row({**figures, "id": id, "atoms": members, "referential": number, "auxiliary": True}, QUERY_COLUMNS)
    longer = replace(
        document,
        predicates=(
            *document.predicates,
            *(Predicate(each, 2) for each in COMPARISONS if each in used - document.predicates_by_symbol.keys()),
        ),
        atoms=tuple(atoms),
        query_table=pl.concat([document.query_table, row]),
        query_formulas={**document.query_formulas, **({id: formula} if members is None else {})},
    )
    if (findings := check(longer)).total:
        raise InvalidDocument(findings.unlocated("document"), _REFUSED)
    same = int(number_queries([Meanings(longer, Vocabulary())], [range(len(ids))])[-1])
    return document if same < document.query_table.height else longer, same


_REFUSED = "that would make the document invalid"


def _checked(document: Document) -> Document:
    step = own_step("edit")
    document = (
        document if document.provenance[-1:] == (step,) else replace(document, provenance=(*document.provenance, step))
    )
    try:
        require_valid(document)
    except InvalidDocument as error:
        raise InvalidDocument(error.problems, _REFUSED) from None
    return document
