"""Validating, reading and writing, beside lxml validating the whole tree against the same XSD."""

import re
import shutil
import tempfile
from pathlib import Path

from harness import XRM, command, row, statement, table, times
from samples import mined

import xrm
from xrm.base.files import shipped

LXML = f"from lxml import etree; schema = etree.XMLSchema(file={str(shipped('schemas') / 'xrm.xsd')!r})"


def against_lxml(path, form):
    rules, name = xrm.read(path).rule_table.height, repr(str(path))
    peer = statement(LXML, f"schema.assertValid(etree.parse({name}))")
    table(f"{form}: {rules:,} rules, {path.stat().st_size / 1e6:.0f} MB", "Seconds", "Peak MB", "Lead", "Memory")
    row("lxml", *peer, "", "")
    for job, run in {
        "`xrm validate`, with start-up": command(*XRM, "validate", path),
        "`xrm.read`": statement("from xrm import read", f"read({name})"),
        "`Document.write`": statement(f"import xrm; document = xrm.read({name})", f"document.write({name} + '.copy')"),
    }.items():
        row(job, *run, times(peer.seconds / run.seconds), f"{run.megabytes / peer.megabytes:.0%}")


def growth(small, large, folder):
    faults = {
        "valid": None,
        "every rule's lift is wrong": (rb'lift="', b'lift="9'),
        "every rule breaks the schema": (rb'confidence="', b'confidence="9'),
        "every rule dangles": (rb"<antecedent>q", b"<antecedent>x"),
    }
    table("`xrm.validate`, seconds", "100,000 rules", "1,000,000 rules", "Growth")
    for name, fault in faults.items():
        seconds = []
        for path in small, large:
            (folder / "faulty.xrm").write_bytes(re.sub(*fault, path.read_bytes()) if fault else path.read_bytes())
            timed = f"assert bool(validate({str(folder / 'faulty.xrm')!r})) == {bool(fault)}"
            seconds.append(statement("from xrm import validate", timed, runs=2).seconds)
        row(name, *seconds, times(seconds[1] / seconds[0]))


def small_files(folder):
    many = folder / "many"
    many.mkdir()
    mined(50).write(many / "0.xrm")
    for number in range(1, 100):
        shutil.copy(many / "0.xrm", many / f"{number}.xrm")
    table("`xrm validate`", "Seconds", "Peak MB")
    row("one small file", *command(*XRM, "validate", many / "0.xrm"))
    row("a hundred", *command(*XRM, "validate", many))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        mined(100_000).write(folder / "small.xrm")
        document = mined(1_000_000)
        document.write(folder / "large.xrm")
        xrm.in_form(document, "full").write(folder / "full.xrm")
        against_lxml(folder / "large.xrm", "Short form")
        against_lxml(folder / "full.xrm", "Full form")
        growth(folder / "small.xrm", folder / "large.xrm", folder)
        small_files(folder)
