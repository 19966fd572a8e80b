"""The search for Horn rules, from the triples to the document."""

import logging

import numpy as np
import polars as pl

import xrm
from xrm.graphs import Graph, read_triples
from xrm.plugin import Bounds, Ints, Provenance, TooMany, counted, option, progress, quoted, suggestion, until_stopped

from ..thresholds import within_limit
from .bodies import Rules, counted_rules
from .document import as_document
from .improving import improve_on_their_parts
from .options import FEWEST_ATOMS, HornOptions
from .shapes import Shape, closed_shapes, is_path, representatives, row_numbers, usual_spelling
from .supports import Search

_MOST_CANDIDATES_WITH_CONSTANTS = 1_000_000  # of one length; a dense graph of 5,000 facts has millions at three atoms

log = logging.getLogger("xrm")


def mine(data: object, options: HornOptions) -> xrm.Document:
    """Find the rules that the options ask for."""
    triples = read_triples(data, options)
    graph = Graph.of(triples.frame)
    sources = triples.sources
    min_counts = _min_counts(graph, options, triples.name)
    del triples  # the names of the facts take more memory than the graph

    settled = {"min-head-coverage": options.head_coverage, "min-head-facts": options.head_facts}
    atoms_with_constants = options.max_atoms_with_constants or FEWEST_ATOMS
    with within_limit(options, "candidate rules", *_ways_to_fewer(options)):
        found = _good_rules(graph, _shapes(options, atoms_with_constants), min_counts, options, options.max_results)
    if options.constants:
        if options.max_atoms_with_constants is None:
            found, atoms_with_constants = _with_longer_rules(found, graph, min_counts, options)
        settled["max-atoms-with-constants"] = atoms_with_constants

    listed = found if options.all_rules else _without_restatements(found)
    step = Provenance(sources=sources, parameters=tuple((name, str(value)) for name, value in settled.items()))
    return as_document(graph, listed, step, options)


def _with_longer_rules(
    found: dict[Shape, Rules], graph: Graph, min_counts: dict[int, int], options: HornOptions
) -> tuple[dict[Shape, Rules], int]:
    """Add longer rules with constants, a whole length at a time while there is room. Give the last length too."""
    atoms = FEWEST_ATOMS
    while atoms < options.max_atoms:
        searched = set(_shapes(options, atoms))
        shapes = _shapes(options, atoms + 1)
        held = sum(len(rules.labels) for rules in found.values())
        room = min(_MOST_CANDIDATES_WITH_CONSTANTS, options.max_results - held)
        try:
            longer = _good_rules(graph, [shape for shape in shapes if shape not in searched], min_counts, options, room)
        except TooMany:
            log.warning(
                f"Rules with a constant have at most {atoms} atoms, since one more atom gives over {room:,} "
                f"candidates. To search those too, give {option('max_atoms_with_constants', atoms + 1)}."
            )
            break
        both = found | longer
        found = {shape: both[shape] for shape in shapes if shape in both}
        atoms += 1
    return found, atoms


def _min_counts(graph: Graph, options: HornOptions, name: str) -> dict[int, int]:
    """Give the least support for each relation that is to be predicted, and say how many relations are too small."""
    relations = np.arange(len(graph.relations))
    if options.head:
        known = graph.relations.to_list()
        for head in options.head:
            if head not in known:
                raise xrm.InputError(f"{name} has no relation {quoted(head)}{suggestion(head, known)}")
        relations = np.unique(graph.relation_numbers(pl.Series(options.head)))
    sizes = graph.relation_sizes
    is_too_small = sizes[relations] < options.head_facts
    if is_too_small.any():
        log.info(
            f"Not predicted, for having fewer than {options.head_facts:,} facts: {is_too_small.sum():,} of "
            f"{counted(len(relations), 'relation')}. To change that, give {option('min_head_facts')} or "
            f"{option('min_count')}."
        )
    bounds = Bounds(minsup=options.head_coverage, min_count=options.min_count or 1)
    return {relation: bounds.least_count(int(sizes[relation])) for relation in relations[~is_too_small].tolist()}


def _ways_to_fewer(options: HornOptions) -> list[str]:
    ways = [f"raise {option('min_head_coverage')} or {option('min_count')}"]
    if (options.max_atoms_with_constants or 0) > FEWEST_ATOMS:
        ways.append(f"lower {option('max_atoms_with_constants')}")
    if options.max_atoms > FEWEST_ATOMS:
        ways.append(f"lower {option('max_atoms')}")
    return [*ways, f"name a relation with {option('head')}"]


def _shapes(options: HornOptions, atoms_with_constants: int) -> list[Shape]:
    shapes: list[Shape] = []
    for atoms in range(FEWEST_ATOMS, options.max_atoms + 1):
        shapes += closed_shapes(atoms, with_constants=options.constants and atoms <= atoms_with_constants)
    return list(filter(is_path, shapes)) if options.paths else shapes


def _good_rules(
    graph: Graph, shapes: list[Shape], min_counts: dict[int, int], options: HornOptions, room: int
) -> dict[Shape, Rules]:
    """Give the rules that reach every threshold, for each shape that has any. Raises TooMany past `room` rules."""
    search = Search(graph, is_distinct=options.distinct, most_nodes=room)
    found = {}
    with progress("Searching", len(shapes)) as advance:
        for shape in shapes:
            labels, supports = _supported_rules(search, shape, min_counts, room)
            if len(labels):
                rules = counted_rules(graph, shape, labels, supports, options.minconf, is_distinct=options.distinct)
                found[shape] = rules.keeping(rules.pca_confidences >= options.min_pca_confidence)
                room -= len(found[shape].labels)
            advance(1)
    return {shape: rules for shape, rules in found.items() if len(rules.labels)}


def _supported_rules(search: Search, shape: Shape, min_counts: dict[int, int], room: int) -> tuple[Ints, Ints]:
    """Give the labels and the support of each rule of a shape that has enough support."""

    def of_relation(relation: int, stop: Ints) -> Ints:
        return search.rules(shape, relation, min_counts[relation], stop)

    parts = [np.empty((0, len(shape) + 1), np.int64)]
    with until_stopped(of_relation, min_counts) as results:
        for part in results:
            parts.append(part)
            room -= len(part)
            if room < 0:
                raise TooMany
    spellings = np.vstack(parts)
    _, labels = usual_spelling(shape, spellings[:, :-1])
    distinct = representatives(row_numbers(labels))
    return labels[distinct], spellings[distinct, -1]


def _without_restatements(found: dict[Shape, Rules]) -> dict[Shape, Rules]:
    """Leave out each rule that is no better than a shorter one, and say how many there are."""
    improves = {shape: improve_on_their_parts(shape, found) for shape in found}
    left_out = sum(int(np.count_nonzero(~mask)) for mask in improves.values())
    if left_out:
        log.info(
            f"Left out, for adding atoms to a listed rule without raising its PCA confidence: "
            f"{counted(left_out, 'rule')}. To list every rule, give {option('all_rules', True)}."
        )
    return {shape: rules.keeping(improves[shape]) for shape, rules in found.items()}
