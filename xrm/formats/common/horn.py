"""What the formats of Horn rules share: which individuals a rule counts, and which rules a format can state."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from xrm.base.messages import counted, quoted
from xrm.formats.common import exporting
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.kinds.horn import are_horn, are_value_shares
from xrm.logic.formulas import Atom, Variable
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.pruning import keeping


def without_brackets(name: str) -> str:
    """Take off the angle brackets around a name, as is done for the names of a graph."""
    return name[1:-1] if name.startswith("<") and name.endswith(">") else name


def head_variables(source: Input, rules: pl.DataFrame, atom_of: Callable[[str], Atom]) -> pl.Series:
    """Give the names of the variables of each rule's head, joined by spaces. A Horn rule counts their values."""
    first_uses = rules.unique("consequent", keep="first", maintain_order=True)
    variables_of_head = {}
    for head, line in first_uses.select("consequent", "line").iter_rows():
        try:
            terms = atom_of(head).terms
        except ValueError as error:
            raise source.error(f"{quoted(head)} {error}", line) from None
        names = dict.fromkeys(term.name for term in terms if isinstance(term, Variable))
        if not names:
            raise source.error(f"the head {quoted(head)} has no variable, so the rule counts nothing", line)
        variables_of_head[head] = " ".join(names)
    return rules["consequent"].replace_strict(variables_of_head, return_dtype=pl.String)


def by_counted_variables(listing: Listing, variables: pl.Series) -> Iterator[Listing]:
    """Give a listing for each tuple of counted variables. `variables` has each rule's names, joined by spaces."""
    assert listing.rules is not None
    if variables.is_empty():
        yield replace(listing, individuals=("a", "b"))
    for names in variables.unique(maintain_order=True):
        yield replace(listing, rules=listing.rules.filter(variables == names), individuals=tuple(names.split()))


def of_horn(document: Document, format: str, can_spell: Callable[[Atom], bool], reason: str) -> Document:
    """Give the document's Horn rules in the short form. Raises InputError if the format cannot state a rule."""
    document = in_form(document, "short")
    is_horn = are_horn(document, can_spell)
    # Nearly every file of AnyBURL's has a few shares of a value, which should not stand in the way of its rules.
    is_left_out = are_value_shares(document) & is_horn.any()
    has_only_queries = not document.rule_table.height
    exporting.refuse(format, reason, "horn", ~is_horn & ~is_left_out, document.is_listed & has_only_queries)
    if not is_left_out.any():
        return document
    logging.getLogger("xrm").warning(
        f"{format} leaves out: {counted(int(is_left_out.sum()), 'rule')} of the kind that AnyBURL prints with no body. "
        "Such a rule gives the share of one value in a relation, and is not a Horn rule"
    )
    return keeping(document, rules=np.flatnonzero(is_horn), queries=np.flatnonzero(document.is_listed))
