"""What the user asked, as numbers: the individuals, what is known of them all, and the consequent if it is fixed."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

import xrm
from xrm import Atom, Constant, Formula, Variable, quoted

from .coding import Coding
from .kernels import Background, Parts, Queries
from .language import Column, Language

if TYPE_CHECKING:
    from . import Relational

Terms = dict[str, Variable | Constant]


class Problem:
    def __init__(self, data: object, options: "Relational") -> None:
        text = re.sub(r"\s*\n\s*", " ", options.referential.strip())
        if not re.search(":-|←|<-", text):
            raise xrm.InputError(f"--referential {quoted(text)}: expected a view, such as 'r(x) :- Cust(cid: x)'")
        query = f"\nquery {' '.join(options.consequent.splitlines())}" if options.consequent else ""
        self.database = database = xrm.Database(
            data, text + query, options, file="--referential" + " and --consequent" * bool(query)
        )
        self.declared = declared = xrm.in_form(database.document, "full")
        if len(declared.views) != 1 or len(set(declared.views[0].variables)) != len(declared.views[0].variables):
            raise xrm.InputError("--referential must be one view, with each variable once")
        self.view, self.consequent = declared.views[0], next(iter(declared.query_formulas.values()), None)
        names, within = self.view.variables, Atom(self.view.symbol, tuple(map(Variable, self.view.variables)))
        self._individuals = database.answers(within, names)
        # The referential may spell a table in another letter case.
        spellings = {each.symbol.casefold(): each.symbol for each in declared.predicates}
        if self.view.symbol.casefold() in map(str.casefold, database.names):
            raise xrm.InputError(
                f"--referential: {quoted(self.view.symbol)} is a table's name; call the view something else"
            )
        self.tables = {
            spellings.get(name.casefold(), name): database.table(name)
            for name in database.names
            if name not in options.ignore or name.casefold() in spellings
        }
        body = declared.formula_of(self.view.query)
        anchors = [
            [
                Column(table, column)
                for table, terms in self._atoms(body)
                for column, term in terms.items()
                if term == Variable(name)
            ]
            for name in names
        ]
        targets = [
            Column(table, column)
            for table, terms in self._atoms(self.consequent)
            for column, term in terms.items()
            if isinstance(term, Constant)
        ]
        kept = options.of(
            {
                **vars(options),
                "ignore": [each for each in options.ignore if each in self.tables or each not in database.names],
            }
        )
        self.language = Language(self.tables, database.foreign_keys, anchors, targets, kept)
        self.coding = Coding(self.tables, self.language, self._individuals, names)
        known = [
            atom
            for part in _conjuncts(body)
            if isinstance(part, Atom)
            for atom in self._atoms(part)
            if atom[0] in self.coding.tables
        ]
        self.background = Background(self.coding.encoded(known, names), self.coding.is_key)
        self._within = within

    def _atoms(self, formula: Formula | None) -> Iterator[tuple[str, Terms]]:
        """The atoms about tables, with their plain terms by column."""
        for atom in xrm.leaves(formula) if formula else ():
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
        holders = self.database.answers(xrm.conjunction([self._within, self.consequent]), names)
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
        return Queries(np.array([[0 if is_plain else -1]]), sizes, bits, np.array([holders.height])), Parts(
            coded, sizes, bits
        )


def _conjuncts(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, xrm.Quantified) and all(kind == "Exist" for kind, _ in formula.prefix):
        formula = formula.body
    return formula.operands if isinstance(formula, xrm.And) else (formula,)
