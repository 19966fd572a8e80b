"""Documents that are true merge into one that is true, or the merge is refused."""

import random
from dataclasses import replace

import polars as pl
import pytest

import xrm

QUERIES = ["Q(x)", "not Q(x)", "v(x)", "Q(x) and v(x)"]
VIEWS = ["P(x) and Q(x)", "P(x) and not Q(x)"]
CONSTRAINTS = ["forall x: Q(x) -> P(x)", "forall x: P(x) -> Q(x)", 'P("c")']


def on_its_facts(dice, rows):
    """Count a random text on these rows, stated as facts. The text claims only what holds."""
    lines = [f'fact {table}("{value}")' for table, values in rows.items() for value in values]
    lines += ["view r(x) :- P(x)", f"view v(x) :- {dice.choice(VIEWS)}", "over r"]
    lines += [f"query {query}" for query in dice.sample(QUERIES, 2)]
    holds = [set(rows["Q"]) <= set(rows["P"]), set(rows["P"]) <= set(rows["Q"]), "c" in rows["P"]]
    lines += [f"constraint {text}" for text, is_true in zip(CONSTRAINTS, holds, strict=True) if is_true]
    return xrm.count("\n".join(lines))


@pytest.mark.parametrize("seed", range(6))
def test_documents_on_their_own_facts(seed):
    dice = random.Random(seed)
    rows, other_rows = ({table: dice.sample("abc", 2) for table in "PQ"} for _ in range(2))
    first = on_its_facts(dice, rows)
    second = on_its_facts(dice, rows if seed % 2 else other_rows)
    for same_data in False, True:
        try:
            merged = xrm.merge(first, second, same_data=same_data)
        except xrm.InputError:
            assert set(first.facts) != set(second.facts)
        else:
            assert xrm.verify(merged) == []


def rounded(document, decimals):
    ratios = pl.col("^(support|confidence|lift)$").round(decimals)
    return replace(
        document,
        referentials=[replace(each, precision=decimals) for each in document.referentials],
        query_table=document.query_table.with_columns(ratios, count=None),
        rule_table=document.rule_table.with_columns(ratios, count=None),
    )


@pytest.mark.parametrize("seed", range(12))
def test_runs_on_one_table(seed, file):
    dice = random.Random(seed)
    rows = "".join(f"{dice.randrange(9)},{dice.choice('aAb')},{dice.choice('xy')}\n" for _ in range(23))
    data = file("n,p,q\n" + rows, "table.csv")

    def run():
        reading = dice.choice([{}, {}, {}, {"fold_case": True}, {"ignore": ["q"]}, {"cuts": ["n=3"]}])
        thresholds = {"minsup": dice.choice([0.1, 0.2]), "minconf": dice.choice([0.3, 0.6])}
        document = xrm.mine("apriori", data, layout="table", **thresholds, **reading)
        if dice.random() < 0.3:
            document = replace(document, minsups=())
        return rounded(document, dice.choice([2, 3])) if dice.random() < 0.5 else document

    assert xrm.verify(xrm.merge(run(), run(), run(), same_data=seed % 2 == 0), data) == []


def test_facts_that_are_the_data_are_not_pooled():
    text = 'fact P("{}")\nfact Q("{}")\nview r(x) :- P(x)\nquery Q(x)'
    first = xrm.count(text.format("a", "a"))
    second = xrm.count(text.format("b", "c"))
    for same_data in False, True:
        with pytest.raises(xrm.InputError, match="are its data"):
            xrm.merge(first, second, same_data=same_data)


@pytest.mark.parametrize("claim", ["fd P(a -> b)", "constraint forall x: r(x) -> x < 2", 'fact P("1", "1")'])
def test_a_claim_is_not_moved_to_other_data(file, claim):
    text = "view r(x) :- P(x, _)\nquery P(x, x)\n"
    one = file("a,b\n1,1\n", "one/P.csv").parent
    other = file("a,b\n2,2\n2,3\n", "other/P.csv").parent
    claiming = xrm.count(text + claim, one)
    with pytest.raises(xrm.InputError, match=r"input 2 states the .*, and input 1 does not.*same_data=True"):
        xrm.merge(xrm.count(text, other), claiming)
    merged = xrm.merge(xrm.count(text, one), claiming)
    assert xrm.diff(merged, claiming).is_empty()


def test_tables_that_changed_places_are_other_data(file):
    def counted(folder, p, q):
        file(f"a\n{p}\n", f"{folder}/P.csv")
        return xrm.count("view r(x) :- P(x)\nquery Q(x)", file(f"a\n{q}\n", f"{folder}/Q.csv").parent)

    assert len(xrm.merge(counted("one", 1, 2), counted("other", 2, 1)).referentials) == 2


def test_maximal_is_dropped_where_thresholds_are_unknown():
    baskets = [["a", "b"], ["a"]]
    high, low = (replace(xrm.mine("apriori", baskets, min_count=n), minsups=()) for n in (2, 1))
    high = replace(high, query_table=high.query_table.with_columns(maximal=True))
    assert xrm.merge(high, low, same_data=True).query_table["maximal"].is_null().all()
    assert xrm.merge(high, low).query_table["maximal"].sum() == 1


def test_a_view_gives_way_to_a_table_of_its_name():
    merged = xrm.merge(xrm.parse("view v(x) :- P(x)\nquery P(x)"), xrm.parse("over (x)\nquery v(x)"))
    assert [view.symbol for view in merged.views] == ["v_2"]
