"""`diff` sees all that has meaning, and nothing of how it is spelt."""

from dataclasses import fields, replace

import polars as pl
import pytest

import xrm
from xrm.analysis.claims import BOUNDS, DATA_CLAIMS

BASE = "table P(a, b, c)\nview r(x) :- P(x, _, _)\nover r\nquery P(x, x, _)\n"
CHEAP = "constraint cheap: forall n: P(_, _, n) -> n < {}"
BASKETS = [["a", "b"]] * 3 + [["a"]] * 2 + [["b", "c"]] * 2


def changes(before, after, **options):
    return xrm.diff(before, after, **options).select("kind", "change").rows()


def parsed(more):
    return xrm.parse(BASE + more)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (CHEAP.format(100), CHEAP.format(5000), [("constraint", "changed")]),
        (CHEAP.format(2**53), CHEAP.format(2**53 + 1), [("constraint", "changed")]),
        (CHEAP.format(100), "", [("constraint", "removed")]),
        ("constraint k: exists x: r(x)", "constraint k: not exists x: r(x)", [("constraint", "changed")]),
        (
            "constraint k: forall x: r(x) -> exists y: P(x, y, y)",
            "constraint k: exists y: forall x: r(x) -> P(x, y, y)",
            [("constraint", "changed")],
        ),
        ("fd one: P(a -> b)", "", [("FD", "removed")]),
        ("fd one: P(a -> b)", "fd one: P(b -> a)", [("FD", "changed")]),
        ('fact P("1", "2", "3")', 'fact P("1", "2", "4")', [("fact", "removed"), ("fact", "added")]),
        ("", "view v(x) :- P(_, x, _)", [("view", "added")]),
        ("view v(x) :- P(_, _, x)", "view v(x) :- P(_, x, _)", [("view", "changed")]),
        (
            "view v(x) :- P(_, _, x)\nquery v(x)",
            "view v(x) :- P(_, x, _)\nquery v(x)",
            [("view", "changed"), ("query", "removed"), ("query", "added")],
        ),
        ("minsup 0.1", "minsup 0.2", [("threshold", "changed")]),
        ("minconf 0.1", "", [("threshold", "removed")]),
        ("", "over (x, y)", [("referential", "added")]),
        (CHEAP.format(100), "constraint other: forall k: P(_, _, k) -> 100.0 > k", []),
        ("fd one: P(a -> b, c)", "fd two: P(a -> c)\nfd three: P(a -> b)", []),
        ('fact P("1", "2", "3")', 'fact P(c: "3", a: "1", b: "2")', []),
        ("view v(x) :- P(y, x, y)", "view w(k) :- P(z, k, z)", []),
        ("minsup 0", "", []),
    ],
)
def test_declarations_are_compared_by_meaning(before, after, expected):
    assert changes(parsed(before), parsed(after)) == expected


def test_a_table_is_known_by_its_attributes_in_any_order():
    first = xrm.parse("table P(a, b)\nover (x)\nquery P(x, 1)")
    assert changes(first, xrm.parse("table P(b, a)\nover (x)\nquery P(1, x)")) == []
    assert changes(first, xrm.parse("table P(b, a)\nover (x)\nquery P(x, 1)")) != []
    assert changes(first, xrm.parse("table P(a, c)\nover (x)\nquery P(x, 1)")) == [("table", "changed")]


@pytest.mark.parametrize("flag", ["closed", "maximal"])
@pytest.mark.parametrize("other", [False, None])
def test_no_rounding_or_tolerance_hides_a_flag(flag, other):
    def flagged(value):
        document = parsed("")
        rough = [replace(each, precision=0) for each in document.referentials]
        table = document.query_table.with_columns(pl.lit(value).alias(flag), support=0.5)
        return replace(document, referentials=rough, query_table=table)

    assert xrm.diff(flagged(True), flagged(other), tolerance=1)["figure"].to_list() == [flag]


@pytest.mark.parametrize("ending", [".pmml", ".csv", ".jsonl"])
@pytest.mark.parametrize("thresholds", [{}, {"minsups": (), "minconfs": ()}])
def test_what_a_format_cannot_hold_is_no_difference(tmp_path, ending, thresholds):
    document = replace(xrm.mine("apriori", BASKETS, minsup=0.2, minconf=0.4), **thresholds)
    is_antecedent = pl.int_range(pl.len()).is_in(document.antecedents.tolist())
    flagged = document.query_table.with_columns(maximal=pl.when(is_antecedent).then(False))
    document = replace(document, query_table=flagged)
    document.write(tmp_path / f"rules{ending}")
    assert changes(document, tmp_path / f"rules{ending}") == []


def test_a_threshold_that_another_format_states_is_compared(tmp_path):
    xrm.mine("apriori", BASKETS, minsup=0.2).write(tmp_path / "rules.pmml")
    assert changes(xrm.mine("apriori", BASKETS, minsup=0.25), tmp_path / "rules.pmml") == [("threshold", "changed")]


def test_the_order_of_referentials_does_not_matter():
    first = xrm.mine("apriori", BASKETS, minsup=0.2)
    second = xrm.mine("apriori", [["d"]] * len(BASKETS), minsup=0.2)
    assert changes(xrm.merge(first, second), xrm.merge(second, first)) == []


def test_the_command_lists_claims(cli, tmp_path):
    parsed(CHEAP.format(100) + "\nfd one: P(a -> b)").write(tmp_path / "a.xrm")
    parsed(CHEAP.format(5000)).write(tmp_path / "b.xrm")
    ran = cli("diff", tmp_path / "a.xrm", tmp_path / "b.xrm")
    assert ran.status == 1
    assert "- FD one: P(a -> b)\n~ constraint cheap: " in ran.out
    assert ran.out.endswith("1 FD removed, 1 constraint changed\n")


def test_the_command_lists_a_flag_that_is_gone(cli, tmp_path):
    plain = parsed("")
    plain.write(tmp_path / "b.xrm")
    replace(plain, query_table=plain.query_table.with_columns(closed=True)).write(tmp_path / "a.xrm")
    assert ": closed 1 -> unstated\n" in cli("diff", tmp_path / "a.xrm", tmp_path / "b.xrm").out


def test_a_chain_of_views_is_longer_than_the_stack():
    chain = "".join(f"view v{n + 1}(x) :- v{n}(x)\n" for n in range(400))
    first, second = (xrm.parse(f"view v0(x) :- {table}(x)\n{chain}over v400\nquery P(x)") for table in "PQ")
    assert changes(first, xrm.merge(first, first, same_data=True)) == []
    assert changes(first, second) == [("view", "changed"), ("referential", "changed")]


def test_every_field_of_a_document_is_known_to_diff_and_merge():
    """A new field that claims something needs its kind in xrm/analysis/claims.py."""
    claims = {kind.field for kind in (*DATA_CLAIMS, *BOUNDS)}
    results = {"predicates", "atoms", "views", "referentials", "query_table", "rule_table", "query_formulas"}
    claim_nothing = {"provenance", "attributes", "loose_formulas", "loose_queries", "extensions"}
    of_referentials = {"completeness", "decision_lists", "weighted_models"}
    assert {each.name for each in fields(xrm.Document)} == claims | of_referentials | results | claim_nothing
