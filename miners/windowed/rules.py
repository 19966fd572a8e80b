"""From examples to a document whose logic states the window."""

import logging
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

import xrm
from xrm.plugin import (
    Atom,
    Constant,
    DeclaredAtom,
    Ints,
    Provenance,
    Referential,
    Threshold,
    Variable,
    counted,
    quoted,
    rules_from_counts,
)

from ..sets.job import COUNT, DEPTH, FREQUENT, Job
from ..sets.table import Sets, as_column
from ..sets.trees import Settings, grow, laid_out
from ..thresholds import Attempt, announce_choice, choose_count, choose_unasked, least_count, within_limit
from .examples import Examples
from .kernels import HOLDERS, Classes, Windows, search, windows_of

if TYPE_CHECKING:
    from . import Windowed

log = logging.getLogger("xrm")

BALANCED = "balanced-confidence"
_DECLARATIONS = """
table example(_)
table occurs(_, _, _)
table label(_, _)
near(x, f, s) :- occurs(x, f, a), occurs(x, g, s), f <= g, g <= f + {reach}
examples(x) :- example(x)
"""


def windows_in(examples: Examples, symbols: pl.Series, width: int, *, keep_all: bool) -> Windows:
    """The windows, with these symbols by their positions and without any other."""
    events = examples.events
    numbers = events["symbol"].cast(pl.Enum(symbols), strict=False).to_physical().cast(pl.Int64).fill_null(-1)
    example, frame, symbol = (
        column.to_numpy(writable=True) for column in (events["example"], events["frame"], numbers)
    )
    return windows_of(example, frame, symbol, len(symbols), width, keep_all)


class WindowedRules:
    def __init__(self, examples: Examples, options: "Windowed") -> None:
        self._examples, self._options, self._size = examples, options, len(examples.names)
        labels = examples.labels
        positives = labels.filter(pl.col("label") == options.positive.strip())["example"]
        if self._size and not len(positives):
            known = labels["label"].value_counts().sort("count", "label", descending=[True, False])["label"]
            hint = (
                "; --label-separator splits cells that hold several"
                if known.str.contains(options.positive, literal=True).any()
                else ""
            )
            commonest = ", ".join(map(quoted, known.head(5))) or "none"
            raise xrm.InputError(
                f"no example has the label {quoted(options.positive)}; the commonest are {commonest}{hint}"
            )
        self._positives, self._negatives = len(positives), self._size - len(positives)
        weights = (self._negatives or 1, self._positives) if options.balanced else (1, 1)
        self._classes = Classes(np.bincount(positives, minlength=self._size) > 0, options.minconf, *weights)
        held = examples.events.filter(pl.col("example").is_in(positives.implode())).select("example", "symbol").unique()
        self._symbols = held["symbol"].cast(pl.String).value_counts().sort("count", "symbol", descending=[True, False])

    def _find(self, min_count: int, limit: int, max_length: int | None) -> tuple[Sets, Ints, int]:
        """The confident sets with their positives, their counts of all examples, and how many sets were met."""
        symbols = self._symbols.filter(pl.col("count") >= min_count)["symbol"]
        windows = windows_in(self._examples, symbols, self._options.window, keep_all=False)
        everywhere = np.arange(len(windows.example), dtype=np.uint32)

        def search_symbols(job: Job, first: int, last: int) -> bool:
            return search(
                job,
                windows,
                self._classes,
                np.zeros((len(symbols), 5), np.int64),
                everywhere[: len(everywhere) * (last > first)],
                first,
                last,
                0,
            )

        trees = grow(
            search_symbols,
            Settings(FREQUENT, len(symbols), min_count, max_length or len(symbols), limit, HOLDERS + 1),
        )
        nodes = np.concatenate(
            [np.empty((0, HOLDERS + 1), np.uint32), *(tree.nodes[tree.nodes[:, COUNT] > 0] for tree in trees)]
        )
        holders = nodes[np.argsort(nodes[:, DEPTH], kind="stable"), HOLDERS].astype(np.int64)
        return (
            laid_out(trees, np.uint32, is_ordered=True),
            holders,
            len(holders) + sum(tree.passed_over for tree in trees),
        )

    def document(self) -> xrm.Document:
        options, size = self._options, self._size

        def attempt(min_count: int, budget: int, max_length: int | None = None) -> Attempt:
            sets, _, met = self._find(min_count, budget, max_length or options.max_length)
            return Attempt(sets.counts, met)

        best = int(self._symbols["count"].to_numpy().max(initial=0))
        by_share = None if options.min_positives is None else least_count(options.min_positives, self._positives)
        stated = max(filter(None, [options.stated_count(size), by_share]), default=None)
        with within_limit(options, "sets", "raise --minsup or --min-positives", "lower --max-length or --window"):
            settled = {}
            max_length = options.max_length
            if stated is not None or options.top_k:
                min_count = choose_count(options, stated, attempt, self._positives, best, "rule", size)
            else:
                lengths = range(1, max_length or self._symbols.height)
                choice = choose_unasked(options, attempt, self._positives, best, lengths, "rule")
                announce_choice(choice, "rule", size)
                min_count = choice.min_count
                if choice.max_length is not None:
                    max_length = choice.max_length
                    settled["max_length"] = str(max_length)
            sets, holders, _ = self._find(min_count, options.max_results, max_length)
        if not len(sets):
            fix = (
                "lower --minconf" + ("" if options.balanced else ", or add --balanced if positives are rare")
                if best >= min_count
                else f"--min-count {best} admits a symbol"
            )
            log.warning(
                f"No rule was found among {counted(self._positives, 'positive example')}"
                + (f": {fix}." if best else ".")
            )
        return self._as_document(sets, holders, min_count).with_parameters(min_count=str(min_count), **settled)

    def _as_document(self, sets: Sets, holders: Ints, min_count: int) -> xrm.Document:
        options, size, x = self._options, self._size, Variable("x")
        symbols = self._symbols.filter(pl.col("count") >= min_count)["symbol"]
        atoms = [Atom("near", (x, Variable("f"), Constant(symbol))) for symbol in symbols]
        atoms.append(Atom("label", (x, Constant(options.positive.strip()))))
        # The consequent comes last, and only if a rule needs it: it may be below the threshold otherwise.
        lists = pl.concat([as_column(sets.matrices), pl.Series([[len(symbols)]], dtype=pl.List(pl.UInt32))])
        counts = np.append(holders, self._positives)
        queries = pl.DataFrame({"atoms": lists, "count": counts, "support": counts / max(size, 1)})
        rules = rules_from_counts(np.arange(len(sets)), np.full(len(sets), len(sets)), sets.counts, counts, size)
        weight = sets.counts * (self._negatives or 1)
        balanced = pl.Series(weight / (weight + (holders - sets.counts) * self._positives))
        declared = xrm.parse(_DECLARATIONS.format(reach=options.window - 1))
        reached = (
            options.minsup
            if options.minsup is not None and min_count == least_count(options.minsup, size)
            else min_count / max(size, 1)
        )
        return xrm.Document(
            provenance=(Provenance(sources=self._examples.sources),),
            predicates=declared.predicates,
            atoms=(*(DeclaredAtom(f"s{n}", atom) for n, atom in enumerate(atoms, 1)), *declared.atoms),
            views=declared.views,
            referentials=(Referential("r", "examples", size=size),),
            minsups=(Threshold(reached, "r"),) if reached <= 1 else (),
            minconfs=() if options.balanced else (Threshold(options.minconf, "r"),),
            query_table=queries if len(sets) else queries.clear(),
            rule_table=rules.with_columns(measures=pl.concat_list(pl.struct(name=pl.lit(BALANCED), value=balanced)))
            if len(sets)
            else rules,
        )
