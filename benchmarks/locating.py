"""How often `xrm apply` finds where a label is: signs in RWTH-BOSTON-104, and faults planted in the HDFS log."""

import logging
import random

import polars as pl
from harness import best, data_folder, row, table

import xrm

SIGN_OPTIONS = {"window": 7, "max_length": 3, "min_positives": 0.1, "balanced": True, "minconf": 0.7}
FAULT_OPTIONS = SIGN_OPTIONS | {"window": 5}
SCORED_SEED = 2  # the constants of locating were chosen with the seed 1
LULL_BEFORE = 0.3  # in turns, as `--ordered-labels` assumes
LULL_AFTER = 0.8
JOBS = 1000
BLOCKS_A_JOB = 3
STRAY_EVENTS = 8
FAULTS = 10
EVENTS_A_FAULT = 4
MOST_FAULTS_A_JOB = 3


def centres(places):
    return places.select("example", "label", centre=(pl.col("start") + pl.col("end")) / 2)


def guesses(data, labels, options):
    """Give each method's guesses for these labels, as `example`, `label` and `centre`."""
    frames = data.select("example", centre=pl.col("frame").cast(pl.Int64)).unique()
    examples = frames.group_by("example").agg(first=pl.min("centre"), last=pl.max("centre"))
    listed = data.unique("example").select("example", pl.col("label").str.split(" ")).explode("label")
    listed = listed.join(examples, "example", maintain_order="left")
    duration = pl.col("last") - pl.col("first")
    position = pl.int_range(pl.len()).over("example") + 0.5
    turn = position / pl.len().over("example")
    turn_between_lulls = (LULL_BEFORE + position) / (LULL_BEFORE + pl.len().over("example") + LULL_AFTER)

    def alone(label):
        rules = xrm.mine("windowed", data, positive=label, label_separator=" ", **options)
        return centres(xrm.apply(rules, data).with_columns(label=pl.lit(label)))

    mining, rules = best(lambda: xrm.mine("windowed", data, label_separator=" ", **options), 1)
    applying, competing = best(lambda: xrm.apply(rules, data), 2)
    print(f"\n{rules.rule_table.height:,} rules: {mining:.2g} s to mine, {applying:.2g} s to apply")
    return {
        "a random frame": listed.join(frames, "example"),
        "the middle": listed.with_columns(centre=pl.col("first") + duration / 2),
        "the order alone": listed.with_columns(centre=pl.col("first") + duration * turn),
        "the order alone, with the lulls": listed.with_columns(centre=pl.col("first") + duration * turn_between_lulls),
        "each label alone, with `--positive`": pl.concat(map(alone, labels)),
        "the labels competing": centres(competing),
        "competing, with `--ordered-labels`": centres(xrm.apply(rules, data, ordered_labels=True)),
    }


def score(guessed, truth, labels):
    """Give the mean over labels of the share of a label's examples with a hit, and the standard error of that mean."""
    guessed = guessed.select("example", "label", "centre").with_row_index("guess")
    found = truth.filter(pl.col("label").is_in(labels)).join(guessed, ["example", "label"], "left")
    is_inside = pl.col("centre").is_between("start", "end").any()
    hits = found.group_by("label", "example", "guess").agg(hit=is_inside)
    shares = hits.group_by("label", "example").agg(pl.mean("hit")).group_by("label").agg(pl.mean("hit"))["hit"]
    return f"{shares.mean():.1%} ± {100 * shares.std() / len(shares) ** 0.5:.1f}"


def signs(folder):
    """Settings were chosen on every other word, in alphabetical order, and the rest are scored."""
    truth = pl.read_csv(folder / "boston104_truth.csv", schema_overrides={"example": pl.String})
    truth = truth.rename({"word": "label"})
    sentences = truth.group_by("label").agg(pl.col("example").n_unique())
    words = sorted(sentences.filter(pl.col("example").is_between(8, 99))["label"])
    methods = guesses(pl.read_csv(folder / "boston104_motion.csv", infer_schema=False), words, SIGN_OPTIONS)
    table("Hits", f"The {len(words[::2])} words for choosing", f"The other {len(words[1::2])}")
    for name, guessed in methods.items():
        row(name, score(guessed, truth, words[::2]), score(guessed, truth, words[1::2]))


def planted(log, seed):
    """Join normal blocks into jobs, and plant faults in them. Give the jobs, and where each fault is."""
    dice = random.Random(seed)
    blocks = log.filter(label="normal").group_by("example", maintain_order=True).agg("symbol")["symbol"].to_list()
    kinds = sorted({event for block in blocks for event in block})
    faults = {f"fault{number}": dice.sample(kinds, EVENTS_A_FAULT) for number in range(FAULTS)}
    rows = []
    truth = []
    for job in map(str, range(JOBS)):
        events = [event for block in dice.sample(blocks, BLOCKS_A_JOB) for event in block]
        for _ in range(STRAY_EVENTS):
            events.insert(dice.randrange(len(events)), dice.choice(kinds))
        names = dice.sample(list(faults), dice.randint(0, MOST_FAULTS_A_JOB))
        inserted = 0
        for name, at in zip(names, sorted(dice.sample(range(len(events)), len(names))), strict=True):
            burst = dice.sample(faults[name], dice.choice([EVENTS_A_FAULT - 1, EVENTS_A_FAULT]))
            start = at + inserted
            events[start:start] = burst
            inserted += len(burst)
            truth.append((job, name, start, start + len(burst) - 1))
        rows += [(job, frame, event, " ".join(names) or "ok") for frame, event in enumerate(events)]
    jobs = pl.DataFrame(rows, ["example", "frame", "symbol", "label"], orient="row")
    return jobs, pl.DataFrame(truth, ["example", "label", "start", "end"], orient="row")


def faults(folder):
    jobs, truth = planted(pl.read_csv(folder / "hdfs.csv"), SCORED_SEED)
    labels = sorted(truth["label"].unique())
    methods = guesses(jobs, labels, FAULT_OPTIONS)
    table("Hits", f"{FAULTS} faults in {JOBS:,} jobs")
    for name, guessed in methods.items():
        row(name, score(guessed, truth, labels))


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # rare words have no rule
    signs(data_folder(__doc__) / "sequences")
    faults(data_folder(__doc__) / "sequences")
