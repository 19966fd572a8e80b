"""Choosing between A => B and B => A, which have the same support and the same lift."""

import numpy as np

from xrm.analysis.identity import meanings_of, number_queries, paired
from xrm.base.lists import Floats, Mask, first_equal
from xrm.model.document import Document


def are_outdone_by_reverse(document: Document, confidences: Floats, is_candidate: Mask) -> Mask:
    """Tell which candidates have a reverse among the candidates that is more confident, or as confident and earlier."""
    queries = number_queries(meanings_of([document]), [range(len(document.referentials))])
    rows = np.flatnonzero(is_candidate)
    best_first = rows[np.argsort(-confidences[rows], kind="stable")]
    antecedents = queries[document.antecedents[best_first]]
    consequents = queries[document.consequents[best_first]]
    best_of_pair = first_equal(paired(np.minimum(antecedents, consequents), np.maximum(antecedents, consequents)))
    is_outdone = np.zeros(len(is_candidate), np.bool_)
    is_outdone[best_first] = antecedents != antecedents[best_of_pair]
    return is_outdone
