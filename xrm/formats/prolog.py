"""Horn rules as Prolog clauses, with their figures in comments."""

import re
from collections.abc import Iterable
from typing import IO

import numpy as np
import polars as pl

from xrm.base.messages import printable, quoted
from xrm.errors import InputError
from xrm.formats.common import exporting
from xrm.formats.common.horn import of_horn
from xrm.formats.common.plugins import Format
from xrm.kinds.itemsets import lists_baskets
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Function, Term, Truth, Variable
from xrm.logic.rewriting import conjuncts
from xrm.model.declarations import Referential, View
from xrm.model.document import Document
from xrm.model.tables import measure_column, measure_names

_LIMITS = "a Horn rule is atoms without arithmetic or any comparison but !=, and then one atom about the individual"


class Prolog(Format):
    endings = (".pl",)

    def write(self, document: Document, file: IO[bytes]) -> None:
        document = of_horn(document, "Prolog", _can_spell, _LIMITS)
        for view in document.views:
            if not lists_baskets(document, view.symbol):
                file.write(_view_clause(document, view).encode())

        rules = document.rule_table
        figures = [*rules.select("count", "support", "confidence", "lift")]
        figures += [measure_column(rules, name) for name in measure_names(rules)]
        exporting.say_dropped("Prolog", document, [column.name for column in figures])

        relations = _query_goals(document, of_tests=False)
        # A test of two terms is right only once the other goals have given the terms their values.
        body_parts = [_view_goals(document), relations, _query_goals(document, of_tests=True)]
        bodies = pl.select(pl.concat_str(map(pl.lit, body_parts), separator=", ", ignore_nulls=True)).to_series()
        columns = {
            "head": relations.gather(document.consequents),
            "body": bodies.replace("", "true").gather(document.antecedents),
        }
        notes = []
        for number, figure in enumerate(figures):  # a measure may have any name, so the columns are numbered
            columns[str(number)] = figure
            notes.append(pl.lit(f" {printable(figure.name)}=") + pl.col(str(number)).cast(pl.String))
        exporting.write_lines(file, pl.DataFrame(columns), pl.col("head"), " :- ", pl.col("body"), ".  %", *notes)


def _can_spell(atom: Atom | Truth) -> bool:
    if isinstance(atom, Truth):
        return True
    if any(isinstance(term, Function) for term in atom.terms):
        return False
    return atom.symbol not in COMPARISONS or _is_test(atom)


def _is_test(atom: Atom | Truth) -> bool:
    """Tell whether the atom is an inequality of names. XRM compares a number by its value, and Prolog would not."""
    if isinstance(atom, Truth) or atom.symbol != "!=":
        return False
    return not any(isinstance(term, Constant) and term.is_number for term in atom.terms)


def _query_goals(document: Document, *, of_tests: bool) -> pl.Series:
    """Give each query's tests, or each query's other goals, as text. A query without any gets null."""
    atoms = [declared.atom for declared in document.atoms]
    is_wanted = np.array([_can_spell(atom) and _is_test(atom) == of_tests for atom in atoms], np.bool_)
    goals = [_goal(document, atom) if wanted else None for atom, wanted in zip(atoms, is_wanted, strict=True)]
    lists = document.query_atoms
    wanted_goals = lists.keeping_cells(is_wanted[lists.cells]).to_column(pl.Series(goals, dtype=pl.String))
    return wanted_goals.list.join(", ").replace("", None)


def _view_goals(document: Document) -> pl.Series:
    """Give for each query the goal that lists its individuals, or null if no goal is needed."""
    goals = [_view_goal(document, referential) for referential in document.referentials]
    return pl.Series(goals, dtype=pl.String).gather(document.query_referentials)


def _view_goal(document: Document, referential: Referential) -> str | None:
    if referential.view is None or lists_baskets(document, referential.view):
        return None
    return _head_of(document, document.views_by_symbol[referential.view])


def _head_of(document: Document, view: View) -> str:
    return _goal(document, Atom(view.symbol, tuple(map(Variable, view.variables))))


def _view_clause(document: Document, view: View) -> str:
    atoms = conjuncts(document.formula_of(view.query), view.variables)
    if atoms is None or not all(map(_can_spell, atoms)):
        raise InputError(f"Prolog cannot state the view {quoted(view.symbol)}: {_LIMITS}")
    body = ", ".join(_goal(document, atom) for atom in sorted(atoms, key=_is_test))
    return f"{_head_of(document, view)} :- {body or 'true'}.\n"


def _goal(document: Document, atom: Atom | Truth) -> str:
    if isinstance(atom, Truth):
        return "true" if atom.value else "fail"
    terms = [_term(term) for term in _in_order(document, atom)]
    if atom.symbol == "!=":
        return r" \== ".join(terms)
    return f"{_name(atom.symbol)}({', '.join(terms)})" if terms else _name(atom.symbol)


def _in_order(document: Document, atom: Atom) -> Iterable[Term | None]:
    """Give a term for each place of the predicate, and None for an attribute that the atom leaves out."""
    named = {term.attribute: term for term in atom.terms if term.attribute}
    if atom.terms and not named:
        return atom.terms
    return [named.get(attribute) for attribute in document.predicates_by_symbol[atom.symbol].attributes]


def _term(term: Term | None) -> str:
    if isinstance(term, Variable):
        return _variable(term.name)
    if isinstance(term, Constant):
        return _number(term.value) if term.is_number else _name(term.value)
    return "_"


def _variable(name: str) -> str:
    """Spell a variable so that no two names get the same spelling."""
    if re.fullmatch("[a-z][a-z0-9]*", name):
        return name.capitalize()
    if re.fullmatch("[A-Za-z]+", name):
        return f"V_{name}"
    return f"V__{name.encode().hex()}"


def _number(text: str) -> str:
    """Spell a number for Prolog, which wants digits on both sides of a point, and a point before an exponent."""
    return text if re.fullmatch(r"-?\d+(\.\d+)?", text) else f"{float(text):.17e}"


def _name(text: str) -> str:
    if re.fullmatch(r"[a-z][A-Za-z0-9_]*", text):
        return text
    if text.isprintable() and "\\" not in text and "'" not in text:
        return f"'{text}'"
    return "'" + "".join(map(_escaped, text)) + "'"


def _escaped(character: str) -> str:
    if character in "\\'":
        return f"\\{character}"
    return character if character.isprintable() else f"\\x{ord(character):x}\\"
