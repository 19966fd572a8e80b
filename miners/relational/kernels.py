"""The inner loops: filling in constants, deciding what follows by logic, and combining parts by their bit sets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import kernel, popcount, signed

from .coding import OPEN, Atoms

Bits = NDArray[np.uint64]
Ints = NDArray[np.int64]
VARIABLES_APART = 2**10
"""Added to the numbers of each further part's variables, so that parts share none."""


class Background(NamedTuple):
    atoms: Atoms
    """What the referential says of every individual."""
    is_key: NDArray[np.bool_]
    first_value: int


class Parts(NamedTuple):
    """By rising size. A part's unused atoms have the table -1."""

    atoms: Atoms
    sizes: Ints
    bits: Bits


class Queries(NamedTuple):
    """Each is a row of parts, padded with -1."""

    parts: Ints
    sizes: Ints
    bits: Bits
    counts: Ints


class Criteria(NamedTuple):
    min_count: int
    minconf: float
    minlift: float
    size: int
    atoms: int
    most: int
    is_head_fixed: bool


@kernel
def _stacked(flat: list[np.uint64], width: int) -> Bits:
    table = np.empty(len(flat), np.uint64)
    for n in range(len(flat)):
        table[n] = flat[n]
    return table.reshape(-1, width)


@kernel
def fillings(who: Atoms, cells: Atoms, size: int, min_count: int, most: int) -> tuple[Ints, Bits]:
    """Every frequent choice of values, with 0 for none; and who has it. The rows are sorted by `who`."""
    found, columns = [np.uint64(0) for _ in range(0)], len(cells)
    row = np.zeros(columns + size // 64 + (size % 64 > 0), np.uint64)
    _fill(who, cells, np.arange(len(who)), 0, row, min_count, found, (most + 1) * len(row))
    table = _stacked(found, max(len(row), 1))
    return table[:, :columns].astype(np.int64), table[:, columns:].copy()


@kernel
def _fill(
    who: Atoms, cells: Atoms, rows: Ints, first: int, row: Bits, min_count: int, found: list[np.uint64], room: int
) -> None:
    row[len(cells) :] = 0
    for n in rows:
        row[len(cells) + who[n] // 64] |= np.uint64(1) << np.uint64(who[n] % 64)
    for word in row:
        found.append(word)
    for column in range(first, len(cells)):
        values = 0
        for n in rows:
            values = max(values, cells[column, n] + 1)
        ends, holders, last = np.zeros(values + 1, np.int64), np.zeros(values, np.int64), np.full(values, -1)
        for n in rows:
            value = cells[column, n]
            ends[value + 1] += 1
            holders[value] += last[value] != who[n]
            last[value] = who[n]
        for value in range(values):
            ends[value + 1] += ends[value]
        by_value = np.empty_like(rows)
        for n in rows:
            by_value[ends[cells[column, n]]] = n
            ends[cells[column, n]] += 1
        for value in range(1, values):
            if holders[value] >= min_count and len(found) < room:
                row[column] = value
                _fill(who, cells, by_value[ends[value - 1] : ends[value]], column + 1, row, min_count, found, room)
        row[column] = 0


@kernel
def follows(source: Atoms, target: Atoms, without: int, images: Ints, done: int) -> bool:
    """Whether the target's atoms, but for one, imply the source's: whether each of those can be mapped onto one."""
    if done == len(source):
        return True
    for image in range(len(target)):
        fits = image != without and target[image, 0] == source[done, 0]
        images[done] = image
        for at in range(1, source.shape[1] if fits else 0):
            term, theirs = source[done, at], target[image, at]
            fits &= term < 0 or term == theirs
            for other in range(done + 1 if fits and term < OPEN else 0):
                for place in range(1, source.shape[1]):
                    if source[other, place] == term and (images[other] != image or place != at):
                        fits &= theirs != OPEN and target[images[other], place] == theirs
        if fits and follows(source, target, without, images, done + 1):
            return True
    return False


@kernel
def _shared(atom: Atoms, other: Atoms, background: Background, least: int) -> tuple[bool, bool]:
    """Whether two atoms agree on a key, and whether on another constant. Terms below `least` do not count."""
    is_same_row, repeats = False, False
    for at in range(1, len(atom) if atom[0] == other[0] else 0):
        if atom[at] == other[at] != OPEN and atom[at] >= least:
            is_same_row |= background.is_key[atom[0], at]
            repeats |= atom[at] >= background.first_value and not background.is_key[atom[0], at]
    return is_same_row, repeats


@kernel
def _restates(part: Atoms, body: Atoms, background: Background) -> bool:
    """Whether it repeats a constant that the body states of the same row. They share no existential variable."""
    for atom in range(len(part)):
        for other in range(len(body)):
            is_same_row, repeats = _shared(part[atom], body[other], background, 0)
            if is_same_row and repeats:
                return True
    return False


@kernel
def _is_sound(atoms: Atoms, background: Background, images: Ints) -> bool:
    """`atoms` are the background's and then a query's. None of the query's may be redundant.

    Nor may a key make it the row of another, or make one of its constants repeat what the background says.
    """
    known = len(background.atoms)
    for atom in range(known, len(atoms)):
        for other in range(atom):
            is_same_row, repeats = _shared(atoms[atom], atoms[other], background, -(2**31))
            if is_same_row and (other >= known or repeats):
                return False
        if follows(atoms[known:], atoms, atom, images, 0):
            return False
    return True


@kernel
def _workspace(background: Background, room: int) -> Atoms:
    atoms = np.empty((len(background.atoms) + room, background.atoms.shape[1]), np.int32)
    for atom in range(len(background.atoms)):
        for at in range(atoms.shape[1]):
            atoms[atom, at] = background.atoms[atom, at]
    return atoms


@kernel
def _put(atoms: Atoms, end: int, part: Atoms) -> int:
    """Write a part's atoms from `end` on, and give the new end."""
    shift = VARIABLES_APART * (end + 1)
    for atom in part:
        if atom[0] >= 0:
            for at in range(len(atom)):
                atoms[end, at] = atom[at] - shift * (atom[at] < OPEN)
            end += 1
    return end


@kernel
def sound_parts(parts: Atoms, background: Background) -> NDArray[np.bool_]:
    atoms, images, found = (
        _workspace(background, parts.shape[1]),
        np.empty(parts.shape[1], np.int64),
        np.empty(len(parts), np.bool_),
    )
    for n in range(len(parts)):
        found[n] = _is_sound(atoms[: _put(atoms, len(background.atoms), parts[n])], background, images)
    return found


@kernel
def combined(parts: Parts, background: Background, min_count: int, most: int) -> Bits:
    """A row for each frequent, sound set of parts: their numbers plus 1, padded with 0, and then its bits."""
    room, words = parts.atoms.shape[1], parts.bits.shape[1]
    found, bits = [np.uint64(0) for _ in range(0)], np.full((room + 1, words), np.uint64(2**64 - 1))
    atoms, images = _workspace(background, room), np.empty(room, np.int64)
    chosen, ends, depth = np.full(room + 1, -1), np.full(room + 1, len(background.atoms)), 0
    while depth >= 0 and len(found) <= most * (room + words):
        chosen[depth] += 1
        part, count = chosen[depth], 0
        if part == len(parts.sizes) or ends[depth] + parts.sizes[part] > len(atoms):
            depth -= 1
            continue
        for word in range(words):
            bits[depth + 1, word] = bits[depth, word] & parts.bits[part, word]
            count += popcount(bits[depth + 1, word])
        if count >= min_count:
            ends[depth + 1] = _put(atoms, ends[depth], parts.atoms[part])
            if depth == 0 or _is_sound(atoms[: ends[depth + 1]], background, images):
                depth += 1
                for place in range(room):
                    found.append(np.uint64((chosen[place] + 1) * (place < depth)))
                for word in bits[depth]:
                    found.append(word)
                chosen[depth] = part
    return _stacked(found, room + words)


@kernel
def _put_query(atoms: Atoms, end: int, parts: Parts, row: Ints) -> Atoms:
    for part in row:
        if part >= 0:
            end = _put(atoms, end, parts.atoms[part])
    return atoms[:end]


@kernel
def _is_within(small: Bits, row: int, large: Bits, other: int) -> bool:
    outside = np.uint64(0)
    for word in range(small.shape[1]):
        outside |= small[row, word] & ~large[other, word]
    return not outside


@kernel
def rules_from(
    queries: Queries,
    parts: Parts,
    heads: Queries,
    head_parts: Parts,
    background: Background,
    criteria: Criteria,
    first: int,
    last: int,
) -> Bits:
    """Rows of an antecedent, a head and their count. The heads are by rising size.

    A rule is left out if a part or a constant of its head follows from the antecedent: without that it says the same.
    """
    found, room = [np.uint64(0) for _ in range(0)], max(parts.atoms.shape[1], head_parts.atoms.shape[1])
    known, wanted, images = _workspace(background, room), _workspace(background, room), np.empty(room, np.int64)
    for query in range(first, last):
        left = queries.counts[query]
        body = _put_query(known, len(background.atoms), parts, queries.parts[query])
        for head in range(len(heads.counts)):
            if queries.sizes[query] + heads.sizes[head] > criteria.atoms or len(found) > 3 * criteria.most:
                break
            both = 0
            for word in range(queries.bits.shape[1]):
                both += popcount(queries.bits[query, word] & heads.bits[head, word])
            if both < criteria.min_count or both / left < criteria.minconf:
                continue
            if both * criteria.size / (left * heads.counts[head]) < criteria.minlift:
                continue
            is_new = True
            for part in heads.parts[head]:
                if is_new and part >= 0 and not criteria.is_head_fixed:
                    is_new = not _restates(head_parts.atoms[part], body, background)
                if is_new and part >= 0 and _is_within(queries.bits, query, head_parts.bits, part):
                    atoms = wanted[: _put(wanted, 0, head_parts.atoms[part])]
                    is_new = not follows(atoms, body, -1, images, 0)
            if not is_new:
                continue
            for cell in (signed(query), signed(head), signed(both)):
                found.append(np.uint64(cell))
    return _stacked(found, 3)
