"""A rule's sides are found by name, also where the names look like row numbers."""

import pytest

import xrm


def document(ids, antecedent):
    queries = "".join(
        f'<Frequent-Query id="{id}"><ref-referential>r</ref-referential></Frequent-Query>' for id in ids.split()
    )
    return (
        '<XRM xmlns="urn:xrm:1" version="1.0"><Referential id="r"><variable>t</variable></Referential>'
        f"{queries}<Association-Rule><antecedent>{antecedent}</antecedent><consequent>q3</consequent>"
        "</Association-Rule></XRM>"
    )


@pytest.mark.parametrize(("ids", "antecedent"), [("q1 q2 q3", "q2"), ("q2 q1 q3", "q2"), ("q1 q01 q3", "q01")])
def test_a_side_is_the_query_with_that_id(ids, antecedent, file):
    assert xrm.read(file(document(ids, antecedent))).antecedents.tolist() == [ids.split().index(antecedent)]


@pytest.mark.parametrize("antecedent", ["q0", "q4", "q01", "q+1", "1", "q", "q99999999999"])
def test_a_name_that_only_resembles_an_id_dangles(antecedent, file):
    problems = xrm.validate(file(document("q1 q2 q3", antecedent)))
    assert [problem.code for problem in problems] == ["dangling-reference"]
