"""Large text, which a kernel splits, against Python's own splitting."""

import csv
import io
import random

import pytest

import xrm
from xrm.data.tables import delimited, splitting


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch):
    monkeypatch.setattr(delimited, "_BYTES_WORTH_A_KERNEL", 1)
    monkeypatch.setattr(splitting, "_LEAST_PIECE_BYTES", 50)
    monkeypatch.setattr(splitting, "_FIRST_SLOT_BITS", 2)
    monkeypatch.setenv("XRM_THREADS", "3")


@pytest.mark.parametrize("separator", [",", " ", "\t"])
@pytest.mark.parametrize("ending", ["", "\n", "\n\n"])
def test_baskets_equal_split_lines(separator, ending, file):
    rng = random.Random(separator + ending)
    words = ["", " ", "\t", "a", " a", "\xa0a", "żó", "日本", "1234567", "12345678", "a long item", "a long iten"]
    words += map(str, range(60))
    lines = [separator.join(rng.choices(words, k=rng.randrange(7))) for _ in range(200)]
    baskets = xrm.read_baskets(file("\n".join(lines) + ending), layout="baskets", header=False, separator=separator)
    if separator == " ":
        lines = [line.replace("\t", " ") for line in lines]
    expected = [sorted({cell.strip() for cell in line.split(separator)} - {""}) for line in lines]
    assert baskets.lists.to_list() == [basket for basket in expected if basket]
    assert baskets.items.to_list() == sorted(set().union(*expected))


def test_long_cells_with_one_key_stay_apart(file):
    first = "".join("ab"[number.bit_count() % 2] for number in range(2048))  # Thue-Morse: its twin has the same key
    second = first.translate(str.maketrans("ab", "ba"))
    path = file(f"{first},{second},{first}\n")
    assert xrm.read_baskets(path, layout="baskets", header=False).lists.to_list() == [[first, second]]


def test_cells_are_split_again(file):
    baskets = xrm.read_baskets(file("a|b,c\nb,a|d\n"), layout="baskets", header=False, separator=",", split="|")
    assert baskets.lists.to_list() == [["a", "b", "c"], ["a", "b", "d"]]


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("threads", ["1", "7"])
def test_quoted_cells_are_read_as_the_csv_module_wrote_them(separator, threads, file, monkeypatch):
    monkeypatch.setenv("XRM_THREADS", threads)  # with several pieces, some cut falls inside quotes
    rng = random.Random(separator)
    words = ["", "a", "a, b", "a\tb", '12" pizza', '"', 'say "a"', "two\nlines", "żó", *map(str, range(9))]
    rows = [rng.choices(words, k=rng.randrange(1, 6)) for _ in range(200)]
    text = io.StringIO()
    for row in rows:
        quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerow(row)
    baskets = xrm.read_baskets(file(text.getvalue()), layout="baskets", header=False, separator=separator)
    assert baskets.lists.to_list() == [sorted(set(row) - {""}) for row in rows if any(row)]


@pytest.mark.parametrize(
    ("line", "basket"),
    [('12" pizza,a', ['12" pizza', "a"]), ('a, "b, c"', ["a", "b, c"]), ('"a" ,b', ["a", "b"])],
)
def test_quotes_as_people_type_them(line, basket, file):
    assert xrm.read_baskets(file(line), layout="baskets", header=False, separator=",").lists.to_list() == [basket]


@pytest.mark.parametrize("line", ['"a,b', '"a"b,c', '"'])
def test_a_faulty_quote_below_the_sample_is_named(line, file):
    path = file("a,b\n" * 2500 + line + "\n")
    with pytest.raises(xrm.InputError, match="line 2501: a quote is not closed"):
        xrm.read_baskets(path, layout="baskets", header=False, separator=",")
