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


ANYBURL = """\
2	2	1.0	lives(X,rome) <= works(X,fiat)
100	95	0.95	lives(X,Y) <= married(X,A), lives(A,Y)
15	3	0.2	lives(X,oslo) <=
5	1	0.2	knows(X,me_myself_i) <= works(X,A)
"""
PEOPLE = [("al", "works", "fiat"), ("al", "married", "bo"), ("bo", "lives", "bern"), ("rome", "works", "fiat")]


def test_anyburls_rules_keep_their_meaning_and_few_predictions_count_for_little(tmp_path):
    document = read(ANYBURL, tmp_path, "anyburl")
    assert xrm.apply(document, PEOPLE).drop("rule", "rule_text").rows() == [
        ("al", "lives", "bern", 95 / 105, "married(al, bo), lives(bo, bern)"),
        ("al", "lives", "rome", 2 / 7, "works(al, fiat)"),
        ("al", "knows", "al", 1 / 10, "works(al, fiat)"),
        ("rome", "knows", "rome", 1 / 10, "works(rome, fiat)"),
    ]
    question = {"subject": "al", "relation": "lives"}
    assert xrm.apply(document, PEOPLE, **question)["object"].to_list() == ["bern", "rome", "oslo"]
    assert xrm.apply(document, PEOPLE, unseen=0, **question)["score"].to_list() == [1, 0.95, 0.2]
    assert xrm.apply(document, PEOPLE, relation="lives", object="oslo").is_empty()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subject": "alf"}, "no entity 'alf'; did you mean 'al'"),
        ({"relation": "live"}, "no relation 'live'; did you mean 'lives'"),
        ({"by": "count", "unseen": 3}, "unseen= has no effect"),
        ({"layout": "long"}, "no effect on this kind of result"),
    ],
)
def test_a_wrong_option_is_refused(tmp_path, options, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.apply(read(ANYBURL, tmp_path, "anyburl"), PEOPLE, **options)


def test_too_many_facts_are_refused_with_a_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr("xrm.analysis.new_facts.MAX_FIRINGS", 3)
    document = read(ANYBURL, tmp_path, "anyburl")
    with pytest.raises(xrm.InputError, match=r"more than 3 times.*top="):
        xrm.apply(document, PEOPLE)
    assert xrm.apply(document, PEOPLE, top=1).height == 1


def test_every_fact_is_listed_or_else_none(tmp_path, monkeypatch):
    document = read(ANYBURL, tmp_path, "anyburl")
    monkeypatch.setattr("xrm.analysis.new_facts.MAX_NEW_FACTS", 4)
    assert xrm.apply(document, PEOPLE).height == 4
    for limit in 1, 3:
        monkeypatch.setattr("xrm.analysis.new_facts.MAX_NEW_FACTS", limit)
        with pytest.raises(xrm.InputError, match=f"more than {limit} new facts.*top="):
            xrm.apply(document, PEOPLE)
    assert xrm.apply(document, PEOPLE, top=9).height == 4


def test_a_name_with_a_comma_is_quoted_in_a_reason(tmp_path):
    document = read("2\t2\t1.0\tnear(X,Y) <= near(Y,X)\n", tmp_path, "anyburl")
    facts = xrm.apply(document, [('Paris, "TX"', "near", "Reno")])
    assert facts.select("object", "because").rows() == [('Paris, "TX"', r'near("Paris, \"TX\"", Reno)')]
