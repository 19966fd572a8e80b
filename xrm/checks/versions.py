"""A file uses only what its stated version of XRM has. The model keeps no version, so the reader calls this check."""

from collections.abc import Iterator

from xrm.checks.findings import Finding, Place
from xrm.model.document import Document
from xrm.model.schema import FIRST_VERSION, VERSION
from xrm.model.versions import additions


def check_version(document: Document, stated_version: str) -> Iterator[Finding]:
    """Report the first use of XRM 1.1 in a file that says 1.0. One edit mends all uses, so they are one problem."""
    first = next(additions(document), None)
    if first is not None and stated_version == FIRST_VERSION:
        message = f'{first.what} needs version="{VERSION}", but the root says "{stated_version}"'
        yield Finding("version-too-low", Place(first.kind, first.row), message)
