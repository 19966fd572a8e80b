"""The facts that Horn rules give and a graph lacks: ranked, each with its best rule and that rule's reasons."""

import logging
from collections.abc import Iterator

import numpy as np
import polars as pl

from xrm.analysis.horn_options import FactOptions
from xrm.analysis.horn_rules import RankedRules, ranked_rules, triples_for
from xrm.base.front_end import call, option
from xrm.base.limits import MAX_FIRINGS
from xrm.base.lists import Ints, Lists, Mask, rows_by_group
from xrm.base.messages import counted, quoted, suggestion
from xrm.base.progress import progress
from xrm.base.threads import blocks, parallel_map
from xrm.data.triples import Triples
from xrm.errors import InputError
from xrm.formats.common.horn import without_brackets
from xrm.graphs.deriving import FOR_OBJECTS, FOR_SUBJECTS, firings_of, proofs_of
from xrm.graphs.graph import Graph
from xrm.graphs.ranking import BEST_RULE, LAST_PLACE, new_standings, tally
from xrm.kinds import readable
from xrm.model.document import Document

_BLOCKS_OF_RULES = 128  # enough to share among the cores, and to stop early when only the best facts are wanted
_PROOFS_PER_BLOCK = 2**16

log = logging.getLogger("xrm")


def new_facts(document: Document, data: object, options: FactOptions) -> pl.DataFrame:
    """List the new facts, the best first: by the best rule that gives a fact, then by the next best, and so on."""
    triples = triples_for(document, data, options)
    graph = Graph.of(triples.frame)
    ranked = ranked_rules(document, graph, triples.name, options)
    search = _Search(graph, triples, ranked, options)
    firings = search.firings()

    facts, fact_of_firing = np.unique(firings["fact"].to_numpy(), return_inverse=True)
    standings = new_standings(len(facts))
    tally(standings, fact_of_firing, firings["rule"].to_numpy(writable=True), ranked.levels)
    order = np.argsort(standings[LAST_PLACE, : len(facts)], kind="stable")[: options.top]
    rules = standings[BEST_RULE, order]
    relations, subjects, objects = search.taken_apart(facts[order])

    atoms = ranked.horn.atoms
    rows = ranked.rows[rules]
    return pl.DataFrame(
        {
            "subject": atoms.entities.gather(subjects),
            "relation": atoms.relations.gather(relations),
            "object": atoms.entities.gather(objects),
            "score": pl.Series(ranked.scores[rules], nan_to_null=True),
            "rule": rows + 1,
            "rule_text": _rule_texts(document, rows),
            "because": _reasons(graph, ranked, rules, subjects, objects),
        }
    )


class _Search:
    """Finds which rules give which new facts. A fact is one number, and facts sort as their names do."""

    def __init__(self, graph: Graph, triples: Triples, ranked: RankedRules, options: FactOptions) -> None:
        self._graph = graph
        self._ranked = ranked
        self._top = options.top
        atoms = ranked.horn.atoms
        self._extent = (len(atoms.relations), len(atoms.entities), len(atoms.entities))
        self._subject = _number_of(options.subject, atoms.entities, "entity", triples.name)
        self._relation = _number_of(options.relation, atoms.relations, "relation", triples.name)
        self._object = _number_of(options.object, atoms.entities, "entity", triples.name)
        names_only_object = self._subject is None and self._object is not None
        self._side = FOR_SUBJECTS if names_only_object else FOR_OBJECTS
        self._topic = self._object if names_only_object else self._subject
        frame = triples.frame
        ends = (graph.entity_numbers(frame["subject"]), graph.entity_numbers(frame["object"]))
        self._known = np.unique(self._facts(graph.relation_numbers(frame["relation"]), *ends))
        self._has_left_out_loop = False

    def firings(self) -> pl.DataFrame:
        """Give the `rule` and the `fact` of each firing that can decide the wanted facts, the best rules first."""
        rules = self._wanted_rules()
        rule_blocks = self._blocks_of(rules)
        asked = self._asked_topics()
        parts: list[pl.DataFrame] = []
        with progress("Applying rules", len(rules)) as advance:
            contenders = None
            if self._top is not None:
                contenders = self._fire_until_top(rule_blocks, asked, parts)
                relations, subjects, objects = self.taken_apart(contenders)
                topics = subjects if self._side.asks_for_objects else objects
                asked = Lists.sets_from_pairs(relations, topics, self._extent[0])
            later_blocks = list(rule_blocks)
            results = parallel_map(lambda block: self._fire(block, asked, contenders), later_blocks)
            for block, part in zip(later_blocks, results, strict=True):
                parts.append(part)
                _refuse_too_many(sum(map(len, parts)))
                advance(len(block))
        if self._has_left_out_loop:
            log.info(f"Facts whose subject is their object are left out; {option('reflexive', True)} keeps them")
        return pl.concat([pl.DataFrame(schema={"rule": pl.Int64, "fact": pl.Int64}), *parts])

    def _fire_until_top(self, rule_blocks: Iterator[Ints], asked: Lists | None, parts: list[pl.DataFrame]) -> Ints:
        """Add the firings of blocks to `parts` until there are enough facts, and give the facts that can be in the top.

        The later rules can then only break ties among these facts.
        """
        assert self._top is not None
        firsts = pl.DataFrame(schema={"rule": pl.Int64, "fact": pl.Int64})
        for block in rule_blocks:
            parts.append(self._fire(block, asked))
            firsts = pl.concat([firsts, parts[-1]]).unique("fact", keep="first", maintain_order=True)
            _refuse_too_many(sum(map(len, parts)))
            if firsts.height >= self._top:
                levels = self._ranked.levels[firsts["rule"].to_numpy()]
                firsts = firsts.filter(levels <= levels[self._top - 1])
                break
        return firsts["fact"].sort().to_numpy()

    def _wanted_rules(self) -> Ints:
        ranked = self._ranked
        is_wanted = ranked.answering(self._side)
        if self._relation is not None:
            is_wanted &= ranked.horn.head_relations == self._relation
            if not is_wanted.any():
                log.warning(f"No rule predicts {quoted(ranked.horn.atoms.relations[self._relation])}")
        # Only a question takes for granted that its topic has some value of the relation.
        is_question = self._relation is not None and self._topic is not None
        shares = int((is_wanted & ranked.is_share).sum())
        if shares and not is_question:
            log.info(f"Rules with no body only answer questions, so {counted(shares, 'rule')} gave no facts here")
            is_wanted &= ~ranked.is_share
        return np.flatnonzero(is_wanted)

    def _blocks_of(self, rules: Ints) -> Iterator[Ints]:
        """Cut the rules into blocks, never between rules of one score. The first blocks are small."""
        levels = self._ranked.levels[rules]
        largest = len(rules) // _BLOCKS_OF_RULES + 1
        start = 0
        while start < len(rules):
            size = min(start + 1, largest, len(rules) - start)
            end = int(np.searchsorted(levels, levels[start + size - 1], side="right"))
            yield rules[start:end]
            start = end

    def _asked_topics(self) -> Lists | None:
        if self._topic is None:
            return None
        relation_count = self._extent[0]
        return Lists.from_lengths(np.ones(relation_count, np.int64), np.full(relation_count, self._topic))

    def _fire(self, rules: Ints, asked: Lists | None, among: Ints | None = None) -> pl.DataFrame:
        """Give the firings of these rules that are of wanted new facts. `among` has the only facts to keep, sorted."""
        horn = self._ranked.horn
        firings = firings_of(self._graph.edges, horn, rules, self._side, asked, MAX_FIRINGS)
        _refuse_too_many(len(firings.rules))
        subjects = firings.topics if self._side.asks_for_objects else firings.answers
        objects = firings.answers if self._side.asks_for_objects else firings.topics
        facts = self._facts(horn.head_relations[firings.rules], subjects, objects)
        is_kept = ~_are_among(facts, self._known) if among is None else _are_among(facts, among)
        if self._object is not None:
            is_kept &= objects == self._object
        is_barred_loop = is_kept & (subjects == objects) & ~self._ranked.may_loop[firings.rules]
        if is_barred_loop.any():
            self._has_left_out_loop = True
        return pl.DataFrame({"rule": firings.rules, "fact": facts}).filter(is_kept & ~is_barred_loop)

    def _facts(self, relations: Ints, subjects: Ints, objects: Ints) -> Ints:
        return np.asarray(np.ravel_multi_index((relations, subjects, objects), self._extent))

    def taken_apart(self, facts: Ints) -> tuple[Ints, ...]:
        """Give the relation, the subject and the object of each fact."""
        return tuple(np.unravel_index(facts, self._extent))


def _are_among(values: Ints, sorted_values: Ints) -> Mask:
    if not len(sorted_values):
        return np.zeros(len(values), np.bool_)
    return np.asarray(sorted_values.take(np.searchsorted(sorted_values, values), mode="clip") == values)


def _number_of(name: str | None, names: pl.Series, noun: str, graph_name: str) -> int | None:
    """Find an entity or a relation that the user names, with or without angle brackets."""
    if name is None:
        return None
    for spelling in (name, without_brackets(name)):
        number = names.index_of(spelling)
        if number is not None:
            return number
    raise InputError(f"{graph_name} has no {noun} {quoted(name)}{suggestion(name, names)}")


def _refuse_too_many(firing_count: int) -> None:
    if firing_count > MAX_FIRINGS:
        raise InputError(
            f"the rules fire more than {MAX_FIRINGS:,} times. Ask for fewer facts, with {option('top')}, "
            f"{option('relation')} or {option('subject')}; or keep the better rules with {call('filter')}"
        )


def _rule_texts(document: Document, rows: Ints) -> pl.Series:
    """Spell each of these rules. A rule may be listed millions of times, but is spelt once."""
    is_used = np.bincount(rows, minlength=document.rule_table.height) > 0
    texts = readable.texts(document, document.rule_table.filter(is_used))
    return texts.gather(np.cumsum(is_used)[rows] - 1)


def _reasons(graph: Graph, ranked: RankedRules, rules: Ints, subjects: Ints, objects: Ints) -> pl.Series:
    """Spell for each new fact the facts of the graph that make its rule fire."""
    horn = ranked.horn
    rows_by_shape = [rows for rows in rows_by_group(horn.shape_numbers[rules], len(horn.shapes)) if len(rows)]
    row_blocks = [rows[block] for rows in rows_by_shape for block in blocks(len(rows), _PROOFS_PER_BLOCK)]

    def spelt(rows: Ints) -> pl.Series:
        proofs = proofs_of(graph.edges, horn, rules[rows], subjects[rows], objects[rows])
        pieces: list[pl.Series] = []
        for relations, lefts, rights in proofs.transpose(1, 2, 0):
            ends = (horn.atoms.entities.gather(lefts), horn.atoms.entities.gather(rights))
            pieces += [horn.atoms.relations.gather(relations), *ends]
        if not pieces:
            return pl.repeat("", len(rows), eager=True)
        template = ", ".join(["{}({}, {})"] * proofs.shape[1])
        return pl.select(pl.format(template, *map(pl.lit, pieces))).to_series()

    if not row_blocks:
        return pl.Series(dtype=pl.String)
    texts = pl.concat([part.alias("because") for part in parallel_map(spelt, row_blocks)])
    return texts.gather(np.argsort(np.concatenate(row_blocks), kind="stable"))
