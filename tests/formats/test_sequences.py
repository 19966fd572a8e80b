"""Other tools' sequential patterns, sequential rules and episodes."""

from collections import namedtuple

import polars as pl
import pytest

import xrm
from tests.oracles.sequences import counts_by_words
from xrm.kinds import readable

DATA = [[[1], [2, 3], [4]], [[2], [1], [3], [4]], [[1], [2, 3]], [[4]]]
PATTERNS = "1 -1 #SUP: 3\n1 -1 2 3 -1 #SUP: 2\n2 -1 4 -1 #SUP: 2\n"
IN_WORDS = {"1": 3, "1, then 2 + 3": 2, "2, then 4": 2}
RULES = "1,2 ==> 4 #SUP: 2 #CONF: 0.6666666666666666 #LIFT: 0.8888888888888888\n1 ==> 2,3 #SUP: 2 #CONF: 0.6666666666666666 #LIFT: 0.8888888888888888\n"


def rule_texts(document):
    return readable.texts(document, document.rule_table).to_list()


def test_patterns_read_verify_and_are_written_back(file, tmp_path, cli):
    ran = cli("convert", file(PATTERNS, "found.txt"), tmp_path / "found.xrm", "--from", "spmf-sequences")
    assert "PrefixSpan" in ran.err
    assert counts_by_words(xrm.read(tmp_path / "found.xrm")) == IN_WORDS
    assert xrm.verify(tmp_path / "found.xrm", DATA) == []
    xrm.convert(tmp_path / "found.xrm", tmp_path / "back.txt", to="spmf-sequences")
    assert (tmp_path / "back.txt").read_text() == PATTERNS


def test_a_wrong_count_is_reported_at_its_line(file):
    path = file(PATTERNS.replace("4 -1 #SUP: 2", "4 -1 #SUP: 1"), "found.txt")
    (problem,) = xrm.verify(path, DATA, format="spmf-sequences")
    assert problem.line == 3
    assert "'2, then 4'" in problem.message


def test_rules_read_verify_and_are_written_back(file, tmp_path):
    document = xrm.read(file(RULES, "rules.txt"), "spmf-sequential-rules")
    assert rule_texts(document) == ["1 and 2 => then 4", "1 => then 2 and 3"]
    assert xrm.verify(document, DATA, strict=True) == []
    xrm.convert(document, tmp_path / "back.txt", to="spmf-sequential-rules")
    assert (tmp_path / "back.txt").read_text() == RULES
    spoilt = file(RULES.replace("0.8888888888888888", "0.9888888888888888", 1), "spoilt.txt")
    assert [each.code for each in xrm.verify(spoilt, DATA, format="spmf-sequential-rules")] == ["wrong-measure"]


def test_any_names_come_back_from_spmf(tmp_path):
    mined = xrm.mine("sequences", [[["green tea", "-1"], ["a,b ==> c"], ["7"]]], min_count=1)
    xrm.convert(mined, tmp_path / "named.txt", to="spmf-sequences")
    assert counts_by_words(xrm.read(tmp_path / "named.txt", "spmf-sequences")) == counts_by_words(mined)


def test_names_with_spaces_are_told_apart_by_the_data(file):
    data = file("@CONVERTED_FROM_TEXT\n@ITEM=1=green tea\n@ITEM=2=jam\n@ITEM=-1=|\n1 2 -1 1 -1 -2\n", "data.txt")
    found = file("green tea jam | green tea | #SUP: 1\n", "found.txt")
    with pytest.raises(xrm.InputError, match="only the data can tell"):
        xrm.read(found, "spmf-sequences")
    assert counts_by_words(xrm.read(found, "spmf-sequences", names=data)) == {"green tea + jam, then green tea": 1}


@pytest.mark.parametrize(
    ("format", "line", "message"),
    [
        (None, "1 -1 2 -1 #SUP: 2", "spmf-sequences.*spmf-episodes"),
        (None, "1,2 ==> 3 #SUP: 2 #CONF: 1.0", "spmf-sequential-rules"),
        (None, "   items support \n 1 <{A,\n     F}>    0.75", "inspect"),
        ("spmf-episodes", "1 -1 2 -1 #SUP: 2", "does not write the window"),
        ("spmf-sequences", "1 2 #SUP: 2", "does not end each step with -1"),
        ("spmf-sequences", "1 -1 -1 2 -1 #SUP: 2", "cannot be read as a pattern"),
        ("spmf-sequences", "1 1 -1 #SUP: 2", "cannot be read as a pattern"),
        ("spmf-sequences", "<0> 1 -1 <1> 2 -1 #SUP: 2", "has times"),
        ("spmf-sequences", "1 ==> 2 #SUP: 2", "is a rule"),
        ("spmf-sequences", "{1} ==> {2} #SUP: 2", "episode rule"),
        ("spmf-sequential-rules", "{1} ==> {2} #SUP: 2", "episode rule"),
        ("spmf-sequential-rules", "1 2 ==> 3 #SUP: 2 #CONF: 0.5000", "episode rule"),
        ("spmf-sequential-rules", "1 ==> 1,2 #SUP: 2", "episode rule"),
        ("spmf-sequential-rules", "1 -1 ==> 1 -1 2 -1 #SUP: 2", "RuleGen"),
        ("spmf-sequential-rules", "1 ==> #SUP: 2", "cannot be read as a pattern"),
    ],
)
def test_other_results_are_refused_by_name(format, line, message, file):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(line + "\n", "found.txt"), format)


@pytest.mark.parametrize(
    ("read_as", "options", "content", "to", "message"),
    [
        ("spmf-sequences", {"max_gap": 2}, PATTERNS, "spmf-sequences", "gaps are limited"),
        ("spmf-episodes", {"window": 2}, PATTERNS, "spmf-sequences", "count other things"),
        ("spmf-sequences", {}, PATTERNS, "spmf-sequential-rules", "patterns, not rules"),
        ("spmf-sequences", {}, PATTERNS, "spmf", "only sets of items"),
        ("spmf-sequential-rules", {}, RULES, "spmf-sequences", "these are rules"),
        (None, {"size": 4}, "rule,support\n<{1}> => <{2,3}>,0.5\n", "spmf-sequential-rules", "come before others"),
    ],
)
def test_no_format_is_written_that_would_change_the_meaning(read_as, options, content, to, message, file, tmp_path):
    with pytest.raises(xrm.InputError, match=message):
        xrm.convert(file(content, "found.txt"), tmp_path / "out.txt", format=read_as, to=to, **options)


@pytest.mark.parametrize("format", ["spmf-sequences", "spmf-sequential-rules", "arules-sequences"])
def test_a_run_that_found_nothing_verifies(format, file):
    assert xrm.verify(file("", "none.txt"), DATA, format=format) == []


@pytest.mark.parametrize(
    "content",
    [
        '"sequence" "support"\n"1" "<{1}>" 0.75\n"2" "<{1},{2,3}>" 0.5\n"3" "<{2},{4}>" 0.5\n',
        "sequence,support\n<{1}>,0.75\n<{1},{2,3}>,0.5\n<{2},{4}>,0.5\n",
        '"";"sequence";"support"\r\n"1";"<{1}>";0,75\r\n"2";"<{1},{2,3}>";0,5\r\n"3";"<{2},{4}>";0,5\r\n',
        "     sequence support\n1       <{1}>    0.75\n2 <{1},{2,3}>    0.50\n3   <{2},{4}>    0.50\n",
    ],
)
def test_arules_sequences_patterns(content, file):
    assert counts_by_words(xrm.read(file(content, "found.csv"), size=4)) == IN_WORDS
    assert xrm.verify(file(content, "found.csv"), DATA) == []


def test_arules_sequences_rules():
    frame = pl.DataFrame({"rule": ["<{1},{2,3}> => <{4}>"], "support": [0.25], "confidence": [0.5], "lift": [2 / 3]})
    assert rule_texts(xrm.read(frame)) == ["1, then 2 + 3 => then 4"]
    assert xrm.verify(frame, DATA, strict=True) == []


def test_the_prefixspan_package():
    database = [["a", "b", "a"], ["b", "a"]]
    results = [(2, ["a"]), (2, ["b", "a"]), (1, ["a", "b", "a"])]
    assert counts_by_words(xrm.read(results)) == {"a": 2, "b, then a": 2, "a, then b, then a": 1}
    assert xrm.verify(results, database) == []
    with pytest.raises(xrm.InputError, match=r"row 2: .* is not a count and a pattern"):
        xrm.read([results[0], ("a", 2)])


def test_sparks_patterns_live_and_saved(tmp_path):
    row = namedtuple("FreqSequence", ["sequence", "freq"], module="pyspark.mllib.fpm")
    rows = [row([[1]], 3), row([[1], [2, 3]], 2), row([[2], [4]], 2)]
    frame = pl.DataFrame([each._asdict() for each in rows])
    frame.write_parquet(tmp_path / "found.parquet")
    frame.write_ndjson(tmp_path / "found.json")
    for results in rows, frame, tmp_path / "found.parquet", tmp_path / "found.json":
        assert counts_by_words(xrm.read(results)) == IN_WORDS


@pytest.mark.parametrize(
    ("name", "format", "options", "data"),
    [
        ("sequential-patterns-sid.txt", "spmf-sequences", {}, "contextPrefixSpan.txt"),
        ("gen-rulegrowth-sequential-rules.txt", "spmf-sequential-rules", {}, "contextPrefixSpan.txt"),
        ("gen-emma-episodes.txt", "spmf-episodes", {"window": 2}, "contextEMMA.txt"),
    ],
)
def test_spmfs_own_output_verifies_until_a_count_is_altered(name, format, options, data, public_data, file):
    found = public_data / "interchange" / "spmf" / name
    data = public_data / "interchange" / "inputs" / data
    assert xrm.verify(xrm.read(found, format, **options), data) == []
    altered = found.read_text().replace("#SUP: 3 #CONF: 1.0", "#SUP: 2 #CONF: 1.0", 1)
    altered = altered if "#CONF" in altered else altered.replace("#SUP: 2", "#SUP: 1", 1)
    assert xrm.verify(xrm.read(file(altered, "altered.txt"), format, **options), data) != []


def test_verify_takes_a_window_and_a_gap(cli, file):
    found = file("1 -1 2 -1 #SUP: 1\n", "found.txt")
    episodes = ("verify", found, file("1|1\n2|2\n1|5\n2|7\n", "stream.txt"), "--from", "spmf-episodes")
    assert "matches the data" in cli(*episodes, "--window", 2).out
    assert "the data gives 2" in cli(*episodes, "--window", 3).out
    data = file("1 -1 2 -1 -2\n1 -1 3 -1 2 -1 -2\n", "data.txt")
    assert xrm.verify(found, data, format="spmf-sequences", max_gap=1) == []
    assert len(xrm.verify(found, data, format="spmf-sequences")) == 1


def test_the_commands_that_look_or_count_take_a_window_and_a_gap(cli, file):
    found = file("1 -1 2 -1 #SUP: 1\n", "found.txt")
    stream = file("1|1\n2|2\n1|5\n2|7\n", "stream.txt")
    episodes = ("--from", "spmf-episodes", "--window")
    assert "valid" in cli("validate", found, *episodes, 2).out
    assert "1 episode" in cli("show", found, *episodes, 2).out
    assert "Supported by 1 start" in cli("explain", found, 1, stream, *episodes, 2).out
    assert "Supported by 2 starts" in cli("explain", found, 1, stream, *episodes, 3).out
    data = file("1 -1 2 -1 -2\n1 -1 3 -1 2 -1 -2\n", "data.txt")
    assert xrm.explain(found, 1, data, format="spmf-sequences", max_gap=1).supporting.height == 1

    frequent = file("1 -1 2 -1 #SUP: 40\n", "frequent.txt")
    slow = file("1 -1 3 -1 2 -1 -2\n" * 40, "slow.txt")
    drift = ("drift", frequent, slow, "--from", "spmf-sequences", "--size", 40)
    assert cli(*drift).status == 0
    assert cli(*drift, "--max-gap", 1).status == 1
