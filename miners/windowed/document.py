"""From sets of symbols to a document whose logic states the window."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import polars as pl

import xrm
from xrm.plugin import (
    Atom,
    Constant,
    DocumentBuilder,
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


def as_document(
    examples: Examples, found: ConfidentSets, options: WindowedOptions, positives: int, min_count: int
) -> xrm.Document:
    """Make a document with a query for each set, and a rule from that query to the positive label."""
    size = len(examples.names)
    declared = _declarations(options.window)
    builder = DocumentBuilder(atom_prefix="s")
    builder.add_predicates(declared.predicates)
    builder.add_views(declared.views)
    builder.add_referential(Referential(_REFERENTIAL, "examples", size=size))
    example = Variable("x")
    # The symbols come first, so a symbol's position is its atom's row.
    builder.add_atoms(Atom("near", (example, Variable("f"), Constant(symbol))) for symbol in found.symbols)
    label_atom = builder.add_atom(Atom("label", (example, Constant(options.positive.strip()))))

    minsup = _minsup(options, min_count, size)
    document = builder.build(
        provenance=(Provenance(sources=examples.sources),),
        minsups=(Threshold(minsup, _REFERENTIAL),) if minsup <= 1 else (),
        minconfs=() if options.balanced else (Threshold(options.minconf, _REFERENTIAL),),
    )
    # The views refer to their atoms by id, so those atoms can stand last.
    document = replace(document, atoms=(*document.atoms, *declared.atoms))
    if not len(found.sets):
        return document  # without the label's query, which may be below the threshold when no rule needs it
    queries, rules = _tables(found, label_atom, positives, size)
    return replace(document, query_table=queries, rule_table=rules)


@lru_cache
def _declarations(window: int) -> xrm.Document:
    """Give the base predicates and the views of every result. Parsing them takes as long as mining a small table."""
    return xrm.parse(_DECLARATIONS.format(reach=window - 1))


def _tables(found: ConfidentSets, label_atom: int, positives: int, size: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give the query table, whose last query is every rule's consequent, and the rule table."""
    set_count = len(found.sets)
    label_query = pl.Series([[label_atom]], dtype=pl.List(pl.UInt32))
    atoms = pl.concat([as_column(found.sets.matrices), label_query])
    counts = np.append(found.holders, positives)
    queries = pl.DataFrame({"atoms": atoms, "count": counts, "support": counts / size})
    rules = rules_from_counts(np.arange(set_count), np.full(set_count, set_count), found.sets.counts, counts, size)

    positive_weight, negative_weight = balancing_weights(positives, size)
    weight_for = found.sets.counts * positive_weight
    weight_against = (found.holders - found.sets.counts) * negative_weight
    balanced = pl.Series(weight_for / (weight_for + weight_against))
    return queries, rules.with_columns(measures=pl.concat_list(pl.struct(name=pl.lit(_BALANCED), value=balanced)))


def _minsup(options: WindowedOptions, min_count: int, size: int) -> float:
    """Give the share that led to `min_count`, or else the count's own support."""
    if options.minsup is not None and min_count == least_count(options.minsup, size):
        return options.minsup
    return min_count / max(size, 1)
