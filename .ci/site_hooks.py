"""Hooks that let MkDocs build the manual from pages that are written to be read as Markdown in the repository."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
COPIES = "repository"
"""The site's folder for the files outside docs/ that pages link to."""


def on_config(config):
    """Make the menu from the index's headings and tables, and spell anchors as GitHub does."""
    _, *sections = re.split(r"(?m)^## ", (DOCS / "index.md").read_text(encoding="utf-8"))
    config.nav = [{"Home": "index.md"}]
    for section in sections:
        heading, _, text = section.partition("\n")
        links = re.findall(r"(?m)^\| \[(.+?)\]\((.+?)\)", text)
        config.nav.append({heading: [{title: target.replace("../", f"{COPIES}/")} for title, target in links]})
    config.mdx_configs["toc"] = {"slugify": _anchor}


def _anchor(heading, separator):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", separator)


def on_files(files, config):
    """Add a copy of each file outside docs/ that a page links to. A file that does not exist stops the build."""
    pages = [page.read_text(encoding="utf-8") for page in DOCS.glob("*.md")]
    for path in sorted({path for page in pages for path in re.findall(r"\]\(\.\./([^)#]+)", page)}):
        files.append(File.generated(config, f"{COPIES}/{path}", content=(ROOT / path).read_bytes()))


def on_page_markdown(markdown, page, **_):
    """Point the links that cross the edge of docs/ to their places in the site."""
    markdown = re.sub(r"(?m)^\|.*", _with_plain_bars_in_code, markdown)
    if page.file.src_uri.startswith(f"{COPIES}/"):
        return markdown.replace("](docs/", "](../")
    return markdown.replace("](../", f"]({COPIES}/")


def _with_plain_bars_in_code(row):
    """GitHub needs a backslash before a bar in a table's code, and MkDocs would show that backslash."""
    return re.sub(r"`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])
