"""Which rules are better than every shorter rule that they contain. AMIE calls the others' removal skyline pruning."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from xrm.plugin import Mask

from .bodies import Rules
from .shapes import Shape, is_closed, row_numbers, usual_spelling


def improve_on_their_parts(shape: Shape, found: Mapping[Shape, Rules]) -> Mask:
    """Tell for each rule of a shape whether its PCA confidence is above that of each found rule within the rule."""
    rules = found[shape]
    improves = np.ones(len(rules.labels), np.bool_)
    for columns in _closed_parts(shape):
        part_shape, part_labels = usual_spelling(tuple(shape[column] for column in columns), rules.labels[:, columns])
        shorter = found.get(part_shape)
        if shorter is None:
            continue
        numbers = row_numbers(np.vstack([shorter.labels, part_labels]))
        of_shorter, of_parts = np.split(numbers, [len(shorter.labels)])
        confidence_by_number = np.zeros(len(numbers))
        confidence_by_number[of_shorter] = shorter.pca_confidences
        improves &= rules.pca_confidences > confidence_by_number[of_parts]
    return improves


def _closed_parts(shape: Shape) -> Iterator[list[int]]:
    """Give the places of the head and of some atoms of the body, wherever those atoms make a closed rule."""
    body = range(1, len(shape))
    for length in range(1, len(body)):
        for part in combinations(body, length):
            if is_closed((shape[0], *(shape[column] for column in part))):
                yield [0, *part]
