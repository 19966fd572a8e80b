"""The episodes miner: forecasts beside gradient boosting, speed beside plain Python, and what two parts save."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import XRM, best, command, row, statement, table, times
from samples import bitbrains, long_trace
from sklearn.ensemble import HistGradientBoostingClassifier

import xrm
from xrm.compiling import kernel
from xrm.plugin import quantile_ends
from xrm_miners.episodes import Episodes
from xrm_miners.episodes.closing import are_closed, is_subgroup, member_bits
from xrm_miners.episodes.groups import GroupFinder
from xrm_miners.episodes.samples import training_slots
from xrm_miners.episodes.search import EpisodeBounds, frequent_episodes
from xrm_miners.episodes.traces import read_training_trace

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.oracles import episodes as plain_episodes

HOLDOUT = 0.2
BOOSTED_SLOTS = 12
STATES = 5


def boosting(trace):
    """What a user would try first: scikit-learn's defaults on the last 12 samples, with a model for each resource."""
    samples = trace.to_numpy()
    first = training_slots(len(samples), HOLDOUT)
    lagged = np.hstack([samples[BOOSTED_SLOTS - lag : -lag] for lag in range(1, BOOSTED_SLOTS + 1)])
    training, scored = np.split(lagged, [first - BOOSTED_SLOTS])
    is_right, is_change, losses = [], [], []
    for values in samples.T:
        states = np.searchsorted(quantile_ends(values[:first], STATES), values)
        model = HistGradientBoostingClassifier(random_state=0).fit(training, states[BOOSTED_SLOTS:first])
        chances = model.predict_proba(scored)
        came_true = states[first:, None] == model.classes_
        is_right.append(model.classes_[chances.argmax(axis=1)] == states[first:])
        is_change.append(states[first:] != states[first - 1 : -1])
        losses.append(-np.log(np.maximum((chances * came_true).sum(axis=1), 1e-6)))
    is_right, is_change = np.array(is_right), np.array(is_change)
    scores = {"steps": is_right.size, "accuracy": is_right.mean(), "changes": is_change.sum()}
    return pl.DataFrame(scores | {"accuracy-on-changes": is_right[is_change].mean(), "log-loss": np.mean(losses)})


def backtest(document, trace, predictor="episodes", **options):
    return xrm.apply(document, trace, backtest=True, probabilities=True, **options).filter(predictor=predictor)


def mined(trace, **options):
    return xrm.mine("episodes", trace, holdout=HOLDOUT, **options)


def mined_and_scored(trace):
    document = mined(trace, forecast=True)
    return document, backtest(document, trace)


def pooled(scores, figure, weight="steps"):
    return float(np.average(scores[figure], weights=scores[weight]))


def accuracies(scores):
    """The percentage that is right of all steps, and of the steps where the state changes."""
    return f"{100 * pooled(scores, 'accuracy'):.1f} / {100 * pooled(scores, 'accuracy-on-changes', 'changes'):.1f}"


def summary(name, scores):
    scores = pl.concat(scores)
    has_loss = not scores["log-loss"].has_nulls()
    row(name, accuracies(scores), pooled(scores, "log-loss") if has_loss else "")


def forecasts(paths):
    timed = [bitbrains(path) for path in paths]
    traces = [frame.drop("time") for frame in timed]
    mined_and_scored(traces[0].head(500))  # loads the kernels, as the import has loaded scikit-learn

    table("Trace", "`--forecast`", "Boosting", "`--forecast`, s", "Boosting, s")
    documents, ours, theirs, seconds = [], [], [], []
    for path, trace in zip(paths, traces, strict=True):
        our_seconds, (document, our_scores) = best(partial(mined_and_scored, trace), runs=1)
        their_seconds, their_scores = best(partial(boosting, trace), runs=1)
        row(path.stem, accuracies(our_scores), accuracies(their_scores), our_seconds, their_seconds)
        documents.append(document)
        ours.append(our_scores)
        theirs.append(their_scores)
        seconds.append((our_seconds, their_seconds))
    row("All", accuracies(pl.concat(ours)), accuracies(pl.concat(theirs)), *np.sum(seconds, axis=0).tolist())

    pairs = list(zip(documents, traces, strict=True))
    table("Predictor", "Accuracy", "Log loss")
    summary("`--forecast`", ours)
    summary("with `--change-weight 1`", [backtest(*pair, change_weight=1) for pair in pairs])
    summary("with the times", [backtest(mined(each, forecast=True, ahead=1), each) for each in timed])
    summary("Boosting", theirs)
    summary("The vote, without `--forecast`", [backtest(mined(trace), trace) for trace in traces])
    scores = pl.concat(xrm.apply(*pair, backtest=True, probabilities=True, ahead=3) for pair in pairs)
    summary("Markov chain", [scores.filter(predictor="markov", ahead=1)])
    summary("Persistence", [scores.filter(predictor="persistence", ahead=1)])

    table("Slots ahead", "`--forecast`", "Markov chain", "Persistence", "Log loss", "Calibration error")
    for (ahead,), own in scores.group_by("ahead", maintain_order=True):
        by_predictor = [own.filter(predictor=name) for name in ("episodes", "markov", "persistence")]
        figures = [pooled(by_predictor[0], name) for name in ("log-loss", "calibration-error")]
        row(ahead, *map(accuracies, by_predictor), *figures)

    table("Probability", "Forecasts", "Their mean", "Came true")
    tenths = pl.concat(xrm.apply(*pair, calibration=True) for pair in pairs).sort("from")
    for (low, high), own in tenths.group_by("from", "to", maintain_order=True):
        means = [f"{pooled(own, name, 'forecasts'):.3f}" for name in ("probability", "came-true")]
        row(f"{low:.1f} to {high:.1f}", own["forecasts"].sum(), *means)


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

    closed_pairwise(episodes, counts, np.empty(0, np.int64), member_bits(members))  # so that compiling is not timed
    by_pairs, expected = best(pairwise)
    assert (found == expected).all()
    row(name, len(counts), whole, thinned, by_pairs, by_tree)


def episodes(paths):
    traces = [bitbrains(paths[0]).drop("time")]
    table("Slots", "Episodes", "Plain Python, s", "`xrm.mine`, no rules, s", "Lead")
    for slots in (8_000,):
        frame = long_trace(traces, slots)
        states = read_training_trace(frame, Episodes()).symbols.T.tolist()
        plain, expected = best(lambda: plain_episodes.by_lists(states, 0, 3, 2, 3, slots // 100, 3))
        ours, found = best(lambda: xrm.mine("episodes", frame, rules=False))
        assert sorted(found.query_table["count"]) == sorted(expected.values())
        row(slots, len(expected), plain, ours, times(plain / ours))

    table("Slots", "Command, s", "MB", "`xrm.mine`, s", "MB", "`xrm apply`, s", "With `--forecast`, s", "MB")
    with tempfile.TemporaryDirectory() as folder:
        source, model = Path(folder, "trace.csv"), Path(folder, "model.xrm")
        weighted = Path(folder, "forecast.xrm")
        for slots in 100_000, 1_000_000:
            long_trace(traces, slots).write_csv(source)
            whole = command(*XRM, "mine", "episodes", source, "-o", model, runs=1)
            call = statement("import xrm; xrm.mine", f"xrm.mine('episodes', '{source}')", runs=1)
            forecasting = command(*XRM, "mine", "episodes", source, "--forecast", "-o", weighted, runs=1)
            row(slots, *whole, *call, command(*XRM, "apply", model, source, runs=1).seconds, *forecasting)

    table("Settings", "Frequent", "Search, s", "with thinning", "Closing by pairs, s", "by the tree")
    parts("Defaults", traces[0], minsup=0.01)
    parts("`--min-count 5`", traces[0], min_count=5)
    parts("`--mu 1 --min-gap 1 --max-gap 8 --minsup 4%`", traces[0], mu=1, min_gap=1, max_gap=8, minsup=0.04)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets; see docs/performance.md")
    parser.add_argument("--only", choices=["forecasts", "episodes"], help="run only one half")
    arguments = parser.parse_args()
    paths = sorted(arguments.data.glob("traces/*/*.csv"))
    for half in forecasts, episodes:
        if arguments.only in (None, half.__name__):
            half(paths)


if __name__ == "__main__":
    main()
