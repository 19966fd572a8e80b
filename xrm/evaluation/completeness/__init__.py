"""What only the whole of the data can show: that no result is missing, and that a set is closed or maximal.

No module here is used by a miner, so a miner's mistake is not repeated.

stating      the claim that a user states for another tool's file, with the bounds in `options`
auditing     a document's gaps and true flags, each worked out once; `gaps` and `flags` do the work
listed       one referential's results, as sets of the data's items
families     the itemsets that a claim asks for, by `border` or by `search`
border       frequent sets, by counting the negative border
search       closed and maximal sets, depth first
splitting    the rules that a family of itemsets gives
counters     the questions that are put to baskets, here or on a cluster; `projections` has the kernels
tables       finding a set among many
budget       the limits on all of this work
"""
