"""A kind of result is recognised by a document's structure, and never by a name alone."""

from dataclasses import replace
from importlib.metadata import EntryPoint

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import xrm
from tests.samples.released import APPLIED_TO, MINED_FROM, RELEASED
from xrm.kinds import kind_of, kinds_in, query_lengths
from xrm.mining import plugins
from xrm.model.declarations import Provenance

NEAR_PARIS = """
view city(x) :- town(x)
over city
query near(x, f, "Paris")
"""
# The names of windowed rules, but the view means something else: the symbol comes at least 3 frames later.
FAR_APART = """
view near(x, f, s) :- occurs(x, f, a), occurs(x, g, s), f <= g, f + 3 <= g
view examples(x) :- example(x)
over examples
query near(x, f, "Paris")
"""
HORN = "over (x, y)\nrule parent(x, z), parent(z, y) => grandparent(x, y)"


def released(name):
    return xrm.read(RELEASED / f"{name}.xrm")


def renamed(document, algorithm):
    return replace(document, provenance=[replace(step, algorithm=algorithm) for step in document.provenance])


@pytest.mark.parametrize(
    ("name", "kind"),
    [("apriori", "ItemsetKind"), ("windowed", "WindowKind"), ("episodes", "EpisodeKind"), ("relational", "QueryKind")],
)
@pytest.mark.parametrize("form", ["short", "full"])
def test_each_kind_is_recognised_without_provenance(name, kind, form):
    document = replace(xrm.in_form(released(name), form), provenance=())
    assert type(kind_of(document)).__name__ == kind


def test_horn_rules_have_one_atom_as_the_head():
    assert type(kind_of(xrm.parse(HORN))).__name__ == "HornKind"
    assert type(kind_of(xrm.parse(HORN + ", older(x, y)"))).__name__ == "QueryKind"


@pytest.mark.parametrize(
    ("name", "algorithm"),
    [
        ("apriori", "episodes"),
        ("apriori", "windowed"),
        ("windowed", "mine"),
        ("windowed", "episodes"),
        ("windowed", "relational"),
        ("episodes", "mine"),
        ("episodes", "apriori"),
        ("episodes", None),
    ],
)
def test_the_algorithms_name_changes_nothing(name, algorithm):
    original = released(name)
    document = renamed(original, algorithm)
    assert xrm.verify(document, MINED_FROM[name]) == []
    assert_frame_equal(xrm.apply(document, APPLIED_TO[name]), xrm.apply(original, APPLIED_TO[name]))


def test_a_wrong_count_is_found_under_another_algorithms_name():
    document = renamed(released("windowed"), "mine")
    fewer_jobs = pl.read_csv(MINED_FROM["windowed"]).filter(pl.col("example") != "job1")
    assert xrm.verify(document, fewer_jobs) != []


def test_windowed_rules_need_no_provenance():
    original = released("windowed")
    document = replace(original, provenance=())
    assert xrm.verify(document, MINED_FROM["windowed"]) == []
    assert_frame_equal(xrm.apply(document, APPLIED_TO["windowed"]), xrm.apply(original, APPLIED_TO["windowed"]))


def test_predictions_are_not_applied_with_guessed_settings():
    with pytest.raises(xrm.InputError, match="can be applied"):
        xrm.apply(replace(released("episodes"), provenance=()), APPLIED_TO["episodes"])


@pytest.mark.parametrize("name", ["windowed", "episodes"])
def test_a_result_that_was_filtered_to_nothing_still_verifies(name):
    nothing = xrm.filter(released(name), where="count > 100000")
    assert nothing.rule_table.is_empty()
    assert xrm.verify(nothing, MINED_FROM[name]) == []


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (NEAR_PARIS, 'near(x, f, "Paris")'),
        (FAR_APART, 'near(x, f, "Paris")'),
        ('over (t)\nquery state("Texas", "dry", t)', 'state("Texas", "dry", t)'),
        ('over (t)\nquery was("Ann", "ill", t)', 'was("Ann", "ill", t)'),
    ],
)
def test_anyones_atom_is_shown_as_that_atom(text, label):
    assert xrm.parse(text).queries["items"].to_list() == [[label]]


def test_only_an_episodes_length_leaves_out_gaps():
    assert query_lengths(released("episodes")).head(2).to_list() == [1, 2]
    spans = xrm.parse("over (s, e) non-overlapped\nquery p(s), q(e), r(s, e)")
    assert query_lengths(spans).to_list() == [3]


def test_a_merged_document_words_each_result_by_its_own_kind():
    parts = [released("apriori"), released("windowed")]
    merged = xrm.merge(*parts)
    assert len(kinds_in(merged)) == 2
    expected = [set(side) for part in parts for side in part.rules["antecedent"]]
    assert sorted(map(sorted, merged.rules["antecedent"])) == sorted(map(sorted, expected))


def test_merged_windowed_rules_verify():
    other = xrm.mine("windowed", MINED_FROM["windowed"], positive="failed", window=2, min_positives=0.5)
    merged = xrm.merge(released("windowed"), other)
    assert len(merged.referentials) == 2
    assert xrm.verify(merged, MINED_FROM["windowed"]) == []


class Shout(xrm.Applier):
    def apply(self, document, data):
        return pl.DataFrame({"said": [data.upper()]})


class Letters(xrm.Miner):
    """Reads a text as baskets: each word is a basket of its letters."""

    applier = Shout

    @classmethod
    def facts(cls, data, parameters):
        words = data.split(dict(parameters)["between"])
        pairs = [(word, letter) for word in words for letter in word]
        return {"transaction": pl.DataFrame({"t": words}), "item": pl.DataFrame(pairs, orient="row")}


def test_a_third_partys_miner_serves_its_own_documents(monkeypatch):
    entry = EntryPoint("letters", f"{__name__}:Letters", plugins.GROUP)
    monkeypatch.setattr(plugins, "installed", lambda: {"letters": entry})
    mined = xrm.mine("apriori", [["a", "b"], ["b", "a", "d"], ["c"]], min_count=2)
    document = replace(mined, provenance=[Provenance(algorithm="letters", parameters=(("between", "/"),))])
    assert xrm.verify(document, "ab/bad/c") == []
    assert xrm.verify(document, "ab/bid/c") != []
    assert xrm.apply(document, "ab")["said"].to_list() == ["AB"]
