"""A triple may end in a dot."""

import pytest

import xrm

AMIE_RULE = "?b  spouse  ?a   => ?a  spouse  ?b\t0.666666667\t0.666666667\t1\t2\t3\t2\t?a\n"
COUPLES = ["ann\tspouse\tbo", "bo\tspouse\tann", "cy\tspouse\tdi"]


@pytest.mark.parametrize("endings", [[" ."] * 3, ["\t."] * 3, [".", "", " ."]])
def test_amie_takes_the_last_dot_off_any_line(endings, file):
    triples = file("".join(f"{line}{ending}\n" for line, ending in zip(COUPLES, endings, strict=True)), "kg.tsv")
    assert xrm.verify(file(AMIE_RULE, "rules.txt"), triples) == []


@pytest.mark.parametrize("ending", ["", " .", "\t."])
def test_elsewhere_a_name_keeps_its_dot(ending, file):
    triples = file(f"ann\towns\tAcme_Inc.{ending}\nbo\towns\tZed_Ltd.{ending}\n", "kg.tsv")
    document = xrm.count('over (a)\nquery owns(a, "Acme_Inc."), owns(a, b)\ntable likes(_, _)', triples)
    assert document.query_table["count"].to_list() == [1]
