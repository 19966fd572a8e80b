"""A value has one text, whichever container holds the value and whether or not another cell is empty."""

import json
import random
import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import xrm
from tests.samples.workbooks import to_workbook


def a_date(draw):
    value = date(1950, 1, 1) + timedelta(draw.randrange(40_000))
    return value, value.isoformat()


def a_time(draw):
    clock = f"{draw.randrange(24):02}:{draw.randrange(60):02}"
    seconds, microseconds, ending = draw.choice([(0, 0, ""), (10, 0, ":10"), (0, 250_000, ":00.25")])
    return time.fromisoformat(clock).replace(second=seconds, microsecond=microseconds), clock + ending


def a_datetime(draw):
    day = a_date(draw)[1]
    text = day + draw.choice(["", " 09:30:00", " 00:00:10", " 23:59:59.5"])
    return datetime.fromisoformat(text), text


def an_instant(draw):
    text = f"{a_date(draw)[1]} {draw.choice(['00:00:00', '23:30:00.5'])}+00:00"
    return datetime.fromisoformat(text).astimezone(timezone(timedelta(hours=2))), text


def a_duration(draw):
    hours = draw.randrange(100)
    return timedelta(hours=hours, minutes=5), f"{hours:02}:05"


def a_boolean(draw):
    return draw.choice([(True, "true"), (False, "false")])


def an_integer(draw):
    value = draw.randrange(-(10 ** draw.randrange(1, 15)), 10**14)
    return value, str(value)


def a_float(draw):
    digit = draw.randrange(1, 10)
    spellings = ["#", "-#00", "#.25", "0.#", "0.000#", "-0.0000#5", "#e-6", "#.2345e-8", "#" + "0" * 17, "#.5e+30"]
    text = draw.choice(spellings).replace("#", str(digit))
    return float(text), text


def a_decimal(draw):
    text = draw.choice(["#", "#00", "#.5", "-#.25", "0.00#"]).replace("#", str(draw.randrange(1, 10)))
    return Decimal(text).quantize(Decimal("0.001")), text


def a_code(draw):
    text = draw.choice(["007", "1.10", "12e3", "tea", "1.2.0"])
    return text, text


KINDS = {
    "date": (a_date, pl.Date),
    "time": (a_time, pl.Time),
    "datetime": (a_datetime, pl.Datetime),
    "instant": (an_instant, pl.Datetime("us", "Europe/Helsinki")),
    "duration": (a_duration, pl.Duration),
    "boolean": (a_boolean, pl.Boolean),
    "integer": (an_integer, pl.Int64),
    "float": (a_float, pl.Float64),
    "float32": (a_float, pl.Float32),
    "decimal": (a_decimal, pl.Decimal(10, 3)),
    "code": (a_code, pl.String),
}
ROWS = 24


def drawn(seed, has_gaps):
    """A typed frame, and the text of each of its cells. The texts come from the generators, and not from xrm."""
    draw = random.Random(seed)
    columns = [pl.Series("id", [f"r{row}" for row in range(ROWS)])]
    texts = {"id": columns[0].to_list()}
    for name, (generate, dtype) in KINDS.items():
        cells = [generate(draw) for _ in range(ROWS)]
        if has_gaps:
            cells[draw.randrange(ROWS)] = (None, None)
        columns.append(pl.Series(name, [value for value, _ in cells], dtype))
        texts[name] = [text for _, text in cells]
    return pl.DataFrame(columns), pl.DataFrame(texts)


def records(frame):
    rows = frame.to_dicts()
    return [row | {"float32": np.float32(row["float32"] or "nan")} for row in rows] if "float32" in frame else rows


def to_duckdb(frame, path):
    with duckdb.connect(path) as connection:
        connection.register("frame", frame.to_arrow())
        connection.execute("CREATE TABLE T AS FROM frame")


def to_sqlite(frame, path):
    def stored(cell):
        if isinstance(cell, Decimal):
            return float(cell)
        return cell.isoformat() if isinstance(cell, date | time) else cell

    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE T ({', '.join(frame.columns)})")
        rows = [list(map(stored, row)) for row in frame.rows()]
        connection.executemany(f"INSERT INTO T VALUES ({', '.join('?' * frame.width)})", rows)


# Each container with the kinds that it has no way to hold.
OBJECTS = {
    "polars": (lambda frame: frame, []),
    "Arrow": (lambda frame: pa.table(frame), []),
    "pandas": (lambda frame: frame.to_pandas(), []),
    "pandas objects": (lambda frame: pd.DataFrame(records(frame), dtype=object), []),
    "records": (records, []),
}
NOT_IN_JSON = ["date", "time", "datetime", "instant", "duration", "float32", "decimal"]
TYPED_FILES = {
    "Parquet": (pl.DataFrame.write_parquet, []),
    "xlsx": (to_workbook, ["instant", "float32"]),
    "JSON": (lambda frame, path: path.write_text(json.dumps(frame.to_dicts())), NOT_IN_JSON),
    "JSON Lines": (pl.DataFrame.write_ndjson, NOT_IN_JSON),
}
TEXT_FILES = {
    "polars' CSV": (pl.DataFrame.write_csv, ["duration", "decimal"]),
    "pandas' CSV": (lambda frame, path: frame.to_pandas().to_csv(path, index=False), ["duration", "decimal"]),
}
DATABASES = {"DuckDB": (to_duckdb, []), "SQLite": (to_sqlite, ["duration", "float32", "boolean"])}
CONTAINERS = OBJECTS | TYPED_FILES | TEXT_FILES | DATABASES


def held_by(container, seed, has_gaps, folder):
    put, lacking = CONTAINERS[container]
    frame, texts = (each.drop(lacking) for each in drawn(seed, has_gaps))
    if container in OBJECTS:
        return put(frame), texts
    put(frame, folder / "T")
    return folder / "T", texts


def items_of(texts):
    return [sorted(f"{name}={text}" for name, text in row.items() if text) for row in texts.to_dicts()]


def table_options(texts):
    return {"layout": "table", "column": texts.columns, "cuts": [f"{name}=" for name in texts.columns]}


with_and_without_gaps = pytest.mark.parametrize(("seed", "has_gaps"), [(1, False), (2, True)])


@with_and_without_gaps
@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_relation(container, seed, has_gaps, tmp_path):
    data, texts = held_by(container, seed, has_gaps, tmp_path)
    if container in DATABASES:
        found = xrm.plugin.Database(data, "r(x) :- T(id: x)", xrm.plugin.FileOptions()).table("T")
    else:
        table = xrm.read_table(data, header=True)
        found = pl.DataFrame({name: table.column(position) for position, name in enumerate(table.names)})
    assert found.to_dict(as_series=False) == texts.to_dict(as_series=False)


@with_and_without_gaps
@pytest.mark.parametrize("container", OBJECTS | TYPED_FILES)
def test_every_typed_container_gives_the_same_items(container, seed, has_gaps, tmp_path):
    data, texts = held_by(container, seed, has_gaps, tmp_path)
    assert xrm.read_baskets(data, **table_options(texts)).lists.to_list() == items_of(texts)


@pytest.mark.parametrize("container", TEXT_FILES)
def test_rules_from_a_csv_file_and_from_a_frame_verify_on_each_other(container, tmp_path):
    path, texts = held_by(container, 3, True, tmp_path)
    frame = drawn(3, True)[0].select(texts.columns)
    for mined_on, verified_on in (path, frame), (frame, path):
        document = xrm.mine("apriori", mined_on, min_count=1, max_length=1, **table_options(texts))
        assert xrm.verify(document, verified_on) == []


@pytest.mark.parametrize("name", [name for name in KINDS if name != "boolean"])
def test_lists_give_the_same_items(name):
    frame, texts = drawn(4, True)
    expected = [sorted(set(texts[name].drop_nulls()))]
    assert xrm.read_baskets(frame.select(pl.col(name).implode())).lists.to_list() == expected
    assert xrm.read_baskets([[row[name] for row in records(frame)]]).lists.to_list() == expected


@pytest.mark.parametrize("container", ["DuckDB", *TEXT_FILES])
def test_the_sql_of_an_explanation_reads_cells_as_xrm_does(container, tmp_path):
    path, texts = held_by(container, 5, False, tmp_path)
    data = path if container == "DuckDB" else {"T": path}
    variables = ", ".join(f"v{position}" for position in range(texts.width))
    document = xrm.count(f"r({variables}) :- T({variables})\ntrue => T({variables})", data)
    sql = xrm.explain(document, 1, data).sql
    with duckdb.connect(path if container == "DuckDB" else ":memory:") as connection:
        if container != "DuckDB":
            connection.execute("CREATE TABLE T AS FROM read_csv(?, all_varchar = true)", [str(path)])
        assert {row[:-1] for row in connection.sql(sql).fetchall()} == set(texts.rows())


def test_a_float32_falls_on_the_same_side_of_a_cut_as_its_text():
    frame = pl.DataFrame({"x": [0.7, 0.1]}, {"x": pl.Float32})
    found = xrm.read_baskets(frame, layout="table", cuts="x=0.7").lists.to_list()
    assert found == [["x=[0.7,inf)"], ["x=[-inf,0.7)"]]


@pytest.mark.parametrize("last", ["", "3.0"])
@pytest.mark.parametrize("bad", ["version\n1.0\n2.0\n", "version\n1\n2\n"])
def test_an_empty_cell_changes_no_join(last, bad, file):
    file(bad, "data/Bad.csv")
    folder = file(f"host,version\nh1,1.0\nh2,2.0\nh3,{last}\n", "data/Host.csv").parent
    text = 'r(x) :- Host(host: x)\nquery Host(x, v), Bad(v)\nquery Host(x, "1.0")\nquery Host(x, "1")'
    assert xrm.count(text, folder).query_table["count"].to_list() == [2, 1, 1]


def test_a_constraint_is_violated_beside_an_empty_cell(file):
    folder = file("version\n9.0\n", "data/Bad.csv").parent
    file("host,version\nh1,1.0\nh2,2.0\nh3,\n", "data/Host.csv")
    document = xrm.count("r(x) :- Host(host: x)\nconstraint not (exists x, v: Host(x, v) and Bad(v))", folder)
    assert xrm.verify(document, folder) == []
    file("version\n1.0\n", "data/Bad.csv")
    assert xrm.verify(document, folder) != []


def test_versions_and_triples_stay_text(file):
    versions = file("host,version\nh1,1.1\nh2,1.2\n", "data/Host.csv").parent
    assert xrm.count('r(x) :- Host(host: x)\nquery Host(x, "1.10")', versions).query_table["count"].to_list() == [0]
    triples = file("a\tsize\t1.0\nb\tsize\t1\nc\tnear\ta\n", "graph.tsv")
    text = 'r(x) :- size(x, y)\nquery size(x, "1.0")\nquery near(y, x)'
    assert xrm.count(text, triples).query_table["count"].to_list() == [1, 1]


@pytest.mark.parametrize(
    ("former", "value"),
    [
        ("2020-01-01 00:00:00", date(2020, 1, 1)),
        ("2020-01-01 09:30:00.500000", datetime(2020, 1, 1, 9, 30, 0, 500_000)),
        ("2020-01-01 01:00:00+01:00", datetime.fromisoformat("2020-01-01 00:00:00+00:00")),
        ("1899-12-31 09:30:00", time(9, 30)),
        ("09:30:00", time(9, 30)),
        ("1900-01-01 12:00:00", timedelta(1.5)),
        ("1d 12h", timedelta(1.5)),
        ("1 day", timedelta(1)),
        ("1 day, 12:00:00", timedelta(1.5)),
        ("0.333333333", 1 / 3),
        ("0.000000012", 1.23456789e-8),
        ("1e-05", 0.00001),
        ("1e+16", 1e16),
        ("3500000000000000210333675290624", 3.5e30),
        ("1.50", Decimal("1.50")),
    ],
)
def test_the_spellings_of_the_first_release_still_find_their_values(former, value):
    frame = pl.DataFrame({"id": ["a"], "x": [value]})
    options = {"layout": "table", "column": "x", "cuts": "x=", "min_count": 1}
    document = xrm.mine("apriori", frame.with_columns(x=pl.lit(former)), **options)
    assert xrm.verify(document, frame) == []
    counted = xrm.count(f'r(i) :- T(id: i)\nquery T(i, "{former}")', {"T": frame})
    assert counted.query_table["count"].to_list() == [1]


@pytest.mark.parametrize("word", ["\\N", "<NA>", "NULL", "None", "#N/A"])
def test_a_trace_knows_the_words_for_a_missing_value(word, file):
    rows = "".join(f"{load},{load % 3}\n" for load in range(12))
    marked, empty = (
        file(f"cpu,disk\n{rows}{cell},1\n{rows}", f"{name}.csv") for name, cell in [("a", word), ("b", "")]
    )
    first, second = (xrm.mine("episodes", path, min_count=4) for path in (marked, empty))
    assert first.queries.equals(second.queries)
