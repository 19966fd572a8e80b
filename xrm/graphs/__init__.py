"""Knowledge graphs as arrays, and Horn rules on such graphs: for the miner, and for verify, apply and evaluate.

This module is public, and apart from `xrm.plugin` because importing numba takes time.
"""

from xrm.data.triples import Triples, read_triples
from xrm.graphs.graph import ABSENT, Edges, Graph, position_in

__all__ = ["ABSENT", "Edges", "Graph", "Triples", "position_in", "read_triples"]
