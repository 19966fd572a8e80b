"""Running a search kernel on every core, and laying the trees that it writes out as a table of sets."""

import math
from collections.abc import Callable
from threading import Lock
from time import perf_counter
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from xrm.compiling import kernel, signed
from xrm.plugin import Codes, Ints, parallel_map, progress, starts_of, thread_count, until_stopped
from xrm.splitting import SETS_WORTH_THREADS, Sets

from ..thresholds import TooMany
from .job import COUNT, DEPTH, FREQUENT, ITEM, SIZE, SPARE, TREE_COLUMNS, Job

_BRANCHES_PER_THREAD = 12  # branches differ in size, and many small ones let the cores finish together
_SECONDS_WORTH_A_BRANCH = 0.0004  # ten times the fixed cost of a branch; after a shorter branch, a thread takes more
_FIRST_ROOM = 2**22  # nodes; memory that is never written costs nothing
_ROOM_GROWTH = 8  # a kernel that runs out of room starts again, which a large factor makes rare
_NODES_PER_SET = 4  # allowed on average where nodes can be mere prefixes

SearchItems: TypeAlias = Callable[[Job, int, int], bool]
"""Runs a kernel on the first items from one number up to another, and tells whether the job's tree had room."""


class Settings(NamedTuple):
    """What a search looks for."""

    target: int
    items: int
    min_count: int
    max_length: int
    limit: int
    """The most sets that the search may meet."""
    columns: int = TREE_COLUMNS
    """A kernel may keep more figures in a node, and may then also leave sets out."""
    relatives: Ints = np.empty((0, 0), np.int64)
    """As in `Job`."""

    @property
    def is_each_node_a_set(self) -> bool:
        """Whether a tree has as many nodes as the search met sets."""
        return self.target == FREQUENT and self.columns == TREE_COLUMNS


class Branch(NamedTuple):
    """The part of the prefix tree that one job wrote."""

    nodes: Codes
    per_length: Ints
    """How many sets there are of each length from 0."""
    passed_over: int
    """How many sets were met and not written."""


def grow(search_items: SearchItems, settings: Settings) -> list[Branch]:
    """Run a search kernel on ranges of first items, and give a branch for each. Raises TooMany past the limit."""
    # Compile in this thread, where Ctrl-C can interrupt the compiler.
    _Grower(search_items, settings, stop=np.zeros(1, np.int64)).branch(0, 0)

    threads = thread_count()
    usual_width = math.ceil(settings.items / (_BRANCHES_PER_THREAD * threads))
    items_left = settings.items
    branches: dict[int, Branch] = {}
    sets_met = 0
    lock = Lock()

    def take_items(width: int) -> range:
        """Take the last items that are left, which mostly have the most sets below them."""
        nonlocal items_left
        with lock:
            taken = range(max(items_left - width, 0), items_left)
            items_left = taken.start
        return taken

    # A thread takes its next items itself, since a small branch is grown sooner than a task is handed over.
    def grow_branches(thread: int, stop: Ints) -> None:
        nonlocal sets_met
        grower = _Grower(search_items, settings, stop)
        taken = take_items(usual_width)
        try:
            while taken:
                started = perf_counter()
                branch = grower.branch(taken.start, taken.stop)
                was_short = perf_counter() - started < _SECONDS_WORTH_A_BRANCH
                with lock:
                    branches[taken.start] = branch
                    sets_met += int(branch.per_length.sum()) + branch.passed_over
                    advance(len(taken))
                if sets_met > settings.limit:
                    raise TooMany
                # Other trees can outgrow their room within the limit, which must not depend on the clock.
                may_widen = was_short and settings.is_each_node_a_set
                taken = take_items(2 * len(taken) if may_widen else usual_width)
        except TooMany:
            stop.fill(1)
            raise

    with progress("Searching", settings.items) as advance, until_stopped(grow_branches, range(threads)) as ends:
        list(ends)
    return [branches[first] for first in sorted(branches)]


class _Grower:
    """Grows one thread's branches. The branches share a buffer, since the first write to a new buffer is slow."""

    def __init__(self, search_items: SearchItems, settings: Settings, stop: Ints) -> None:
        self._search_items = search_items
        self._settings = settings
        self._stop = stop
        self._free_nodes = np.empty((0, settings.columns), np.uint32)

    def branch(self, first: int, last: int) -> Branch:
        """Run the kernel on one range of first items, again with more room whenever the tree does not fit."""
        settings = self._settings
        most_room = settings.limit if settings.is_each_node_a_set else _NODES_PER_SET * settings.limit + settings.items
        room = min(_FIRST_ROOM, most_room)
        while True:
            job = self._new_job(room)
            if self._search_items(job, first, last):
                break
            if self._stop[0] or room == most_room or job.state[SPARE] < 0:
                raise TooMany
            room = min(_ROOM_GROWTH * room, most_room)
        nodes = job.tree[: job.state[SIZE]]
        self._free_nodes = self._free_nodes[len(nodes) :]
        return Branch(nodes, _per_length(nodes, settings.items), settings.limit - job.state[SPARE])

    def _new_job(self, room: int) -> Job:
        settings = self._settings
        if len(self._free_nodes) < room:
            self._free_nodes = np.empty((room + _FIRST_ROOM, settings.columns), np.uint32)
        tree = self._free_nodes[:room]
        state = np.zeros(SPARE + 1, np.int64)
        state[SPARE] = settings.limit
        path = np.empty(settings.items + 1, np.int64)
        return Job(
            settings.target, settings.min_count, settings.max_length, self._stop, tree, state, path, settings.relatives
        )


def laid_out(branches: list[Branch], cell: DTypeLike) -> Sets:
    """Spell out the sets of the branches, with items of the type `cell`. Within a length, the sets keep their order."""
    longest = max([1, *(len(branch.per_length) - 1 for branch in branches)])
    lengths = np.arange(longest + 1)
    per_branch = np.zeros((len(branches), len(lengths)), np.int64)
    for number, branch in enumerate(branches):
        per_branch[number, : len(branch.per_length)] = branch.per_length
    in_earlier_branches = np.cumsum(per_branch, axis=0) - per_branch
    per_length = per_branch.sum(axis=0)
    first_rows = starts_of(per_length)
    first_cells = starts_of(per_length * lengths)
    cells = np.empty(first_cells[-1], cell)
    counts = np.empty(first_rows[-1], np.int64)

    def fill(number: int) -> None:
        rows = first_rows[:-1] + in_earlier_branches[number]
        places = first_cells[:-1] + in_earlier_branches[number] * lengths
        _write_sets(branches[number].nodes, rows, places, cells, counts)

    largest_first = reversed(range(len(branches)))
    list(parallel_map(fill, largest_first) if len(counts) > SETS_WORTH_THREADS else map(fill, largest_first))
    matrices = [cells[first_cells[length] : first_cells[length + 1]].reshape(-1, length) for length in lengths[1:]]
    return Sets(matrices, counts)


@kernel
def _per_length(tree: Codes, items: int) -> Ints:
    """Count a tree's sets of each length, from 0 to the longest."""
    sets = np.zeros(items + 1, np.int64)
    longest = 0
    for node in range(len(tree)):
        length = tree[node, DEPTH] + 1
        sets[length] += tree[node, COUNT] > 0
        longest = max(longest, length)
    return sets[: longest + 1]


@kernel
def _write_sets(tree: Codes, rows: Ints, places: Ints, cells: Codes, counts: Ints) -> None:
    """Copy each set of a tree into the table, with its items rising.

    Invariant: `path` has the items from the root to the current node, because a tree in preorder changes only the end
    of the path. For each length, `rows` and `places` say where the next set's count and items go.
    """
    path = np.empty(len(rows), np.uint32)
    one = np.uint64(1)  # unsigned places are not tested for wrapping around
    for node in range(len(tree)):
        length = signed(tree[node, DEPTH]) + 1
        path[length - 1] = tree[node, ITEM]
        if not tree[node, COUNT]:
            continue
        start = np.uint64(places[length])
        counts[rows[length]] = tree[node, COUNT]
        rows[length] += 1
        places[length] += length
        # Items fall along a path, but for those that a set took in to become closed. So an insertion sort seldom moves.
        highest = 0
        for position in range(length):
            item = path[np.uint64(length - 1 - position)]
            place = start + np.uint64(position)
            if item < highest:
                while place > start and cells[place - one] > item:
                    cells[place] = cells[place - one]
                    place -= one
            cells[place] = item
            highest = max(highest, item)
