"""A document's Horn rules made ready for one graph: scored, put in order, and numbered as the graph is."""

import logging
from dataclasses import dataclass

import numpy as np

from xrm.analysis.horn_options import HornRanking
from xrm.analysis.measuring import Figures, plain
from xrm.base.front_end import call, option
from xrm.base.lists import Floats, Ints, Lists, Mask, known_or
from xrm.base.messages import counted, quoted, suggestion
from xrm.base.unused import refuse_unused
from xrm.data.tables.options import FileOptions
from xrm.data.triples import Triples, read_triples
from xrm.errors import InputError
from xrm.figures.intervals import floats
from xrm.graphs.deriving import Side
from xrm.graphs.graph import ABSENT, Graph
from xrm.graphs.rules import AtomTable, HornRules
from xrm.kinds.horn import are_about_graph, are_value_shares
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.tables import has_values

_UNSEEN = 5  # as in AnyBURL and PyClause, so that a rule that was right 2 times of 2 does not beat 95 of 100
_CONFIDENCES = ("confidence", "pca_confidence")  # in the order of preference

log = logging.getLogger("xrm")


@dataclass(frozen=True)
class RankedRules:
    """Horn rules, the best first. Each array has a value for each rule, in that order."""

    horn: HornRules
    rows: Ints
    """The rule's row in the document."""
    scores: Floats
    """NaN for a rule without the figures. Such rules come last."""
    levels: Ints
    """The number of distinct scores that are better."""
    is_share: Mask
    """Whether the rule has no body, and only says how common a value of its relation is."""
    may_loop: Mask
    """Whether the rule may give a fact whose subject is its object."""

    def answering(self, side: Side) -> Mask:
        """Tell which rules can answer a question. A value's share says nothing of who has the value."""
        names_topic = self.horn.head_constants(of_objects=not side.asks_for_objects) != ABSENT
        return np.asarray(~(self.is_share & names_topic))


def triples_for(document: Document, data: object, options: HornRanking) -> Triples:
    """Read a graph as the rules' own graph was read, except for the options that are given."""
    given = FileOptions.from_parameters(options.parameters())
    recorded = [pair for step in document.provenance if step.algorithm == "horn" for pair in step.parameters]
    reading = FileOptions.from_parameters([*recorded, *given.parameters()])
    is_for_amie = any(("from", "amie") in step.parameters for step in document.provenance)
    return read_triples(data, reading, given=given, is_for_amie=is_for_amie)


def ranked_rules(document: Document, graph: Graph, graph_name: str, options: HornRanking) -> RankedRules:
    """Rank the document's rules. Raises InputError if a rule predicts no fact, or the graph is not the rules' graph."""
    document = in_form(document, "short")
    atoms = AtomTable.of([declared.atom for declared in document.atoms], graph)
    is_walkable = ~document.query_atoms.holds_any(~atoms.is_walkable)
    is_share = are_value_shares(document) & is_walkable[document.consequents]
    _refuse_other_rules(~are_about_graph(document) & ~is_share)

    scores = _scores(document, options)
    rows = np.argsort(-scores, kind="stable")
    _, levels = np.unique(-scores[rows], return_inverse=True)
    horn = HornRules(atoms, _heads_and_bodies(document, is_share).gather(rows))
    _report_missing_relations(horn, graph, graph_name)
    may_loop = horn.has_reflexive_head | options.reflexive
    return RankedRules(horn, rows, scores[rows], levels, is_share[rows], may_loop)


def _refuse_other_rules(is_other: Mask) -> None:
    if is_other.any():
        raise InputError(
            f"rule {is_other.argmax() + 1:,} is no Horn rule over binary relations, so the rule predicts no fact "
            f"({counted(int(is_other.sum()), 'such rule')} in all). {call('filter', only='horn')} keeps the Horn rules"
        )


def _heads_and_bodies(document: Document, is_share: Mask) -> Lists:
    """List the atoms of each rule's head and body. Of a share, only the consequent's first atom is kept."""
    query_atoms = document.query_atoms
    heads = query_atoms.cells[query_atoms.starts[document.consequents]]
    bodies = query_atoms.gather(document.antecedents)
    bodies = bodies.keeping_cells(~is_share[bodies.owners])
    return Lists.from_lengths(bodies.lengths + 1, np.insert(bodies.cells, bodies.starts[:-1], heads))


def _scores(document: Document, options: HornRanking) -> Floats:
    """Give each rule's score. Where the counts are known, `right / made` becomes `right / (made + unseen)`."""
    figures = Figures(document)
    if options.by is not None:
        measure = figures.needed(options.by)
    else:
        stated = [figures[name] for name in _CONFIDENCES if name in figures and has_values(figures[name])]
        measure = stated[0] if stated else figures["confidence"]
    values = floats(measure)
    if plain(measure.name) not in _CONFIDENCES:
        refuse_unused({"unseen": options.unseen}, f"with {option('by', options.by)}, which is no confidence")
        return values

    unseen = _UNSEEN if options.unseen is None else options.unseen
    right = floats(figures["count"])
    with np.errstate(invalid="ignore", divide="ignore"):
        made = known_or(_predictions_made(document, figures, measure.name), np.round(right / values))
        return known_or(right / (made + unseen), values)


def _predictions_made(document: Document, figures: Figures, confidence: str) -> Floats:
    """Give the denominator of each rule's confidence, or NaN where the document does not state the denominator."""
    if confidence == "confidence":
        return floats(document.query_table["count"])[document.antecedents]
    if "pca_body_size" in figures:
        return floats(figures["pca_body_size"])
    return np.full(document.rule_table.height, np.nan)


def _report_missing_relations(horn: HornRules, graph: Graph, graph_name: str) -> None:
    """Refuse a graph that has none of the rules' relations, and warn if the graph lacks some that bodies need."""
    has_facts = np.zeros(len(horn.atoms.relations), np.bool_)
    has_facts[: len(graph.relations)] = graph.relation_sizes > 0
    needed = horn.body_relations
    missing = horn.atoms.relations.gather(needed[~has_facts[needed]])
    if missing.is_empty():
        return
    example = quoted(missing[0]) + suggestion(missing[0], graph.relations.filter(graph.relation_sizes > 0))
    if len(missing) == len(needed) and not has_facts[horn.head_relations].any():
        raise InputError(f"{graph_name} has none of the rules' relations, such as {example}")
    log.warning(f"{graph_name} lacks {counted(len(missing), 'relation')} that rules need to fire, such as {example}")
