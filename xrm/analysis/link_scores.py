"""Scoring Horn rules by link prediction: each test triple is asked for from both ends, and its answer gets a rank."""

import logging
import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.analysis.horn_options import LinkOptions
from xrm.analysis.horn_rules import RankedRules, ranked_rules, triples_for
from xrm.base.lists import Codes, Floats, Ints, Lists, for_kernel, rows_by_group
from xrm.base.messages import counted
from xrm.base.progress import progress
from xrm.base.threads import blocks, until_stopped
from xrm.data.triples import COLUMNS, Triples
from xrm.errors import InputError
from xrm.graphs.deriving import FOR_OBJECTS, FOR_SUBJECTS, Asked, Side, firings_of
from xrm.graphs.graph import ABSENT, Graph
from xrm.graphs.placing import Judging, Questions, place_answers
from xrm.graphs.ranking import new_standings
from xrm.mining.plugins import Split
from xrm.model.document import Document

_HITS = (1, 3, 10)
_DIRECTIONS = {FOR_OBJECTS: "(s, p, ?)", FOR_SUBJECTS: "(?, p, o)"}
_TOPICS_PER_BATCH = 512  # enough batches to keep every core busy where one relation has most of the triples
_NO_LIMIT = 2**60

log = logging.getLogger("xrm")


class _Batch(NamedTuple):
    """Questions of one relation and one side, with the rules that may answer."""

    side: Side
    relation: int
    topics: Ints
    answers: Lists
    hidden: Lists
    rules: Ints
    named_topics: Ints
    """For each of these rules, the one topic that the rule's head names, or ABSENT."""


def link_scores(document: Document, split: Split, options: LinkOptions) -> pl.DataFrame:
    """Give the filtered mean reciprocal rank and the hits, in one row or in a row for each relation or direction."""
    if split.train is None:
        raise InputError("Horn rules predict from a graph, so give the training triples after the rules")
    train = triples_for(document, split.train, options)
    test = triples_for(document, split.test, options)
    if not isinstance(split.test, str | os.PathLike):
        test = test._replace(name="the test data")
    known = [triples_for(document, each, options).frame for each in _graphs_in(split.known)]
    asked = test.frame.unique()
    _check_test(asked, test, train)

    graph = Graph.of(train.frame, [asked, *known])
    ranked = ranked_rules(document, graph, train.name, options)
    judging = Judging(ranked.levels, ranked.may_loop, options.top, _popularity(graph, ranked, options))
    hidden = pl.concat([train.frame, *known]).join(asked, COLUMNS, how="anti")
    batches = list(_batches(ranked, _numbered(asked, graph), _numbered(hidden, graph)))

    def ties_of(batch: _Batch, stop: Ints) -> pl.DataFrame:
        return _ties(graph, ranked, batch, judging, stop)

    parts = []
    with progress("Ranking", 2 * asked.height) as advance, until_stopped(ties_of, batches) as results:
        for part in results:
            parts.append(part)
            advance(part.height)
    return _summed_up(_among_wrong_entities(pl.concat(parts)), graph, options)


def _graphs_in(known: object) -> list[object]:
    """Take `known` as no graph, one graph, or a list of graphs. A list of tuples is one graph."""
    if known is None:
        return []
    if isinstance(known, list | tuple) and not any(isinstance(each, list | tuple) for each in known):
        return list(known)
    return [known]


def _check_test(asked: pl.DataFrame, test: Triples, train: Triples) -> None:
    """Refuse test triples that can show nothing, and warn of triples that would flatter or wrong the rules."""
    if asked.is_empty():
        raise InputError(f"{test.name} has no triples to test on")
    leaked = asked.join(train.frame, COLUMNS, how="semi").height
    if leaked == asked.height:
        raise InputError(f"every triple of {test.name} is a training triple; test on triples that were held out")
    if leaked:
        log.warning(f"{test.name} shares {counted(leaked, 'triple')} with {train.name}, so the scores are too good")
    if not asked["relation"].is_in(train.frame["relation"].unique().implode()).any():
        log.warning(f"{test.name} shares no relation with {train.name}; check that both spell names alike")


def _popularity(graph: Graph, ranked: RankedRules, options: LinkOptions) -> Ints:
    """Count the training triples that each entity is in, if those counts are to break ties."""
    if options.ties == "even":
        return np.zeros(0, np.int64)
    return np.bincount(graph.edges.targets.cells, minlength=len(ranked.horn.atoms.entities))


def _numbered(triples: pl.DataFrame, graph: Graph) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "subject": graph.entity_numbers(triples["subject"]),
            "relation": graph.relation_numbers(triples["relation"]),
            "object": graph.entity_numbers(triples["object"]),
        }
    )


def _batches(ranked: RankedRules, asked: pl.DataFrame, hidden: pl.DataFrame) -> Iterator[_Batch]:
    """Group the test triples into questions, and the questions into batches."""
    horn = ranked.horn
    relation_count = len(horn.atoms.relations)
    rules_by_relation = rows_by_group(horn.head_relations, relation_count)
    for side in _DIRECTIONS:
        topic, answer = ("subject", "object") if side.asks_for_objects else ("object", "subject")
        questions = asked.select("relation", topic).unique().sort("relation", topic).with_row_index("question")
        answers = _by_question(questions, asked, answer)
        known_answers = _by_question(questions, hidden, answer)
        topics = questions[topic].to_numpy()
        can_answer = ranked.answering(side)
        named_topics = horn.head_constants(of_objects=not side.asks_for_objects)
        for relation, rows in enumerate(rows_by_group(questions["relation"].to_numpy(), relation_count)):
            if not len(rows):
                continue
            rules = rules_by_relation[relation]
            rules = rules[can_answer[rules]]
            for block in blocks(len(rows), _TOPICS_PER_BATCH):
                own = rows[block]
                lists = (answers.gather(own), known_answers.gather(own))
                yield _Batch(side, relation, topics[own], *lists, rules, named_topics[rules])


def _by_question(questions: pl.DataFrame, triples: pl.DataFrame, answer: str) -> Lists:
    """Give for each question the answers that these triples state."""
    pairs = triples.join(questions, [column for column in COLUMNS if column != answer])
    return Lists.sets_from_pairs(pairs["question"].to_numpy(), pairs[answer].to_numpy(), questions.height)


def _ties(graph: Graph, ranked: RankedRules, batch: _Batch, judging: Judging, stop: Ints) -> pl.DataFrame:
    """Give for each answer of a batch the last place and the size of its tie, with other true answers still counted."""
    horn = ranked.horn
    common_rules, own_rules = _rules_to_try(graph, ranked, batch)
    lists = (batch.answers.for_kernel(), batch.hidden.for_kernel())
    questions = Questions(batch.side.answers_goal, for_kernel(batch.topics), *lists, common_rules, own_rules)
    standings = new_standings(len(horn.atoms.entities))
    last_places, sizes = place_answers(graph.edges, horn.program, questions, judging, horn.new_pad(), standings, stop)
    return pl.DataFrame(
        {
            "direction": _DIRECTIONS[batch.side],
            "relation": batch.relation,
            "topic": batch.topics[batch.answers.owners],
            "last_place": last_places,
            "tied": sizes,
        }
    )


def _rules_to_try(graph: Graph, ranked: RankedRules, batch: _Batch) -> tuple[Codes, Lists]:
    """Part the rules into those for every question, and for each question those whose constants fit the question.

    Most of a large rule set has constants, and each such rule speaks of only a few topics.
    """
    horn = ranked.horn
    names_topic = batch.named_topics != ABSENT
    is_anchored = ~names_topic & ~horn.scans(batch.side.topics_goal, batch.rules)
    lengths = np.zeros(len(horn.atoms.relations), np.int64)
    lengths[batch.relation] = len(batch.topics)
    asked = Asked(Lists.from_lengths(lengths, batch.topics))
    firings = firings_of(graph.edges, horn, batch.rules[is_anchored], batch.side, asked, _NO_LIMIT)

    is_asked = np.isin(batch.named_topics, batch.topics)
    topics = np.concatenate([firings.topics, batch.named_topics[is_asked]])
    rules = np.concatenate([firings.rules, batch.rules[is_asked]])
    own_rules = Lists.sets_from_pairs(np.searchsorted(batch.topics, topics), rules, len(batch.topics))
    return batch.rules[~names_topic & ~is_anchored].astype(np.uint32), own_rules.for_kernel()


def _among_wrong_entities(ties: pl.DataFrame) -> pl.DataFrame:
    """Count for each answer the entities `ahead` and `tied`, with the question's other true answers left out."""
    question = ("direction", "relation", "topic")
    answers_ahead = pl.col("last_place").rank("min").over(question).cast(pl.Int64) - 1
    other_answers_tied = pl.len().over(*question, "last_place").cast(pl.Int64) - 1
    return ties.select(
        "direction",
        "relation",
        is_given=pl.col("tied") > 0,
        ahead=pl.col("last_place") - pl.col("tied") - answers_ahead,
        tied=pl.col("tied") - other_answers_tied,
    )


def _summed_up(ranks: pl.DataFrame, graph: Graph, options: LinkOptions) -> pl.DataFrame:
    """Average each figure over the answers. An answer in a tie gets the mean over all the places of the tie."""
    is_given = ranks["is_given"].to_numpy()
    ahead = np.where(is_given, ranks["ahead"].to_numpy(), options.top)
    tied = np.where(is_given, ranks["tied"].to_numpy(), 1)
    deepest = min(options.top, int((ahead + tied)[is_given].max(initial=0)))
    places = np.arange(1, deepest + 1)

    def mean_over_tie(worth_of_place: Floats) -> Floats:
        totals = np.append(0.0, np.cumsum(worth_of_place))
        worth_of_tie = totals[np.minimum(ahead + tied, deepest)] - totals[np.minimum(ahead, deepest)]
        return np.asarray(worth_of_tie / tied)

    figures = {"mrr": mean_over_tie(1 / places)}
    for last_hit in _HITS:
        figures[f"hits@{last_hit}"] = mean_over_tie((places <= last_hit).astype(np.float64))
    scored = ranks.with_columns(**figures, relation=graph.relations.gather(ranks["relation"]))
    means = [pl.col(*figures).mean(), pl.len().cast(pl.Int64).alias("questions")]
    if options.per is None:
        return scored.select(means)
    return scored.group_by(options.per, maintain_order=True).agg(means)
