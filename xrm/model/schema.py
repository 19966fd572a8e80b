"""The XSD, which is the one definition of structure and keys."""

from functools import cache
from typing import NamedTuple

from lxml import etree

from xrm.base.files import shipped

NAMESPACE = "urn:xrm:1"
FIRST_VERSION = "1.0"
VERSION = "1.1"
MAX_COUNT = 2**53 - 1  # as the XSD has it, so that a double holds every count
XS = "{http://www.w3.org/2001/XMLSchema}"
IDENTITY_CONSTRAINTS = (f"{XS}key", f"{XS}unique", f"{XS}keyref")


class IdentityConstraint(NamedTuple):
    """A key, a unique or, with `refers_to`, a keyref. `path` joins its selector and its field, without prefixes."""

    name: str
    path: str
    refers_to: str | None


@cache
def schema_text() -> str:
    """Give the XML schema of XRM, for use with other validators.

    Returns:
        The text of the XSD.

    Example:
        >>> "Association-Rule" in xrm.schema_text()
        True
    """
    return (shipped("schemas") / "xrm.xsd").read_text(encoding="utf-8")


@cache
def identity_constraints() -> tuple[IdentityConstraint, ...]:
    """Give the schema's keys, uniques and keyrefs, in the schema's order."""
    schema = etree.XML(schema_text().encode())
    return tuple(map(_key_of, schema.iter(*IDENTITY_CONSTRAINTS)))


def _key_of(constraint: etree._Element) -> IdentityConstraint:
    selector_and_field = "/".join(step.attrib["xpath"] for step in constraint)
    path = selector_and_field.replace("xrm:", "").removesuffix("/.")
    refers_to = constraint.get("refer", "").removeprefix("xrm:")
    return IdentityConstraint(constraint.attrib["name"], path, refers_to or None)
