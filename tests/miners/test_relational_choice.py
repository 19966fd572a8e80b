"""The rules that the relational miner lists by default, held to their definition by brute force and scipy."""

import logging
import random
import re
from collections import defaultdict
from functools import cache

import polars as pl
import pytest
from scipy.stats import hypergeom

import xrm
from tests.oracles.relational import as_atoms, implies, mappings

PEOPLE = 40
LEVEL = 0.1
COLUMNS = {"P": ["id", "job", "town"], "S": ["id", "kind"]}
OPTIONS = {"referential": "r(x) :- P(id: x)", "join": "id", "min_count": 4, "minconf": 0.4, "max_rule_atoms": 4}


def random_rows(seed):
    """People whose job sways their town and their purchases."""
    dice = random.Random(seed)
    people = []
    sales = []
    for number in range(100, 100 + PEOPLE):
        job = dice.randrange(2)
        town = job if dice.random() < 0.6 else dice.randrange(3)
        people.append((str(number), str(job), str(town)))
        kinds = [kind for kind in range(3) if dice.random() < (0.8 if kind == job else 0.3)]
        sales += [(str(number), str(kind)) for kind in kinds]
    return {"P": people, "S": sales}


def mined(rows, **options):
    tables = {name: pl.DataFrame(rows[name], COLUMNS[name], orient="row") for name in rows}
    document = xrm.mine("relational", tables, **OPTIONS, **options)
    queries = [as_atoms(document, atoms, COLUMNS) for atoms in document.query_table["atoms"].to_list()]
    pairs = document.rule_table.select("antecedent", "consequent").rows()
    return queries, {(queries[body], queries[head]) for body, head in pairs}


@cache
def upper_tail(both, left, right, size):
    return hypergeom.sf(both - 1, size, left, right)


@pytest.mark.parametrize("seed", range(3))
def test_the_chosen_rules_meet_their_definition(seed, caplog):
    rows = random_rows(seed)
    queries, every_rule = mined(rows, all_rules=True)
    with caplog.at_level(logging.INFO, "xrm"):
        _, chosen = mined(rows, significant=LEVEL)
    everyone = frozenset(person for person, *_ in rows["P"])
    cover = {query: frozenset(x for x in everyone if next(mappings(query, rows, {"x": x}), None)) for query in queries}

    @cache
    def follows(known, wanted):
        return implies([("P", ("x", "r1", "r2")), *known], wanted)

    def beats_more_general(own, other):
        general = [cover[each] for each in queries if each != own and len(each) <= len(own) and follows(own, each)]
        both = len(cover[own] & cover[other])
        tails = (upper_tail(both, len(cover[own]), len(cover[other] & g), len(g)) for g in [everyone, *general])
        return max(tails) <= LEVEL

    def is_worthy(body, head):
        return beats_more_general(body, head) and beats_more_general(head, body)

    by_covers = defaultdict(set)
    for body, head in every_rule:
        if not follows(head, body):
            by_covers[cover[body], cover[head]].add((body, head))
    assert 0 < len(chosen) < len(every_rule) / 4
    assert chosen <= set().union(*by_covers.values())
    assert all(is_worthy(*rule) for rule in chosen)
    for alike in by_covers.values():
        kept = alike & chosen
        assert len({head for _, head in kept}) == len(kept) == len({body for body, _ in kept})
        assert all(len(body) <= len(other) for body, head in kept for other, same in alike if same == head)
        if all(is_worthy(*rule) for rule in alike):
            assert kept

    reasons = re.findall(r"(?m)^  ([\d,]+) that", caplog.text)
    assert sum(int(count.replace(",", "")) for count in reasons) == len(every_rule) - len(chosen)


def test_a_correction_leaves_fewer_rules():
    rows = random_rows(0)
    _, uncorrected = mined(rows)
    _, corrected = mined(rows, correction="bh")
    assert corrected < uncorrected


def test_mutagenesis_gives_a_few_different_rules(public_data):
    folder = public_data / "relational/mutagenesis"
    options = {"referential": "r(x) :- molecule(molecule: x)", "consequent": 'molecule(molecule: x, mutagenic: "yes")'}
    rules = xrm.mine("relational", folder, max_atoms=3, **options).rules
    assert 5 <= rules.n_unique(["count", "confidence"]) == rules.height <= 200
    assert rules["lift"].min() > 1
