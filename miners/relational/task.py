"""What the user asked, as numbers: the individuals, what is known of them all, and the consequent if it is fixed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

import xrm
from xrm import Formula
from xrm.plugin import (
    And,
    Atom,
    Constant,
    Database,
    Quantified,
    Variable,
    conjunction,
    free_variables,
    leaves,
    option,
    quoted,
)

from ..sets.job import WORD_BITS
from .arrays import NO_PART, Background, Parts, Queries, words_for
from .coding import Coding, Terms
from .columns import Column, Columns
from .language import Language
from .options import RelationalOptions

_LINE_OF_CONSEQUENT = 2  # in the text that declares the referential and then the consequent


class MiningTask:
    """A database, and the question that the options ask of the database.

    Attributes:
        database: The user's data.
        declared: A document with the referential's view, and with the fixed consequent as its query.
        view: The view that lists the individuals.
        consequent: The fixed consequent, if there is one.
        language: The joins and the constants that queries may use.
        coding: The tables as numbers.
        background: What the referential says of every individual.
    """

    def __init__(self, data: object, options: RelationalOptions) -> None:
        self.database = _opened(data, options)
        self.declared = xrm.in_form(self.database.document, "full")
        self._require_one_view()
        self.view = self.declared.views[0]
        self.consequent = next(iter(self.declared.query_formulas.values()), None)
        names = self.view.variables
        body = self.declared.formula_of(self.view.query)

        self._is_individual = Atom(self.view.symbol, tuple(map(Variable, names)))
        self._individuals = self.database.answers(self._is_individual, names)
        self._tables = self._read_tables(options.ignore)
        if self.consequent is not None and free_variables(self.consequent).isdisjoint(names):
            raise xrm.InputError(f"{option('consequent')} says nothing of the individual, {', '.join(names)}")
        self._refuse_unquoted_values("referential", body)
        self._refuse_unquoted_values("consequent", self.consequent)

        columns = Columns(self._tables)
        anchors = [[column for column, term in self._cells(body) if term == Variable(name)] for name in names]
        unread = set(self.database.names).difference(self._tables)
        options = replace(options, ignore=tuple(name for name in options.ignore if name not in unread))
        self.language = Language(columns, self.database.foreign_keys, anchors, self._targets(), options)
        self.coding = Coding(columns, self.language, self._individuals, names)

        stated = [atom for part in _conjuncts(body) if isinstance(part, Atom) for atom in self._atoms(part)]
        known = self.coding.encoded((table, terms) for table, terms in stated if table in self.coding.tables)
        self.background = Background(known, self.coding.is_key, len(names), options.distinct)

    def _require_one_view(self) -> None:
        views = self.declared.views
        if len(views) != 1 or len(set(views[0].variables)) != len(views[0].variables):
            raise xrm.InputError(f"{option('referential')} must be one view, with each variable once")
        if views[0].symbol.casefold() in map(str.casefold, self.database.names):
            cause = f"{quoted(views[0].symbol)} is a table's name"
            raise xrm.InputError(f"{option('referential')}: {cause}; call the view something else")

    def _read_tables(self, ignored: Sequence[str]) -> dict[str, pl.DataFrame]:
        """Read the tables, under the names that the user's formulas have for them, which may be in another case.

        A table that is to be left out is read only if one of the user's formulas needs the table.
        """
        names = self.database.names
        symbols = self.declared.predicates_by_symbol
        other_spellings = {symbol.casefold(): symbol for symbol in symbols if symbol not in names}
        tables = {}
        for name in names:
            symbol = other_spellings.get(name.casefold(), name)
            if name in ignored and symbol not in symbols:
                continue
            is_comparison = not name.strip("=!<>")
            has_stray_spaces = name != " ".join(name.split())
            if is_comparison or has_stray_spaces:
                fix = f"rename that table, or leave it out with {option('ignore')}"
                raise xrm.InputError(f"no predicate can be called {quoted(name)}; {fix}")
            tables[symbol] = self.database.table(name)
        return tables

    def _refuse_unquoted_values(self, option_name: str, formula: Formula | None) -> None:
        """Refuse a variable that stands only once and is spelt like a value of its column, as in `job: nurse`."""
        cells = list(self._cells(formula))
        uses = Counter(term for _, term in cells)
        for column, term in cells:
            if not isinstance(term, Variable) or term.name in self.view.variables or uses[term] > 1:
                continue
            if term.name in self._tables[column.table][column.name]:
                fix = f'for the value, write "{term.name}"'
                raise xrm.InputError(f"{option(option_name)}: {term.name} is a variable there; {fix}")

    def _targets(self) -> list[Column]:
        """List the columns of the individual's own row that the consequent names. Their values would give it away."""
        counted = set(map(Variable, self.view.variables))
        targets = []
        for table, terms in self._atoms(self.consequent):
            identifying = [name for name, term in terms.items() if term in counted]
            is_own_row = any(self._tables[table][name].is_unique().all() for name in identifying)
            if is_own_row:
                targets += [Column(table, name) for name, term in terms.items() if isinstance(term, Constant)]
        return targets

    def _cells(self, formula: Formula | None) -> Iterator[tuple[Column, Variable | Constant]]:
        """Give each plain term of a formula, with the column where the term stands."""
        for table, terms in self._atoms(formula):
            for name, term in terms.items():
                yield Column(table, name), term

    def _atoms(self, formula: Formula | None) -> Iterator[tuple[str, Terms]]:
        """Give a formula's atoms about tables, each as its table and its plain terms: variables, and text."""
        if formula is None:
            return
        for atom in leaves(formula):
            if not isinstance(atom, Atom) or atom.symbol not in self._tables:
                continue
            names = self._tables[atom.symbol].columns
            terms: dict[str, Variable | Constant] = {}
            for position, term in enumerate(atom.terms):
                if isinstance(term, Variable):
                    terms[term.attribute or names[position]] = Variable(term.name)
                elif isinstance(term, Constant) and not term.is_number:
                    terms[term.attribute or names[position]] = term
            yield atom.symbol, terms

    @cached_property
    def fixed_head(self) -> tuple[Queries, Parts]:
        """The fixed consequent, as one query of no size, and its part.

        Logic can show that an antecedent implies the consequent only if the consequent is a conjunction of plain atoms.
        Any other consequent has no part.
        """
        assert self.consequent is not None
        holders = self.database.answers(conjunction([self._is_individual, self.consequent]), self.view.variables)
        holder_rows = self._individuals.with_row_index().join(holders, holders.columns)["index"]
        is_holder = np.zeros((1, words_for(self.coding.size) * WORD_BITS), np.bool_)
        is_holder[0, holder_rows.to_numpy()] = True
        bits = np.packbits(is_holder, axis=1, bitorder="little").view(np.uint64)

        is_plain = all(map(self._is_plain_atom, _conjuncts(self.consequent)))
        atoms = self.coding.encoded(self._atoms(self.consequent if is_plain else None))
        part = 0 if is_plain else NO_PART
        sizes = np.zeros(1, np.int64)
        return Queries(np.array([[part]]), sizes, bits, np.array([holders.height])), Parts(atoms[None], sizes, bits)

    def _is_plain_atom(self, formula: Formula) -> bool:
        if not isinstance(formula, Atom) or formula.symbol not in self.coding.tables:
            return False
        return len(list(self._cells(formula))) == len(formula.terms)


def _opened(data: object, options: RelationalOptions) -> Database:
    """Open the data, and declare the referential and the consequent. An error names the option that is at fault."""
    view = " ".join(options.referential.splitlines()).strip()
    if not re.search(":-|←|<-", view):
        raise xrm.InputError(f"{option('referential', view)}: expected a view, such as 'r(x) :- Cust(cid: x)'")
    lines = [view]
    if options.consequent:
        consequent = " ".join(options.consequent.splitlines())
        try:
            xrm.parse_formula(consequent)
        except xrm.InputError as error:
            raise xrm.InputError(f"{option('consequent')}, {error}") from None
        lines.append(f"query {consequent}")
    try:
        return Database(data, "\n".join(lines), options, file=option("referential"))
    except xrm.InvalidDocument as error:
        first = error.problems[0]
        at_fault = "consequent" if first.line == _LINE_OF_CONSEQUENT else "referential"
        raise xrm.InputError(f"{option(at_fault)}: {first.message}") from None


def _conjuncts(formula: Formula) -> tuple[Formula, ...]:
    """Give the operands of a conjunction, under any existential quantifiers; or else the formula alone."""
    if isinstance(formula, Quantified) and all(kind == "Exist" for kind, _ in formula.prefix):
        formula = formula.body
    return formula.operands if isinstance(formula, And) else (formula,)
