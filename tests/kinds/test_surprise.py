"""The default listing of episodes puts the surprising ones first."""

import math
import random
from itertools import pairwise

import polars as pl
import pytest

import xrm
from xrm.analysis.measuring import Figures

EVERY_SLOT = {"discrete": True, "rules": False, "mu": 1, "min_gap": 1, "max_gap": 1}


def episodes_of(document):
    """Each episode as a tuple of groups, and each group as a tuple of pairs of a resource and a state."""
    return [
        tuple(tuple(tuple(event.split("=")) for event in group.removeprefix("then ").split(" + ")) for group in items)
        for items in document.queries["items"]
    ]


def test_surprise_is_as_defined_from_the_frequencies_of_the_parts():
    dice = random.Random(1)
    first = dice.choices("012", [5, 2, 1], k=150)
    trace = pl.DataFrame({"a": first, "b": ["0", *first[:-1]]})
    everything = xrm.mine("episodes", trace, min_count=4, target="frequent", **EVERY_SLOT)
    frequency = dict(zip(episodes_of(everything), everything.queries["count"], strict=True))

    def surprise(episode):
        chance = 1
        others = []
        for earlier, group in pairwise([(), *episode]):
            for resource, state in group:
                before = resource, dict(earlier).get(resource, state)
                if before[1] == state:
                    others.append(frequency[((before,),)])
                else:
                    chance *= frequency[(before,), ((resource, state),)] / (frequency[((before,),)] + 1)
        count = frequency[episode]
        return max(count * math.log2(count / (min(others) * chance)), 0) - math.log2(chance)

    closed = xrm.mine("episodes", trace, min_count=4, **EVERY_SLOT)
    found = Figures(closed, of_queries=True)["surprise"].to_list()
    assert found == pytest.approx([surprise(episode) for episode in episodes_of(closed)])


@pytest.mark.parametrize("columns", [["cpu"], ["cpu", "disk"]])
def test_an_idle_machine_that_stays_idle_is_listed_but_not_first(cli, tmp_path, columns):
    trace = pl.DataFrame(dict.fromkeys(columns, (["idle"] * 30 + ["busy"]) * 10))
    document = xrm.mine("episodes", trace, level=2, **EVERY_SLOT)
    document.write(tmp_path / "idle.xrm")
    _, listing = cli("show", tmp_path / "idle.xrm").out.split("by surprise:\n")
    _, *lines = listing.splitlines()
    assert len(lines) == document.query_table.height
    assert "busy" in lines[0]
    assert any("busy" not in line and "then" in line for line in lines)
