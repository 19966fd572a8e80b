"""What follows by logic alone: whether some atoms imply others, and whether a query says anything twice."""

import numpy as np

from xrm.compiling import kernel
from xrm.plugin import Ints, Mask

from .arrays import NO_PART, Background, Side
from .coding import OPEN, TABLE, Atoms

_NO_ATOM = -1
_VARIABLES_APART = 2**10  # more than the variables of one part, so that parts which are shifted by this share none
_ANY_TERM = -(2**31)


@kernel
def workspace(background: Background, room: int) -> Atoms:
    """Make an array that starts with the background's atoms, and has room for so many more."""
    atoms = np.empty((len(background.atoms) + room, background.atoms.shape[1]), np.int32)
    for atom in range(len(background.atoms)):
        for at in range(atoms.shape[1]):
            atoms[atom, at] = background.atoms[atom, at]
    return atoms


@kernel
def put_part(atoms: Atoms, end: int, part: Atoms) -> int:
    """Write a part's atoms from row `end` on, with existential variables of their own, and give the new end."""
    shift = _VARIABLES_APART * (end + 1)
    for atom in part:
        if atom[TABLE] == OPEN:
            continue
        for at in range(len(atom)):
            atoms[end, at] = atom[at] - shift if atom[at] < OPEN else atom[at]
        end += 1
    return end


@kernel
def put_query(atoms: Atoms, end: int, side: Side, query: int) -> int:
    """Write the atoms of each part of a query from row `end` on, and give the new end."""
    for part in side.queries.parts[query]:
        if part != NO_PART:
            end = put_part(atoms, end, side.parts.atoms[part])
    return end


@kernel
def implies_part(known: Atoms, part: Atoms, background: Background, wanted: Atoms, images: Ints) -> bool:
    """Tell whether the known atoms imply a part. `wanted` and `images` are room to work in."""
    size = put_part(wanted, 0, part)
    return _follows(wanted[:size], known, background, _NO_ATOM, images, 0)


@kernel
def _follows(wanted: Atoms, known: Atoms, background: Background, without: int, images: Ints, done: int) -> bool:
    """Tell whether the known atoms, but for the atom `without`, imply the wanted atoms.

    They do if each wanted atom can be mapped onto a known atom, its image, so that fixed terms stay as they are and
    each existential variable always meets one term. The search backtracks, and the first `done` images fit together.
    """
    if done == len(wanted):
        return True
    for image in range(len(known)):
        if image == without or known[image, TABLE] != wanted[done, TABLE]:
            continue
        images[done] = image
        if not _image_fits(wanted, known, images, done):
            continue
        if background.is_distinct and not _keeps_variables_apart(wanted, known, background, images, done):
            continue
        if _follows(wanted, known, background, without, images, done + 1):
            return True
    return False


@kernel
def _keeps_variables_apart(wanted: Atoms, known: Atoms, background: Background, images: Ints, atom: int) -> bool:
    """Tell whether each existential variable of a wanted atom meets one of its own, of which inequalities are known.

    Nothing is known to differ from an open cell, a constant, or a variable of the background.
    """
    image = images[atom]
    for at in range(1, wanted.shape[1]):
        if wanted[atom, at] >= OPEN:
            continue
        if known[image, at] >= OPEN or image < len(background.atoms):
            return False
        for other in range(atom + 1):
            for other_at in range(1, wanted.shape[1]):
                meets_the_same = known[images[other], other_at] == known[image, at]
                if meets_the_same and OPEN > wanted[other, other_at] != wanted[atom, at]:
                    return False
    return True


@kernel
def _image_fits(wanted: Atoms, known: Atoms, images: Ints, atom: int) -> bool:
    """Tell whether a wanted atom fits its image, given the images of the atoms before."""
    image = images[atom]
    for at in range(1, wanted.shape[1]):
        term = wanted[atom, at]
        met = known[image, at]
        if term > OPEN and term != met:
            return False
        if term >= OPEN:
            continue
        # Wherever else the variable meets another cell, both cells need one term. Two open cells may differ.
        for other in range(atom + 1):
            for other_at in range(1, wanted.shape[1]):
                is_same_cell = images[other] == image and other_at == at
                if wanted[other, other_at] != term or is_same_cell:
                    continue
                if met == OPEN or known[images[other], other_at] != met:
                    return False
    return True


@kernel
def _agreement(atom: Atoms, other: Atoms, background: Background, least_term: int) -> tuple[bool, bool]:
    """Tell whether two atoms agree on a key, and whether on a constant elsewhere. Lower terms do not count."""
    table = atom[TABLE]
    if other[TABLE] != table:
        return False, False
    is_same_row = False
    repeats_constant = False
    for at in range(1, len(atom)):
        term = atom[at]
        if term == OPEN or term != other[at] or term < least_term:
            continue
        if background.is_key[table, at]:
            is_same_row = True
        elif term >= background.first_value:
            repeats_constant = True
    return is_same_row, repeats_constant


@kernel
def restates(part: Atoms, body: Atoms, background: Background) -> bool:
    """Tell whether a part repeats a constant that the body states of the same row."""
    for atom in range(len(part)):
        for other in range(len(body)):
            # The two share no existential variable, so only fixed terms count.
            is_same_row, repeats_constant = _agreement(part[atom], body[other], background, 0)
            if is_same_row and repeats_constant:
                return True
    return False


@kernel
def is_concise(atoms: Atoms, background: Background, images: Ints) -> bool:
    """Tell whether a query says nothing twice. `atoms` are the background's, and then the query's.

    No atom of the query may follow from the other atoms. Nor may a key make the atom the row of another atom of the
    query, or make one of its constants repeat what the background says.
    """
    first_own = len(background.atoms)
    for atom in range(first_own, len(atoms)):
        for other in range(atom):
            is_same_row, repeats_constant = _agreement(atoms[atom], atoms[other], background, _ANY_TERM)
            if is_same_row and (other >= first_own or repeats_constant):
                return False
        if _follows(atoms[first_own:], atoms, background, atom, images, 0):
            return False
    return True


@kernel
def are_concise(parts: Atoms, background: Background) -> Mask:
    """Tell for each part whether the part, as a query, says nothing twice."""
    max_atoms = parts.shape[1]
    atoms = workspace(background, max_atoms)
    images = np.empty(max_atoms, np.int64)
    verdicts = np.empty(len(parts), np.bool_)
    for n in range(len(parts)):
        end = put_part(atoms, len(background.atoms), parts[n])
        verdicts[n] = is_concise(atoms[:end], background, images)
    return verdicts
