"""The kernel that counts ordered patterns, against the SQL evaluator and against the definitions."""

import random

import pytest

import xrm
from tests.oracles.sequences import count_episode, count_pattern, count_rule, long_table, random_sequences
from xrm.evaluation import recounting

VIEW = "sequences(s) :- sequence(s)\n"


def random_patterns(seed, count):
    chance = random.Random(seed)
    patterns = [
        tuple(tuple(sorted(chance.sample("abcd", chance.choice([1, 1, 2])))) for _ in range(chance.randint(1, 3)))
        for _ in range(count)
    ]
    return list(dict.fromkeys([*patterns, (("a",), ("absent",))]))


def spmf_lines(patterns):
    return "".join(" -1 ".join(map(" ".join, steps)) + " -1 #SUP: 0\n" for steps in patterns)


def counts_both_ways(document, data, monkeypatch):
    """Give the document as the kernel recounts it, having held that to SQL. The kernel must leave SQL nothing."""
    with monkeypatch.context() as patch:
        patch.setattr(recounting, "_COUNTERS", ())
        by_sql = xrm.recount(document, data)
    with monkeypatch.context() as patch:
        patch.delattr(recounting, "_count_population")
        by_kernel = xrm.recount(document, data)
    assert by_kernel == by_sql
    return by_kernel


@pytest.mark.parametrize(("seed", "max_gap"), [(0, None), (2, 3)])
def test_patterns(seed, max_gap, file, monkeypatch):
    sequences = random_sequences(seed, count=25)
    patterns = random_patterns(seed, 30)
    document = xrm.read(file(spmf_lines(patterns), "found.txt"), "spmf-sequences", max_gap=max_gap, split="space")
    counted = counts_both_ways(document, long_table(sequences), monkeypatch)
    assert counted.queries["count"].to_list() == [count_pattern(steps, sequences, max_gap) for steps in patterns]


@pytest.mark.parametrize(("seed", "window"), [(3, 2), (4, 6)])
def test_episodes(seed, window, file, monkeypatch):
    stream = max(random_sequences(seed, longest=20), key=len)
    patterns = random_patterns(seed, 30)
    document = xrm.read(file(spmf_lines(patterns), "found.txt"), "spmf-episodes", window=window, split="space")
    counted = counts_both_ways(document, long_table([stream]).drop("id"), monkeypatch)
    assert counted.queries["count"].to_list() == [count_episode(steps, stream, window) for steps in patterns]
    assert counted.referentials[0].size == len(stream)


def test_sequential_rules(file, monkeypatch):
    sequences = random_sequences(5, count=25, items="abcde")
    chance = random.Random(5)
    drawn = [(chance.sample("abcde", chance.randint(3, 4)), chance.randint(1, 2)) for _ in range(40)]
    rules = list(dict.fromkeys((tuple(sorted(items[:cut])), tuple(sorted(items[cut:]))) for items, cut in drawn))
    lines = "".join(f"{','.join(before)} ==> {','.join(after)} #SUP: 0\n" for before, after in rules)
    document = xrm.read(file(lines, "rules.txt"), "spmf-sequential-rules")
    counted = counts_both_ways(document, long_table(sequences), monkeypatch)
    assert counted.rules["count"].to_list() == [count_rule(*rule, sequences) for rule in rules]


def test_what_only_looks_like_a_pattern_is_counted_as_it_is_written(monkeypatch):
    a, b, c = (f'ev(s, {time}, "{item}")' for time, item in zip("xyz", "abc", strict=True))
    statements = [
        f"query {b}, y > x, {a}",
        f"query {a}, {b}, x <= y",
        f"query {a}, {b}, {c}, x < y",
        f"query {a}, {b}, x < y, y < x",
        f"query {a}, {b}, {c}, x < y, y < z, y <= x + 2",
        f"query {a}, {b}, {c}, x < y, y < z, y <= x + 2, z <= y + 5",
        f"query {a}, {b}, x < y, y < x + 2",
        f"query {a}, {b}, {c}, x < z, y < z, z <= x + 1, z <= y + 1",
        f'query {a}, ev(x, y, "b"), x < y',
        f'query {a}, ev(s, x, "c"), {b}',
        f"{a} => {b}",
        f"{a}, {b}, x < y, y <= x + 1 => {a}, {b}, {c}, x < y, y < z",
    ]
    data = long_table(random_sequences(6, count=30))
    by_kernel = xrm.count(VIEW + "\n".join(statements), data)
    monkeypatch.setattr(recounting, "_COUNTERS", ())
    assert by_kernel == xrm.count(VIEW + "\n".join(statements), data)


def test_results_are_not_counted_on_the_other_kind_of_data(file):
    found = file("1 -1 2 -1 #SUP: 1\n", "found.txt")
    with pytest.raises(xrm.InputError, match="is one stream of events"):
        xrm.verify(found, file("1|1\n2|2\n", "stream.txt"), format="spmf-sequences")
    with pytest.raises(xrm.InputError, match="has 2 sequences"):
        xrm.verify(xrm.read(found, "spmf-episodes", window=2), [[1, 2], [2]])


def test_the_options_for_sequences_are_refused_on_baskets():
    with pytest.raises(xrm.InputError, match=r"time.* has no effect"):
        xrm.verify(xrm.mine("apriori", [["a"]], min_count=1), [["a"]], time="day")
