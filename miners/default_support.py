"""Thresholds for the miners that fall back on a fixed support, where the user gives no threshold."""

from .thresholds import SupportOptions, least_count


def stated_or_default(options: SupportOptions, default: float, size: int) -> int | None:
    """Give the least count that the options ask for. The `default` support applies unless they ask for the top K."""
    stated = options.stated_count(size)
    if stated is None and options.top_k is None:
        return least_count(default, size)
    return stated


def settled_minsup(options: SupportOptions, default: float, min_count: int, size: int) -> float | None:
    """Give the least support for a document to state: the share that led to `min_count`, or else the count's own."""
    has_no_threshold = options.stated_count(size) is None and options.top_k is None
    share = default if has_no_threshold else options.minsup
    is_share_used = share is not None and min_count == least_count(share, size)
    if is_share_used or min_count > size:
        return share
    return min_count / size
