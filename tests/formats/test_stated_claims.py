"""What a file says beside its main figures is checked too, and stays true on the way to another file."""

import polars as pl
import pytest

import xrm

# Of 12 baskets, 6 have egg, 4 have jam, and 4 have both. So 2 more have both than chance would give.
BASKETS = [["egg=t", "jam=t"]] * 4 + [["egg=t"]] * 2 + [["bun=t"]] * 6
WEKA = """Apriori
=======

Minimum support: 0.35 (4 instances)
Minimum metric <lift>: 1.5

Size of set of large itemsets L(1): 2

Large Itemsets L(1):
egg=t 6
jam=t 4

Best rules found:

 1. jam=t 4 ==> egg=t 4    conf:(1) < lift:(2)> lev:(0.17) [2] conv:(2)
"""


@pytest.mark.parametrize(("excess", "is_true"), [(0, False), (1, True), (2, True), (3, False)])
def test_wekas_leverage_in_baskets_may_only_lose_its_decimals(file, excess, is_true):
    path = file(WEKA.replace("[2]", f"[{excess}]"), "weka.txt")
    assert (xrm.verify(path, BASKETS) == []) == is_true


def test_wekas_leverage_in_baskets_is_not_rounded_up(file):
    baskets = [*BASKETS, ["bun=t"], ["bun=t"], ["bun=t"]]  # 4 - 4 * 6 / 15 is 2.4
    rule = " 1. jam=t 4 ==> egg=t 4    <conf:(1)> lift:(2.5) lev:(0.16) [{}] conv:(2.4)\n"
    verdicts = [xrm.verify(file(rule.format(excess), "weka.txt"), baskets) == [] for excess in (1, 2, 3)]
    assert verdicts == [False, True, False]


@pytest.mark.parametrize(
    ("true", "false", "warning"),
    [
        ("(4 instances)", "(5 instances)", "a minimum support of 5 instances, which some results miss"),
        ("<lift>: 1.5", "<lift>: 2.1", "a minimum lift of 2.1, which some results miss"),
        ("egg=t 6\n", "", "announces 2 itemsets, but lists 1"),
    ],
)
def test_a_false_line_above_wekas_results_is_pointed_out(cli, file, true, false, warning):
    assert " states " not in cli("validate", file(WEKA, "true.txt")).err
    assert warning in cli("validate", file(WEKA.replace(true, false), "false.txt")).err


def test_a_pmml_itemset_must_have_as_many_items_as_stated(tmp_path):
    path = tmp_path / "rules.pmml"
    xrm.convert(xrm.mine("apriori", BASKETS, min_count=2), path)
    path.write_text(path.read_text().replace('numberOfItems="1"', 'numberOfItems="2"', 1))
    with pytest.raises(xrm.InputError, match=r"line \d+: .* numberOfItems is not the number of its items"):
        xrm.read(path)


@pytest.mark.parametrize(("is_closed", "codes"), [(False, []), (True, ["wrong-flag"])])
def test_any_tables_column_closed_is_checked(file, is_closed, codes):
    from_r = f'"items","count","closed"\n"{{egg=t}}",6,TRUE\n"{{bun=t}}",6,NA\n"{{jam=t}}",4,{str(is_closed).upper()}\n'
    frame = pl.DataFrame({"itemsets": [["jam=t"]], "count": [4], "closed": [is_closed]})
    for results in file(from_r, "arules.csv"), frame, frame.rename({"itemsets": "items"}):
        assert [problem.code for problem in xrm.verify(results, BASKETS)] == codes


def test_an_spmf_line_that_ends_before_its_figure_is_refused(file):
    with pytest.raises(xrm.InputError, match=r"line 2: .* has no figure after #SUP"):
        xrm.read(file("1 -1 #SUP: 2\n1 -1 2 -1 #SUP: ", "cut.txt"), format="spmf-sequences")


@pytest.mark.parametrize(("leverage", "is_true"), [(0.167, True), (0.166, False)])
def test_a_rounded_measure_stays_true_beside_another_files_long_one(file, leverage, is_true):
    header = "antecedents,consequents,count,leverage\n"
    rounded = file(f"{header}jam=t,egg=t,4,{leverage}\n", "rounded.csv")
    long = file(f"{header}egg=t,jam=t,4,{1 / 6}\n", "long.csv")
    assert (xrm.verify(xrm.merge(rounded, long), BASKETS) == []) == is_true


@pytest.mark.parametrize("ending", ["csv", "pmml"])
def test_arules_complement_is_still_counted_in_another_format(file, tmp_path, ending):
    from_r = file('"rules","count"\n"{!jam=t} => {egg=t}",2\n', "arules.csv")
    xrm.convert(xrm.recount(from_r, BASKETS), tmp_path / f"rules.{ending}")
    assert xrm.verify(tmp_path / f"rules.{ending}", BASKETS) == []


def test_a_late_column_in_sparks_json_is_not_dropped(file):
    lines = '{"sequence":[["egg"]],"freq":1}\n' * 150 + '{"sequence":[["jam"]],"freq":1,"support":0.9}\n'
    with pytest.raises(xrm.InputError, match="has the columns sequence and freq"):
        xrm.read(file(lines, "patterns.json"))


@pytest.mark.parametrize(("format", "is_lost"), [("amie", True), ("prolog", True), ("csv", True), ("graphml", False)])
def test_an_export_says_if_sampled_figures_lose_their_mark(cli, file, tmp_path, format, is_lost):
    sampled = file("4\t2\t0.5\tlikes(X,Y) <= knows(X,Y)\n", "anyburl.txt")
    ran = cli("convert", sampled, tmp_path / "out.txt", "--to", format)
    assert ("the figures are estimates" in ran.err) == is_lost
    assert ("estimated" in (tmp_path / "out.txt").read_text()) != is_lost
