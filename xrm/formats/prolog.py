"""Horn rules as Prolog clauses, with their figures in comments."""

import re
from typing import IO

import polars as pl

from xrm.base.messages import printable, quoted
from xrm.errors import InputError
from xrm.formats.common import exporting
from xrm.formats.common.horn import of_horn
from xrm.formats.common.plugins import Format
from xrm.kinds.itemsets import lists_baskets
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Function, Term, Truth, Variable
from xrm.logic.rewriting import conjuncts
from xrm.model.document import Document
from xrm.model.tables import measure_column, measure_names


class Prolog(Format):
    endings = (".pl",)

    def write(self, document: Document, file: IO[bytes]) -> None:
        reason = "a Horn rule is atoms without comparisons or arithmetic, and then one atom about the individual"
        document = of_horn(document, "Prolog", _can_spell, reason)
        rules, queries = document.rule_table, document.query_table
        for view in document.views:
            atoms = conjuncts(document.formula_of(view.query), view.variables)
            if atoms is None or not all(isinstance(atom, Truth) or _can_spell(atom) for atom in atoms):
                raise InputError(f"Prolog cannot state the view {quoted(view.symbol)}: {reason}")
            if not lists_baskets(document, view.symbol):
                body = ", ".join(_atom(document, atom) for atom in atoms) or "true"
                file.write(
                    f"{_atom(document, Atom(view.symbol, tuple(map(Variable, view.variables))))} :- {body}.\n".encode()
                )
        spellings = (
            _atom(document, each.atom) if isinstance(each.atom, Truth) or _can_spell(each.atom) else None
            for each in document.atoms
        )
        texts = exporting.side_texts(document, spellings, ", ")
        within = [
            _atom(document, Atom(each.view, tuple(map(Variable, document.individuals(each)))))
            if each.view and not lists_baskets(document, each.view)
            else None
            for each in document.referentials
        ]
        parts = (
            pl.lit(pl.Series(within, dtype=pl.String).gather(queries["referential"])),
            pl.lit(texts.replace("", None)),
        )
        bodies = pl.select(pl.concat_str(parts, separator=", ", ignore_nulls=True)).to_series().replace("", "true")
        figures = [
            *rules.select("count", "support", "confidence", "lift"),
            *(measure_column(rules, name) for name in measure_names(rules)),
        ]
        exporting.say_dropped("Prolog", document, [column.name for column in figures])
        table = pl.DataFrame(
            {
                "head": texts.gather(rules["consequent"]),
                "body": bodies.gather(rules["antecedent"]),
                **{str(n): column for n, column in enumerate(figures)},
            }
        )
        notes = [
            pl.lit(f" {printable(column.name)}=") + pl.col(str(n)).cast(pl.String) for n, column in enumerate(figures)
        ]
        exporting.write_lines(file, table, pl.col("head"), " :- ", pl.col("body"), ".  %", *notes)


def _can_spell(atom: Atom) -> bool:
    return atom.symbol not in COMPARISONS and not any(isinstance(term, Function) for term in atom.terms)


def _name(text: str) -> str:
    if re.fullmatch(r"[a-z][A-Za-z0-9_]*", text):
        return text
    return "'" + "".join(f"\\{c}" if c in "\\'" else c if c.isprintable() else f"\\x{ord(c):x}\\" for c in text) + "'"


def _term(term: Term | None) -> str:
    match term:
        case Constant(value, _, is_number):
            return (
                f"{float(value):.17e}"
                if is_number and not re.fullmatch(r"-?\d+(\.\d+)?", value)
                else value
                if is_number
                else _name(value)
            )
        case Variable(name):  # no two names get the same spelling
            return (
                name.capitalize()
                if re.fullmatch("[a-z][a-z0-9]*", name)
                else f"V_{name if re.fullmatch('[A-Za-z]+', name) else '_' + name.encode().hex()}"
            )
    return "_"


def _atom(document: Document, atom: Atom | Truth) -> str:
    if isinstance(atom, Truth):
        return "true" if atom.value else "fail"
    named = {term.attribute: term for term in atom.terms if term.attribute}
    attributes = document.predicates_by_symbol[atom.symbol].attributes
    terms = [named.get(name) for name in attributes] if named or not atom.terms else list(atom.terms)
    return _name(atom.symbol) + (f"({', '.join(map(_term, terms))})" if terms else "")
