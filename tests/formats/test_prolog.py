"""Horn rules as Prolog clauses."""

import subprocess

import polars as pl

import xrm
from tests.conftest import EXAMPLES, need


def test_prolog(file, tmp_path):
    document = xrm.parse("""view r(x) :- Cust(x, _)\nover r\nrule buys(x, y) and kind(y, "it's\\n") => Vip(x)""")
    xrm.convert(document, tmp_path / "rules.pl")
    view, rule = (tmp_path / "rules.pl").read_text().splitlines()
    assert view.startswith("r(X) :- 'Cust'(X, ")
    assert rule == r"'Vip'(X) :- r(X), buys(X, Y), kind(Y, 'it\'s\xa\').  %"


def test_a_prolog_finds_the_individuals_that_were_counted(file, tmp_path):
    need("swipl")
    view, fact = "r(x) :- Cust(cid: x)", 'Cust(cid: x, job: "professor")'
    rules = xrm.mine(
        "relational", EXAMPLES / "shop", referential=view, min_count=2, minconf=0.1, consequent=fact, all_rules=True
    )
    rules.write(tmp_path / "rules.pl")
    rows = (
        (path.stem, row)
        for path in (EXAMPLES / "shop").iterdir()
        for row in pl.read_csv(path, infer_schema=False).rows()
    )
    view, *clauses = (tmp_path / "rules.pl").read_text().splitlines()
    program = [*(f"'{table}'{row!r}." for table, row in rows), view]
    program += [f"holds({n}, X) :-{clause.partition(':-')[2]}" for n, clause in enumerate(clauses)]
    goal = f"forall(between(0, {len(clauses) - 1}, N), (aggregate_all(count, distinct(X, holds(N, X)), C), writeln(C)))"
    done = subprocess.run(
        ["swipl", "-q", "-g", goal, "-t", "halt", file("\n".join(program), "all.pl")],
        capture_output=True,
        text=True,
        check=True,
    )
    assert (
        list(map(int, done.stdout.split()))
        == rules.query_table["count"].gather(rules.rule_table["antecedent"]).to_list()
    )
    assert len(clauses) > 20


def test_an_inequality_follows_the_goals_that_bind_its_terms(tmp_path):
    xrm.parse("over (x, y)\nrule x != y and child(x, z) and child(y, z) => sibling(x, y)").write(tmp_path / "rules.pl")
    assert (tmp_path / "rules.pl").read_text() == "sibling(X, Y) :- child(X, Z), child(Y, Z), X \\== Y.  %\n"
