"""Deep or wide formulas, long chains of views and many referentials get their result, or a clear refusal."""

from dataclasses import replace

import polars as pl
import pytest

import xrm
from xrm.base.limits import MAX_VIEW_DEPTH
from xrm.sql.engine import Engine

BASKETS = [["tea", "jam"], ["jam"], ["ham"]]
OVER_BASKETS = "r(t) :- transaction(t)\n"


@pytest.fixture
def statements(monkeypatch):
    """Every statement that an engine executes."""
    seen = []
    execute = Engine.execute
    monkeypatch.setattr(Engine, "execute", lambda engine, sql: (seen.append(sql), execute(engine, sql)))
    return seen


def counts(text):
    return xrm.count(OVER_BASKETS + text, BASKETS).query_table["count"].to_list()


def test_nested_implications_run_as_small_statements(statements):
    """DuckDB's memory grows with the joins of one statement, by megabytes for each."""
    assert counts("query " + '(item(t, "jam") -> ' * 190 + 'item(t, "tea")' + ")" * 190) == [2]
    assert max(sql.count("SELECT DISTINCT") for sql in statements) <= 32


def test_a_long_view_is_stored_in_pieces():
    absent = ", ".join(f'not item(t, "i{n}")' for n in range(15))
    assert counts(f'v(t) :- item(t, "jam"), {absent}, not item(t, "tea")\nover r\nquery v(t)') == [1]


def test_many_constants_are_not_carried_through_every_step(statements):
    absent = ", ".join(f'not item(t, "i{n}")' for n in range(40))
    queries = [f'query false or item(t, "{item}"), {absent}, y = "tea", not item(t, y)' for item in ("jam", "tea")]
    assert counts("\n".join(queries)) == [1, 0]
    assert sum(sql.count(" AS v") for sql in statements) < 5 * 40


def test_too_many_variables_at_once_are_refused():
    atoms = ", ".join(f"item(t, y{n})" for n in range(250))
    total = ", ".join(f"y{n} < 0" for n in range(250)).replace(",", " or")
    with pytest.raises(xrm.InputError, match="joins too many variables"):
        counts(f"query {atoms}, ({total})")


def chain_of_views(length):
    views = "".join(f"v{n + 1}(t) :- v{n}(t)\n" for n in range(1, length))
    return f'v1(t) :- item(t, "jam")\n{views}over r\nquery v{length}(t)'


def test_a_chain_of_views_has_a_limit():
    assert counts(chain_of_views(5)) == [2]
    with pytest.raises(xrm.InputError, match=f"chain of over {MAX_VIEW_DEPTH} views"):
        counts(chain_of_views(MAX_VIEW_DEPTH + 1))


def test_referentials_that_count_alike_share_their_statements(statements):
    data = {"P": pl.DataFrame({"x": [1, 2, 3]})}
    one = xrm.count("r(x) :- P(x)\nquery x > 1", data)
    for_one = len(statements)
    referentials = [replace(one.referentials[0], id=f"r{n}") for n in range(300)]
    queries = pl.concat([one.query_table] * 300).drop("id").with_columns(referential=pl.int_range(300))
    referentials[7] = replace(referentials[7], size=4)
    many = replace(one, referentials=referentials, query_table=queries.drop("support"))
    assert [problem.xpath for problem in xrm.verify(many, data)] == ["/XRM/Referential[8]/@size"]
    assert len(statements) == 2 * for_one
