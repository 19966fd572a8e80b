"""Applying and scoring Horn rules by trying every value of every variable. Nothing here comes from xrm."""

import itertools
import random
from collections import defaultdict
from functools import cache
from typing import NamedTuple

RELATIONS = ["p", "q", "r"]
ENTITIES = ["e1", "e2", "e3", "e4", "e5"]
COMPARISONS = {"differentFrom": str.__ne__, "equals": str.__eq__}


class Rule(NamedTuple):
    """An atom is a triple, in which a variable starts with a question mark."""

    head: tuple
    body: tuple
    score: float


@cache
def case(seed):
    """Give random rules, a graph that has every entity, triples that the graph lacks, and the rules' predictions."""
    facts = random_graph(seed, 50)
    rules = random_rules(seed, 30)
    graph = facts[:26]
    return rules, graph, facts[26:], predictions(rules, graph)


def random_graph(seed, size):
    every_fact = list(itertools.product(ENTITIES, RELATIONS, ENTITIES))
    return random.Random(seed).sample(every_fact, size)


def random_rules(seed, number):
    """Make paths with and without object identity, and bodies of any other shape. Few scores make many ties."""
    chance = random.Random(seed)
    rules = {}
    while len(rules) < number:
        constant = chance.choice(ENTITIES)
        left, right = chance.choice([("?a", "?b")] * 4 + [("?a", constant), (constant, "?b"), ("?a", "?a")])
        head = (left, chance.choice(RELATIONS), right)
        body = _path(chance, head) if chance.random() < 0.5 else _tangle(chance)
        rules[head, frozenset(body)] = None
    return [Rule(head, tuple(sorted(body)), chance.randint(1, 6) / 8) for head, body in rules]


def _path(chance, head):
    terms = [head[0], *["?c", "?d", "?e"][: chance.randrange(4)], head[2]]
    pairs = [chance.sample(pair, 2) for pair in itertools.pairwise(terms)]
    body = [(left, chance.choice(RELATIONS), right) for left, right in pairs]
    if chance.random() < 0.7:
        body += [(left, "differentFrom", right) for left, right in itertools.combinations(dict.fromkeys(terms), 2)]
    return body


def _tangle(chance):
    body = []
    for _ in range(chance.randint(1, 4)):
        variable = chance.choice(["?a", "?b", "?c", "?d"])
        other = chance.choice(["?a", "?b", "?c", "?d"] * 3 + ["e1", "e2", "stranger"])
        left, right = chance.sample([variable, other], 2)
        relation = chance.choice(RELATIONS * 3 + list(COMPARISONS))
        if (relation, other) != ("equals", "stranger"):  # variables stand for the graph's entities only
            body.append((left, relation, right))
    return body or _tangle(chance)


def as_amie(rules):
    """Write the rules as AMIE prints rules."""
    lines = ["Rule\tPCA Confidence"]
    for rule in rules:
        body = "  ".join("  ".join(atom) for atom in rule.body)
        lines.append(f"{body}   => {'  '.join(rule.head)}\t{rule.score}")
    return "\n".join(lines) + "\n"


def groundings(rule, graph, entities):
    """Yield the head, and the set of the body's facts, for each choice of values that makes the body true."""
    facts = set(graph)
    variables = sorted({term for atom in [rule.head, *rule.body] for term in atom if term.startswith("?")})
    for values in itertools.product(entities, repeat=len(variables)):
        value_of = dict(zip(variables, values, strict=True))
        used = set()
        for left, relation, right in rule.body:
            fact = (value_of.get(left, left), relation, value_of.get(right, right))
            if relation in COMPARISONS:
                if not COMPARISONS[relation](fact[0], fact[2]):
                    break
            elif fact in facts:
                used.add(fact)
            else:
                break
        else:
            yield tuple(value_of.get(term, term) for term in rule.head), used


def predictions(rules, graph, *, reflexive=False):
    """Give for each predicted fact the proofs by each rule's number, from 1."""
    proofs = defaultdict(lambda: defaultdict(list))
    for number, rule in enumerate(rules, 1):
        for fact, used in groundings(rule, graph, ENTITIES):
            if fact[0] != fact[2] or reflexive or rule.head[0] == rule.head[2]:
                proofs[fact][number].append(used)
    return proofs


def strength(rules, numbers):
    """Give the scores of these rules, the best first. Python compares such lists as the ranking should."""
    return sorted((rules[number - 1].score for number in numbers), reverse=True)


def link_scores(rules, predicted, true_facts, test, top, tie_breakers=()):
    """Give the mean reciprocal rank and the hits at 1, 3 and 10. Of tied entities, the commoner tie-breaker wins."""

    def standing(fact, place):
        return strength(rules, predicted.get(fact, [])), tie_breakers.count(fact[place])

    rows = []
    for fact, place in itertools.product(test, [0, 2]):
        if fact not in predicted:
            rows.append([0, 0, 0, 0])
            continue
        rivals = [(*fact[:place], entity, *fact[place + 1 :]) for entity in ENTITIES]
        strengths = [standing(rival, place) for rival in rivals if rival not in true_facts]
        own = standing(fact, place)
        ahead = sum(other > own for other in strengths)
        ranks = range(ahead + 1, ahead + strengths.count(own) + 2)
        outcomes = [[1 / rank, rank <= 1, rank <= 3, rank <= 10] if rank <= top else [0] * 4 for rank in ranks]
        rows.append(_means(outcomes))
    return _means(rows)


def _means(rows):
    return [sum(column) / len(rows) for column in zip(*rows, strict=True)]
