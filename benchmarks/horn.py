"""Mining and verifying Horn rules as whole commands, beside AMIE 3.5.1 with its defaults."""

import argparse
import gzip
import tempfile
from pathlib import Path

from harness import XRM, command, row, table, times

import xrm

RECORDED_SECONDS = {"umls": 4.9, "wn18rr": 7.3, "fb15k-237": 29.1}
"""AMIE on two cores, as the data's SOURCES.md has it."""
ANYBURL_RULES = {"umls": "anyburl-10s.txt.gz", "wn18rr": "anyburl-60s.txt.gz"}
NO_MATCH = 1  # the exit status of verify for sampled counts


def mining(folder, train, amie):
    """Print one graph's row, and give the seconds that AMIE took."""
    output = train.with_suffix(".xrm")
    ours = command(*XRM, "mine", "horn", train, "-o", output, runs=4)  # the first run may compile
    theirs = command(amie, train, runs=1) if amie else None
    seconds = theirs.seconds if theirs else RECORDED_SECONDS[folder.name]
    megabytes = theirs.megabytes if theirs else "not run"
    rules = xrm.read(output)
    amie_rules = xrm.read(folder / "amie-3.5.1.txt.gz")
    changes = xrm.diff(amie_rules, rules)["change"].value_counts(sort=True)
    differences = ", ".join(f"{count:,} {change}" for change, count in changes.rows()) or "none"
    lead = times(seconds / ours.seconds)
    row(folder.name, len(rules.rules), differences, ours.seconds, seconds, lead, ours.megabytes, megabytes)
    return seconds


def verifying(tool, rules, train, amie_seconds="", status=0):
    run = command(*XRM, "verify", rules, train, runs=2, status=status)
    row(f"{train.stem}, {tool}", len(xrm.read(rules).rules), run.seconds, run.megabytes, amie_seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets; see docs/performance.md")
    parser.add_argument("--amie", help="a program that runs AMIE on a file; without it, the recorded times are used")
    arguments = parser.parse_args()
    graphs = arguments.data / "relational" / "kg"

    with tempfile.TemporaryDirectory() as scratch:
        trains = {name: Path(scratch) / f"{name}.tsv" for name in RECORDED_SECONDS}
        for name, train in trains.items():
            train.write_bytes(gzip.decompress((graphs / name / "train.tsv.gz").read_bytes()))

        baseline = "AMIE" if arguments.amie else "AMIE, recorded"
        table("Graph", "Rules", "Differences", "`xrm mine horn`", baseline, "Lead", "xrm, MB", "AMIE, MB")
        amie_seconds = {name: mining(graphs / name, train, arguments.amie) for name, train in trains.items()}

        table("Rules of", "Rules", "`xrm verify`", "MB", "AMIE, to mine the rules")
        for name, train in trains.items():
            verifying("AMIE", graphs / name / "amie-3.5.1.txt.gz", train, amie_seconds[name])
        for name, file in ANYBURL_RULES.items():
            verifying("AnyBURL", graphs / name / file, trains[name], status=NO_MATCH)


if __name__ == "__main__":
    main()
