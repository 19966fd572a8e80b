"""Reading the text notation: views, queries, rules, dependencies and constraints, without figures."""

import re
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from itertools import count, pairwise
from typing import Any

import polars as pl

from xrm.logic.formulas import COMPARISONS, And, Atom, Formula, Quantified, Truth, conjunction, leaves
from xrm.logic.parsing import Reader
from xrm.model.declarations import Constraint, Dependency, Predicate, Referential, Threshold, View
from xrm.model.document import Document

_KEYWORD = re.compile(r"(?:table|view|over|minsup|minconf|fact|query|rule|fd|constraint)(?=\s+[^\s(]|\s+\((?!.*:-))")


class TextReader:
    """Reads statements. One starts at the first one's margin, and lines indented further continue it."""

    def __init__(self, text: str, file: str = "") -> None:
        text = text.removeprefix("\ufeff")
        self._reader = Reader(text, file)
        self.columns: Callable[[str, tuple[str, ...]], tuple[str, ...] | None] = lambda symbol, used: None
        """Gives the names of a table's columns, once the data is at hand."""
        self._fields: dict[str, list[Any]] = defaultdict(list)
        self._signatures: dict[str, int | tuple[str, ...]] = {}
        self._used: dict[str, list[tuple[str | None, ...]]] = defaultdict(list)
        self._queries: dict[tuple[Formula, int], int] = {}
        self._referential = -1
        labels = set(re.findall(r"(q\d+)`?\s*:", text))
        self._fresh_ids = (f"q{number}" for number in count(1) if f"q{number}" not in labels)
        self.lines: dict[str, list[int]] = defaultdict(list)
        """The line of each element, by its tag."""
        first = re.search(r"^[ \t]*(?=[^\s#])", text, re.MULTILINE)
        margin = re.compile(rf"^{first[0] if first else ''}(?=[^\s#)])", re.MULTILINE)
        self._line, previous = 1, 0
        for start, end in pairwise([*(found.end() for found in margin.finditer(text)), len(text)]):
            self._line, previous = self._line + text.count("\n", previous, start), start
            statement = text[start:end]
            prefix = "" if _KEYWORD.match(statement) else "rule " if re.search("=>|⇒", statement) else "view "
            end -= len(stop[0]) if (stop := re.search(r"(?<=[)\"])\.[ \t]*(#.*)?(\s*#.*)*\s*\Z", statement)) else 0
            node = self._reader.tree("statement", start, end, prefix)
            getattr(self, f"_{node.data}")(*node.children)

    def _add(self, field: str, tag: str, value: object) -> None:
        self._fields[field].append(value)
        self.lines[tag].append(self._line)

    def _label(self, token: str | None) -> str | None:
        return token and self._reader.name(token.rstrip(":").strip())

    def _formula(self, node: Any) -> Formula:
        formula = self._reader.formula(node)
        for leaf in leaves(formula):
            if isinstance(leaf, Atom):
                self._used[leaf.symbol].append(tuple(term.attribute for term in leaf.terms))
        return formula

    def _body(self, node: Any) -> Formula:
        """A query's free variables are existential already, so those written as _ need no quantifier."""
        formula = self._formula(node)
        return conjunction(
            each.body
            if isinstance(each, Quantified)
            and all(re.fullmatch(r"_\d+", name) and kind == "Exist" for kind, name in each.prefix)
            else each
            for each in (formula.operands if isinstance(formula, And) else [formula])
        )

    def _table(self, name: str, columns: Any) -> None:
        names = self._reader.names(columns)
        self._signatures[self._reader.name(name)] = len(names) if set(names) <= {"_"} else names

    def _view(self, name: str, variables: Any, body: Any) -> None:
        view = View(self._reader.name(name), self._reader.names(variables), self._body(body))
        self._signatures.setdefault(view.symbol, len(view.variables))
        self._add("views", "View", view)

    def _over(self, label: str | None, target: Any, counting: Any) -> None:
        view, variables = (
            (self._reader.name(target), ()) if isinstance(target, str) else (None, self._reader.names(target))
        )
        id = self._label(label) or view or "_".join(variables)
        self._count_over(Referential(id, view, variables, counting=counting.value if counting else "distinct"))

    def _count_over(self, referential: Referential) -> None:
        if referential not in self._fields["referentials"]:
            self._add("referentials", "Referential", referential)
        self._referential = self._fields["referentials"].index(referential)

    def _threshold(self, tag: str, number: str, percent: str | None) -> None:
        if float(number) > (100 if percent else 1):
            raise self._reader.error(f"{tag} is a share from 0 to 1, or a percentage with its sign", number)
        scope = self._fields["referentials"][self._referential].id if self._referential >= 0 else None
        self._add(f"{tag}s", str(tag), Threshold(float(Fraction(repr(float(number))) / (100 if percent else 1)), scope))

    def _fact(self, formula: Any) -> None:
        if not isinstance(fact := self._formula(formula), Atom | Truth):
            raise self._reader.error("a fact is one atom; state anything else as a constraint", formula)
        self._add("facts", "atom[not(@id)]", fact)

    def _query(self, label: str | None, body: Any, *, is_side: bool = False) -> int:
        if self._referential < 0:
            if len({view.symbol for view in self._fields["views"]}) != 1:
                raise self._reader.error(
                    "say first what is counted: a line such as `over customer`, naming a view", body
                )
            self._count_over(Referential(self._fields["views"][0].symbol, self._fields["views"][0].symbol))
        formula, id = self._body(body), self._label(label)
        key = (formula, self._referential)
        if key in self._queries and is_side:
            return self._queries[key]
        self._queries[key] = len(self._fields["queries"])
        self._add(
            "queries", "Frequent-Query", (id or next(self._fresh_ids), self._referential, is_side or None, formula)
        )
        return len(self._fields["queries"]) - 1

    def _rule(self, label: str | None, left: Any, right: Any) -> None:
        sides = [self._query(None, side, is_side=True) for side in (left, right)]
        self._add("rules", "Association-Rule", (self._label(label), *sides))

    def _dependency(self, label: str | None, symbol: str, left: Any, right: Any) -> None:
        id, reader = self._label(label) or f"fd{len(self._fields['dependencies']) + 1}", self._reader
        self._used[reader.name(symbol)].append((*reader.names(left), *reader.names(right)))
        self._add("dependencies", "FD", Dependency(id, reader.name(symbol), reader.names(left), reader.names(right)))

    def _constraint(self, label: str | None, formula: Any) -> None:
        id = self._label(label) or f"constraint{len(self._fields['constraints']) + 1}"
        self._add("constraints", "Constraint", Constraint(id, self._formula(formula)))

    def _signature(self, symbol: str) -> int | tuple[str, ...]:
        if symbol in self._signatures:
            return self._signatures[symbol]
        uses = self._used[symbol]
        named = tuple(dict.fromkeys(name for use in uses for name in use if name is not None))
        return 2 if symbol in COMPARISONS else self.columns(symbol, named) or named or len(uses[0])

    def document(self) -> Document:
        """Not yet checked."""
        fields = dict(self._fields)
        queries, rules = fields.pop("queries", []), fields.pop("rules", [])
        predicates = [Predicate(symbol, self._signature(symbol)) for symbol in {**self._signatures, **self._used}]
        attributes = [name for each in predicates for name in each.attributes]
        attributes += [name for each in self._fields["dependencies"] for name in each.determinants + each.dependents]
        query_columns = {"id": pl.String, "referential": pl.UInt32, "auxiliary": pl.Boolean}
        rule_columns = {"id": pl.String, "antecedent": pl.UInt32, "consequent": pl.UInt32}
        return Document(
            attributes=tuple(dict.fromkeys(attributes)),
            predicates=tuple(predicates),
            query_table=pl.DataFrame([query[:3] for query in queries], query_columns, orient="row"),
            rule_table=pl.DataFrame(rules, rule_columns, orient="row"),
            query_formulas={query[0]: query[3] for query in queries},
            **fields,  # type: ignore[arg-type]
        )
