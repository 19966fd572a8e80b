"""What the user asked, as numbers: the individuals, what is known of them all, and the consequent if it is fixed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

import xrm
from xrm import Formula
from xrm.plugin import (
    Ambiguous,
    And,
    Atom,
    Constant,
    Database,
    Quantified,
    Variable,
    conjunction,
    free_variables,
    leaves,
    quoted,
)

from .coding import Coding
from .kernels import Background, Parts, Queries
from .language import Column, Language

if TYPE_CHECKING:
    from . import Relational

Terms = dict[str, Variable | Constant]


class Problem:
    def __init__(self, data: object, options: "Relational") -> None:
        self.database = database = _opened(data, options)
        self.declared = declared = xrm.in_form(database.document, "full")
        if len(declared.views) != 1 or len(set(declared.views[0].variables)) != len(declared.views[0].variables):
            raise xrm.InputError("--referential must be one view, with each variable once")
        self.view, self.consequent = declared.views[0], next(iter(declared.query_formulas.values()), None)
        if self.view.symbol.casefold() in map(str.casefold, database.names):
            raise xrm.InputError(
                f"--referential: {quoted(self.view.symbol)} is a table's name; call the view something else"
            )
        names, body = self.view.variables, declared.formula_of(self.view.query)
        self._within = Atom(self.view.symbol, tuple(map(Variable, names)))
        self._individuals = database.answers(self._within, names)
        self.tables = self._tables(options.ignore)
        if self.consequent is not None and free_variables(self.consequent).isdisjoint(names):
            raise xrm.InputError(f"--consequent says nothing of the individual, {', '.join(names)}")
        self._refuse_unquoted_values("--referential", body)
        self._refuse_unquoted_values("--consequent", self.consequent)
        anchors = [[column for column, term in self._cells(body) if term == Variable(name)] for name in names]
        ignored = [each for each in options.ignore if each in self.tables or each not in database.names]
        self.language = Language(
            self.tables, database.foreign_keys, anchors, self._targets(), replace(options, ignore=tuple(ignored))
        )
        self.coding = Coding(self.tables, self.language, self._individuals, names)
        known = [atom for part in _conjuncts(body) if isinstance(part, Atom) for atom in self._atoms(part)]
        coded = self.coding.encoded([atom for atom in known if atom[0] in self.coding.tables], names)
        self.background = Background(coded, self.coding.is_key, len(names))

    def _tables(self, ignored: Sequence[str]) -> dict[str, pl.DataFrame]:
        """Under the names that the user's formulas have for them, which may be in another letter case."""
        names, tables = self.database.names, {}
        spellings = {
            each.symbol.casefold(): each.symbol for each in self.declared.predicates if each.symbol not in names
        }
        for name in names:
            if name not in ignored or name in self.declared.predicates_by_symbol or name.casefold() in spellings:
                if not name.strip("=!<>") or name != " ".join(name.split()):
                    raise xrm.InputError(
                        f"no predicate can be called {quoted(name)}; rename that table, or --ignore it"
                    )
                tables[spellings.get(name.casefold(), name)] = self.database.table(name)
        return tables

    def _refuse_unquoted_values(self, flag: str, formula: Formula | None) -> None:
        cells = list(self._cells(formula))
        for (table, column), term in cells:
            is_lone = (
                isinstance(term, Variable)
                and term.name not in self.view.variables
                and [each for _, each in cells].count(term) == 1
            )
            if is_lone and isinstance(term, Variable) and term.name in self.tables[table][column]:
                raise xrm.InputError(f'{flag}: {term.name} is a variable there; for the value, write "{term.name}"')

    def _targets(self) -> list[Column]:
        """What the consequent says of the individual's own row. Other values of such a column only give it away."""
        individuals = set(map(Variable, self.view.variables))
        return [
            Column(table, column)
            for table, terms in self._atoms(self.consequent)
            if any(term in individuals and self.tables[table][key].is_unique().all() for key, term in terms.items())
            for column, term in terms.items()
            if isinstance(term, Constant)
        ]

    def _cells(self, formula: Formula | None) -> Iterator[tuple[Column, Variable | Constant]]:
        return (
            (Column(table, column), term) for table, terms in self._atoms(formula) for column, term in terms.items()
        )

    def _atoms(self, formula: Formula | None) -> Iterator[tuple[str, Terms]]:
        """The atoms about tables, with their plain terms by column."""
        for atom in leaves(formula) if formula else ():
            if isinstance(atom, Atom) and atom.symbol in self.tables:
                columns = self.tables[atom.symbol].columns
                yield (
                    atom.symbol,
                    {
                        term.attribute or columns[n]: Variable(term.name) if isinstance(term, Variable) else term
                        for n, term in enumerate(atom.terms)
                        if isinstance(term, Variable) or (isinstance(term, Constant) and not term.is_number)
                    },
                )

    def head(self) -> tuple[Queries, Parts]:
        """The fixed consequent. Only if it is a conjunction of plain atoms can logic show that a query implies it."""
        assert self.consequent is not None
        names = self.view.variables
        holders = self.database.answers(conjunction([self._within, self.consequent]), names)
        is_holder = np.zeros(-(-self.coding.size // 64) * 64, np.bool_)
        is_holder[self._individuals.with_row_index().join(holders, holders.columns)["index"].to_numpy()] = True
        bits = np.packbits(is_holder, bitorder="little").view(np.uint64)[None]
        parts, atoms = _conjuncts(self.consequent), list(self._atoms(self.consequent))
        is_plain = len(atoms) == len(parts) and all(
            isinstance(part, Atom) and table in self.coding.tables and len(terms) == len(part.terms)
            for part, (table, terms) in zip(parts, atoms, strict=True)
        )
        coded = self.coding.encoded(atoms if is_plain else [], names)[None]
        sizes = np.zeros(1, np.int64)
        head = Queries(np.array([[0 if is_plain else -1]]), sizes, bits, np.array([holders.height]))
        return head, Parts(coded, sizes, bits)


def _opened(data: object, options: "Relational") -> Database:
    view = " ".join(options.referential.splitlines()).strip()
    if not re.search(":-|←|<-", view):
        raise xrm.InputError(f"--referential {quoted(view)}: expected a view, such as 'r(x) :- Cust(cid: x)'")
    query = f"\nquery {' '.join(options.consequent.splitlines())}" if options.consequent else ""
    try:
        return Database(data, view + query, options, file="--referential")
    except xrm.InvalidDocument as error:
        first = error.problems[0]
        raise xrm.InputError(f"{'--consequent' if first.line == 2 else '--referential'}: {first.message}") from None
    except Ambiguous:  # a question about the data keeps its offers
        raise
    except xrm.InputError as error:
        raise xrm.InputError(
            str(error)
            .replace("--referential, line 2", "--consequent")
            .replace("--referential, line 1", "--referential")
        ) from None


def _conjuncts(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, Quantified) and all(kind == "Exist" for kind, _ in formula.prefix):
        formula = formula.body
    return formula.operands if isinstance(formula, And) else (formula,)
