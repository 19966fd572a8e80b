"""Borgelt's apriori."""

import pytest

import xrm
from tests.formats.samples import ONE_RULE


def test_borgelt_prints_the_support_of_the_body(file):
    document = xrm.read(file(ONE_RULE["borgelt"], "rules.txt"))
    assert document.query_table["support"][0] == 0.428571
    assert document.rules["support"][0] == pytest.approx(2 / 7, abs=1e-6)
    assert document.referentials[0].precision == 5
    counted = xrm.read(file("jam <- tea (2/3, 66.6667)\n", "v.txt"), figures=" (%a/%b, %C)")
    assert counted.rules.select("count", "confidence").row(0) == (2, 2 / 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b <- a (3, 66.6667)\n", "percentage or a count"),
        ("b <- a (30.5, 66.7)\nc <- a (2/3, 66.7)\n", "line 2: .* --figures"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))
