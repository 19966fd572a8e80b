"""Validating, reading and writing, beside lxml validating the whole tree against the same XSD."""

import shutil
import tempfile
from pathlib import Path

from harness import XRM, command, data_folder, row, statement, table, times
from samples import mined

import xrm
from xrm.base.files import shipped

RULES = 1_000_000
LOAD_SCHEMA = f"from lxml import etree; schema = etree.XMLSchema(file={str(shipped('schemas') / 'xrm.xsd')!r})"
FAULTS = {
    "every rule's lift is wrong": (b'lift="', b'lift="9'),
    "every rule breaks the schema": (b'confidence="', b'confidence="9'),
    "every rule dangles": (b"<antecedent>q", b"<antecedent>x"),
}


def validating(path):
    return command(*XRM, "validate", path, runs=2)


def reading(path):
    return statement("from xrm import read", f"read({str(path)!r})", runs=2)


def writing(path):
    setup = f"import xrm; document = xrm.read({str(path)!r})"
    return statement(setup, f"document.write({str(path.with_name('copy.xrm'))!r})", runs=2)


JOBS = {validating: "`xrm validate`, with start-up", reading: "`xrm.read`", writing: "`Document.write`"}


def against_lxml(title, path, rules, jobs):
    """Print a table of the jobs' times and peak memory, each beside lxml's."""
    table(f"{title}: {rules:,} rules, {path.stat().st_size / 1e6:.0f} MB", "Seconds", "Peak MB", "Lead", "Memory")
    # The tree is kept, so that freeing it is not timed against lxml.
    peer = statement(LOAD_SCHEMA, f"tree = etree.parse({str(path)!r}); schema.assertValid(tree)", runs=1)
    row("lxml", *peer, "", "")
    for job in jobs:
        run = job(path)
        row(JOBS[job], *run, times(peer.seconds / run.seconds), f"{run.megabytes / peer.megabytes:.0%}")


def reindent(path, target):
    """Put each element on a line of its own, as XML editors do. The rows of a short form are two deep."""
    content = path.read_bytes().replace(b"></", b">\n  </")
    target.write_bytes(content.replace(b"><", b">\n    <"))


def other_documents(document, short, data, folder):
    """Time a document that the short way was not tuned on, and two other spellings of the given document."""
    path = folder / "other.xrm"
    unseen = xrm.mine("apriori", data / "fimi" / "T10I4D100K.dat", min_count=9, minconf=0.45)
    unseen.write(path)
    against_lxml("T10I4D100K", path, unseen.rule_table.height, [validating])

    rules = document.rule_table.height
    reindent(short, path)
    against_lxml("Re-indented", path, rules, [validating])
    xrm.in_form(document, "full").write(path)
    against_lxml("Full form", path, rules, [validating, writing])


def growth(sizes, folder):
    """Print how time and memory grow from the first to the second of two files, given with their numbers of rules."""
    headings = [f"{rules:,} rules" for rules in sizes.values()]
    table("`xrm.validate`", *headings, "Growth")

    def validated(content, is_valid):
        path = folder / "other.xrm"
        path.write_bytes(content)
        timed = f"assert (not validate({str(path)!r})) == {is_valid}"
        return statement("from xrm import validate", timed, runs=2 if is_valid else 1)

    small, large = (validated(path.read_bytes(), is_valid=True) for path in sizes)
    row("valid, seconds", small.seconds, large.seconds, times(large.seconds / small.seconds))
    row("valid, peak MB", small.megabytes, large.megabytes, times(large.megabytes / small.megabytes))
    for name, fault in FAULTS.items():
        small, large = (validated(path.read_bytes().replace(*fault), is_valid=False) for path in sizes)
        row(f"{name}, seconds", small.seconds, large.seconds, times(large.seconds / small.seconds))


def small_files(folder):
    many = folder / "many"
    many.mkdir()
    mined(50).write(many / "0.xrm")
    for number in range(1, 100):
        shutil.copy(many / "0.xrm", many / f"{number}.xrm")
    table("`xrm validate`", "Seconds", "Peak MB")
    row("one small file", *validating(many / "0.xrm"))
    row("a hundred", *validating(many))


def main(data, folder):
    small = folder / "small.xrm"
    tenth = mined(RULES // 10)
    tenth.write(small)
    large = folder / "large.xrm"
    document = mined(RULES)
    document.write(large)

    against_lxml("Short form", large, document.rule_table.height, [validating, reading, writing])
    other_documents(document, large, data, folder)
    growth({small: tenth.rule_table.height, large: document.rule_table.height}, folder)
    small_files(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(data_folder(__doc__), Path(name))
