"""`xrm evaluate` on Horn rules gives the scores that brute force gives."""

import pytest

import xrm
from tests.analysis.test_new_facts import read
from tests.oracles import completion

FIGURES = ["mrr", "hits@1", "hits@3", "hits@10"]


@pytest.mark.parametrize("seed", range(6))
def test_scores_agree_with_brute_force(seed, tmp_path):
    rules, train, held_out, predicted = completion.case(seed)
    document = read(completion.as_amie(rules), tmp_path)
    known = held_out[:4]
    test = held_out[4:18]
    for top in (100, 2):
        expected = completion.link_scores(rules, predicted, {*train, *known, *test}, test, top)
        found = xrm.evaluate(document, train, test=test, known=known, top=top)
        assert found.select(FIGURES).row(0) == pytest.approx(expected)
