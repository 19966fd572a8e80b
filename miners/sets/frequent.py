"""Every frequent set below a prefix, depth first on a bit matrix."""

import numpy as np

from xrm.compiling import intersect, kernel, signed
from xrm.plugin import Ints

from .job import COUNT, DEPTH, ITEM, SIZE, Bits, Job, are_related, with_room

_LEVELS = 64  # no search gets this deep: the 2^64 subsets would come first


@kernel
def search_frequent(job: Job, bits: Bits, names: Ints, counts: Ints, prefix_count: int, prefix_length: int) -> bool:
    """Write every frequent set that continues the prefix with some of the named items.

    The idea is Eclat's. A candidate is an item that is frequent together with the current prefix. Choosing a candidate
    makes the prefix longer, and the candidates of the next level are the earlier siblings that stay frequent.

    Invariant: the levels lie one after another on a stack, and row n of `bits` has the baskets that hold both the
    candidate at place n and the prefix of that level.

    A candidate that is in every basket of its prefix is perfect. A perfect candidate needs no intersection, so its row
    is never read, and the sets below it are a copy of the sets that its earlier siblings gave.
    """
    tree = job.tree
    relatives = job.relatives
    has_relatives = relatives.shape[1] > 0
    size = job.state[SIZE]

    # For each place on the stack.
    item = np.empty(len(names) * _LEVELS, np.int64)
    count = np.empty(len(names) * _LEVELS, np.int64)
    for place in range(len(names)):
        item[place] = names[place]
        count[place] = counts[place]

    # For each level.
    first_place = np.empty(_LEVELS + 1, np.int64)
    next_place = np.empty(_LEVELS, np.int64)
    count_of_prefix = np.empty(_LEVELS, np.int64)
    first_node = np.empty(_LEVELS, np.int64)

    level = 0
    first_place[0] = 0
    first_place[1] = len(names)
    next_place[0] = 0
    count_of_prefix[0] = prefix_count
    first_node[0] = size
    while level >= 0:
        chosen = next_place[level]
        top = first_place[level + 1]
        if chosen == top:
            level -= 1
            continue
        next_place[level] += 1

        if size == len(tree) or job.stop[0]:
            return False
        depth = prefix_length + level
        tree[size, DEPTH] = depth
        tree[size, ITEM] = item[chosen]
        tree[size, COUNT] = count[chosen]
        size += 1
        if depth + 1 == job.max_length:
            continue

        if count[chosen] == count_of_prefix[level]:
            barred_depth = job.max_length  # a relative is not copied, nor are the nodes below the relative
            for node in range(first_node[level], size - 1):
                if has_relatives and tree[node, DEPTH] <= barred_depth:
                    is_barred = are_related(relatives, item[chosen], signed(tree[node, ITEM]))
                    barred_depth = signed(tree[node, DEPTH]) if is_barred else job.max_length
                if tree[node, DEPTH] + 1 < job.max_length and tree[node, DEPTH] < barred_depth:
                    if size == len(tree):
                        return False
                    tree[size, DEPTH] = tree[node, DEPTH] + 1
                    tree[size, ITEM] = tree[node, ITEM]
                    tree[size, COUNT] = tree[node, COUNT]
                    size += 1
            continue

        rows_needed = top + chosen - first_place[level]
        if rows_needed > len(bits):
            bits = with_room(bits, rows_needed)
        end = top
        for sibling in range(first_place[level], chosen):
            if has_relatives and are_related(relatives, item[chosen], item[sibling]):
                continue
            is_perfect = count[sibling] == count_of_prefix[level]
            both = count[chosen] if is_perfect else intersect(bits, chosen, sibling, end)
            item[end] = item[sibling]
            count[end] = both
            end += both >= job.min_count  # an infrequent sibling is overwritten, which spares a branch
        if end > top:
            level += 1
            first_place[level + 1] = end
            next_place[level] = top
            count_of_prefix[level] = count[chosen]
            first_node[level] = size
    job.state[SIZE] = size
    return True
