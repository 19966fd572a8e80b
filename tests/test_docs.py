"""The README's and the manual's examples, run in order on each page. The README's run as processes of their own."""

import doctest
import functools
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

import xrm
from tests.conftest import EXAMPLES, ROOT, need
from xrm.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


# A call of xrm whose words need nothing of a shell but unquoting, and the rest of its pipeline.
PLAIN_CALL = re.compile(r"""xrm (?P<words>(?:'[^']*'|[\w\s.,:=%/-])*?)(?: \| (?P<pipeline>.*))?""")


def run_in_shell(command, standard_input=""):
    """Give a command's exit status, and all that the command prints."""
    if "xmllint" in command:
        need("xmllint")
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUTF8": "1",
    }
    run = subprocess.run(
        command,
        shell=True,
        env=environment,
        input=standard_input,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    return run.returncode, run.stdout


def run_in_this_process(command):
    """Do as `run_in_shell` does, but spare a plain call of xrm the start of Python, which is most of the call's time."""
    call = PLAIN_CALL.fullmatch(command)
    if not call:
        return run_in_shell(command)
    screen = new_stream()
    output = new_stream() if call["pipeline"] else screen
    with redirect_stdout(output), redirect_stderr(screen), pytest.raises(SystemExit) as leaving:
        main(shlex.split(call["words"]))
    if not call["pipeline"]:
        return leaving.value.code, text_of(screen)
    status, printed = run_in_shell(call["pipeline"], text_of(output))
    return status, text_of(screen) + printed


def new_stream():
    return io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)


def text_of(stream):
    stream.seek(0)
    return stream.read()


def run_console(block, run):
    for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
        status, printed = run(command)
        found = re.sub(r"(?m)^Compiling .*\n", "", printed)
        assert re.fullmatch(".*".join(map(re.escape, expected.split("..."))), found, re.DOTALL), f"$ {command}\n{found}"
        assert bool(status) == bool(re.search(r"xrm: error|\d problems? in", expected)), f"$ {command}\n{found}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if re.search("```(console|pycon)", page.read_text())], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in re.findall(r"(?ms)^```(console|pycon)\n(.*?)^```$", page.read_text()):
        if kind == "console":
            run_console(block, run_in_shell if page.name == "README.md" else run_in_this_process)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed == 0
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in links_of(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_every_page_is_in_the_index():
    index = ROOT / "docs" / "index.md"
    others = {page.name for page in index.parent.glob("*.md")} - {index.name}
    assert others - set(links_of(index)) == set()


def links_of(page):
    return re.findall(r"\]\(([^)]+)\)", page.read_text())


@functools.cache
def anchors_of(page):
    """Spell the page's headings as GitHub and the site do in a link."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_public_name_exists():
    assert all(hasattr(xrm, name) for name in xrm.__all__)
