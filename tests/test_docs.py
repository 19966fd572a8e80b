"""The README's and the manual's examples, run in order on each page."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import xrm
from tests.conftest import EXAMPLES, ROOT, need

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_console(block):
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUTF8": "1",
    }
    for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
        if "xmllint" in command:
            need("xmllint")
        run = subprocess.run(
            command, shell=True, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        found = re.sub(r"(?m)^Compiling .*\n", "", run.stdout)
        assert re.fullmatch(".*".join(map(re.escape, expected.split("..."))), found, re.DOTALL), f"$ {command}\n{found}"
        assert bool(run.returncode) == bool(re.search(r"xrm: error|\d problems? in", expected)), f"$ {command}\n{found}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if re.search("```(console|pycon)", page.read_text())], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in re.findall(r"(?ms)^```(console|pycon)\n(.*?)^```$", page.read_text()):
        if kind == "console":
            run_console(block)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed == 0
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", page.read_text())):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_public_name_exists():
    assert all(hasattr(xrm, name) for name in xrm.__all__)
