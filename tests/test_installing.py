"""The name xrm on the package index is not this project's, so nothing may tell users to install that name."""

import re

import pytest

from tests.conftest import ROOT

BY_INDEX_NAME = re.compile(
    r"""\b(?:pip[3x]?|uv|conda|poetry)\b[^\n`]*?\b(?:install|add)\s+(?:-\S+\s+)*['"]*xrm\b(?!/)"""
)


@pytest.mark.parametrize("arguments", ["xrm", "-U 'xrm[dask]'", '"xrm>=0.1"'])
def test_the_pattern_finds_such_advice(arguments):
    assert BY_INDEX_NAME.search(f"run pip install {arguments}")


def test_no_message_or_page_installs_by_the_index_name():
    folders = ["xrm", "miners", "docs", "examples", "benchmarks", ".ci"]
    paths = [*ROOT.glob("*.md"), *(path for folder in folders for path in (ROOT / folder).rglob("*"))]
    texts = {path: path.read_text(errors="replace") for path in paths if path.is_file() and path.suffix != ".pyc"}
    assert any("pip install" in text for text in texts.values())
    assert [path for path, text in texts.items() if BY_INDEX_NAME.search(text)] == []
