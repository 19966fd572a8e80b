"""Whether a table's first row is a header decides verdicts, so a row that could be either is asked about."""

import polars as pl
import pytest

import xrm
from xrm.errors import Ambiguous

RULE = "constraint forall x: Cust(x, _) -> not Banned(x)"


@pytest.mark.parametrize(
    ("content", "header"),
    [
        ("name,city\nann,tours\nbob,paris\n", ("name", "city")),
        ("wer,alter\nann,31\nbob,NA\ncat,52\n", ("wer", "alter")),
        ("laden,ort\ns1,Tours\ns2,Blois\n", ("laden", "ort")),
        ("wer,ort\nAnn,Tours\nBob,Blois\n", ("wer", "ort")),
        ("maker_id\nacme\n", ("maker_id",)),
        ("0,1\nann,tours\nbob,paris\n", ("0", "1")),
        ("c1,tours\nc2,paris\n", None),
        ("ann,tours\nbob,tours\n", None),
        ("ann,NA\nbob,3\nann,4\n", None),
        ("ann,bob\nbob,cat\n", None),
    ],
)
def test_plain_first_rows(content, header, file):
    assert xrm.read_table(file(content, "t.csv")).header == header


@pytest.mark.parametrize(
    "content", ["ann,tours\nbob,paris\n", "ann\nzoe\n", "ann\n", "ann,NA\nbob,3\n", "name,2023\nann,5\nbob,6\n"]
)
def test_doubtful_first_rows(content, file):
    path = file(content, "t.csv")
    with pytest.raises(Ambiguous, match="line 1 may be a header or data") as caught:
        xrm.read_table(path)
    heights = [len(xrm.read_table(path, **offer.options).column(0)) for offer in caught.value.offers]
    assert heights == [content.count("\n") - 1, content.count("\n")]


@pytest.fixture
def folder(file):
    file("ann,tours\nbob,paris\ncat,lyon\n", "data/Cust.csv")
    return file("ann\nzoe\n", "data/Banned.csv").parent


def test_count_and_mining_ask(folder):
    with pytest.raises(Ambiguous):
        xrm.count(RULE, folder)
    with pytest.raises(xrm.InvalidDocument, match="ann"):
        xrm.count(RULE, folder, header=False)
    with pytest.raises(Ambiguous):
        xrm.mine("relational", folder, referential="r(x) :- Cust(x, _)")


def test_attributes_that_were_guessed_from_a_first_row_are_no_evidence(folder, file):
    counted = xrm.count(RULE, folder, header=True)
    assert xrm.verify(counted, folder) == []  # the user's answer was recorded
    counted.write(path := folder.parent / "rules.xrm")
    without_answer = "".join(
        part for part in path.read_text().replace("<", "\0<").split("\0") if "arameter" not in part
    )
    with pytest.raises(Ambiguous):
        xrm.verify(file(without_answer), folder)
    assert xrm.verify(file(without_answer), folder, header=False)


def test_other_tables_are_evidence(folder, file):
    file("dan,tours\nann,tours\n", "data/Cust.csv")
    with pytest.raises(xrm.InvalidDocument, match="ann"):
        xrm.count(RULE, folder)


def test_an_answer_that_another_table_contradicts_is_not_offered(folder, file):
    file("name,city\ndan,tours\n", "data/Cust.csv")
    with pytest.raises(Ambiguous, match="'Cust' has a header; if this file lacks one, add a line of names") as caught:
        xrm.count(RULE, folder)
    assert [offer.options for offer in caught.value.offers] == [{"header": True}]


def test_triples(file):
    text = "constraint forall x, y: knows(x, y) -> not likes(x, y)"
    rows = "ann,knows,bob\nann,likes,bob\n"
    frame = pl.read_csv(("s,p,o\n" + rows).encode())
    titled = [file("subject,relation,object\n" + rows, "b.csv"), file("source,verb,target\n" + rows, "c.csv")]
    for data in file(rows, "a.csv"), *titled, frame:
        with pytest.raises(xrm.InvalidDocument, match="ann"):
            xrm.count(text, data)
    with pytest.raises(Ambiguous):
        xrm.count(text, file("source,verb,name\n" + rows, "d.csv"))


def test_traces_and_examples_ask(file):
    path = file("idle,cold\nbusy,warm\nbusy,hot\n", "trace.csv")
    with pytest.raises(Ambiguous):
        xrm.mine("episodes", path, discrete=True)
    with pytest.raises(Ambiguous):
        xrm.mine("windowed", path, example="1", symbol="2", label="1", by_row=True, positive="busy")
