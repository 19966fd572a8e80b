"""Reading files, frames and lists as sequences."""

import pandas as pd
import polars as pl
import pytest

import xrm
from xrm.plugin import SequenceOptions, read_sequences

STEPS = [[["a", "b"], ["c"]], [["c"], ["a"], ["a"]]]
LONG = "id,time,item\nx,1,a\ny,7,a\nx,2,c\ny,5,c\nx,1,b\ny,9,a\nx,1,b\n"


def steps_of(sequences):
    moments = sequences.events().group_by("id", "time", maintain_order=True).agg("item")
    return [moments.filter(id=id)["item"].to_list() for id in sequences.ids]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("a b -1 c -1 -2\nc -1 a -1 a -1 -2", {}),
        ("\ufeff# note\r\nb  a -1 c -1 -2 \r\n\r\nc -1\ta -1 a -1 -2\r\n", {}),
        ("@CONVERTED_FROM_TEXT\n@ITEM=1=a\n@ITEM=2=b\n@ITEM=3=c\n@ITEM=-1=|\n1 2 -1 3 -1 -2\n3 -1 1 -1 1 -1 -2\n", {}),
        ("<0> a b -1 <4> c -1 -2\n<1> c -1 <2> a -1 <9> a -1 -2\n", {}),
        ("1 10 2 a b\n1 20 1 c\n2 10 1 c\n2 15 1 a\n2 30 1 a\n", {}),
        (LONG, {}),
        (LONG.partition("\n")[2], {"header": False}),
        (LONG.replace(",", ";").replace(";1;", ";1,5;"), {}),
        (LONG.replace("id,time,item", "who,when,what"), {}),
        ("page,note,session,ts\na,,x,1\nb,,x,1\nc,,x,2\nc,,y,1\na,,y,2\na,,y,10\n", {}),
        ("id,date,item\nx,13/01/2024,a|b\nx,02/02/2024,c\ny,30/12/2023,c\ny,01/01/2024,a\ny,02/01/2024,a\n", {"split": "|"}),
        ("id,date,time,item\nx,2024-01-01,23:00,a b\nx,2024-01-02,01:00,c\ny,2024-01-01,9:00,c\ny,2024-01-01,10:00,a\ny,2024-01-01,11:00,a\n", {"split": "space"}),
        ("shop,user,item\n1,u,a+b\n2,u,c\n1,u,c\n2,u,a\n2,u,a\n", {"id": ["shop", "user"], "split": "+"}),
    ],
)  # fmt: skip
def test_each_kind_of_file_gives_the_same_steps(content, options, file):
    assert steps_of(read_sequences(file(content, "data.txt"), SequenceOptions(**options))) == STEPS


def test_frames_and_lists_give_the_same_steps(file, tmp_path):
    frame = pl.read_csv(LONG.encode())
    in_rows = pl.DataFrame({"sequence": STEPS})
    in_rows.write_parquet(tmp_path / "spark.parquet")
    by_moment = frame.group_by("id", "time", maintain_order=True).agg("item")
    mixed = [[{"a", "b"}, "c"], ("c", "a", ["a"])]
    records = frame.to_dicts()
    for data in STEPS, mixed, frame, pd.DataFrame(records), records, in_rows, tmp_path / "spark.parquet", by_moment:
        assert steps_of(read_sequences(data)) == STEPS


def test_lines_are_sequences_only_when_the_user_says_so(file):
    path = file("a b c\nb a\nc\n", "lines.txt")
    assert steps_of(read_sequences(path, SequenceOptions(lines=True))) == [
        [["a"], ["b"], ["c"]],
        [["b"], ["a"]],
        [["c"]],
    ]
    with pytest.raises(xrm.InputError, match="lines=True"):
        read_sequences(path)


def test_an_empty_sequence_counts(file):
    assert steps_of(read_sequences(file("1 -1 -2\n-2\n2 -1 -2\n", "data.txt"))) == [[["1"]], [], [["2"]]]
    assert steps_of(read_sequences(file("id,time,item\nx,1,a\ny,,\n", "data.csv"))) == [[["a"]], []]


def test_ids_that_look_alike_get_a_warning(file, caplog):
    assert len(read_sequences(file("id,time,item\nAnn,1,a\nANN,2,b\nAnn,3,b\n", "data.csv"))) == 2
    assert "count as two sequences" in caplog.text


def test_timed_events_are_one_stream(file):
    stream = read_sequences(file("1|1\n2 1|4\n3|4\n", "stream.txt"))
    assert stream.is_stream
    assert stream.events().drop("id").rows() == [(1, "1"), (4, "1"), (4, "2"), (4, "3")]


def test_a_stream_without_times_has_a_moment_on_each_line(file):
    stream = read_sequences(file("1\n\n2 1\n", "stream.txt"), SequenceOptions(lines=True), is_stream=True)
    assert stream.events().drop("id").rows() == [(1, "1"), (3, "1"), (3, "2")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 -1 -2\n1 -1 2 -1 -2\n1 -1 2", "line 3: '1 -1 2' does not end in -2"),
        ("1 -1 -2 2 -1 -2\n", "line 1: '-2' ends a sequence in mid-line"),
        ("1[4] -1 2[1] -1 -2\n", "utilities"),
        ("1 1 -3 2 -1 3 -1 -2\n", "dimensions"),
        ("<2> 1 -1 <1> 2 -1 -2\n", "'<1>' is not later"),
        ("<2> 1 -1 2 -1 -2\n", "has no time"),
        ("1|1\n2|2\n3|x\n", r"line 3: .* is not items, a \| and a time"),
        ("Events\n1|1\n2|2\n", "line 1: 'Events' is not items"),
        ("1|1\n2|2\n3|\uff13\n", "line 3"),
        ("id,time,item\nx,1,a\n,2,b\n", "line 3: 'id' is empty"),
        ("id,time,item\nx,1,a\nx,soon,b\n", "line 3: the time 'soon'"),
        ("id,time,item\nx,1,a\nx,,b\n", "line 3: the time ''"),
        ("id,date,item\nx,01/02/2024,a\nx,02/01/2024,b\n", "nothing tells the day from the month"),
        ("id,time,item\nx,1700000000000000001,a\nx,1700000000000000002,b\n", "too many digits"),
        ("user,session,time,item\nu,s,1,a\n", "which column tells the sequences apart"),
        ("id,who,time,item\n1,u,1,a\n2,u,2,b\n", "which column tells the sequences apart"),
        ("1 2 3\n2 1\n3 1 2\n", "lines=True"),
        ("id,price,size,item\nx,1,3,a\n", "which column says when"),
        ("id,price,item\nx,1,a\n", "which column says when"),
    ],
)
def test_bad_or_doubtful_data_is_refused(content, message, file):
    with pytest.raises(xrm.InputError, match=message):
        read_sequences(file(content, "data.txt"))


def test_recorded_columns_are_used_where_the_data_has_them(file):
    table = file("user,session,time,item\nu,1,1,a\nu,2,2,b\nv,3,1,a\nv,3,2,b\n", "log.csv")
    document = xrm.mine("sequences", table, id="user", min_count=2)
    assert xrm.verify(document, table) == []
    assert xrm.verify(document, table, id="session") != []
    assert xrm.verify(document, file("a -1 b -1 -2\na -1 b -1 -2\n", "spmf.txt")) == []
    assert xrm.verify(document, file("sid,eid,event\n1,1,a\n1,2,b\n2,1,a\n2,2,b\n", "other.csv")) == []


def test_the_public_sequences_are_the_same_in_each_file(public_data):
    inputs = public_data / "interchange" / "inputs"
    spmf = read_sequences(inputs / "aslbu-sequences.txt")
    table = read_sequences(public_data / "sequences" / "aslbu.csv")
    assert str(spmf) == str(table) == "424 sequences, 5,532 events, 250 items"
    assert spmf.starts.tolist() == table.starts.tolist()
    assert str(read_sequences(inputs / "aslbu-stream.txt")) == "One stream, 5,532 events, 250 items"
