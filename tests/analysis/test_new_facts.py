"""`xrm apply` on Horn rules gives the facts, the order and the proofs that brute force gives."""

import re

import pytest

import xrm
from tests.oracles import completion


def read(text, tmp_path, format="amie"):
    path = tmp_path / "rules.txt"
    path.write_text(text, encoding="utf-8")
    return xrm.read(path, format)


def facts_in(frame):
    return frame.select("subject", "relation", "object").rows()


@pytest.mark.parametrize("seed", range(6))
def test_facts_order_and_proofs_agree_with_brute_force(seed, tmp_path):
    rules, graph, _, predicted = completion.case(seed)
    document = read(completion.as_amie(rules), tmp_path)
    expected = sorted(set(predicted) - set(graph), key=lambda fact: (fact[1], fact[0], fact[2]))
    expected.sort(key=lambda fact: completion.strength(rules, predicted[fact]), reverse=True)

    found = xrm.apply(document, graph)
    assert facts_in(found) == expected
    for fact, (score, rule, because) in zip(expected, found.select("score", "rule", "because").rows(), strict=True):
        assert score == rules[rule - 1].score == completion.strength(rules, predicted[fact])[0]
        proof = {(left, relation, right) for relation, left, right in re.findall(r"(\w+)\((\w+), (\w+)\)", because)}
        assert proof in predicted[fact][rule]

    assert xrm.apply(document, graph, top=4).equals(found.head(4))
    for wanted in [
        {"subject": "e1", "relation": "p"},
        {"relation": "q", "object": "e2"},
        {"subject": "e3", "object": "e4"},
    ]:
        assert xrm.apply(document, graph, **wanted).equals(found.filter(**wanted))
    assert xrm.apply(document, graph, object="e5", top=2).equals(found.filter(object="e5").head(2))


@pytest.mark.parametrize("seed", range(3))
def test_each_rule_gives_just_its_own_facts(seed, tmp_path):
    """With a relation of its own in each head, no rule can hide another's mistake."""
    graph = completion.random_graph(seed, 24)
    rules = [
        rule._replace(head=(rule.head[0], f"h{number}", rule.head[2]))
        for number, rule in enumerate(completion.random_rules(100 + seed, 60))
    ]
    found = xrm.apply(read(completion.as_amie(rules), tmp_path), graph, reflexive=True)
    assert set(facts_in(found)) == set(completion.predictions(rules, graph, reflexive=True))
