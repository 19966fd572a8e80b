import logging
import random
from functools import partial

import pytest

import xrm
from tests.oracles import horn as oracle
from xrm.model.tables import measure_column
from xrm.plugin import Variable
from xrm_miners.horn import mining, supports

FAMILY = [
    *[(a, "spouse", b) for a, b in ["AB", "BA", "CD", "DC", "EF"]],
    *[(a, "livesIn", b) for a, b in ["AP", "BP", "CP", "DP", "EQ"]],
]


def random_graph(seed, entities=4, relations=2, density=0.35):
    chance = random.Random(seed)
    names = [f"E{number}" for number in range(entities)]
    every = [(a, f"r{number}", b) for a in names for number in range(relations) for b in names]
    return {fact for fact in every if chance.random() < density}


def listed(document, names=None):
    """Each rule in the oracle's spelling, with its figures."""
    names = names or {}

    def atoms(row):
        formulas = [document.atoms[atom].atom for atom in document.query_table["atoms"][int(row)]]
        return [(each.symbol, *map(name, each.terms)) for each in formulas if each.symbol != "!="]

    def name(term):
        return names.get(term.name, term.name) if isinstance(term, Variable) else term.value

    table = document.rule_table
    sizes = document.query_table["count"].gather(document.antecedents)
    figures = zip(
        table["count"],
        sizes,
        measure_column(table, "pca-body-size"),
        measure_column(table, "head-coverage"),
        strict=True,
    )
    sides = zip(document.consequents, document.antecedents, strict=True)
    rules = dict(zip([oracle.spelling(atoms(head)[0], atoms(body)) for head, body in sides], figures, strict=True))
    assert len(rules) == table.height
    return rules


@pytest.mark.parametrize(
    ("seed", "entities", "options"),
    [
        (1, 5, {}),
        (2, 5, {"all_rules": True, "minconf": 0, "min_pca_confidence": 0}),
        (3, 5, {"distinct": True, "min_head_coverage": 0.25, "min_pca_confidence": 0.5}),
        (4, 3, {"constants": True, "minconf": 0.5}),
        (5, 3, {"constants": True, "distinct": True, "all_rules": True}),
        (6, 4, {"max_atoms": 4, "min_count": 3, "minconf": 0.4}),
        (7, 4, {"max_atoms": 4, "distinct": True}),
    ],
)
def test_exhaustive_enumeration_agrees(seed, entities, options):
    facts = random_graph(seed, entities, density=0.45)
    options = {"min_count": 1, **options}
    document = xrm.mine("horn", sorted(facts), **options)
    expected = oracle.mine(facts, **options)
    assert len(expected) >= 5
    assert listed(document) == expected
    assert xrm.verify(document, sorted(facts), strict=True) == []


def test_a_full_tree_loses_no_rule(monkeypatch):
    facts = sorted(random_graph(8, 6))
    expected = xrm.mine("horn", facts, min_count=1, constants=True)
    monkeypatch.setattr(supports, "_FIRST_CAPACITY", 2)
    assert xrm.mine("horn", facts, min_count=1, constants=True) == expected


def test_rules_with_constants_lose_only_a_whole_length_and_say_so(monkeypatch, caplog):
    facts = sorted(random_graph(9))
    mine = partial(xrm.mine, "horn", facts, min_count=1)
    whole = mine(constants=True)
    assert "at most" not in caplog.text

    monkeypatch.setattr(mining, "_MOST_CANDIDATES_WITH_CONSTANTS", 300)
    shortened = mine(constants=True)
    assert "at most 2 atoms" in caplog.text
    assert listed(shortened) == listed(mine(constants=True, max_atoms=2)) | listed(mine())
    assert shortened == mine(constants=True, max_atoms_with_constants=2)
    assert whole == mine(constants=True, max_atoms_with_constants=3)


def test_paths_have_each_variable_twice():
    facts = sorted(random_graph(10))
    every = listed(xrm.mine("horn", facts, min_count=2, max_atoms=4))
    paths = {
        rule: found
        for rule, found in every.items()
        if str(rule).count("'x'") == str(rule).count("'y'") == 2 and str(rule).count("'z'") <= 2
    }
    assert listed(xrm.mine("horn", facts, min_count=2, max_atoms=4, paths=True)) == paths != every


def test_a_named_head_needs_no_hundred_facts():
    assert {head[0] for head, _ in listed(xrm.mine("horn", FAMILY, head="livesIn"))} == {"livesIn"}


def test_what_is_left_out_is_said(caplog):
    with caplog.at_level(logging.INFO, "xrm"):
        assert xrm.mine("horn", FAMILY).rule_table.is_empty()
        assert "fewer than 100 facts: 2 of 2 relations" in caplog.text
        facts = sorted(random_graph(2, 5, density=0.45))
        left_out = len(xrm.mine("horn", facts, min_count=1, all_rules=True).rules) - len(
            xrm.mine("horn", facts, min_count=1).rules
        )
        assert f"PCA confidence: {left_out} rules" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"head": "spuose"}, "no relation 'spuose'.*'spouse'"),
        ({"max_atoms": 7}, "at most 6"),
        ({"max_atoms_with_constants": 2}, "without constants"),
        ({"constants": True, "max_atoms_with_constants": 4}, "bounds every rule"),
        ({"min_count": 1, "constants": True, "max_results": 5}, "past 5 candidate rules.*lower max_atoms"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.mine("horn", FAMILY, **options)


@pytest.mark.parametrize("name", ["=", "<", "married  to"])
def test_a_relation_that_a_rule_cannot_name_is_refused(name):
    with pytest.raises(xrm.InputError, match="a relation cannot be called"):
        xrm.mine("horn", [("a", name, "b"), ("b", name, "a")], min_count=1)


def test_a_file_may_be_named_as_its_one_relation(file):
    path = file("a\tspouse\tb\nb\tspouse\ta\n", "spouse.tsv")
    assert xrm.verify(xrm.mine("horn", path, min_count=1), path) == []


def test_rules_survive_amies_format(tmp_path):
    document = xrm.mine("horn", FAMILY, min_count=2, constants=True, distinct=True)
    document.write(tmp_path / "rules.xrm")
    xrm.convert(tmp_path / "rules.xrm", tmp_path / "rules.txt", to="amie")
    again = xrm.read(tmp_path / "rules.txt")
    assert len(again.rules) == len(document.rules) > 0
    assert xrm.verify(again, FAMILY, strict=True) == []


def test_amies_defaults_are_reproduced(public_data):
    folder = public_data / "relational" / "kg" / "wn18rr"
    amie = listed(xrm.read(folder / "amie-3.5.1.txt.gz"), {"a": "x", "b": "y", "e": "z", "f": "z"})
    ours = listed(xrm.mine("horn", folder / "train.tsv.gz"))
    assert ours.keys() == amie.keys()
    assert all(ours[rule] == pytest.approx(amie[rule], abs=1e-9) for rule in amie)
