"""The episodes miner: accuracy beside two baselines, speed beside plain Python, and what two of its parts save."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import XRM, best, command, data_folder, row, statement, table, times
from samples import bitbrains, long_trace

import xrm
from xrm.compiling import kernel
from xrm_miners.episodes import Episodes
from xrm_miners.episodes.closing import are_closed, is_subgroup, member_bits
from xrm_miners.episodes.groups import GroupFinder
from xrm_miners.episodes.search import EpisodeBounds, frequent_episodes
from xrm_miners.episodes.traces import read_training_trace

sys.path.append(str(Path(__file__).parent.parent))
from tests.oracles import episodes as plain_episodes


def accuracy(traces, **options):
    """Over all traces: for each predictor, the percentage right of all steps and of those where the state changes."""
    scores = pl.concat(
        xrm.apply(xrm.mine("episodes", trace, holdout=0.2, **options), trace, backtest=True) for trace in traces
    )
    pooled = [
        (100 * (pl.col(share) * pl.col(steps)).sum() / pl.col(steps).sum()).round(1).cast(pl.String)
        for share, steps in [("accuracy", "steps"), ("accuracy-on-changes", "changes")]
    ]
    return scores.group_by("predictor", maintain_order=True).agg(both=pl.concat_str(pooled, separator=" / "))["both"]


@kernel
def closed_pairwise(episodes, counts, order, bits):
    is_closed, start = np.ones(len(counts), np.bool_), 0
    lengths = (episodes >= 0).sum(axis=1)
    for at in range(len(order)):
        small = order[at]
        start = start if counts[order[start]] == counts[small] else at
        for large in order[start:at]:
            for offset in range(lengths[large] - lengths[small] + 1 if is_closed[large] and is_closed[small] else 0):
                matched = 0
                while matched < lengths[small] and is_subgroup(
                    bits, episodes[small, matched], episodes[large, offset + matched]
                ):
                    matched += 1
                is_closed[small] &= matched < lengths[small]
    return is_closed


def parts(name, frame, **given):
    options = Episodes(**given)
    trace = read_training_trace(frame, options)
    least = options.stated_count(len(trace))
    members, groups = GroupFinder(trace, options).frequent(least, 10**7, closed=True)
    limits = EpisodeBounds(*options.gaps, options.settled_level, least, 10**7)
    thinned, (episodes, counts) = best(lambda: frequent_episodes(groups, trace.stops, limits))
    whole, _ = best(lambda: frequent_episodes(groups, trace.stops, limits._replace(thin=False)))
    by_tree, found = best(lambda: are_closed(episodes, counts, members))

    def pairwise():
        order = np.lexsort((-np.array([*map(len, members), 0])[episodes].sum(axis=1), counts))
        return closed_pairwise(episodes, counts, order, member_bits(members))

    by_pairs, expected = best(pairwise)
    assert (found == expected).all()
    row(name, len(counts), whole, thinned, by_pairs, by_tree)


def main(data):
    timed = [bitbrains(path) for path in sorted(data.glob("traces/*/*.csv"))]
    traces = [frame.drop("time") for frame in timed]
    table("Slots scored, and settings", "episodes", "persistence", "Markov")
    row("64% to 80%, `--forecast`", *accuracy([each.head(len(each) * 4 // 5) for each in traces], forecast=True))
    row("The last 20%, `--forecast`", *accuracy(traces, forecast=True))
    row("The same, breaking at gaps", *accuracy(timed, forecast=True))
    row("The last 20%, defaults", *accuracy(traces))

    table("Slots", "Episodes", "Plain Python, s", "`xrm.mine`, no rules, s", "Lead")
    for slots in 8_000, 20_000:
        frame = long_trace(traces, slots)
        states = read_training_trace(frame, Episodes()).symbols.T.tolist()
        plain, expected = best(lambda: plain_episodes.by_lists(states, 0, 3, 2, 3, slots // 100, 3))
        ours, found = best(lambda: xrm.mine("episodes", frame, rules=False))
        assert sorted(found.query_table["count"]) == sorted(expected.values())
        row(slots, len(expected), plain, ours, times(plain / ours))

    table("Slots", "Command, s", "MB", "`xrm.mine`, s", "MB", "`xrm apply`, s")
    with tempfile.TemporaryDirectory() as folder:
        source, model = Path(folder, "trace.csv"), Path(folder, "model.xrm")
        for slots in 100_000, 1_000_000, 4_000_000:
            long_trace(traces, slots).write_csv(source)
            whole = command(*XRM, "mine", "episodes", source, "-o", model)
            call = statement("import xrm; xrm.mine", f"xrm.mine('episodes', '{source}')")
            row(slots, *whole, *call, command(*XRM, "apply", model, source).seconds)

    table("Settings", "Frequent", "Search, s", "with thinning", "Closing by pairs, s", "by the tree")
    parts("Defaults", traces[0], minsup=0.01)
    parts("`--min-count 5`", traces[0], min_count=5)
    parts("`--mu 1 --min-gap 1 --max-gap 8 --minsup 4%`", traces[0], mu=1, min_gap=1, max_gap=8, minsup=0.04)


if __name__ == "__main__":
    main(data_folder(__doc__))
