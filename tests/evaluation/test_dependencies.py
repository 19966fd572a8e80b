"""FDs, keys and inclusions against their definitions, worked out by brute force."""

import math
from dataclasses import replace
from itertools import combinations, product
from random import Random

import polars as pl
import pytest

import xrm
from xrm.plugin import AllowedError, Dependency, Inclusion, Key

SCHEMA = dict.fromkeys("abc", pl.String)
CLAIMS = [
    Dependency("", "T", ("a",), ("b",)),
    Dependency("", "T", (), ("c",)),
    Dependency("", "T", ("a",), ("c", "b")),
    Key("", "T", ("a", "b")),
    Key("", "T", ("c",)),
    Inclusion("", "T", ("a", "b"), "U", ("c", "a")),
    Inclusion("", "T", ("a", "a"), "U", ("b", "c")),
]


def errors(claim, rows, targets):
    def values(row, attributes):
        return [row[name] for name in attributes]

    def agree(ours, theirs):
        return ours == theirs and (claim.missing == "equal" or None not in ours)

    def share(part, whole):
        return part / whole if whole else 0.0

    if claim.missing is None:
        rows = [row for row in rows if None not in values(row, claim.attributes)]
    if isinstance(claim, Inclusion):
        tuples = [values(row, claim.attributes) for row in rows]
        distinct = [each for at, each in enumerate(tuples) if not any(agree(each, other) for other in tuples[:at])]

        def strays(among):
            return sum(not any(agree(each, values(row, claim.target_attributes)) for row in targets) for each in among)

        return {"g3": share(strays(tuples), len(tuples)), "values": share(strays(distinct), len(distinct))}

    def clash(first, second):
        if isinstance(claim, Key):
            return agree(values(first, claim.attributes), values(second, claim.attributes))
        sides = [agree(values(first, side), values(second, side)) for side in (claim.determinants, claim.dependents)]
        return sides == [True, False]

    subsets = (subset for size in range(len(rows) + 1) for subset in combinations(rows, size))
    most_kept = max(len(subset) for subset in subsets if not any(clash(*pair) for pair in combinations(subset, 2)))
    pairs = [clash(*pair) for pair in combinations(rows, 2)]
    return {"g3": share(len(rows) - most_kept, len(rows)), "g1": share(sum(pairs), len(pairs))}


@pytest.mark.parametrize("seed", range(5))
def test_a_claim_holds_at_its_true_error_and_fails_just_below(seed):
    random = Random(seed)
    tables = {name: [{each: random.choice(["x", "x", "y", None]) for each in "abc"} for _ in range(7)] for name in "TU"}
    tables = {name: [row for row in rows if any(row.values())] for name, rows in tables.items()}  # blank is no row
    variants = {}
    for claim, missing in product(CLAIMS, [None, "equal", "distinct"]):
        claim = replace(claim, missing=missing)
        for measure, error in errors(claim, tables["T"], tables["U"]).items():
            variants[claim] = error > 0
            variants[replace(claim, error=AllowedError(error, measure))] = False
            variants[replace(claim, error=AllowedError(math.nextafter(error, 0), measure))] = error > 0
    named = {replace(claim, id=f"claim{number}"): fails for number, (claim, fails) in enumerate(variants.items())}
    kinds = {"dependencies": Dependency, "keys": Key, "inclusions": Inclusion}
    document = replace(
        xrm.parse("table T(a, b, c)\ntable U(a, b, c)"),
        **{field: [claim for claim in named if isinstance(claim, kind)] for field, kind in kinds.items()},
    )
    problems = xrm.verify(document, {name: pl.DataFrame(rows, SCHEMA) for name, rows in tables.items()})
    assert {problem.code for problem in problems} == {"violated-dependency"}
    assert {problem.message.split("'")[1] for problem in problems} == {each.id for each in named if named[each]}


def test_the_message_shows_rows_that_break_the_claim(tmp_path):
    (tmp_path / "Cust.csv").write_text("cid,city\nann,Tours\nbob,\nann,Tours\ncy,Blois\n")
    (tmp_path / "Sale.csv").write_text("cid,pid\nann,tea\ndee,jam\n")
    text = "table Cust(cid, city)\ntable Sale(cid, pid)\nkey Cust(cid) within 10% g3\ninclusion Sale(cid) in Cust(cid)"
    assert [problem.message for problem in xrm.verify(xrm.parse(text), tmp_path)] == [
        "'key1' fails with a g3 error of 0.25 (1 of 4 rows), above the allowed 0.1: "
        "cid = 'ann' in Cust(ann, Tours); cid = 'ann' in Cust(ann, Tours)",
        "'inclusion1' fails for 1 row that 'Cust' does not have: cid = 'dee' in Sale(dee, jam)",
    ]


def test_a_claim_about_a_table_that_is_not_there_is_not_a_match():
    document = xrm.parse("table T(a)\ntable U(a)\ninclusion T(a) in U(a)\nkey U(a)")
    assert [problem.code for problem in xrm.verify(document, {"T": pl.DataFrame({"a": ["x"]})})] == [
        "not-recounted"
    ] * 2


def test_a_view_and_the_facts_have_each_row_once():
    text = "table V(a)\ntable T(a, b)\nV(x) :- T(x, _)\nkey V(a)\nkey T(a, b)\nkey broken: T(a)\n"
    facts = 'fact T("x", "p")\nfact T("x", "p")\nfact T("x", "q")'
    assert [problem.message[:8] for problem in xrm.verify(xrm.parse(text + facts))] == ["'broken'"]
