"""Options are real keywords: in signatures, in messages, and for mypy, whose run in CI includes typed_calls.py."""

import inspect

import pytest

import xrm
import xrm_miners
from tests.api.keywords import generated
from tests.conftest import EXAMPLES

RULES = EXAMPLES / "baskets.xrm"
DATA = EXAMPLES / "baskets.csv"


def test_the_generated_keywords_follow_the_declared_options():
    for path, text in generated().items():
        assert path.read_text(encoding="utf-8") == text, "run python -m tests.api.keywords"


@pytest.mark.parametrize(
    ("function", "arguments", "keyword"),
    [
        (xrm.filter, [RULES], "non_redundant"),
        (xrm.read, [RULES], "precision"),
        (xrm.validate, [RULES], "precision"),
        (xrm.convert, [RULES, "-"], "queries"),
        (xrm.verify, [RULES, DATA], "tolerance"),
        (xrm.verify, [RULES, DATA], "layout"),
        (xrm.recount, [RULES, DATA], "layout"),
        (xrm.count, ["", DATA], "layout"),
        (xrm.explain, [RULES, 1, DATA], "layout"),
        (xrm.apply, [RULES, DATA], "layout"),
        (xrm.read_baskets, [DATA], "layout"),
        (xrm.read_table, [DATA], "separator"),
        (xrm.add_rule, [RULES, ["a"], ["b"]], "confidence"),
        (xrm_miners.itemsets, [DATA], "min_count"),
        (xrm_miners.Apriori, [], "min_count"),
    ],
)
def test_a_keyword_is_in_the_signature_and_is_suggested(function, arguments, keyword):
    assert inspect.signature(function).parameters[keyword].kind is inspect.Parameter.KEYWORD_ONLY
    with pytest.raises(xrm.InputError, match=f"no option '{keyword}x'; did you mean '{keyword}'"):
        function(*arguments, **{keyword + "x": 1})


def test_a_signature_shows_the_declared_default():
    assert inspect.signature(xrm.filter).parameters["correction"].default == "holm"


@pytest.mark.parametrize(
    ("name", "value", "in_python", "on_the_command_line"),
    [
        (
            "minsup",
            5,
            "minsup='5%' for a percentage, or min_count=5 for a count",
            "--minsup 5% for a percentage, or --min-count 5 for a count",
        ),
        ("max_length", 0, "max_length=0: expected at least 1", "--max-length 0: expected at least 1"),
        ("target", "open", "target='open': expected one of", "--target open: expected one of"),
    ],
)
def test_each_front_end_spells_an_option_in_its_own_way(name, value, in_python, on_the_command_line, cli):
    with pytest.raises(xrm.InputError, match=in_python):
        xrm.mine("apriori", DATA, **{name: value})
    assert on_the_command_line in cli("mine", "apriori", DATA, "--" + name.replace("_", "-"), value).err


def test_a_required_option_is_named():
    with pytest.raises(xrm.InputError, match="referential= is needed"):
        xrm_miners.Relational()
