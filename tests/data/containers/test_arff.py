"""ARFF as Weka's ArffLoader reads it."""

import pytest

import xrm

TWO = "@attribute j {x,y}\n@attribute k {a,b}\n@data\n"


def columns(path):
    table = xrm.read_table(path)
    return {name: table.column(position).to_list() for position, name in enumerate(table.names)}


@pytest.mark.parametrize(
    "body",
    [
        TWO + "x\ta\ny a\n",
        TWO + "% a comment\n\n'x' , \"a\" % it's another\ny,,a,",
        TWO + "x,a,{1}\n{0 y} {1.0}\n",
        TWO + "{}\n{0 y, 1 a}\n",
        "@ATTRIBUTE\tj\t{x y}\n@attribute k{a,b} {0.5}\n@DATA\nx,a\ny,a\n",
    ],
)
def test_spellings_of_the_same_rows(body, file):
    assert columns(file(f"@relation d\n{body}")) == {"j": ["x", "y"], "k": ["a", "a"]}


@pytest.mark.parametrize(
    ("declaration", "cells", "expected"),
    [
        ("integer", ["1.7", "2", "1e2", "?", "{}"], ["1.7", "2", "100", None, "0"]),
        ("real [0,1]", [".5", "'0.25'"], ["0.5", "0.25"]),
        ("string", ["'?'", "?", r"'a\tb\'\\'", "'5% {,}'", r'"\101"'], ["?", None, "a\tb'\\", "5% {,}", "A"]),
        ("{1.0,'a b',ż}", ["'a b'", "ż", "{0 ?}"], ["a b", "ż", None]),
        (
            "date",
            ["2020-01-02T09:30:00", "2020-01-02T00:00:00", "{}"],
            ["2020-01-02 09:30:00", "2020-01-02", "1970-01-01"],
        ),
        ("date 'dd MMM yyyy h:mm a'", ["'02 Jan 2020 9:30 PM'", "?"], ["2020-01-02 21:30:00", None]),
        ("date yyyy-MM", ["2020-03"], ["2020-03-01"]),
        ("date HH:mm", ["09:30"], ["09:30"]),
        ("date 'yyyy-MM-dd HH:mm:ss.SSSZ'", ["'2020-01-02 09:30:00.250+0100'"], ["2020-01-02 08:30:00.25+00:00"]),
    ],
)
def test_values(declaration, cells, expected, file):
    rows = "\n".join(cell if cell[0] == "{" else f"{cell},r" for cell in cells)
    path = file(f"@relation d\n@attribute 'it\\'s' {declaration}\n@attribute row {{r}}\n@data\n{rows}")
    assert columns(path)["it's"] == expected


def test_a_file_without_rows(file):
    assert columns(file(f"@relation d\n{TWO}")) == {"j": [], "k": []}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (TWO + "y,a\nx,a,{5}\n", "line 6: the row has the weight '5'"),
        (TWO + "{0 y}, {2}\n", "line 5: the row has the weight '2'"),
        (TWO + "x\n", "line 5: 1 value for 2 attributes"),
        (TWO + "x,a,b\n", "3 values for 2"),
        (TWO + "x,'a\n", "quote is not closed"),
        (TWO + "x,c\n", "'c' is not a declared value, for 'k'"),
        (TWO + "{2 a}\n", "'2' is not an index"),
        (TWO + "{0 x, 0 y}\n", "stands twice"),
        (TWO + "{0 x, 1}\n", "pairs of an index and a value"),
        (TWO + "{\n", "pairs of an index and a value"),
        ("@attribute n numeric\n@data\nmany\n", "'many' is not a number"),
        ("@attribute d date\n@data\n2020\n", "'2020' is not a date"),
        ("@attribute d date 'yyyy ww'\n@data\n'2020 12'\n", "is not a date"),
        ("@attribute bag relational\n@end bag\n@data\n", "relational"),
        ("@attribute a b numeric\n@data\n", "needs quotes"),
        ("@attribute a {x}\n@attribute a {y}\n@data\n", "two attributes"),
        ("@attribute a {x}\n", "no @data"),
    ],
)
def test_bad_input_names_the_line_and_the_cause(body, message, file):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read_table(file(f"@relation d\n{body}"))
