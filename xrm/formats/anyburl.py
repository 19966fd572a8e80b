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
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.lists import Lists, flattened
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
    if rules.is_empty():
        return rules
    spellings, term_sets = _term_sets(rules, atom_of)
    # Many rules have the same terms, so the inequalities are spelt once for each distinct set.
    distinct_rows, set_of_rule = np.unique(term_sets.first_equal(), return_inverse=True)
    tests = _inequalities(spellings, term_sets.gather(distinct_rows)).gather(set_of_rule)
    return rules.with_columns(pl.concat_str("antecedent", pl.lit(tests), separator=BETWEEN_ATOMS, ignore_nulls=True))


def _term_sets(rules: pl.DataFrame, atom_of: Callable[[str], Atom]) -> tuple[pl.Series, Lists]:
    """Give the spellings of all terms, and for each rule the set of the numbers of its terms."""
    whole_rules = rules["consequent"] + BETWEEN_ATOMS + rules["antecedent"]
    atoms, lengths = flattened(whole_rules.str.split(BETWEEN_ATOMS))
    distinct_atoms = atoms.unique()
    numbers: dict[str, int] = {}
    terms_of_atom = np.zeros((len(distinct_atoms), 2), np.uint32)
    for row, text in enumerate(distinct_atoms):
        with suppress(ValueError):  # the atom is refused later, with its line
            terms_of_atom[row] = [numbers.setdefault(_spelt(term), len(numbers)) for term in atom_of(text).terms]
    atom_rows = atoms.cast(pl.Enum(distinct_atoms)).to_physical().to_numpy()
    return pl.Series(list(numbers)), Lists.from_lengths(2 * lengths, terms_of_atom[atom_rows].ravel()).as_sets()


def _inequalities(spellings: pl.Series, term_sets: Lists) -> pl.Series:
    """Give the inequalities of each set of terms as text, or null for a set of one term."""
    terms = pl.LazyFrame({"set": term_sets.owners, "term": spellings.gather(term_sets.cells)})
    term = pl.col("term")
    other = pl.col("term_right")
    # Constants start with <, which sorts before the letters. So each pair is taken once, with a variable first.
    pairs = terms.filter(~term.str.starts_with("<")).join(terms, "set").filter(other < term)
    lists = pairs.group_by("set").agg(tests=pl.format("!=({},{})", term, other)).collect()
    texts = lists["tests"].list.sort().list.join(BETWEEN_ATOMS)
    return texts.clear(term_sets.height).scatter(lists["set"], texts)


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
