"""Every frequent set below a prefix, depth first on a bit matrix with a row per item and a bit per basket."""

import numpy as np

from xrm.compiling import intersect, kernel

from .job import COUNT, DEPTH, ITEM, SIZE, Bits, Ints, Job, with_room

_LEVELS = 64  # no search gets this deep: the 2^64 subsets would come first


@kernel
def search_frequent(job: Job, bits: Bits, names: Ints, counts: Ints, prefix_count: int, prefix_length: int) -> bool:
    """Candidates stand on a stack, a level for each length; a candidate's place there is its row in `bits`.

    A candidate is perfect if it is in every basket of its prefix. It needs no intersection, and the sets below it are
    a copy of those that its earlier siblings gave.
    """
    tree, size, width = job.tree, job.state[SIZE], len(names)
    item, count = np.empty(width * _LEVELS, np.int64), np.empty(width * _LEVELS, np.int64)
    begin, cursor = np.empty(_LEVELS + 1, np.int64), np.empty(_LEVELS, np.int64)
    total, written = np.empty(_LEVELS, np.int64), np.empty(_LEVELS, np.int64)
    for candidate in range(width):
        item[candidate], count[candidate] = names[candidate], counts[candidate]
    level, begin[0], begin[1], cursor[0], total[0], written[0] = 0, 0, width, 0, prefix_count, size
    while level >= 0:
        chosen, top, depth = cursor[level], begin[level + 1], prefix_length + level
        if chosen == top:
            level -= 1
            continue
        cursor[level] += 1
        if size == len(tree) or job.stop[0]:
            return False
        tree[size, DEPTH], tree[size, ITEM], tree[size, COUNT] = depth, item[chosen], count[chosen]
        size += 1
        if depth + 1 == job.max_length:
            continue
        if count[chosen] == total[level]:
            for node in range(written[level], size - 1):
                if tree[node, DEPTH] + 1 < job.max_length:
                    if size == len(tree):
                        return False
                    tree[size, DEPTH] = tree[node, DEPTH] + 1
                    tree[size, ITEM], tree[size, COUNT] = tree[node, ITEM], tree[node, COUNT]
                    size += 1
            continue
        if top + chosen - begin[level] > len(bits):
            bits = with_room(bits, top + chosen - begin[level])
        end = top
        for sibling in range(begin[level], chosen):
            both = count[chosen] if count[sibling] == total[level] else intersect(bits, chosen, sibling, end)
            item[end], count[end] = item[sibling], both
            end += both >= job.min_count
        if end > top:
            level += 1
            begin[level + 1], cursor[level], total[level], written[level] = end, top, count[chosen], size
    job.state[SIZE] = size
    return True
