import pytest

import xrm

# likes(Y, X) has 4 answers: 2 are for the rule, and 2 are against.
FACTS = [("a", "likes", "b"), ("b", "likes", "a"), ("a", "likes", "c"), ("a", "likes", "d")]


def problems(file, *counts):
    lines = [f"{body}\t{rule}\t{rule / body}\tlikes(X,Y) <= likes(Y,X)\n" for body, rule in counts]
    return xrm.verify(file("".join(lines), "rules.txt"), FACTS, format="anyburl")


@pytest.mark.parametrize(
    ("counts", "codes"),
    [
        ((4, 2), []),
        ((2, 1), ["sampled-count"]),
        ((8, 4), ["sampled-count"]),
        ((4, 3), ["sampled-count"]),
        ((4, 4), ["sampled-count"]),
        ((9, 4), ["wrong-count", "wrong-count"]),
        ((5, 5), ["sampled-count", "wrong-count"]),
        ((6, 1), ["sampled-count", "wrong-count"]),
    ],
)
def test_only_what_a_sample_can_give_is_put_down_to_sampling(file, counts, codes):
    assert [problem.code for problem in problems(file, counts)] == codes


def test_one_problem_stands_for_all_samples(file):
    (problem,) = problems(file, (4, 2), (2, 2), (2, 1))
    assert problem.line == 2
    assert "2 of 3 rules" in problem.message
    assert "off by 0.25 on average, and by 0.5 at most" in problem.message
