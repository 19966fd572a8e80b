"""Reading and writing other formats, diff and merge: beside XRM's own reader, and beside arules for PMML."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl
from harness import row, statement, table, times
from layouts import LAYOUTS
from samples import horn_rules, mined, write_as

import xrm

SETUP = "import xrm, logging; xrm.read; logging.disable()"


def reading(path, format=None, **options):
    return statement(SETUP, f"xrm.read('{path}', {format!r}, **{options!r})", runs=2)


def main(folder, rules):
    baskets = xrm.filter(mined(rules), where="count > 0")
    horn = horn_rules(rules)
    table("Format", "Rules", "Read, s", "MB", "As XRM, s", "Ratio", "Write, s")
    for name, document, formats in [
        ("baskets", baskets, ["pmml", "spmf", "arules", "mlxtend", "weka", "borgelt", "csv", "parquet", "jsonl"]),
        ("horn", horn, ["amie", "anyburl", "prolog"]),
    ]:
        document.write(own := folder / f"{name}.xrm")
        as_xrm = reading(own).seconds
        for format in formats:
            path, written = folder / f"rules.{format}.txt", ""
            if not write_as(document, path, format):
                timed = f"xrm.convert(document, '{path}', to='{format}')"
                written = statement(f"{SETUP}; document = xrm.read('{own}')", timed, runs=1).seconds
            if format == "prolog":
                row(format, document.rule_table.height, "", "", "", "", written)
            else:
                read = reading(path, format)
                row(format, document.rule_table.height, *read, as_xrm, times(read.seconds / as_xrm), written)
            path.unlink()

    table("Layout", "Rules", "Read, s", "MB", "As XRM, s", "Ratio")
    as_xrm = reading(folder / "baskets.xrm").seconds
    for layout in LAYOUTS:
        path = folder / layout.__name__
        read = reading(path, **layout(baskets.rules, path))
        row(path.name.replace("_", " "), baskets.rule_table.height, *read, as_xrm, times(read.seconds / as_xrm))

    table("Two documents of", "Reading both, s", "Diff with reading, s", "Ratio", "Merge with reading, s")
    for name, document in ("baskets", baskets), ("horn", horn):
        kept = pl.int_range(document.rule_table.height, eager=True).shuffle(1)[1000:]
        own = folder / "own.xrm"
        other = folder / "other.xrm"
        unclaimed = replace(document, completeness=())  # With rules left out, a claim of completeness would be false.
        unclaimed.write(own)
        replace(unclaimed, rule_table=document.rule_table[kept]).write(other)
        both = statement(SETUP, f"xrm.read('{own}'), xrm.read('{other}')", runs=2).seconds
        diff = statement(SETUP, f"assert xrm.diff('{own}', '{other}').height == 1000", runs=2).seconds
        merge = statement(SETUP, f"xrm.merge('{own}', '{other}', same_data=True)", runs=1).seconds
        row(name, both, diff, times(diff / both), merge)

    if shutil.which("Rscript"):
        table("PMML rules", "arules `read.PMML`, s", "xrm, s", "Lead")
        xrm.convert(xrm.filter(baskets, top=200_000), path := folder / "rules.pmml")
        script = f'suppressMessages(library(arules)); cat(system.time(read.PMML("{path}"))[["elapsed"]])'
        theirs, ours = float(subprocess.check_output(["Rscript", "-e", script])), reading(path).seconds
        row(min(200_000, baskets.rule_table.height), theirs, ours, times(theirs / ours))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
