"""Jobs that run side by side on the private database."""

from contextlib import closing

import duckdb
import pytest

from xrm.sql.database import Database

ENDLESS = "SELECT count(*) FROM range(1000000000000000) t(n) WHERE n % 7 = 9"


def test_a_failed_job_stops_the_others(monkeypatch):
    monkeypatch.setenv("XRM_THREADS", "3")
    statements = ["SELECT count(*), error('failed') FROM range(3000000)", *[ENDLESS] * 5]
    jobs = [lambda connection, sql=sql: connection.execute(sql).fetchall() for sql in statements]
    with closing(Database()) as database:
        with pytest.raises(duckdb.Error, match="failed"):
            list(database.run_together(jobs))
        assert database.run(lambda connection: connection.sql("SELECT 1").fetchall()) == [(1,)]
