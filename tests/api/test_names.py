"""`xrm` holds the names for users, and `xrm.plugin` the names for authors."""

import xrm

# What the manual of 0.1.0 showed as names of `xrm`, for authors.
EARLIER = """Applier BasketOptions Database FileOptions Format Input Listing Miner Option SpreadBaskets flattened nested
open_baskets parallel_map progress rules_from_counts twins""".split()  # noqa: SIM905


def test_the_names_of_the_first_manual_stay_where_they_were():
    for name in EARLIER:
        assert getattr(xrm, name) is getattr(xrm.plugin, name)


def test_no_name_is_for_both_users_and_authors():
    assert set(xrm.__all__) & set(xrm.plugin.__all__) == set()


def test_other_names_for_authors_have_no_alias():
    assert {name for name in xrm.plugin.__all__ if hasattr(xrm, name)} == set(EARLIER)
