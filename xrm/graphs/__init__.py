"""Knowledge graphs as arrays, and Horn rules on such graphs: for the miner, and for verify, apply and evaluate.

This module is public, and apart from `xrm.plugin` because most commands need none of its kernels.
"""

from xrm.data.triples import Triples, read_triples
from xrm.graphs.counting import UNLIMITED, Heads, RuleCounts, count_rules
from xrm.graphs.graph import ABSENT, Edges, Graph, position_in
from xrm.graphs.planning import (
    ALL_OBJECTS,
    ALL_SUBJECTS,
    DIFFERENT,
    EQUAL,
    OBJECTS_OF_SUBJECT,
    PROOF,
    RELATED,
    SUBJECTS_OF_OBJECT,
    Pattern,
)
from xrm.graphs.rules import AtomTable, HornRules
from xrm.graphs.walking import FOUND, SLOTS, Program, is_fact, walk

__all__ = [
    "ABSENT",
    "ALL_OBJECTS",
    "ALL_SUBJECTS",
    "DIFFERENT",
    "EQUAL",
    "FOUND",
    "OBJECTS_OF_SUBJECT",
    "PROOF",
    "RELATED",
    "SLOTS",
    "SUBJECTS_OF_OBJECT",
    "UNLIMITED",
    "AtomTable",
    "Edges",
    "Graph",
    "Heads",
    "HornRules",
    "Pattern",
    "Program",
    "RuleCounts",
    "Triples",
    "count_rules",
    "is_fact",
    "position_in",
    "read_triples",
    "walk",
]
