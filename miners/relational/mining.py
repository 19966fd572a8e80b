"""From a database and options to a document."""

import logging
from dataclasses import replace

import numpy as np

import xrm
from xrm.plugin import Ints, Threshold, counted, option

from ..default_support import settled_minsup, stated_or_default
from ..thresholds import Attempt, choose_count, within_limit
from .arrays import Parts, Queries, TooLarge
from .choosing import RuleChoice
from .document import REFERENTIAL, as_document
from .options import RelationalOptions
from .parts import PartSearch
from .queries import frequent_queries
from .rules import RULE_COLUMNS, RuleSearch
from .task import MiningTask

log = logging.getLogger("xrm")

DEFAULT_MINSUP = 0.1


def mine(data: object, options: RelationalOptions) -> xrm.Document:
    """Find a database's frequent queries, and the rules between them."""
    task = MiningTask(data, options)
    size = task.coding.size
    task.language.announce()
    log.info(f"{task.view.symbol}({', '.join(task.view.variables)}): {counted(size, 'individual')}")

    try:
        min_count, parts, queries = _find_queries(task, options)
        rules, max_rule_atoms = _find_rules(task, options, parts, queries, min_count)
    except TooLarge as error:
        fixes = ", or ".join(_ways_to_fewer_queries())
        raise xrm.InputError(f"the search was stopped: {error}. To narrow it, {fixes}.") from None
    if not size:
        log.warning("There is no individual.")
    elif not len(queries.counts):
        log.warning(f"No query is frequent: lower {option('minsup')}, or check the joins and constants above.")

    minsup = settled_minsup(options, DEFAULT_MINSUP, min_count, size)
    document = replace(
        as_document(task, parts, queries, rules),
        minsups=() if minsup is None else (Threshold(minsup, REFERENTIAL),),
        minconfs=(Threshold(options.minconf, REFERENTIAL),) if options.rules else (),
    )
    settled = {"min_count": str(min_count)}
    if max_rule_atoms is not None:
        settled["max_rule_atoms"] = str(max_rule_atoms)
    return document.with_parameters(**settled)


def _ways_to_fewer_queries() -> list[str]:
    return [
        f"raise {option('minsup')}",
        f"lower {option('max_atoms')}",
        f"name fewer columns with {option('join')} and {option('constant')}",
    ]


def _find_queries(task: MiningTask, options: RelationalOptions) -> tuple[int, Parts, Queries]:
    """Settle the least count, and give that count with the frequent parts and queries."""
    size = task.coding.size
    part_search = PartSearch(task.coding, task.background, options.max_atoms)

    def search(min_count: int, limit: int) -> tuple[Parts, Queries]:
        parts = part_search.run(min_count, limit)
        return parts, frequent_queries(parts, task.coding, task.background, min_count, limit)

    def attempt(min_count: int, budget: int) -> Attempt:
        _, queries = search(min_count, budget)
        return Attempt(queries.counts, len(queries.counts))

    stated = stated_or_default(options, DEFAULT_MINSUP, size)
    with within_limit(options, "queries", *_ways_to_fewer_queries()):
        min_count = choose_count(options, stated, attempt, size, size, "query", size)
        return min_count, *search(min_count, options.max_results)


def _find_rules(
    task: MiningTask, options: RelationalOptions, parts: Parts, queries: Queries, min_count: int
) -> tuple[Ints, int | None]:
    """Give the table of rules, and the most atoms in a rule if the search had to choose that number."""
    if not options.rules or not len(queries.counts):
        return np.empty((0, RULE_COLUMNS), np.int64), None
    fixes = [
        f"lower {option('max_rule_atoms')}",
        f"raise {option('minconf')} or {option('minlift')}",
        f"fix {option('consequent')}",
    ]
    with within_limit(options, "rules", *fixes):
        found = RuleSearch(task, options, parts, queries, min_count).run()
    is_length_chosen = task.consequent is None and not options.max_rule_atoms
    chosen_length = found.max_atoms if is_length_chosen else None
    if options.all_rules:
        return found.table, chosen_length
    return RuleChoice(found, task.background, task.coding.size, options).run(), chosen_length
