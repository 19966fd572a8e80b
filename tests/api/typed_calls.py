"""Calls for mypy to judge, and never to be run. Under --strict, a `type: ignore` on a right call is itself an error."""

from pathlib import Path
from typing import Annotated, assert_type

import miners as xrm_miners  # In a checkout, mypy knows the package by its folder's name.
import xrm
from miners import Adaptive, Apriori, Episodes, Relational, Windowed
from xrm.plugin import BasketOptions, Miner, Option


def right_calls(doc: xrm.Document, path: Path) -> None:
    xrm.read(path, "spmf", size=9)
    xrm.validate(path, format="weka", arff="data.arff")
    xrm.convert(path, "rules.pmml", to="pmml", precision=3)
    xrm.filter(doc, has="milk", lacks=["tea", "jam"], where="lift > 2", significant="1%", top=3)
    xrm.read_baskets(path, layout="long", id=["a", "b"], item="c", header=True)
    xrm.read_baskets(path, layout="table", ignore="pid", cuts={"age": [18, 65], "size": 2.5}, bins=2)
    xrm.read_table(path, separator=";")
    xrm.verify(doc, path, tolerance="1%", id=1)
    xrm.recount(doc, path, layout="onehot")
    xrm.count("text", path, encoding="latin-1")
    xrm.explain(doc, 1, path, fold_case=True)
    xrm.apply(doc, path, top=1, by="lift")
    xrm.apply(doc, path, backtest=True, holdout="20%")
    xrm.apply(doc, path, responses=True)
    xrm.add_rule(doc, ["bread"], ["milk"], count=4, confidence=0.8, measures={"zest": 1.5})
    xrm.add_query(doc, ["bread"], count=9)
    xrm.remove(doc, rules=[1], queries=["q1"])
    xrm_miners.itemsets(path, min_count=2, minsup="5%")
    xrm.mine("apriori", path, minsup="5%")
    xrm.mine(Apriori(minsup="5%", minconf=0.8, consequent_has="milk", id=["a", "b"], cuts={"age": [18]}), path)
    xrm.mine(Adaptive(point=["10:50%", "1000:5%"], floor="1%"), path)
    xrm.mine(Adaptive(curve=(0.4, 0.2, 0.2)), path)
    xrm.mine(Episodes(cuts={"cpu": 50}, forecast=True, holdout="20%"), path)
    xrm.mine(Relational(referential="r(x) :- Cust(cid: x)", minsup="25%"), path)
    xrm.mine(Windowed(positive="failed", window=4, min_positives="80%"), path)


def fields_are_read_as_they_are_kept(miner: Apriori) -> None:
    assert_type(miner.minsup, float | None)
    assert_type(miner.minconf, float)
    assert_type(miner.id, tuple[str, ...])


class Own(BasketOptions, Miner):
    top: Annotated[int, Option("How many.")] = 10


class AsTheFirstManualHadIt(xrm.BasketOptions, xrm.Miner):
    words: Annotated[tuple[str, ...], xrm.Option("Which.")] = ()


def wrong_calls(doc: xrm.Document, path: Path) -> None:
    xrm.filter(doc, topp=3)  # type: ignore[call-arg]
    xrm.filter(doc, top="three")  # type: ignore[arg-type]
    xrm.read_baskets(path, layuot="long")  # type: ignore[call-arg]
    xrm.read_baskets(path, layout="wide")  # type: ignore[arg-type]
    xrm.read(path, sise=9)  # type: ignore[call-arg]
    xrm.validate(path, sise=9)  # type: ignore[call-arg]
    xrm.convert(path, path, too="pmml")  # type: ignore[call-arg]
    xrm.verify(doc, path, tolerence=0.1)  # type: ignore[call-arg]
    xrm.recount(doc, path, layuot="long")  # type: ignore[call-arg]
    xrm.count("text", path, layuot="long")  # type: ignore[call-arg]
    xrm.explain(doc, 1, path, layuot="long")  # type: ignore[call-arg]
    xrm.apply(doc, path, topp=1)  # type: ignore[call-arg]
    xrm.read_table(path, seperator=";")  # type: ignore[call-arg]
    xrm.add_rule(doc, ["a"], ["b"], confidense=0.5)  # type: ignore[call-arg]
    xrm_miners.itemsets(path, min_cont=2)  # type: ignore[call-arg]
    xrm.mine(Apriori(), path, min_count=2)  # type: ignore[call-overload]
    Apriori(min_cont=2)  # type: ignore[call-arg]
    Apriori(target="open")  # type: ignore[arg-type]
    Apriori(minsup=[0.1])  # type: ignore[arg-type]
    Relational()  # type: ignore[call-arg]
    Own(top="ten")  # type: ignore[arg-type]
