"""From sets of symbols to a document whose logic states the window."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

import xrm
from xrm.plugin import (
    Atom,
    Constant,
    DocumentBuilder,
    Lists,
    Provenance,
    Referential,
    Threshold,
    Variable,
    rules_from_counts,
)
from xrm.splitting import as_column

from ..thresholds import least_count
from .examples import Examples
from .options import WindowedOptions
from .search import ConfidentSets, balancing_weights

_BALANCED = "balanced-confidence"
_REFERENTIAL = "r"
_DECLARATIONS = """
table example(_)
table occurs(_, _, _)
table label(_, _)
near(x, f, s) :- occurs(x, f, a), occurs(x, g, s), f <= g, g <= f + {reach}
examples(x) :- example(x)
"""


class LabelResult(NamedTuple):
    """What the search found for one label."""

    label: str
    positives: int
    """How many examples have the label."""
    min_count: int
    found: ConfidentSets


def as_document(examples: Examples, results: Sequence[LabelResult], options: WindowedOptions) -> xrm.Document:
    """Make a document with a query for each set, and a rule from that query to each label that the set marks."""
    size = len(examples.names)
    declared = _declarations(options.window)
    builder = DocumentBuilder(atom_prefix="s")
    builder.add_predicates(declared.predicates)
    builder.add_views(declared.views)
    builder.add_referential(Referential(_REFERENTIAL, "examples", size=size))
    # A label without a rule has no query, since that query may be below the threshold.
    with_rules = [result for result in results if len(result.found.sets)]
    sets = [_atoms_of_sets(result.found, builder) for result in results]
    label_atoms = {result.label: builder.add_atom(_has_label(result.label)) for result in results}

    minsup = _minsup(options, min((result.min_count for result in results), default=1), size)
    document = builder.build(
        provenance=(Provenance(sources=examples.sources),),
        minsups=(Threshold(minsup, _REFERENTIAL),) if minsup <= 1 else (),
        minconfs=() if options.balanced else (Threshold(options.minconf, _REFERENTIAL),),
    )
    # The views refer to their atoms by id, so those atoms can stand last.
    document = replace(document, atoms=(*document.atoms, *declared.atoms))
    if not with_rules:
        return document
    queries, rules = _tables(with_rules, Lists.concat(sets), label_atoms, size)
    return replace(document, query_table=queries, rule_table=rules)


def _has_label(label: str) -> Atom:
    return Atom("label", (Variable("x"), Constant(label)))


def _atoms_of_sets(found: ConfidentSets, builder: DocumentBuilder) -> Lists:
    """Declare an atom for each frequent symbol, and give each set as its atoms' rows."""
    atoms = (Atom("near", (Variable("x"), Variable("f"), Constant(symbol))) for symbol in found.symbols)
    atom_rows = np.array(builder.add_atoms(atoms), np.uint32)
    return Lists.from_column(as_column(found.sets.matrices)).renumbered(atom_rows)


@lru_cache
def _declarations(window: int) -> xrm.Document:
    """Give the base predicates and the views of every result. Parsing them takes as long as mining a small table."""
    return xrm.parse(_DECLARATIONS.format(reach=window - 1))


def _tables(
    results: Sequence[LabelResult], antecedents: Lists, label_atoms: Mapping[str, int], size: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give the query table, which has each distinct set and then each label, and the rule table."""
    both = np.concatenate([result.found.sets.counts for result in results])
    holders = np.concatenate([result.found.holders for result in results])
    label_of_rule = np.repeat(np.arange(len(results)), [len(result.found.sets) for result in results])
    if len(results) == 1:  # only different labels can share a set
        first_rules = set_of_rule = np.arange(len(both))
    else:
        first_rules, set_of_rule = np.unique(antecedents.as_sets().first_equal(), return_inverse=True)

    label_queries = pl.Series([[label_atoms[result.label]] for result in results], dtype=pl.List(pl.UInt32))
    atoms = pl.concat([antecedents.gather(first_rules).to_column(), label_queries])
    counts = np.append(holders[first_rules], [result.positives for result in results])
    queries = pl.DataFrame({"atoms": atoms, "count": counts, "support": counts / size})
    rules = rules_from_counts(set_of_rule, len(first_rules) + label_of_rule, both, counts, size)

    weights = np.array([balancing_weights(result.positives, size) for result in results])
    positive_weight, negative_weight = weights[label_of_rule].T
    weight_for = both * positive_weight
    weight_against = (holders - both) * negative_weight
    balanced = pl.Series(weight_for / (weight_for + weight_against))
    return queries, rules.with_columns(measures=pl.concat_list(pl.struct(name=pl.lit(_BALANCED), value=balanced)))


def _minsup(options: WindowedOptions, min_count: int, size: int) -> float:
    """Give the share that led to `min_count`, or else the count's own support."""
    if options.minsup is not None and min_count == least_count(options.minsup, size):
        return options.minsup
    return min_count / max(size, 1)
