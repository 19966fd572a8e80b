import gzip
import hashlib
import sys

import numpy as np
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


@pytest.mark.parametrize(
    ("header", "order"),
    [
        ("source,target,type", (0, 2, 1)),
        ("Head_ID,Tail_ID,Relation_ID", (0, 2, 1)),
        ("to,label,from", (2, 1, 0)),
        ("e1,e2,rel", (0, 2, 1)),
        ("h,t,r", (0, 2, 1)),
        ("Subject,Verb,Object", (0, 1, 2)),
        ("relation,name,value", (1, 0, 2)),
        ("name,relation,source", (0, 1, 2)),
    ],
)
def test_titles_give_the_order_of_the_columns(file, header, order):
    rows = [",".join(fact[position] for position in order) for fact in FACTS]
    assert read_triples(file("\n".join([header, *rows]), "graph.csv")).frame.rows() == FACTS


def test_untitled_columns_in_another_order_get_a_warning(caplog):
    read_triples(FACTS)
    assert not caplog.text
    read_triples([(subject, object, relation) for subject, relation, object in FACTS])
    assert "read as the object seems to hold the relations" in caplog.text


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (['"Rome"@it', '"5"^^xsd:int', '"Al" Jones'], ['"Rome"@it', '"5"^^xsd:int', '"Al" Jones']),
        (['"open', "between", 'shut"'], ['"open', "between", 'shut"']),
        (['"Rome"', "Rome", '"Paris"'], ['"Rome"', "Rome", "Paris"]),
        (['"12"" disc"', '"Acme, Inc"'], ['12" disc', "Acme, Inc"]),  # as a spreadsheet quotes cells
    ],
)
def test_the_quotes_of_a_literal_in_tsv_are_no_quotes_of_a_cell(file, cells, names):
    content = "".join(f"ann\tsays\t{cell}\r\n" for cell in cells).encode()
    triples = read_triples(file(content, "graph.tsv"))
    assert triples.frame["object"].to_list() == names
    assert triples.sources[0].sha256 == hashlib.sha256(content).hexdigest()


def test_an_array_holds_triples():
    assert read_triples(np.array(FACTS)).frame.rows() == FACTS


def test_titled_columns_are_found_among_others(file, caplog):
    rows = [f"{number},{','.join(fact)},2020" for number, fact in enumerate(FACTS)]
    assert read_triples(file("\n".join([",head,relation,tail,year", *rows]), "graph.csv")).frame.rows() == FACTS
    assert "not read: 'column 1', 'year'" in caplog.text
