"""AnyBURL's rules: the body's count, the rule's count, their ratio, and `h(X,Y) <= b(X,A), c(A,Y)`.

A line says less than AnyBURL means, so the reader adds the rest:

- All the terms of a rule stand for different entities ("object identity"). The body gets these inequalities.
- The constant `me_myself_i` stands for the other term of its atom.
- A rule with no body, `h(X,c) <=`, gives the share of the triples of `h` whose object is `c`.
- The counts come from a sample.
"""

import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import polars as pl

from xrm.base.front_end import option
from xrm.errors import Offer
from xrm.formats.amie.reading import has_log
from xrm.formats.common import head_first
from xrm.formats.common.head_first import BETWEEN_ATOMS
from xrm.formats.common.horn import by_counted_variables, head_variables
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.common.questions import UnknownLayout
from xrm.logic.formulas import Atom, Constant, Term, Variable

_SELF = Constant("me_myself_i")


class Anyburl(Format):
    def recognises(self, source: Input) -> bool:
        has_rules = re.search(head_first.WITH_FIGURES, source.head) or re.match(head_first.WITHOUT_FIGURES, source.head)
        return bool(has_rules) and not has_log(source)

    def read(self, source: Input) -> Iterator[Listing]:
        rules = head_first.rules_in(source, source.lines(), ("antecedent_count", "count", "confidence"))
        if not source.is_named:
            _settle_tool(source, has_figures="count" in rules)
        atom_of = cache(_parse_atom)
        variables = head_variables(source, rules, atom_of)
        listing = Listing(head_first.split_atoms, atom_of=atom_of, counting="estimated")

        has_body = rules["antecedent"] != ""
        if has_body.any() or rules.is_empty():
            with_bodies = _with_inequalities(rules.filter(has_body), atom_of)
            yield from by_counted_variables(replace(listing, rules=with_bodies), variables.filter(has_body))
        if not has_body.all():
            yield replace(listing, rules=_as_shares(rules.filter(~has_body), atom_of), individuals=("X", "Y"))


def _settle_tool(source: Input, *, has_figures: bool) -> None:
    """Say that rules with figures are taken as AnyBURL's, and ask about rules without figures, which anyone writes."""
    if not has_figures:
        raise UnknownLayout(
            f"{source.name}: nothing tells whether two terms of a rule may stand for the same entity",
            [
                Offer({"format": "amie"}, "they may, as in AMIE, Prolog and plain logic"),
                Offer({"format": "anyburl"}, "all the terms of a rule differ, as in AnyBURL"),
            ],
        )
    logging.getLogger("xrm").info(
        f"{source.name} is read as AnyBURL's: all the terms of a rule differ, and the counts are sampled. "
        f"If AMIE wrote the file, add {option('format', 'amie')}"
    )


def _parse_atom(text: str) -> Atom:
    atom = head_first.parse_atom(text)
    left, right = atom.terms
    if right == _SELF:
        return Atom(atom.symbol, (left, left))
    if left == _SELF:
        return Atom(atom.symbol, (right, right))
    return atom


def _spelt(term: Term) -> str:
    """Spell a term so that `parse_atom` reads the term back. The brackets keep a constant from becoming a variable."""
    if isinstance(term, Variable):
        return term.name
    assert isinstance(term, Constant)
    return f"<{term.value}>"


def _with_inequalities(rules: pl.DataFrame, atom_of: Callable[[str], Atom]) -> pl.DataFrame:
    """Add to each body that each of the rule's variables differs from each of the rule's other terms."""
    whole_rule = pl.concat_str("consequent", "antecedent", separator=BETWEEN_ATOMS)
    uses = rules.select("line", atom=whole_rule.str.split(BETWEEN_ATOMS)).explode("atom")
    terms_of_atoms = _terms_of(uses["atom"].unique(), atom_of)
    terms = uses.lazy().join(terms_of_atoms.lazy(), "atom").select("line", "term").unique()

    term = pl.col("term")
    other = pl.col("term_right")
    # Constants start with <, which sorts before the letters. So each pair is taken once, with a variable first.
    pairs = terms.filter(~term.str.starts_with("<")).join(terms, "line").filter(other < term)
    lists = pairs.group_by("line").agg(tests=pl.format("!=({},{})", term, other))
    tests = lists.with_columns(pl.col("tests").list.sort().list.join(BETWEEN_ATOMS)).collect()
    body = pl.concat_str("antecedent", "tests", separator=BETWEEN_ATOMS, ignore_nulls=True)
    return rules.join(tests, "line", "left", maintain_order="left").with_columns(antecedent=body).drop("tests")


def _terms_of(atoms: pl.Series, atom_of: Callable[[str], Atom]) -> pl.DataFrame:
    """Give a row for each `term` of each `atom`."""
    rows = []
    for text in atoms:
        try:
            rows += [(text, _spelt(term)) for term in atom_of(text).terms]
        except ValueError:
            continue  # the atom is refused later, with its line
    return pl.DataFrame(rows, {"atom": pl.String, "term": pl.String}, orient="row")


def _as_shares(rules: pl.DataFrame, atom_of: Callable[[str], Atom]) -> pl.DataFrame:
    """Restate each `h(X,c) <=` as `h(X,Y) => h(X,c), Y = c`, which counts the triples of `h` as AnyBURL does."""
    bodies = {}
    heads = {}
    for text in rules["consequent"].unique():
        head = atom_of(text)
        bodies[text] = f"<{head.symbol}>(X,Y)"
        subject, object = head.terms
        if isinstance(subject, Constant):
            heads[text] = f"<{head.symbol}>({_spelt(subject)},Y), =(X,{_spelt(subject)})"
        elif isinstance(object, Constant):
            heads[text] = f"<{head.symbol}>(X,{_spelt(object)}), =(Y,{_spelt(object)})"
        elif subject == object:
            heads[text] = f"<{head.symbol}>(X,X), =(Y,X)"
        else:
            heads[text] = bodies[text]
    head_text = pl.col("consequent")
    return rules.with_columns(antecedent=head_text.replace_strict(bodies), consequent=head_text.replace_strict(heads))
