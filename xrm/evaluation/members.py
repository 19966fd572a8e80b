"""Which baskets a view lists, for the two shapes of view that need no SQL: all the baskets, and one group."""

from xrm.base.lists import Lists, Rows
from xrm.data.baskets.baskets import Baskets
from xrm.kinds.groups import group_key
from xrm.kinds.itemsets import lists_baskets
from xrm.model.document import Document


def members_of_group(document: Document, view: str | None, baskets: object) -> Rows | None:
    """Give the rows of the baskets that a view lists, or None unless the view is a group of these baskets."""
    if not isinstance(baskets, Baskets) or baskets.groups is None:
        return None
    key = group_key(document, view)
    return None if key is None else baskets.groups.baskets_in(key)


def baskets_listed_by(document: Document, view: str | None, baskets: object) -> Lists | None:
    """Give the baskets that a view lists, or None if the view is of another shape or the baskets are not at hand."""
    if not isinstance(baskets, Baskets) or view is None:
        return None
    everyone = Lists(baskets.starts, baskets.cells)
    members = members_of_group(document, view, baskets)
    if members is not None:
        return everyone.gather(members)
    return everyone if lists_baskets(document, view) else None
