"""The old place of xrm.kinds.readable, until its last users have moved."""

from xrm.kinds.readable import queries, rules, texts

__all__ = ["queries", "rules", "texts"]
