"""Borgelt's apriori."""

import pytest

import xrm
from tests.formats.samples import BASKETS, ONE_RULE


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
        ("b <- a (30.5, 66.7)\nc <- a (2/3, 66.7)\n", "line 2: .*figures="),
        ("ice cream <- tea (30.5, 66.7)\n", "only the data can tell"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))


@pytest.mark.parametrize(
    "text",
    ["quill, (4) ----> ink, (4) conf(0.75)\n", "quill -> ink (0.75)\n", "a <- b <- c (1.5, 50)\n", "just words\n"],
)
def test_another_programs_lines_are_refused(file, text):
    with pytest.raises(xrm.InputError, match="line 1: "):
        xrm.read(file(text, "rules.txt"), "borgelt")


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("jam <- tea (42.9%, 66.7%)\n", None),
        ("jam <- tea;2;3;7;116.667\n", ";%a;%b;%Q;%L"),
        ("jam <- tea 2 66.6667\n", " %a %C"),
        ("jam <- tea [2|66.7%]\n", " [%a|%3C%%]"),
        ("jam <- tea (2/3)\n", "%a/%b"),
        ("tea (42.8571)\njam (57.1429)\njam, tea (28.5714)\n", None),
    ],
)
def test_output_options(file, text, figures):
    document = xrm.read(file(text, "out.txt"), "borgelt", figures=figures)
    assert xrm.verify(document, BASKETS) == []
    assert xrm.verify(document, [*BASKETS, ["tea", "jam"]]) != []


def test_a_whole_number_above_100_is_a_count(file):
    assert xrm.read(file("tea (250)\njam (40)\n", "sets.txt")).queries["count"].to_list() == [250, 40]
