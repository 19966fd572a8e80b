"""PMML's association models."""

import pytest

import xrm
from tests.formats.samples import ONE_RULE, RESULTS


def test_an_unmet_threshold_goes_into_the_provenance(file):
    document = xrm.read(file(ONE_RULE["pmml"], "model.xml"))
    assert not document.minsups
    assert ("minsup", "0.4") in document.provenance[0].parameters


def test_pmml_asks_for_a_size_and_fills_in_thresholds(cli, file):
    source, target = file(ONE_RULE["mlxtend"], "rules.csv"), file("", "rules.pmml")
    assert "xrm convert --size" in cli("convert", source, target).err
    assert cli("convert", source, target, "--size", 7).status == 0
    assert f'minimumSupport="{2 / 7}" minimumConfidence="{2 / 3}"' in target.read_text()
    assert cli("convert", source, target, "--size", 9).status == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE_RULE["pmml"].replace('consequent="2"', 'consequent="9"'), "line 4: '9' is not the id of an Itemset"),
        (ONE_RULE["pmml"].replace("<AssociationModel", '<AssociationModel xmlns="urn:guha"'), "GUHA"),
        (ONE_RULE["pmml"][:-30], "line 4"),
        ("<PMML><AssociationModel><AssocInputStats/><AssocRule/></AssociationModel></PMML>", "PMML 1.1"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))


@pytest.mark.parametrize(
    ("name", "antecedents"), [("field", ["smoker=yes"]), ("category", ["smoker=yes", "smoker=no"])]
)
def test_an_item_is_its_field_and_category(file, name, antecedents):
    path = RESULTS / f"pmml-{name}.pmml"
    rules = xrm.read(path).rules
    assert rules["antecedent"].list.first().to_list() == antecedents
    assert rules["consequent"][0].to_list() == ["cough=yes"]
    assert xrm.verify(path, file("smoker,cough\nyes,yes\nyes,yes\nno,yes\nno,no\n", "data.csv")) == []


def test_float32_figures_give_counts():
    assert xrm.read(RESULTS / "pmml-float32.pmml").rules["count"].to_list() == [1]


def test_a_segments_rules_hold_in_the_segment_only():
    path = RESULTS / "pmml-segment.pmml"
    north = [["shop=north", *items] for items in ("ab", "ab", "b", "c")]
    assert xrm.verify(path, [*north, ["shop=south", "a"]]) == []
    assert xrm.verify(path, [*north, ["shop=north", "a"]]) != []
    assert xrm.apply(path, [["shop=south", "a"]]).is_empty()
    assert xrm.apply(path, [["shop=north", "a"]])["item"].to_list() == ["b"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('operator="equal"', 'operator="lessThan"', "chosen by a SimplePredicate"),
        (
            "<Segment>",
            '<Segment><SimplePredicate field="day" operator="equal" value="1"/></Segment><Segment>',
            "earlier",
        ),
    ],
)
def test_a_condition_that_no_items_state_is_refused(file, old, new, message):
    with pytest.raises(xrm.InputError, match=f"line 2: .*{message}"):
        xrm.read(file((RESULTS / "pmml-segment.pmml").read_text().replace(old, new), "model.pmml"))
