"""Counting sequential patterns, sequential rules and serial episodes without SQL."""

import numpy as np

from xrm.base.lists import Floats
from xrm.data.tables.respelling import were_values_typed
from xrm.evaluation.counters import Answer, Task
from xrm.evaluation.engines import Engines
from xrm.kinds.patterns.recognising import recognise, sequels_of, vocabulary_of
from xrm.kinds.patterns.stating import OF_A_STREAM, OF_SEQUENCES
from xrm.sql.sources.sequences import SequenceSource


def count_sequential(task: Task) -> Answer | None:
    """Count each query that is a pattern, and each rule whose consequent continues its antecedent."""
    vocabulary = vocabulary_of(task.document, task.referential)
    if vocabulary is None or not isinstance(task.data, SequenceSource):
        return None
    from xrm.matching import count_patterns  # has kernels, which most jobs do without

    sequences = task.data.sequences
    are_episodes = vocabulary is OF_A_STREAM
    patterns, is_pattern, _ = recognise(task.document, task.queries)
    is_typed = were_values_typed(task.document.provenance)
    found = count_patterns(sequences, patterns, as_episodes=are_episodes, is_typed=is_typed)
    counts = np.where(is_pattern, found, np.nan)

    antecedents = np.searchsorted(task.queries, task.document.antecedents[task.rules])
    consequents = np.searchsorted(task.queries, task.document.consequents[task.rules])
    of_rules = np.where(patterns.continues(consequents, antecedents), counts[consequents], np.nan)
    return Answer(counts, of_rules, sequences.moments.height if are_episodes else len(sequences))


def counts_of_sequels(engines: Engines) -> Floats:
    """Give for each sequential rule the count of what follows its antecedent, taken alone. Any other rule has NaN."""
    document = engines.document
    counts = np.full(document.rule_table.height, np.nan)
    for row, referential in enumerate(document.referentials):
        if vocabulary_of(document, referential) is not OF_SEQUENCES:
            continue
        data = engines.data_for(referential)
        if not isinstance(data, SequenceSource):
            continue
        from xrm.matching import count_patterns

        rules, sequels = sequels_of(document, np.flatnonzero(document.rule_referentials == row))
        is_typed = were_values_typed(document.provenance)
        counts[rules] = count_patterns(data.sequences, sequels.patterns, is_typed=is_typed)
    return counts
