"""PMML's association models."""

import pytest

import xrm
from tests.formats.samples import ONE_RULE


def test_an_unmet_threshold_goes_into_the_provenance(file):
    document = xrm.read(file(ONE_RULE["pmml"], "model.xml"))
    assert not document.minsups
    assert ("minsup", "0.4") in document.provenance[0].parameters


def test_pmml_asks_for_a_size_and_fills_in_thresholds(cli, file):
    source, target = file(ONE_RULE["mlxtend"], "rules.csv"), file("", "rules.pmml")
    assert "with --size" in cli("convert", source, target).err
    assert cli("convert", source, target, "--size", 7).status == 0
    assert f'minimumSupport="{2 / 7}" minimumConfidence="{2 / 3}"' in target.read_text()
    assert cli("convert", source, target, "--size", 9).status == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE_RULE["pmml"].replace('consequent="2"', 'consequent="9"'), "line 4: '9' is not the id of an Itemset"),
        (ONE_RULE["pmml"].replace("<AssociationModel", '<AssociationModel xmlns="urn:guha"'), "GUHA"),
        (ONE_RULE["pmml"][:-30], "line 4"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))
