"""The facts that Horn rules give and a graph lacks: ranked, each with its best rule and that rule's reasons."""

import logging
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import polars as pl

from xrm.analysis.horn_options import FactOptions
from xrm.analysis.horn_rules import RankedRules, ranked_rules, triples_for
from xrm.base.front_end import call, option
from xrm.base.limits import MAX_FIRINGS, MAX_NEW_FACTS
from xrm.base.lists import Ints, Lists, Mask, rows_by_group
from xrm.base.messages import counted, quoted, suggestion
from xrm.base.progress import Advance, progress
from xrm.base.threads import blocks, parallel_map
from xrm.data.triples import Triples
from xrm.errors import InputError
from xrm.formats.common.horn import without_brackets
from xrm.graphs.deriving import FOR_OBJECTS, FOR_SUBJECTS, Asked, Side, firings_of, proofs_of
from xrm.graphs.graph import ABSENT, Graph
from xrm.graphs.ranking import BEST_RULE, LAST_PLACE, new_standings, tally
from xrm.kinds import readable
from xrm.model.document import Document

_BLOCKS_OF_RULES = 128  # enough to share among the cores, and to stop early when only the best facts are wanted
_PROOFS_PER_BLOCK = 2**16
_SUGGESTED_TOP = 100_000

log = logging.getLogger("xrm")


def new_facts(document: Document, data: object, options: FactOptions) -> pl.DataFrame:
    """List the new facts, the best first: by the best rule that gives a fact, then by the next best, and so on."""
    triples = triples_for(document, data, options)
    graph = Graph.of(triples.frame)
    ranked = ranked_rules(document, graph, triples.name, options)
    search = _Search(graph, triples, ranked, options)
    firings = search.firings(options.top)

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
        self._names_object = ranked.horn.head_constants(of_objects=True) != ABSENT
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

    def firings(self, top: int | None) -> pl.DataFrame:
        """Give the `rule` and the `fact` of each firing that can decide the best `top` facts, the best rules first.

        With None as `top`, every fact is wanted, and more facts than can be listed are refused.
        """
        rules = self._wanted_rules()
        with progress("Applying rules", len(rules)) as advance:
            firings, rules_used = self._fire_until_enough(rules, top or MAX_NEW_FACTS + 1, advance)
            later_rules = rules[rules_used:]
            if top is None:
                _refuse_too_many_facts(firings["fact"])
            elif len(later_rules):
                firings = self._with_tie_breakers(firings, later_rules, top, advance)
        if self._has_left_out_loop:
            log.info(f"Facts whose subject is their object are left out; {option('reflexive', True)} keeps them")
        return firings

    def _fire_until_enough(self, rules: Ints, top: int, advance: Advance) -> tuple[pl.DataFrame, int]:
        """Fire the best rules until they have given `top` facts. Give the firings, and the number of rules used."""
        asked = self._asked_topics()
        rule_blocks = list(self._blocks_of(rules))
        firings = pl.DataFrame(schema={"rule": pl.Int64, "fact": pl.Int64})
        rules_used = 0
        most_facts = 0  # facts are only counted once there may be enough
        with closing(parallel_map(lambda block: self._fire(block, asked), rule_blocks)) as parts:
            for block, part in zip(rule_blocks, parts, strict=True):
                firings = firings.vstack(part)
                _refuse_too_many(firings.height)
                rules_used += len(block)
                advance(len(block))
                most_facts += part.height
                if most_facts >= top:
                    most_facts = firings["fact"].n_unique()
                if most_facts >= top:
                    break
        return firings, rules_used

    def _with_tie_breakers(self, firings: pl.DataFrame, later_rules: Ints, top: int, advance: Advance) -> pl.DataFrame:
        """Keep the firings of the facts that can be in the top, and add the later rules' firings of these facts."""
        firsts = firings.unique("fact", keep="first", maintain_order=True)
        levels = self._ranked.levels[firsts["rule"].to_numpy()]
        contenders = np.sort(firsts["fact"].to_numpy()[levels <= levels[top - 1]])
        firings = firings.filter(_are_among(firings["fact"].to_numpy(), contenders))

        relations, subjects, objects = self.taken_apart(contenders)
        relation_count, entity_count, _ = self._extent
        asked = {
            FOR_OBJECTS: Asked.exactly(relations, subjects, objects, relation_count, entity_count),
            FOR_SUBJECTS: Asked.exactly(relations, objects, subjects, relation_count, entity_count),
        }
        rule_blocks = list(self._blocks_of(later_rules))
        parts = parallel_map(lambda block: self._fire(block, asked), rule_blocks)
        for block, part in zip(rule_blocks, parts, strict=True):
            firings = firings.vstack(part)
            _refuse_too_many(firings.height)
            advance(len(block))
        return firings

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

    def _asked_topics(self) -> dict[Side, Asked]:
        """Give the topic that the user names, for each relation. A side that is left out is asked for all topics."""
        if self._topic is None:
            return {}
        relation_count = self._extent[0]
        topics = Lists.from_lengths(np.ones(relation_count, np.int64), np.full(relation_count, self._topic))
        return {self._side: Asked(topics)}

    def _fire(self, rules: Ints, asked: dict[Side, Asked]) -> pl.DataFrame:
        """Give the firings of these rules that are of wanted new facts."""
        if self._topic is not None:
            return self._fire_from(self._side, rules, asked)
        # One walk gives all the facts of a rule whose head has a constant, if that constant is the topic.
        names_object = self._names_object[rules]
        from_subjects = self._fire_from(FOR_OBJECTS, rules[~names_object], asked)
        from_objects = self._fire_from(FOR_SUBJECTS, rules[names_object], asked)
        return from_subjects.merge_sorted(from_objects, "rule")

    def _fire_from(self, side: Side, rules: Ints, asked: dict[Side, Asked]) -> pl.DataFrame:
        horn = self._ranked.horn
        firings = firings_of(self._graph.edges, horn, rules, side, asked.get(side), MAX_FIRINGS)
        _refuse_too_many(len(firings.rules))
        subjects = firings.topics if side.asks_for_objects else firings.answers
        objects = firings.answers if side.asks_for_objects else firings.topics
        facts = self._facts(horn.head_relations[firings.rules], subjects, objects)
        is_kept = ~_are_among(facts, self._known)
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
        raise InputError(f"the rules fire more than {MAX_FIRINGS:,} times. {_ways_to_fewer()}")


def _refuse_too_many_facts(facts: pl.Series) -> None:
    if len(facts) > MAX_NEW_FACTS and facts.n_unique() > MAX_NEW_FACTS:
        raise InputError(f"the rules give more than {MAX_NEW_FACTS:,} new facts. {_ways_to_fewer()}")


def _ways_to_fewer() -> str:
    return (
        f"Ask for the best facts, as with {option('top', _SUGGESTED_TOP)}, or for those of one {option('relation')} "
        f"or {option('subject')}; or keep the better rules with {call('filter')}"
    )


def _rule_texts(document: Document, rows: Ints) -> pl.Series:
    """Spell each of these rules. A rule may be listed millions of times, but is spelt once."""
    is_used = np.bincount(rows, minlength=document.rule_table.height) > 0
    texts = readable.texts(document, document.rule_table.filter(is_used))
    return texts.gather(np.cumsum(is_used)[rows] - 1)


def _unmistakable(names: pl.Series) -> pl.Series:
    """Quote each name that has a comma and a space, which also part the two names of a fact."""
    in_quotes = '"' + names.str.replace_all(r'["\\]', r"\$0") + '"'
    return in_quotes.zip_with(names.str.contains(", ", literal=True), names)


def _reasons(graph: Graph, ranked: RankedRules, rules: Ints, subjects: Ints, objects: Ints) -> pl.Series:
    """Spell for each new fact the facts of the graph that make its rule fire."""
    horn = ranked.horn
    entities = _unmistakable(horn.atoms.entities)
    rows_by_shape = [rows for rows in rows_by_group(horn.shape_numbers[rules], len(horn.shapes)) if len(rows)]
    row_blocks = [rows[block] for rows in rows_by_shape for block in blocks(len(rows), _PROOFS_PER_BLOCK)]

    def spelt(rows: Ints) -> pl.Series:
        proofs = proofs_of(graph.edges, horn, rules[rows], subjects[rows], objects[rows])
        pieces: list[pl.Series] = []
        for relations, lefts, rights in proofs.transpose(1, 2, 0):
            pieces += [horn.atoms.relations.gather(relations), entities.gather(lefts), entities.gather(rights)]
        if not pieces:
            return pl.repeat("", len(rows), eager=True)
        template = ", ".join(["{}({}, {})"] * proofs.shape[1])
        return pl.select(pl.format(template, *map(pl.lit, pieces))).to_series()

    if not row_blocks:
        return pl.Series(dtype=pl.String)
    texts = pl.concat([part.alias("because") for part in parallel_map(spelt, row_blocks)])
    return texts.gather(np.argsort(np.concatenate(row_blocks), kind="stable"))
