import gzip
import sys

import polars as pl
import pytest

import xrm
from xrm.data.triples import read_triples
from xrm.plugin import FileOptions

FACTS = [("e:ann", "e:knows", "e:bo"), ("e:bo", "e:knows", "e:ann"), ("e:bo", "e:knows", "e:cy")]
TSV = "".join("\t".join(fact) + "\n" for fact in FACTS)
N_TRIPLES = "# people\n" + "".join("<{}> <{}> <{}> .\n".format(*fact) for fact in FACTS)
TURTLE = "@prefix : <e:> .\n:ann :knows :bo .\n:bo :knows :ann,\n  :cy .\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("graph.tsv", TSV),
        ("graph.csv", "head,tail,relation\n" + "".join(f"{a},{b},{r}\n" for a, r, b in FACTS)),
        ("graph.nt", N_TRIPLES),
        ("graph.txt", N_TRIPLES),
        ("graph.ttl", "\ufeff" + TURTLE.replace("\n", "\r\n")),
        ("graph.TTL.gz", gzip.compress(TURTLE.encode())),
        ("graph", TURTLE),
    ],
)
def test_every_container_gives_the_same_facts(file, name, content):
    assert read_triples(file(content, name)).frame.rows() == FACTS


def test_frames_and_lists():
    frame = pl.DataFrame(FACTS, ["subject", "predicate", "object"], orient="row")
    for data in FACTS, iter(FACTS), frame, frame.to_pandas(), frame.select("object", "subject", "predicate"):
        assert read_triples(data).frame.rows() == FACTS


def test_literals_and_blank_nodes_stay_apart(file):
    text = '<a> <p> <Rome>, "Rome", "Rome"@it, "New York", "a\\nb .", 1, _:b, [ <q> <c> ], [] .'
    objects = read_triples(file(text, "graph.ttl")).frame["object"]
    one = '"1"^^<http://www.w3.org/2001/XMLSchema#integer>'
    assert set(objects) == {"Rome", "New York", '"Rome"', '"Rome"@it', '"a\\nb ."', one, "_:b", "_:[1]", "c", "_:[2]"}


def test_a_row_without_a_cell_is_named(file, caplog):
    assert read_triples(file(TSV + "e:cy\te:knows\t\n", "graph.tsv")).frame.rows() == FACTS
    assert "line 4: a subject, a relation or an object is missing" in caplog.text


def test_refusals(file, monkeypatch):
    with pytest.raises(xrm.InputError, match=r"graph\.nt, line 5: this is not N-Triples or Turtle"):
        read_triples(file(N_TRIPLES + "<a> <b> .\n", "graph.nt"))
    with pytest.raises(xrm.InputError, match="row 2: expected a triple"):
        read_triples([FACTS[0], ("a", "b")])
    with pytest.raises(xrm.InputError, match=r"line 4: .* not 4 columns"):
        read_triples(file(TSV + "a\tb\tc\td\n", "graph.tsv"))
    turtle = file(TURTLE, "graph.ttl")
    with pytest.raises(xrm.InputError, match=r"separator.*N-Triples or Turtle"):
        read_triples(turtle, FileOptions(separator=","))
    monkeypatch.setitem(sys.modules, "pyoxigraph", None)
    with pytest.raises(xrm.InputError, match="need the rdf extra"):
        read_triples(turtle)
