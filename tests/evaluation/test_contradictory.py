"""Results whose figures contradict each other are invalid, but can be given the true figures."""

import pytest

import xrm
from tests.conftest import EXAMPLES
from tests.formats.quills import BASKETS, RESULTS, assert_true_of_the_baskets


def test_another_tools_contradictory_results_are_recounted(cli, tmp_path):
    fresh = tmp_path / "fresh.xrm"
    ran = cli("verify", RESULTS / "contradictory.json", RESULTS / "quill-baskets.csv", "-o", fresh)
    assert ran.status == 1
    assert "record 2: " in ran.out
    assert_true_of_the_baskets(xrm.read(fresh))
    assert xrm.diff(fresh, xrm.recount(RESULTS / "contradictory.json", BASKETS)).is_empty()


def test_only_faults_of_figures_are_recounted(file):
    text = (EXAMPLES / "baskets.xrm").read_text()
    wrong_figure = file(text.replace('confidence="0.8"', 'confidence="0.3"'))
    assert xrm.validate(wrong_figure)
    assert xrm.recount(wrong_figure, EXAMPLES / "baskets.csv").rules["confidence"][0] == 0.8
    with pytest.raises(xrm.InvalidDocument):
        xrm.recount(file(text.replace('confidence="0.8"', 'confidence="high"')), EXAMPLES / "baskets.csv")
