"""Recognising the slots that were mined in another trace, such as a later export that overlaps with the first.

A landmark is the checksum of a short stretch that occurs only once in the mined trace, with the stretch's position.
"""

import re

import numpy as np
from numpy.typing import NDArray

from .traces import Trace

_DOUBLINGS = 5
_LENGTH = 2**_DOUBLINGS  # the slots of a landmark
_MOST_LANDMARKS = 16  # the provenance lists them, and should stay readable
_LEAST_CHANGES = 8  # a quieter stretch could well happen again
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying loses no bit
_HALF_WORD = np.uint64(32)
_LANDMARK = re.compile(r"([0-9]{1,15}):([0-9a-f]{16})")

_Checksums = NDArray[np.uint64]


def landmarks_text(trace: Trace) -> str:
    """Choose landmarks from the start of a trace to its end, and spell them for the provenance."""
    of_slots = _slot_checksums(trace)
    checksums = _stretch_checksums(of_slots)
    _, starts, occurrences = np.unique(checksums, return_index=True, return_counts=True)
    starts = np.sort(starts[occurrences == 1])
    changes_so_far = np.append(0, np.cumsum(of_slots[1:] != of_slots[:-1]))
    starts = starts[changes_so_far[starts + _LENGTH - 1] - changes_so_far[starts] >= _LEAST_CHANGES]
    chosen = np.linspace(0, len(starts) - 1, min(_MOST_LANDMARKS, len(starts))).round().astype(np.int64)
    return ",".join(f"{start}:{checksums[start]:016x}" for start in starts[chosen])


def shift_of_mined(trace: Trace, landmarks: str) -> int | None:
    """Tell at which slot of a trace the mined trace starts, or None if no landmark shows that the two overlap.

    The slot is negative if the trace starts later than the mined trace. The latest landmark that is found decides.
    """
    checksums = _stretch_checksums(_slot_checksums(trace))
    for start, checksum in reversed(_LANDMARK.findall(landmarks)):
        found = np.flatnonzero(checksums == np.uint64(int(checksum, 16)))
        if len(found):
            return int(found[0]) - int(start)
    return None


def _slot_checksums(trace: Trace) -> _Checksums:
    """Give a checksum of each slot's samples, or of its states where the resources are discrete."""
    columns = [np.array(values, np.float64).view(np.uint64) for values in trace.values]
    checksums = np.zeros(len(trace), np.uint64)
    for column in columns or trace.state_checksums.T:
        checksums = _combined(checksums, column.astype(np.uint64))
    return checksums


def _stretch_checksums(checksums: _Checksums) -> _Checksums:
    """Give a checksum for the stretch that starts at each slot, by joining two stretches of half the length."""
    for doubling in range(_DOUBLINGS):
        half = 2**doubling
        checksums = _combined(checksums[:-half], checksums[half:])
    return checksums


def _combined(first: _Checksums, second: _Checksums) -> _Checksums:
    mixed = (first * _MULTIPLIER + second) * _MULTIPLIER
    return mixed ^ (mixed >> _HALF_WORD)
