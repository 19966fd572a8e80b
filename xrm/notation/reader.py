"""Reading the text notation: views, queries, rules, dependencies and constraints, without figures."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, pairwise
from typing import Any, NamedTuple

import polars as pl

from xrm.logic.formulas import COMPARISONS, Atom, Formula, Quantified, Truth, conjunction, conjuncts_of, leaves
from xrm.logic.parsing import Reader
from xrm.model.completeness import Completeness
from xrm.model.declarations import (
    AllowedError,
    Constraint,
    Dependency,
    Inclusion,
    Key,
    Missing,
    Predicate,
    Referential,
    Threshold,
    View,
)
from xrm.model.document import Document
from xrm.model.predictors import DecisionList, WeightedModel
from xrm.model.tags import COMPLETE, DECISION_LIST, WEIGHTED_MODEL
from xrm.notation.bounds import read_bounds, read_finite, read_share

# A keyword starts a statement, unless the word is the name of a view that is being defined, as in `rule (x) :- ...`.
_KEYWORD = re.compile(r"(?:table|view|over|minsup|minconf|fact|query|rule|fd|constraint)(?=\s+[^\s(]|\s+\((?!.*:-))")
# These came later, when a rule could already start with a variable or a predicate of such a name.
_LATER_KEYWORD = re.compile(r"(?:key|inclusion|complete|decisions|model)\s+[\w`]")
_FIRST_INDENT = re.compile(r"^[ \t]*(?=[^\s#])", re.MULTILINE)
# A full stop, as Prolog ends a clause with, and any comments that follow.
_FULL_STOP = re.compile(r"(?<=[)\"])\.[ \t]*(#.*)?(\s*#.*)*\s*\Z")
_QUERY_COLUMNS = {"id": pl.String, "referential": pl.UInt32, "auxiliary": pl.Boolean}
_RULE_COLUMNS = {"id": pl.String, "antecedent": pl.UInt32, "consequent": pl.UInt32}


class _Statement(NamedTuple):
    """Where a statement stands in the text."""

    line: int
    start: int
    end: int
    implied_keyword: str
    """The keyword that was left out, with a space; or nothing."""


def _statements(text: str) -> Iterator[_Statement]:
    """Cut a text into statements. A statement starts at the first statement's margin, and goes on in deeper lines."""
    first_indent = _FIRST_INDENT.search(text)
    indent = first_indent[0] if first_indent else ""
    margin = re.compile(rf"^{indent}(?=[^\s#)])", re.MULTILINE)
    starts = [found.end() for found in margin.finditer(text)]
    line = 1
    counted_up_to = 0
    for start, end in pairwise([*starts, len(text)]):
        line += text.count("\n", counted_up_to, start)
        counted_up_to = start
        statement = text[start:end]
        full_stop = _FULL_STOP.search(statement)
        length = full_stop.start() if full_stop else len(statement)
        yield _Statement(line, start, start + length, _implied_keyword(statement))


def _implied_keyword(statement: str) -> str:
    if _KEYWORD.match(statement) or _LATER_KEYWORD.match(statement):
        return ""
    return "rule " if re.search("=>|⇒", statement) else "view "


def _without_blank_quantifiers(formula: Formula) -> Formula:
    """Drop the quantifier that the parser puts around an atom for its `_` variables."""
    if not isinstance(formula, Quantified):
        return formula
    only_blanks = all(kind == "Exist" and re.fullmatch(r"_\d+", name) for kind, name in formula.prefix)
    return formula.body if only_blanks else formula


class TextReader:
    """Reads the statements of a text at once, and makes a document of the statements on request."""

    def __init__(self, text: str, file: str = "") -> None:
        text = text.removeprefix("\ufeff")
        self.columns: Callable[[str, tuple[str, ...]], tuple[str, ...] | None] = lambda symbol, used: None
        """Gives the names of a table's columns, once the data is at hand."""
        self.lines: dict[str, list[int]] = defaultdict(list)
        """The line of each element, by the element's tag."""
        self._reader = Reader(text, file)
        self._declarations: dict[str, list[Any]] = defaultdict(list)  # by the field of Document
        self._query_rows: list[tuple[str, int, bool | None]] = []
        self._query_formulas: dict[str, Formula] = {}
        self._rule_rows: list[tuple[str | None, int, int]] = []
        self._row_of_query: dict[tuple[Formula, int], int] = {}  # by formula and referential
        self._signatures: dict[str, int | tuple[str, ...]] = {}  # as tables and views declare them
        self._uses: dict[str, list[tuple[str | None, ...]]] = defaultdict(list)  # each atom's attributes, by symbol
        self._claimed_attributes: list[str] = []  # as dependencies name them
        self._referential: int | None = None  # the row of what is being counted
        written_ids = set(re.findall(r"(q\d+)`?\s*:", text))
        self._fresh_ids = (f"q{number}" for number in count(1) if f"q{number}" not in written_ids)
        for statement in _statements(text):
            self._line = statement.line
            node = self._reader.tree("statement", statement.start, statement.end, statement.implied_keyword)
            getattr(self, f"_read_{node.data}")(*node.children)

    def document(self) -> Document:
        """Make the document, which is not checked yet."""
        predicates = [Predicate(symbol, self._signature(symbol)) for symbol in {**self._signatures, **self._uses}]
        predicates += self._implied_item_predicates({predicate.symbol for predicate in predicates})
        attributes = [name for predicate in predicates for name in predicate.attributes]
        attributes += self._claimed_attributes
        return Document(
            attributes=tuple(dict.fromkeys(attributes)),
            predicates=tuple(predicates),
            query_table=pl.DataFrame(self._query_rows, _QUERY_COLUMNS, orient="row"),
            rule_table=pl.DataFrame(self._rule_rows, _RULE_COLUMNS, orient="row"),
            query_formulas=dict(self._query_formulas),
            **self._declarations,  # type: ignore[arg-type]
        )

    def _implied_item_predicates(self, declared: set[str]) -> list[Predicate]:
        """Declare the predicates of items that only a completeness claim names, as where no itemset is listed."""
        views = {referential.id: referential.view for referential in self._declarations["referentials"]}
        variables = {view.symbol: view.variables for view in self._declarations["views"]}
        arities = {
            claim.symbol: len(variables.get(views[claim.referential], ())) + 1
            for claim in self._declarations["completeness"]
        }
        return [Predicate(symbol, arity) for symbol, arity in arities.items() if symbol not in declared]

    def _signature(self, symbol: str) -> int | tuple[str, ...]:
        """Take a predicate's signature from its declaration, or else from the data, or else from its atoms."""
        if symbol in self._signatures:
            return self._signatures[symbol]
        if symbol in COMPARISONS:
            return 2
        uses = self._uses[symbol]
        attributes = tuple(dict.fromkeys(name for use in uses for name in use if name is not None))
        return self.columns(symbol, attributes) or attributes or len(uses[0])

    # One method for each statement of the grammar. The arguments are the children of the statement's node.

    def _read_table(self, name: str, columns: Any) -> None:
        names = self._reader.names(columns)
        are_unnamed = set(names) <= {"_"}
        self._signatures[self._reader.name(name)] = len(names) if are_unnamed else names

    def _read_view(self, name: str, variables: Any, body: Any) -> None:
        view = View(self._reader.name(name), self._reader.names(variables), self._body(body))
        self._signatures.setdefault(view.symbol, len(view.variables))
        self._declare("views", "View", view)

    def _read_over(self, label: str | None, target: Any, counting: Any, text: str | None) -> None:
        names_view = isinstance(target, str)
        view = self._reader.name(target) if names_view else None
        variables = () if names_view else self._reader.names(target)
        id = self._label(label) or view or "_".join(variables)
        referential = Referential(id, view, variables, counting=counting.value if counting else "distinct")
        self._count_over(replace(referential, label=text and self._reader.text(text)))

    def _read_threshold(self, keyword: str, number: str, percent_sign: str | None) -> None:
        share = read_share(self._reader, keyword, number, percent_sign)
        scope = None if self._referential is None else self._declarations["referentials"][self._referential].id
        self._declare(f"{keyword}s", str(keyword), Threshold(share, scope))

    def _read_fact(self, node: Any) -> None:
        fact = self._formula(node)
        if not isinstance(fact, Atom | Truth):
            raise self._reader.error("a fact is one atom; state anything else as a constraint", node)
        self._declare("facts", "atom[not(@id)]", fact)

    def _read_query(self, label: str | None, body: Any) -> None:
        self._add_query(self._label(label), body, is_side=False)

    def _read_rule(self, label: str | None, left: Any, right: Any) -> None:
        antecedent = self._add_query(None, left, is_side=True)
        consequent = self._add_query(None, right, is_side=True)
        self._rule_rows.append((self._label(label), antecedent, consequent))
        self.lines["Association-Rule"].append(self._line)

    def _read_dependency(self, label: str | None, name: str, left: Any, right: Any, allowances: Any) -> None:
        id = self._label(label) or f"fd{len(self._declarations['dependencies']) + 1}"
        symbol, _ = self._columns(name, left, right)
        sides = self._reader.names(left), self._reader.names(right)
        dependency = Dependency(id, symbol, *sides, *self._allowances(allowances, ("g3", "g1")))
        self._declare("dependencies", "FD", dependency)

    def _read_key(self, label: str | None, name: str, attributes: Any, allowances: Any) -> None:
        id = self._label(label) or f"key{len(self._declarations['keys']) + 1}"
        key = Key(id, *self._columns(name, attributes), *self._allowances(allowances, ("g3", "g1")))
        self._declare("keys", "Key", key)

    def _read_inclusion(
        self, label: str | None, name: str, attributes: Any, target: str, target_attributes: Any, allowances: Any
    ) -> None:
        id = self._label(label) or f"inclusion{len(self._declarations['inclusions']) + 1}"
        included = self._columns(name, attributes)
        including = self._columns(target, target_attributes)
        inclusion = Inclusion(id, *included, *including, *self._allowances(allowances, ("g3", "values")))
        self._declare("inclusions", "Inclusion", inclusion)

    def _read_completeness(self, target: Any, results: str, among: Any, name: str | None, bounds: Any) -> None:
        itemset, rules = read_bounds(self._reader, bounds.children if bounds else (), of_rules=results == "rules")
        row = self._current_referential(results)
        claim = Completeness(
            referential=self._declarations["referentials"][row].id,
            itemset=itemset,
            target=target.value if target else "frequent",
            among=among.value if among else "all",
            rules=rules,
            symbol=self._reader.name(name) if name else Completeness.symbol,
        )
        self._declare("completeness", COMPLETE, claim)

    def _read_decision_list(self, label: str, rules: Any, otherwise: Any) -> None:
        referential = self._declarations["referentials"][self._current_referential(label)]
        outcome = otherwise and self._outcome(otherwise)
        decisions = DecisionList(str(self._label(label)), referential.id, self._reader.names(rules), outcome)
        self._declare("decision_lists", DECISION_LIST, decisions)

    def _read_weighted_model(self, label: str, link: Any, *terms: Any) -> None:
        referential = self._declarations["referentials"][self._current_referential(label)]
        intercepts = []
        weights = []
        for term in terms:
            minus_sign, number, subject = term.children
            value = read_finite(self._reader, number) * (-1 if minus_sign else 1)
            if term.data == "intercept":
                intercepts.append((self._outcome(subject), value))
            else:
                weights.append((self._reader.name(subject), value))
        id = str(self._label(label))
        model = WeightedModel(id, referential.id, tuple(intercepts), tuple(weights), link.value if link else "identity")
        self._declare("weighted_models", WEIGHTED_MODEL, model)

    def _read_constraint(self, label: str | None, node: Any) -> None:
        id = self._label(label) or f"constraint{len(self._declarations['constraints']) + 1}"
        self._declare("constraints", "Constraint", Constraint(id, self._formula(node)))

    # What the statements share.

    def _declare(self, field: str, tag: str, declaration: object) -> None:
        self._declarations[field].append(declaration)
        self.lines[tag].append(self._line)

    def _label(self, token: str | None) -> str | None:
        return token and self._reader.name(token.rstrip(":").strip())

    def _columns(self, name: str, *lists: Any) -> tuple[str, tuple[str, ...]]:
        """Read a predicate and the attributes that a dependency names, and note that the predicate has them."""
        symbol = self._reader.name(name)
        attributes = tuple(attribute for names in lists for attribute in self._reader.names(names))
        self._uses[symbol].append(attributes)
        self._claimed_attributes += attributes
        return symbol, attributes

    def _allowances(self, node: Any, measures: tuple[str, str]) -> tuple[AllowedError | None, Missing | None]:
        """Read a dependency's allowed error, in one of these measures, and its rule for missing values."""
        number, percent_sign, measure, missing = node.children
        if measure is None:
            return None, missing and missing.value
        if measure not in measures:
            raise self._reader.error(f"the measure of this error is {' or '.join(measures)}", measure)
        share = read_share(self._reader, "an error", number, percent_sign)
        return AllowedError(share, measure.value), missing and missing.value

    def _outcome(self, body: Any) -> str:
        """Read the query that a predictor predicts, and give the query's id."""
        id, _, _ = self._query_rows[self._add_query(None, body, is_side=True)]
        return id

    def _formula(self, node: Any) -> Formula:
        """Read a formula, and note how each predicate is used."""
        formula = self._reader.formula(node)
        for leaf in leaves(formula):
            if isinstance(leaf, Atom):
                self._uses[leaf.symbol].append(tuple(term.attribute for term in leaf.terms))
        return formula

    def _body(self, node: Any) -> Formula:
        """Read a query. A query's free variables are existential already, so a `_` needs no quantifier."""
        return conjunction(map(_without_blank_quantifiers, conjuncts_of(self._formula(node))))

    def _count_over(self, referential: Referential) -> int:
        """Make this the referential of the statements that follow, and give its row."""
        referentials = self._declarations["referentials"]
        if referential not in referentials:
            self._declare("referentials", "Referential", referential)
        self._referential = referentials.index(referential)
        return self._referential

    def _current_referential(self, node: Any) -> int:
        """Give the row of what is being counted. Before any `over`, the text's only view is counted."""
        if self._referential is not None:
            return self._referential
        symbols = {view.symbol for view in self._declarations["views"]}
        if len(symbols) != 1:
            raise self._reader.error("say first what is counted: a line such as `over customer`, naming a view", node)
        symbol = symbols.pop()
        return self._count_over(Referential(symbol, symbol))

    def _add_query(self, id: str | None, body: Any, *, is_side: bool) -> int:
        """Add a query and give its row. A rule's side reuses an equal query, and is otherwise auxiliary."""
        referential = self._current_referential(body)
        formula = self._body(body)
        if is_side and (formula, referential) in self._row_of_query:
            return self._row_of_query[formula, referential]
        id = id or next(self._fresh_ids)
        row = len(self._query_rows)
        self._row_of_query[formula, referential] = row
        self._query_rows.append((id, referential, is_side or None))
        self._query_formulas[id] = formula
        self.lines["Frequent-Query"].append(self._line)
        return row
