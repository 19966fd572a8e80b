"""AnyBURL's rules."""

import itertools
import random

import pytest

import xrm
from tests.formats.samples import RESULTS
from xrm.errors import Ambiguous


def test_anyburl_constants_and_samples(file):
    text = "9\t3\t0.3333333333333333\tp(X,Earl,_1st_(of_2)) <= q(Abe,X)\n8\t2\t2.5E-1\tr(X,c) <= q(Abe,X)\n4\t1\t0.25\tr(c,Y) <= \n"
    document = xrm.read(file(text, "rules"))
    assert document.rules["consequent"].list.first().to_list() == ['p(X, "Earl,_1st_(of_2)")', 'r(X, "c")', 'r("c", Y)']
    assert {each.counting for each in document.referentials} == {"estimated"}


def test_sampled_counts_and_sizes_are_not_passed_off_as_exact(file, tmp_path, caplog):
    path = file("9\t3\t0.3333333333333333\tp(X,a) <= q(b,X)\n8\t2\t0.25\tr(X,c) <= q(b,X)\n", "rules")
    xrm.convert(path, tmp_path / "amie.txt", to="amie")
    assert xrm.read(tmp_path / "amie.txt").rules.select("count", "confidence").rows() == [(None, 1 / 3), (None, 0.25)]
    assert "leaves out: count" in caplog.text
    with pytest.raises(xrm.InputError, match="size= does not apply"):
        xrm.read(xrm.read(path), size=100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2\t1\t0.5\tp(X,Y) <= q(X,A),r(A,Y)\n", "line 1: .* is not an atom"),
        ("2\t1\t0.5\tp(X,Y) <= q(X,A,Y)\n", "line 1: .* is not an atom"),
        ("2\t1\t0.5\tp(X,Y) <= q(X,Y)\n2\t1\tp(X,Y) <= r(X,Y)\n", "line 2: "),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))


@pytest.mark.parametrize(
    ("name", "graph", "body", "count"),
    [("identity", "identity", 2, 2), ("reflexive", "kg", 12, 4), ("zero", "kg", 48, 2)],
)
def test_what_anyburl_counted_is_recounted(cli, name, graph, body, count):
    rules = RESULTS / f"anyburl-{name}.txt"
    document = xrm.read(rules)
    assert (document.query_table["count"][0], document.rules["count"][0]) == (body, count)
    ran = cli("verify", rules, RESULTS / f"anyburl-{graph}.tsv")
    assert ran.status == 0
    assert "is read as AnyBURL's" in ran.err
    assert "--from amie" in ran.err


SHAPES = [
    "h(X,Y) <= p(Y,X)",
    "h(X,Y) <= p(X,A), p(B,A), h(B,Y)",
    "h(X,e0) <= p(X,e1)",
    "h(e0,Y) <= p(Y,e0)",
    "h(X,e0) <= p(X,A), h(A,B)",
    "h(e0,Y) <= p(A,Y), p(A,e1)",
]


def test_all_the_terms_of_a_rule_differ(file):
    entities = [f"e{number}" for number in range(6)]
    triples = random.Random(1).sample(list(itertools.product(entities, "hp", entities)), 36)

    def holds(atom, values):
        relation, left, right = atom.replace("(", ",").rstrip(")").split(",")
        return (values.get(left, left), relation, values.get(right, right)) in triples

    lines = []
    for rule in SHAPES:
        head, body = rule.split(" <= ")
        variables = sorted(filter(str.isupper, set(rule)))
        free_entities = [entity for entity in entities if entity not in rule]
        predictions = {}
        for choice in itertools.permutations(free_entities, len(variables)):
            values = dict(zip(variables, choice, strict=True))
            if all(holds(atom, values) for atom in body.split(", ")):
                predictions[values.get("X"), values.get("Y")] = holds(head, values)
        correct = sum(predictions.values())
        lines.append(f"{len(predictions)}\t{correct}\t{correct / len(predictions)}\t{rule}\n")
    graph = file("".join("\t".join(triple) + "\n" for triple in triples), "graph.tsv")
    assert xrm.verify(file("".join(lines), "rules"), graph) == []


def test_rules_with_inequalities_are_exported(file, tmp_path, caplog):
    rules = file("\n".join(SHAPES), "rules")
    with_share = xrm.read(file("\n".join([*SHAPES, "h(X,e0) <="]), "more"), "anyburl")
    xrm.convert(with_share, tmp_path / "amie.txt", to="amie")
    assert "AMIE leaves out: 1 rule" in caplog.text
    assert xrm.diff(tmp_path / "amie.txt", xrm.read(rules, "anyburl")).is_empty()
    with_share.write(tmp_path / "rules.pl")
    assert (tmp_path / "rules.pl").read_text().startswith("h(V_X, V_Y) :- p(V_Y, V_X), V_Y \\== V_X.")
    assert xrm.filter(with_share, only="horn").rules.height == len(SHAPES)


def test_rules_without_figures_are_asked_about():
    path = RESULTS / "horn-no-figures.txt"
    with pytest.raises(Ambiguous) as question:
        xrm.read(path)
    bodies = [xrm.read(path, **offer.options).rules["antecedent"].to_list() for offer in question.value.offers]
    assert bodies == [[["tutors(X, Y)"], ["greets(Y, X)"]], [["tutors(X, Y)", "Y != X"], ["greets(Y, X)", "Y != X"]]]
