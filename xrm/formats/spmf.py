"""SPMF's itemsets and association rules: a pattern, then #KEY: value pairs."""

import re
from itertools import chain
from typing import IO

import polars as pl

from xrm.base.messages import quoted
from xrm.errors import InputError, Unrecognised
from xrm.formats.common import exporting
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import SIDES, Listing
from xrm.formats.common.plugins import Format
from xrm.kinds.itemsets import item_atom, item_name
from xrm.logic.formulas import Atom, Formula, Not, conjunction
from xrm.logic.rewriting import conjuncts
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules

_KEYS = {"SUP": "count", "CONF": "confidence", "LIFT": "lift", "UTIL": "utility"}
_ITEM = r"[^\s']*'[^']*'\S*|\S+"  # a name from an ARFF file can hold spaces between quotes


def _items(texts: pl.Series) -> pl.Series:
    return texts.str.extract_all(_ITEM) if texts.str.contains(r"'|  |\t|^$").any() else texts.str.split(" ")


class Spmf(Format):
    endings = (".spmf",)

    def recognises(self, source: Input) -> bool:
        return bool(re.search(r"(?m)^@ITEM=|#(?:SUP|UTIL|CONF): *\d", source.head))

    def read(self, source: Input) -> list[Listing]:
        lines, text = source.lines(), pl.col("text")
        preamble = lines.filter(text.str.starts_with("@ITEM=") | text.str.starts_with("@CONVERTED_FROM"))
        names = dict(re.findall(r"(?m)^@ITEM=(\S+?)=(.*)", "\n".join(preamble["text"])))
        rows = lines.join(preamble, "line", "anti", maintain_order="left") if preamble.height else lines
        rows = rows.with_columns(
            pl.format(" {}", text).str.splitn(" #", 2).struct.rename_fields(["pattern", "rest"]).struct.unnest()
        )
        source.refuse(rows, pl.col("rest").is_null(), "has no figure such as #SUP: 3")
        table = pl.DataFrame([rows["line"], *_figures(source, rows)])
        pattern = rows["pattern"].str.strip_chars()
        source.refuse(
            rows,
            pattern.str.contains(r"(?:^| )-[12](?: |$)"),
            "is a sequential pattern or an episode, not an itemset: its order matters",
        )
        is_rule = pattern.str.contains("==>", literal=True)

        def atom_of(item: str) -> Atom:
            return item_atom(names.get(item, item))

        sides = pattern.filter(is_rule).str.splitn("==>", 2).struct.rename_fields(SIDES).struct.unnest()
        sides = sides.select(pl.all().str.strip_chars())
        texts = pl.concat(sides.get_columns())
        negated = texts.filter(texts.str.starts_with("NOT ")).unique(maintain_order=True)
        formulas: dict[str, Formula] = {
            whole: Not(conjunction(map(atom_of, sorted(items[1:]))))
            for whole, items in zip(negated, _items(negated), strict=True)
        }
        if is_rule.any():
            _require_association(source, rows.filter(is_rule).hstack(sides), table, is_sure=bool(names or formulas))
        rules = table.filter(is_rule).hstack(sides) if is_rule.any() else None
        itemsets = table.with_columns(items=pattern).filter(~is_rule)
        return [Listing(lambda texts: _items(texts.replace(negated, "")), rules, itemsets, atom_of, formulas)]

    def write(self, document: Document, file: IO[bytes]) -> None:
        negations = _negations(document)
        document = exporting.of_baskets(document, "SPMF", also=negations)
        used = exporting.used_names(document)
        names = list(dict.fromkeys(name for name in chain(used, *negations.values()) if name is not None))
        spelt = {name: name for name in names}
        rules, queries = document.rule_table, document.query_table
        table = rules if is_of_rules(document) else queries.with_row_index("row").filter(exporting.listed(document))
        exporting.require("SPMF", table, "count")
        if not all(name.isascii() and name.isdecimal() for name in names):
            for name in names:
                if name != name.strip() or not name or not name.isprintable():
                    raise InputError(
                        f"SPMF cannot hold the item {quoted(name)}: a name there is one line of plain text"
                    )
            spelt = {name: str(n) for n, name in enumerate(names, 1)}
            file.write(
                "".join(["@CONVERTED_FROM_TEXT\n", *(f"@ITEM={n}={name}\n" for name, n in spelt.items())]).encode()
            )
        exporting.say_dropped("SPMF", document, ["count", "confidence", "lift"])
        negated = {id: " ".join(["NOT", *map(spelt.__getitem__, items)]) for id, items in negations.items()}
        texts = exporting.side_texts(document, (name and spelt[name] for name in used), " ")
        texts = queries["id"].replace_strict(negated, default=texts) if negated else texts
        figures = [pl.format(f" #{key}: {{}}", name) for key, name in _KEYS.items() if name in table]
        if is_of_rules(document):
            table = rules.with_columns(texts.gather(rules[side]).alias(side) for side in SIDES)
            exporting.write_lines(file, table, pl.col("antecedent"), " ==> ", pl.col("consequent"), *figures)
        else:
            exporting.write_lines(file, table.with_columns(items=texts.gather(table["row"])), pl.col("items"), *figures)


def _figures(source: Input, rows: pl.DataFrame) -> list[pl.Series]:
    pairs = rows.select("line", "text", pl.col("rest").str.split("#")).with_row_index().explode("rest")
    pairs = pairs.with_columns(pl.col("rest").str.splitn(":", 2).struct.rename_fields(["key", "value"]).struct.unnest())
    source.refuse(pairs, pl.col("value").is_null(), "has a # that is not followed by KEY: value")
    keys, columns = pairs["key"].unique(maintain_order=True), dict[str, pl.Series]()
    for key in keys:
        own = pairs.filter(key=key)
        name = _KEYS.get(key.strip().upper(), key.strip().lower())
        is_odd = len(keys) > 50 or name in (*columns, *SIDES, "", "line", "items", "id", "auxiliary")
        source.refuse(own, (pl.col("index").diff() == 0) | is_odd, f"cannot have the key {quoted(key)} there")
        values = own["value"].str.strip_chars().alias(name)
        columns[name] = values if own.height == rows.height else values.clear(rows.height).scatter(own["index"], values)
    return list(columns.values())


def _require_association(source: Input, rows: pl.DataFrame, figures: pl.DataFrame, *, is_sure: bool) -> None:
    """SPMF writes three kinds of rule alike, and their figures mean different things."""
    left, right = pl.col("antecedent"), pl.col("consequent")

    def either(pattern: str) -> pl.Expr:
        return left.str.contains(pattern) | right.str.contains(pattern)

    source.refuse(rows, either(r"^\{.*\}$"), "is an episode rule, not an association rule")
    source.refuse(rows, either(r"^\d+(?:,\d+)+$"), "is a sequential rule, not an association rule")
    source.refuse(rows, either(r"==>|. NOT "), "cannot be read as a rule")
    has_one = ~right.str.contains(" ", literal=True)
    is_negative = either("^NOT ")
    may_overlap = rows.filter(~is_negative & (right != "") & (~has_one | left.str.contains(right, literal=True)))
    shared = _items(may_overlap["antecedent"]).list.set_intersection(_items(may_overlap["consequent"])).list.len()
    source.refuse(
        may_overlap, shared > 0, "has an item on both sides, so it is an episode rule, not an association rule"
    )
    # Sequential rules join items with commas, and POERM's episode rules have four decimals and no lift.
    is_padded = "confidence" not in figures or figures["confidence"].str.contains(r"[.,]\d{4}$").all()
    is_sure |= rows.select(either(" ").any()).item() and ("lift" in figures or not is_padded)
    if not (is_sure or source.is_named):
        raise Unrecognised(
            f"{source.name}: SPMF writes association, sequential and episode rules alike, and nothing here tells "
            "which these are. If they are association rules, add --from spmf"
        )


def _negations(document: Document) -> dict[str, list[str]]:
    """The items of each query that says `not all of these`."""
    found = {}
    for id, formula in document.query_formulas.items():
        if isinstance(formula, Not) and len(document.referentials) == 1 and (atoms := conjuncts(formula.operand, ())):
            names = [item_name(atom, document.individuals(document.referentials[0])) for atom in atoms]
            if None not in names:
                found[id] = [name or "" for name in names]
    return found
