"""What the formats of Horn rules share."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import polars as pl

from xrm.base.messages import quoted
from xrm.formats.common import exporting
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.kinds.horn import are_horn
from xrm.logic.formulas import Atom, Variable
from xrm.model.document import Document
from xrm.model.forms import in_form


def by_head_variables(source: Input, listing: Listing) -> Iterator[Listing]:
    """Such a rule counts the bindings of its head's variables, so each tuple of those is a referential."""
    assert listing.rules is not None
    rules, heads = listing.rules, dict[str, str]()
    for head, line in rules.unique("consequent", keep="first", maintain_order=True).select("consequent", "line").rows():
        try:
            terms = listing.atom_of(head).terms
        except ValueError as error:
            raise source.error(f"{quoted(head)} {error}", line) from None
        heads[head] = " ".join(dict.fromkeys(term.name for term in terms if isinstance(term, Variable)))
        if not heads[head]:
            raise source.error(f"the head {quoted(head)} has no variable, so the rule counts nothing", line)
    variables = rules["consequent"].replace_strict(heads, return_dtype=pl.String)
    for names in dict.fromkeys(heads.values()):
        yield replace(listing, rules=rules.filter(variables == names), individuals=tuple(names.split()))
    if not heads:
        yield replace(listing, individuals=("a", "b"))


def of_horn(document: Document, format: str, can_spell: Callable[[Atom], bool], reason: str) -> Document:
    document = in_form(document, "short")
    exporting.refuse(
        format,
        reason,
        "horn",
        ~are_horn(document, can_spell),
        exporting.listed(document).to_numpy() & (not document.rule_table.height),
    )
    return document
