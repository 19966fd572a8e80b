"""The windowed miner beside pyfim over every window with a recount."""

import csv
import tempfile
from collections import defaultdict
from pathlib import Path

import fim
import numpy as np
import polars as pl
from harness import XRM, best, command, data_folder, row, table, times

import xrm


def by_hand(path, positive, width, min_count, minconf):
    """Mine the positives' windows as baskets, then count each candidate's examples through an index of windows."""
    frames, is_positive = defaultdict(lambda: defaultdict(set)), {}
    with path.open() as file:
        for each in csv.DictReader(file):
            frames[each["example"]][int(each["frame"])].add(each["symbol"])
            is_positive[each["example"]] = positive in each["label"].split()
    windows = [
        (x, frozenset().union(*(own.get(f + n, ()) for n in range(width)))) for x, own in frames.items() for f in own
    ]
    holders = defaultdict(set)
    for number, (_, symbols) in enumerate(distinct := list(set(windows))):
        for symbol in symbols:
            holders[symbol].add(number)
    rules = 0
    for symbols, _ in fim.eclat([each for x, each in distinct if is_positive[x]], supp=-min_count):
        examples = {distinct[n][0] for n in set.intersection(*sorted((holders[each] for each in symbols), key=len))}
        positives = sum(is_positive[x] for x in examples)
        rules += positives >= min_count and positives / len(examples) >= minconf
    return rules


def noisy(frames, path):
    """Examples of 100 frames with two symbols each, and a pattern in every fifth."""
    random = np.random.default_rng(3)
    example, frame = np.divmod(np.arange(2 * frames) // 2, 100)
    symbol = (300 * random.random(2 * frames) ** 2).astype(int)
    starts = np.arange(0, frames // 100, 5) * 200 + 2 * random.integers(90, size=frames // 500)
    symbol[starts], symbol[starts + 6], symbol[starts + 12] = 200, 220, 240
    columns = {"example": example, "frame": frame, "symbol": symbol, "label": np.where(example % 5, "no", "yes")}
    pl.DataFrame(columns).write_csv(path)
    return path


def speed(data):
    table("Data", "Rules", "`xrm.mine`", "pyfim and a recount", "Lead", "`xrm mine`, with start-up", "Peak MB")
    with tempfile.TemporaryDirectory() as name:
        for title, path, positive, min_count, minconf in [
            ("HDFS log", data / "sequences" / "hdfs.csv", "anomaly", 20, 0.5),
            ("Signs, BUY", data / "sequences" / "boston104.csv", "BUY", 8, 0.5),
            ("100,000 frames", noisy(100_000, Path(name, "small.csv")), "yes", 20, 0.3),
            ("1,000,000 frames", noisy(1_000_000, Path(name, "large.csv")), "yes", 200, 0.3),
        ]:
            options = {"positive": positive, "label_separator": " ", "min_count": min_count, "minconf": minconf}
            ours, rules = best(lambda: xrm.mine("windowed", path, **options).rule_table.height, 3)
            peer = ["not run", ""]
            if path.name != "large.csv":  # a tenth of it already takes most of a minute
                theirs, expected = best(lambda: by_hand(path, positive, 10, min_count, minconf), 1)
                assert rules == expected
                peer = [theirs, times(theirs / ours)]
            flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
            row(
                title,
                rules,
                ours,
                *peer,
                *command(*XRM, "mine", "windowed", path, *flags, "-o", Path(name, "out.xrm"), runs=1),
            )


if __name__ == "__main__":
    speed(data_folder(__doc__))
