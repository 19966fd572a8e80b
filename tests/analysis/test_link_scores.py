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


@pytest.mark.parametrize("seed", range(3))
def test_frequency_breaks_the_ties_that_few_rules_leave(seed, tmp_path):
    rules, train, test, _ = completion.case(seed)
    rules = rules[:6]
    predicted = completion.predictions(rules, train)
    document = read(completion.as_amie(rules), tmp_path)
    mentions = [entity for subject, _, object in train for entity in (subject, object)]
    for ties, tie_breakers in [("even", []), ("frequency", mentions)]:
        expected = completion.link_scores(rules, predicted, {*train, *test[:12]}, test[:12], 100, tie_breakers)
        found = xrm.evaluate(document, train, test=test[:12], ties=ties)
        assert found.select(FIGURES).row(0) == pytest.approx(expected)


LIKES = "?a  knows  ?b   => ?a  likes  ?b\n"
KNOWS = [("al", "knows", "bo"), ("al", "knows", "cy"), ("al", "knows", "di")]
TEST = [("al", "likes", "bo")]


def test_a_tie_is_shared_and_known_triples_take_no_place(tmp_path):
    document = read(LIKES, tmp_path)

    def scores(**options):
        return xrm.evaluate(document, KNOWS, test=TEST, per="direction", **options).select("direction", "mrr").rows()

    assert scores() == [("(s, p, ?)", pytest.approx((1 + 1 / 2 + 1 / 3) / 3)), ("(?, p, o)", 1)]
    assert scores(known=[("al", "likes", "cy")])[0][1] == 3 / 4
    for name in ("cy", "di"):
        (tmp_path / f"{name}.tsv").write_text(f"al\tlikes\t{name}\nal\tknows\ted\n", encoding="utf-8")
    assert scores(known=[tmp_path / "cy.tsv", tmp_path / "di.tsv"])[0][1] == 1


def test_an_entity_or_a_relation_that_training_lacks_is_a_miss(tmp_path):
    test = [*TEST, ("zed", "likes", "bo"), ("al", "fears", "bo")]
    scores = xrm.evaluate(read(LIKES, tmp_path), KNOWS[:1], test=test, per="relation")
    assert scores.select("relation", "mrr", "questions").rows() == [("fears", 0, 2), ("likes", 0.5, 4)]


@pytest.mark.parametrize(
    ("train", "options", "message"),
    [
        (None, {"test": TEST}, "give the training triples"),
        (KNOWS, {"test": KNOWS[:2]}, "every triple of the test data is a training triple"),
        (KNOWS, {"test": []}, "no triples|empty|no rows"),
        ([("al", "know", "bo")], {"test": TEST}, "none of the rules' relations, such as 'knows'; did you mean 'know'"),
        (KNOWS, {"test": TEST, "by": "lift"}, "no rule has a lift"),
    ],
)
def test_what_cannot_be_scored_is_refused(tmp_path, train, options, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.evaluate(read(LIKES, tmp_path), train, **options)


@pytest.mark.parametrize(("rules", "recorded"), [("amie-3.5.1", 0.790), ("anyburl-10s", 0.938)])
def test_the_peers_recorded_scores_on_umls(public_data, rules, recorded):
    folder = public_data / "relational/kg/umls"
    splits = {"test": folder / "test.tsv.gz", "known": folder / "valid.tsv.gz"}
    scores = xrm.evaluate(folder / f"{rules}.txt.gz", folder / "train.tsv.gz", **splits)
    assert scores["mrr"].item() == pytest.approx(recorded, abs=0.001)
