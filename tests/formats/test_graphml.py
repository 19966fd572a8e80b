"""GraphML, as networkx opens it."""

import math

import networkx
import polars as pl

import xrm
from tests.conftest import EXAMPLES
from tests.formats import awkward


def graph_of(results, tmp_path, **options):
    xrm.convert(results, tmp_path / "out.graphml", **options)
    return networkx.read_graphml(tmp_path / "out.graphml")


def labels(graph, nodes):
    return frozenset(graph.nodes[node]["label"] for node in nodes)


def test_the_arrows_of_each_rule_give_its_sides(tmp_path):
    document = awkward.mined(minconf=0.1, max_consequent=2)
    graph = graph_of(document, tmp_path)
    counts = {
        (labels(graph, graph.predecessors(node)), labels(graph, graph.successors(node))): about["count"]
        for node, about in graph.nodes(data=True)
        if about["kind"] == "rule"
    }
    assert counts == awkward.rule_counts(document)
    assert len(graph) == len(counts) + len({*awkward.ITEMS, "milk", "tea"})
    assert graph.nodes["rule1"]["confidence"] == document.rules["confidence"][0]


def test_itemsets(tmp_path):
    document = awkward.mined()
    graph = graph_of(document, tmp_path, queries=True)
    found = {labels(graph, graph.predecessors(node)): count for node, count in graph.nodes(data="count") if count}
    assert found == {frozenset(items): count for items, count in document.queries.select("items", "count").rows()}


def test_measures_keep_apart_from_the_attributes_of_a_node(tmp_path):
    figures = {"support": [0.25], "confidence": [1.0], "lift": [2.0], "label": [3.5], "size": [2.0], "a<b": [1.0]}
    rule = graph_of(pl.DataFrame({"antecedent": [["a"]], "consequent": [["b"]], **figures}), tmp_path).nodes["rule1"]
    assert (rule["label"], rule["measure:label"], rule["measure:size"], rule["a<b"]) == ("a => b", 3.5, 2, 1)


def test_an_infinite_conviction(tmp_path):
    frame = xrm.to_mlxtend(awkward.mined())
    assert math.inf in dict(graph_of(frame, tmp_path).nodes(data="conviction")).values()


def test_first_order_rules_and_no_rules(tmp_path):
    document = xrm.read(EXAMPLES / "professors.xrm")
    graph = graph_of(document, tmp_path)
    assert labels(graph, graph.successors("rule1")) == set(document.rules["consequent"][0])
    assert len(graph_of(xrm.mine("apriori", awkward.BASKETS, minsup=1.0), tmp_path)) == 0
