"""The comparisons that a part stands for: the ends of its ranges, and the inequalities of its variables."""

from itertools import combinations

import numpy as np

from xrm.plugin import Ints, Mask

from .coding import AT_LEAST, BELOW, DIFFERS, OPEN, TABLE, Atoms, Coding, existential


def with_comparisons(atoms: Atoms, coding: Coding) -> Atoms:
    """Give parts' atoms with a variable in place of each range, and with comparisons as further rows.

    As in `atoms`, a part's rows may have rows of padding between them.
    """
    atoms = atoms.copy()
    inequalities = _inequalities(atoms, coding) if coding.is_distinct else []
    ends = _take_out_ranges(atoms, coding)
    return np.concatenate([atoms, *ends, *inequalities], axis=1)


def _variable_counts(atoms: Atoms) -> Ints:
    lowest_terms = atoms[:, :, TABLE + 1 :].min(axis=(1, 2))
    return np.asarray(np.maximum(OPEN - lowest_terms, 0), np.int64)


def _take_out_ranges(atoms: Atoms, coding: Coding) -> list[Atoms]:
    """Put a new variable in place of each range, and give the rows that bound the variable."""
    rows = []
    variables = _variable_counts(atoms)
    for atom in range(atoms.shape[1]):
        for at in range(TABLE + 1, coding.width):
            terms = atoms[:, atom, at].copy()
            has_range = np.isin(terms, coding.range_terms)
            if not has_range.any():
                continue
            variable = existential(0) - variables
            atoms[has_range, atom, at] = variable[has_range]
            variables += has_range
            rows.append(_comparison(AT_LEAST, variable, terms, np.isin(terms, coding.terms_with_start), coding))
            rows.append(_comparison(BELOW, variable, terms, np.isin(terms, coding.terms_with_end), coding))
    return rows


def _inequalities(atoms: Atoms, coding: Coding) -> list[Atoms]:
    """Give the rows which say that an existential variable differs from each other variable of its join."""
    join_at = np.full((len(coding.tables) + 1, coding.width), OPEN)  # a row of padding picks the last table
    for place, join in coding.join_of.items():
        join_at[place] = join
    joins = join_at[atoms[:, :, TABLE]]

    # For each variable, its join in each part, or OPEN in a part that lacks the variable.
    joins_of = {term: np.full(len(atoms), OPEN if join is None else join) for term, join in enumerate(coding.anchors)}
    for term in map(existential, range(_variable_counts(atoms).max(initial=0))):
        joins_of[term] = np.where(atoms == term, joins, OPEN).max(axis=(1, 2))
    return [
        _comparison(DIFFERS, first, second, (joins_of[first] == joins_of[second]) & (joins_of[second] != OPEN), coding)
        for first, second in combinations(joins_of, 2)
        if second < OPEN
    ]


def _comparison(kind: int, left: Ints | int, right: Atoms | int, is_there: Mask, coding: Coding) -> Atoms:
    """Make one more row for each part: a comparison where `is_there`, and padding elsewhere."""
    rows = np.full((len(is_there), 1, coding.width), OPEN, np.int32)
    rows[:, 0, TABLE] = coding.comparison_table(kind)
    rows[:, 0, TABLE + 1] = left
    rows[:, 0, TABLE + 2] = right
    rows[~is_there] = OPEN
    return rows
