"""Desbordante's results: what the real package finds must verify, and what it prints must mean the same."""

import math
from dataclasses import replace
from random import Random

import polars as pl
import pytest

import xrm
from xrm.errors import Ambiguous, InputError


def claims(document):
    """Spell the dependencies without their ids."""
    lines = xrm.format_document(document).splitlines()
    return [line.partition(": ")[2] for line in lines if not line.startswith("table ")]


@pytest.fixture
def desbordante():
    return pytest.importorskip("desbordante")


def run(algorithm_class, paths, **options):
    algorithm = algorithm_class()
    tables = [(str(path), ",", True) for path in paths]
    algorithm.load_data(**({"tables": tables} if hasattr(algorithm, "get_inds") else {"table": tables[0]}))
    algorithm.execute(**options)
    return algorithm


def results_of(algorithm):
    return next(getattr(algorithm, name)() for name in ("get_fds", "get_uccs", "get_inds") if hasattr(algorithm, name))


@pytest.fixture
def tables(tmp_path):
    """Two tables with missing values, and with spaces and commas in the names of their columns."""
    random = Random(4)
    paths = [tmp_path / "data" / "car.csv", tmp_path / "data" / "sale.csv"]
    paths[0].parent.mkdir()
    for path, height in zip(paths, (30, 12), strict=True):
        columns = {
            "list price": [random.choice("123") for _ in range(height)],
            "make, model": [random.choice("aaaab") for _ in range(height)],
            "doors": [random.choice([None, "1", "2"]) for _ in range(height)],
            "pair": [str(row // 2) for row in range(height)],
            "plate": [str(row) for row in range(height)],
        }
        pl.DataFrame(columns).write_csv(path)
    return paths


RUNS = [
    ("fd", "HyFD", {}),
    ("afd", "Tane", {"error": 0.1}),
    ("afd", "Pyro", {"error": 0.1}),
    ("ucc", "HPIValid", {}),
    ("ucc", "PyroUCC", {"error": 0.05}),
    ("ind", "Spider", {}),
    ("ind", "Mind", {"error": 0.34, "max_arity": 2}),
]


@pytest.mark.parametrize(("module", "name", "options"), RUNS, ids=[name for _, name, _ in RUNS])
def test_objects_and_both_printed_forms_mean_the_same_and_verify(desbordante, tables, file, module, name, options):
    tables = tables if module == "ind" else tables[:1]
    results = results_of(run(getattr(getattr(desbordante, module).algorithms, name), tables, **options))
    error = options.get("error")
    live = xrm.read(results, error=error)
    assert len(claims(live)) == len(results) > 0
    assert xrm.verify(live, tables[0].parent) == []
    for form in "to_long_string", "to_short_string", "__str__":
        text = file("".join(getattr(result, form)() + "\n" for result in results), "found.txt")
        assert claims(xrm.read(text, "desbordante", table=tables, error=error)) == claims(live)


@pytest.mark.parametrize("measure", ["g1", "g3", "values"])
def test_an_objects_own_error_is_the_least_that_holds(desbordante, tables, measure):
    if measure == "values":
        document = xrm.read(run(desbordante.aind.algorithms.Spider, tables, error=0.7))
    else:
        algorithm = run(desbordante.afd.algorithms.Tane, tables, error=0.3, afd_error_measure=measure)
        document = xrm.read(algorithm, error_measure=None if measure == "g1" else measure)
    assert xrm.verify(document, tables[0].parent) == []

    field = "inclusions" if measure == "values" else "dependencies"
    approximate = [claim for claim in getattr(document, field) if claim.error]
    lowered = [replace(each, error=replace(each.error, share=each.error.share - 1e-12)) for each in approximate]
    assert len(xrm.verify(replace(document, **{field: lowered}), tables[0].parent)) == len(approximate) > 3


def test_the_printed_error_of_an_inclusion_holds_though_it_is_rounded(desbordante, tables, file):
    results = results_of(run(desbordante.aind.algorithms.Spider, tables, error=0.7))
    text = file("".join(f"{result}\n" for result in results), "found.txt")
    assert "0.333333\n" in text.read_text()
    assert xrm.verify(xrm.read(text, table=tables), tables[0].parent) == []


def test_results_on_a_real_table_verify_until_a_row_is_spoilt(desbordante, public_data, tmp_path):
    path = public_data / "relational" / "chinook" / "Invoice.csv"
    results = [*run(desbordante.fd.algorithms.Default, [path]).get_fds()]
    results += run(desbordante.ucc.algorithms.Default, [path]).get_uccs()
    assert xrm.verify(results, path) == []

    rows = pl.read_csv(path, infer_schema=False)
    rows[0, "BillingCountry"] = "Atlantis"
    problems = xrm.verify(results, rows)
    assert {problem.code for problem in problems} == {"violated-dependency"}
    assert all("Atlantis" in problem.message for problem in problems)


def test_frames_get_their_names_from_the_option(desbordante, tables):
    frames = [pl.read_csv(path, columns=["pair", "plate"]).to_pandas() for path in tables]
    algorithm = desbordante.ind.algorithms.Spider()
    algorithm.load_data(tables=frames)
    algorithm.execute()
    document = xrm.read(algorithm.get_inds(), table=["car", "sale"])
    assert "sale(plate) in car(plate) missing equal" in claims(document)
    assert xrm.verify(document, dict(zip(["car", "sale"], frames, strict=True))) == []
    with pytest.raises(InputError, match="loaded 2 tables"):
        xrm.read(algorithm.get_inds(), table="car")


CAR = "make,list price,list,price\nvw,1,2,3\nvw,4,5,6\n"


@pytest.mark.parametrize(
    ("table", "text", "options", "expected"),
    [
        (CAR, "FDs:\n[] -> make\n[make list] -> list price\n", {}, ["car(-> make)", "car(make, list -> `list price`)"]),
        (CAR, "\ufeff\t\x1b[36m[make price]\x1b[0m\r\nUCC: [0,1]\r\n", {}, ["car(make, price)", "car(make, `list price`)"]),
        (CAR, "[make] -> list\n[0]", {"error": "1%"}, ["car(make -> list) within 0.01 g1", "car(make) within 0.01 g1"]),
        (CAR, "[make] -> list", {"error": 0.5, "error_measure": "g3"}, ["car(make -> list) within 0.5 g3"]),
        ("\ufeffa; b\n1; 2\n", "[\ufeffa] ->  b\n[ b] -> \ufeffa", {}, ["car(a -> b)", "car(b -> a)"]),
        ("x,y\nz,y\n", "[0] -> 1", {"header": False}, ["car(column1 -> column2)"]),
        (",a\n0,5\n1,6\n", "[ 0 ] -> 1", {"header": True}, ["car(`column 1` -> a)"]),
        (CAR, "", {}, []),
    ],
)  # fmt: skip
def test_printed_results(file, table, text, options, expected):
    document = xrm.read(file(text, "found.txt"), "desbordante", table=file(table, "car.csv"), **options)
    assert claims(document) == [f"{claim} missing equal" for claim in expected]


def test_long_inclusions_need_no_option(file):
    text = "(sale.csv, [car, day]) -> (car.csv, [id, day]) with error threshold = 1e-05\n"
    (inclusion,) = xrm.read(file(text, "found.txt")).inclusions
    assert (inclusion.symbol, inclusion.target, inclusion.target_attributes) == ("sale", "car", ("id", "day"))
    assert math.isclose(inclusion.error.share, 1.000005e-05)


@pytest.mark.parametrize(
    ("table", "text", "options", "message"),
    [
        (CAR, "[make] -> list\n[list price] -> make", {}, "line 2: .* more than one way"),
        (CAR, "[mace] -> list", {}, "no column 'mace' .* did you mean 'make'"),
        (CAR, "[0,4]", {}, "no column '4'; its last is 3"),
        (CAR, "[make] -> list\n[make li", {}, "line 2: .* is not an FD"),
        (CAR, "[<desbordante.fd.FD object at 0x7f>]", {}, "Print each result"),
        (CAR, "(car.csv, [make]) -> (van.csv, [make])", {}, "'van.csv' is not among 'car'"),
        (CAR, "(0, [0]) -> (1, [0])", {}, "there is no table 1"),
        (CAR, "[make] -> list", {"error_measure": "g3"}, "has no effect"),
        (CAR, "[make] -> list", {"table": ()}, "does not name its table"),
        (",a\n0,5\n", "[] -> a", {}, "has no name"),
        ("a,a,b\n0,5,1\n", "[a] -> b", {}, "more than one way"),
        ("1,2,3\n7,8,9\n", "[1]", {"header": True}, "name or its number"),
    ],
)
def test_what_cannot_be_read_is_refused(file, table, text, options, message):
    with pytest.raises(InputError, match=message):
        xrm.read(file(text, "found.txt"), "desbordante", **{"table": file(table, "car.csv")} | options)


def test_printed_fds_are_not_offered_as_basket_rules(file):
    with pytest.raises(InputError, match="the file that Desbordante profiled"):
        xrm.read(file("[make fuel] -> model\n[0]\n", "found.txt"))


def test_numbered_columns_leave_a_doubtful_header_to_the_user(file):
    with pytest.raises(Ambiguous, match="may be a header or data"):
        xrm.read(file("[0]", "found.txt"), table=file("red,tea\nblue,jam\n", "car.csv"))


def test_the_table_is_never_replaced(cli, file):
    table = file(CAR, "car.csv")
    ran = cli("convert", file("[0]", "found.txt"), table, "--from", "desbordante", "--table", table, "--to", "xrm")
    assert "is also an input" in ran.err
    assert table.read_text() == CAR


@pytest.mark.parametrize("measure", ["g3", "g2", "pdep", "tau", "mu_plus", "rho", "fi", "per_value"])
def test_errors_of_another_measure_do_not_pass_as_g1(desbordante, tables, measure):
    if measure == "per_value":
        algorithm = run(desbordante.pfd.algorithms.PFDTane, tables, error=0.6, pfd_error_measure=measure)
    else:
        algorithm = run(desbordante.afd.algorithms.Tane, tables, error=0.9, afd_error_measure=measure)
    (problem,) = [each for each in xrm.verify(algorithm, tables[0]) if each.code == "wrong-measure"]
    assert measure in problem.message.partition(" gives ")[0].split()


def test_errors_of_g1_pass_on_better_data(desbordante, tables):
    algorithm = run(desbordante.afd.algorithms.Tane, tables, error=0.3)
    assert xrm.verify(algorithm, pl.read_csv(tables[0]).head(1)) == []


def test_verify_takes_the_text_as_it_is(cli, file):
    table = file("make,model\nvw,up\nvw,polo\nkia,rio\n", "car.csv")
    command = ("verify", file("[make] -> model\n", "found.txt"), table, "--from", "desbordante")
    assert "violated-dependency" in cli(*command).out
    assert "matches the data" in cli(*command, "--error", "34%", "--error-measure", "g3").out


@pytest.mark.parametrize(
    ("rows", "options"),
    [("name,city\nname,Oslo\nbo,Rome\n", {"header": False}), ("a;b,c\na;d,e\n", {"header": False, "separator": ";"})],
)
def test_verify_reads_a_table_as_convert_was_told_to(file, rows, options):
    table = file(rows, "car.csv")
    document = xrm.read(file("[0] -> 1\n", "found.txt"), "desbordante", table=table, **options)
    assert [problem.code for problem in xrm.verify(document, table)] == ["violated-dependency"]


def test_objects_from_a_table_without_a_header_keep_the_first_row(desbordante, file):
    algorithm = desbordante.ucc.algorithms.Default()
    algorithm.load_data(table=(str(file("id,1\nx,1\n", "car.csv")), ",", False))
    algorithm.execute()
    spoilt = file("id,name\nid,5\nx,6\n", "today.csv")
    assert [problem.code for problem in xrm.verify(algorithm, spoilt)] == ["violated-dependency"]
