"""Counting on a graph by walking is held to the SQL evaluator."""

import random

import numpy as np
import polars as pl
import pytest

from tests.miners.test_horn import random_graph
from xrm.evaluation import recounting
from xrm.evaluation.engines import Engines
from xrm.evaluation.evidence import Evidence
from xrm.evaluation.horn_measures import HornCounts
from xrm.plugin import Atom, Constant, DocumentBuilder, Predicate, Referential, Variable
from xrm.sql.engine import Engine

CONSTANTS = [Constant("E0"), Constant("E1"), Constant("nobody")]
ODD_ATOMS = [
    Atom("absent", (Variable("x"), Variable("z"))),
    Atom("<", (Variable("x"), Constant("E2"))),
    Atom("!=", (Variable("x"), Constant("1", is_number=True))),
    Atom("=", (Variable("u"), Variable("v"))),
]


def random_document(seed, counted, *, is_odd):
    """Rules of any shape, with loops, constants, comparisons and parts that share no variable."""
    chance = random.Random(seed)
    builder = DocumentBuilder()
    builder.add_predicates(Predicate(symbol, 2) for symbol in ["r0", "r1", "absent", "=", "!=", "<"])
    builder.add_referential(Referential("r", variables=counted))
    head_terms = [Variable(name) for name in counted]
    terms = [*head_terms, *head_terms, Variable("z"), Variable("z"), Variable("w"), *CONSTANTS[:2]]

    def related(*pair):
        return Atom(chance.choice(["r0", "r1"]), tuple(chance.sample(pair, 2)))

    def conjunction(extra_atoms):
        atoms = [related(term, chance.choice(terms)) for term in head_terms]
        atoms += [related(chance.choice(terms), chance.choice(terms)) for _ in range(extra_atoms)]
        used = [term for atom in atoms for term in atom.terms if isinstance(term, Variable)]
        for symbol in chance.choices(["!=", "!=", "!=", "="], k=chance.randrange(3)):
            atoms.append(Atom(symbol, (chance.choice(used), chance.choice(used + CONSTANTS))))
        if is_odd and chance.random() < 0.4:
            atoms[chance.randrange(len(atoms))] = chance.choice(ODD_ATOMS)
        return atoms

    sides = []
    for _ in range(12):
        head = [related(*[*head_terms, chance.choice(CONSTANTS)][:2])]
        sides += [conjunction(chance.randrange(3)), conjunction(0) if is_odd and chance.random() < 0.5 else head]
    rules = pl.DataFrame({"antecedent": range(0, len(sides), 2), "consequent": range(1, len(sides), 2)})
    positions = [[{"name": "functional-position", "value": chance.choice([1.0, 2.0])}] for _ in range(rules.height)]
    queries = pl.DataFrame({"atoms": [builder.add_atoms(dict.fromkeys(atoms)) for atoms in sides]})
    return builder.build(query_table=queries, rule_table=rules.with_columns(measures=pl.Series(positions)))


def all_counts(document, facts):
    with Engines(document, sorted(facts), {}) as engines:
        evidence = Evidence.gather(engines)
        horn = HornCounts(evidence)
        true = evidence.true_counts
        return np.concatenate([true.queries, true.rules, horn.relation_sizes, horn.pca_body_sizes]), evidence.refusals


@pytest.mark.parametrize("is_odd", [False, True])
@pytest.mark.parametrize(("seed", "counted"), [(1, ("x", "y")), (2, ("y", "x")), (3, ("x",))])
def test_walking_gives_what_sql_gives(monkeypatch, seed, counted, is_odd):
    facts = random_graph(seed, entities=6, density=0.3)
    document = random_document(seed, counted, is_odd=is_odd)
    with monkeypatch.context() as patch:
        if not is_odd:
            patch.delattr(Engine, "answer")  # so no count can come from SQL
        walked, refusals = all_counts(document, facts)
    monkeypatch.setattr(recounting, "_COUNTERS", ())
    by_sql, refusals_of_sql = all_counts(document, facts)
    np.testing.assert_array_equal(walked, by_sql)
    assert refusals == refusals_of_sql
    assert np.count_nonzero(by_sql > 0) > 10
