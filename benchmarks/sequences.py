"""Sequential patterns: mining against the other miners that are installed, and verifying against the SQL evaluator.

Every miner runs as a whole process, from the file of sequences to a file of patterns or a count of them, and must
find as many patterns as xrm does.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from harness import XRM, best, command, row, table, times

import xrm
from xrm.evaluation import recounting
from xrm.plugin import read_sequences

PATIENCE = 12  # seconds, after which a peer is stopped
SQL_SAMPLE = 1000  # patterns; the SQL evaluator would take minutes for all

SPMF_DRIVER = """
import ca.pfv.spmf.algorithms.sequentialpatterns.prefixspan.AlgoPrefixSpan;
import ca.pfv.spmf.algorithms.sequentialpatterns.spam.AlgoCMSPAM;

public class Driver {
    public static void main(String[] words) throws Exception {
        int count = Integer.parseInt(words[3]), length = Integer.parseInt(words[5]), gap = Integer.parseInt(words[6]);
        if (words[0].equals("PrefixSpan")) {
            AlgoPrefixSpan miner = new AlgoPrefixSpan();
            miner.setMaximumPatternLength(length);
            miner.runAlgorithm(words[1], words[2], count);
        } else {
            AlgoCMSPAM miner = new AlgoCMSPAM();
            miner.setMaximumPatternLength(length);
            if (gap > 0) miner.setMaxGap(gap);
            miner.runAlgorithm(words[1], words[2], (count - 0.5) / Integer.parseInt(words[4]), false);
        }
    }
}
"""
CSPADE = """
words <- commandArgs(TRUE); n <- as.integer(words[3:6])
suppressMessages(library(arulesSequences))
events <- read_baskets(words[1], info = c("sequenceID", "eventID", "SIZE"))
limits <- list(support = (n[1] - 0.5) / n[2], maxlen = min(n[3], 100), maxsize = min(n[3], 100))
if (n[4] > 0) limits$maxgap <- n[4]
write(cspade(events, parameter = limits), words[2], col.names = FALSE)
"""
READ_STEPS = """
import sys
count, size, length, gap = map(int, sys.argv[3:])
rows = [[step.split() for step in line.split(" -1")[:-1]] for line in open(sys.argv[1])]
"""
WRITE_LINES = '\nopen(sys.argv[2], "w").writelines(f"{each}\\n" for each in found)'
PYTHON_PEERS = {
    "prefixspan": """
from prefixspan import PrefixSpan
miner = PrefixSpan([[step[0] for step in row] for row in rows])
miner.maxlen = length
found = miner.frequent(count)""",
    "seq2pat": """
from collections import Counter
from sequential.seq2pat import Seq2Pat
rows = [[step[0] for step in row] for row in rows]
found = Seq2Pat(rows, max_span=None).get_patterns(min_frequency=count)
found += [item for item, own in Counter(item for row in rows for item in set(row)).items() if own >= count]""",
    "Spark": """
from pyspark.ml.fpm import PrefixSpan
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[*]").config("spark.driver.host", "127.0.0.1").getOrCreate()
frame = spark.createDataFrame([(row,) for row in rows], ["sequence"])
miner = PrefixSpan(minSupport=(count - 0.5) / size, maxPatternLength=length)
found = miner.findFrequentSequentialPatterns(frame).collect()""",
}
NO_LIMIT = 1000  # items in a pattern, which is the peers' own default


class Job(NamedTuple):
    name: str
    source: object
    min_count: int
    max_gap: int = 0
    tries_all: bool = False
    """Whether the miners that are far slower than the others run too."""


def visits(sequences, seed=1):
    """Invent a click stream: 200 pages, each with a few likely next pages, and about 30 clicks to a visit."""
    chance = np.random.default_rng(seed)
    popularity = 1 / np.arange(1, 201) ** 0.7
    popularity /= popularity.sum()
    links = chance.choice(200, (200, 4), p=popularity)
    pages = [chance.choice(200, sequences, p=popularity)]
    for _ in range(59):
        linked = links[pages[-1], chance.integers(4, size=sequences)]
        pages.append(np.where(chance.random(sequences) < 0.6, linked, chance.choice(200, sequences, p=popularity)))
    lengths = chance.integers(5, 56, sequences)
    return [own[:length] for own, length in zip(np.array(pages).T.tolist(), lengths, strict=True)]


def write_inputs(source, folder):
    """Write the sequences as SPMF and as cSPADE read them. Give their number, and whether any step has two items."""
    sequences = read_sequences(source)
    steps = sequences.moments.renumbered(np.arange(1, len(sequences.items) + 1)).to_column()
    moments = pl.DataFrame({"id": sequences.owners + 1, "items": steps.cast(pl.List(pl.String))})
    moments = moments.with_columns(time=pl.int_range(1, pl.len() + 1).over("id"), text=pl.col("items").list.join(" "))
    lines = moments.group_by("id", maintain_order=True).agg(pl.col("text").str.join(" -1 "))["text"] + " -1 -2\n"
    (folder / "spmf.txt").write_text("".join(lines))
    events = moments.select(pl.format("{} {} {} {}\n", "id", "time", pl.col("items").list.len(), "text"))
    (folder / "cspade.txt").write_text("".join(events.to_series()))
    return len(lines), bool(sequences.moments.lengths.max() > 1)


def peers_for(job, arguments, folder, *, has_joint_items):
    """Give the start of each peer's command, or None where the peer does not run on this job."""
    spmf = folder / "spmf.txt"
    found = {}
    if arguments.spmf:
        java = ["java", "-cp", f"{arguments.spmf}{os.pathsep}{folder}", "Driver"]
        found["SPMF PrefixSpan"] = None if job.max_gap else [*java, "PrefixSpan", spmf]
        found["SPMF CM-SPAM"] = [*java, "CM-SPAM", spmf] if job.max_gap or job.tries_all else None
    if arguments.cspade:
        (folder / "cspade.R").write_text(CSPADE)
        found["cspade"] = ["Rscript", folder / "cspade.R", folder / "cspade.txt"]
    for name in arguments.python:
        is_left_out = not job.tries_all or (has_joint_items and name != "Spark")
        found[name] = (
            None if is_left_out else [sys.executable, "-c", READ_STEPS + PYTHON_PEERS[name] + WRITE_LINES, spmf]
        )
    return found


def run_peer(start, job, size, folder, patience):
    """Give a peer's seconds and its number of patterns; or None if the peer is stopped."""
    output = folder / "peer.txt"
    words = [*start, output, job.min_count, size, NO_LIMIT, job.max_gap]
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    ) as peer:
        try:
            status = peer.wait(patience)
        except subprocess.TimeoutExpired:
            os.killpg(peer.pid, 9)  # R and Spark start processes of their own
            return None
    if status:
        raise SystemExit(f"{start[:2]} exited with {status}")
    return time.perf_counter() - began, len(output.read_text().splitlines())


def mining(jobs, arguments, folder):
    xrm.verify(xrm.mine("sequences", [[1, 2]], min_count=1, max_gap=1), [[1, 2]])  # compiles the kernels
    for number, job in enumerate(jobs):
        size, has_joint_items = write_inputs(job.source, folder)
        options = {"min_count": job.min_count, "max_gap": job.max_gap or None}
        inside, document = best(lambda: xrm.mine("sequences", folder / "spmf.txt", **options), runs=2)
        flags = [word for name, value in options.items() if value for word in (f"--{name.replace('_', '-')}", value)]
        whole = command(
            *XRM, "mine", "sequences", folder / "spmf.txt", *flags, "-o", folder / "found.xrm", runs=2
        ).seconds

        peers = peers_for(job, arguments, folder, has_joint_items=has_joint_items)
        if not number:
            table(
                "Job", "Patterns", "xrm.mine, s", "xrm mine, s", *(f"{name}, s" for name in peers), "Fastest / xrm mine"
            )
        cells = []
        finished = []
        for start in peers.values():
            result = start and run_peer(start, job, size, folder, arguments.patience)
            if not result:
                cells.append(f"> {arguments.patience}" if start else "–")
            elif result[1] != document.query_table.height:
                cells.append(f"{result[0]:.3g} ({result[1]:,} patterns)")
            else:
                cells.append(result[0])
                finished.append(result[0])
        ratio = times(min(finished) / whole) if finished else f"> {times(arguments.patience / whole)}"
        row(job.name, document.query_table.height, inside, whole, *cells, ratio if peers else "–")


def verifying(folder):
    write_inputs(visits(10_000), folder)
    data = folder / "spmf.txt"
    document = xrm.mine("sequences", data, top_k=50_000)
    document.write(folder / "found.xrm")
    whole = command(*XRM, "verify", folder / "found.xrm", data, runs=2).seconds
    inside, _ = best(lambda: xrm.verify(document, data), runs=2)

    step = document.query_table.height // SQL_SAMPLE
    xrm.convert(document, folder / "all.txt", to="spmf-sequences")
    (folder / "some.txt").write_text("".join((folder / "all.txt").read_text().splitlines(keepends=True)[::step]))
    sample = xrm.read(folder / "some.txt", "spmf-sequences")
    by_kernel, _ = best(lambda: xrm.verify(sample, data), runs=2)
    recounting._COUNTERS = ()
    by_sql, problems = best(lambda: xrm.verify(sample, data), runs=1)
    assert not problems

    table("Verifying on 10,000 sequences", "Patterns", "Seconds")
    row("`xrm verify`, the whole command", document.query_table.height, whole)
    row("`xrm.verify`", document.query_table.height, inside)
    row("`xrm.verify`, a sample", sample.query_table.height, by_kernel)
    row(f"The SQL evaluator, that sample ({times(by_sql / by_kernel)})", sample.query_table.height, by_sql)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets; see docs/performance.md")
    parser.add_argument("--spmf", help="the class path of SPMF: its jar, or a folder of its classes")
    parser.add_argument("--cspade", action="store_true", help="run R's arulesSequences")
    parser.add_argument("--python", nargs="*", default=[], choices=list(PYTHON_PEERS), help="Python's miners to run")
    parser.add_argument("--patience", type=int, default=PATIENCE, help="the seconds after which a peer is stopped")
    parser.add_argument("--jobs", nargs="*", type=int, help="the jobs to run, by number from 1; by default all")
    arguments = parser.parse_args()
    public = arguments.data / "sequences"
    jobs = [
        Job("aslbu, count 4", public / "aslbu.csv", 4, tries_all=True),
        Job("hdfs, count 3,000", public / "hdfs.csv", 3000),
        Job("boston104, count 40", public / "boston104.csv", 40),
        Job("50,000 visits, count 2,500", visits(50_000), 2500),
        Job("10,000 visits, count 100, gap 3", visits(10_000), 100, max_gap=3),
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.spmf:
            (folder / "Driver.java").write_text(SPMF_DRIVER)
            subprocess.run(["javac", "-cp", arguments.spmf, folder / "Driver.java"], check=True)
        chosen = jobs if arguments.jobs is None else [jobs[number - 1] for number in arguments.jobs]
        mining(chosen, arguments, folder)
        if not arguments.jobs:
            verifying(folder)


if __name__ == "__main__":
    main()
