"""What the author of a miner or of a format needs, beside the names that `xrm` gives every user."""

from typing import TYPE_CHECKING

from xrm.base.on_demand import OnDemand

if TYPE_CHECKING:
    from xrm.base.front_end import call, option, options
    from xrm.base.keywords import BasketKeywords
    from xrm.base.limits import MAX_CLASSES
    from xrm.base.lists import Codes, Floats, Ints, Lists, Mask, Rows, flattened, for_kernel, nested, starts_of
    from xrm.base.messages import counted, quoted, suggestion
    from xrm.base.options import Amount, GivenShare, GivenTexts, Option, OptionalShare, Options, Share, Texts, default
    from xrm.base.progress import progress
    from xrm.base.signatures import takes
    from xrm.base.threads import parallel_map, thread_count, until_stopped
    from xrm.cluster.baskets import SpreadBaskets, open_baskets
    from xrm.data.baskets.options import BasketOptions
    from xrm.data.baskets.spelling import twins
    from xrm.data.sequences.durations import parse_duration
    from xrm.data.sequences.events import Sequences
    from xrm.data.sequences.options import SequenceOptions
    from xrm.data.sequences.reading import read_sequences
    from xrm.data.tables.cases import CaseOptions, Cases, fingerprint, reread_cases
    from xrm.data.tables.cells import means_no_value
    from xrm.data.tables.cuts import (
        DEFAULT_BINS,
        STRAY_WORDS,
        cuts_text,
        parse_cuts,
        quantile_ends,
        quantile_starts,
        range_numbers,
    )
    from xrm.data.tables.numbers import number_text, read_numbers
    from xrm.data.tables.options import FileOptions
    from xrm.data.tables.respelling import respelt, typed_spelling
    from xrm.data.tables.times import Times, find_time_columns, read_times
    from xrm.errors import Ambiguous, Offer
    from xrm.evaluation.database import Database
    from xrm.evaluation.decisions.jobs import Deciding, DecisionScorer
    from xrm.figures.significance import adjusted, p_values
    from xrm.formats.common.inputs import Input
    from xrm.formats.common.listing import Listing
    from xrm.formats.common.plugins import Format
    from xrm.kinds.cases import Condition, case_declarations
    from xrm.kinds.episodes import episode_groups, slots_ahead
    from xrm.kinds.patterns.arrays import Patterns
    from xrm.kinds.patterns.stating import sequence_document
    from xrm.logic.formulas import (
        And,
        Atom,
        Constant,
        Function,
        Iff,
        Implies,
        Not,
        Or,
        Quantified,
        Truth,
        Variable,
        conjunction,
        free_variables,
        leaves,
    )
    from xrm.mining.options import ResultLimit, RuleOptions, TooMany
    from xrm.mining.plugins import Applier, Miner, Scorer, Split
    from xrm.model.builder import DocumentBuilder
    from xrm.model.completeness import Bounds, Completeness, RuleBounds
    from xrm.model.declarations import (
        AllowedError,
        AtomRefs,
        Constraint,
        DeclaredAtom,
        Dependency,
        Extension,
        Inclusion,
        Key,
        Predicate,
        Provenance,
        Referential,
        Source,
        Threshold,
        View,
    )
    from xrm.model.predictors import DecisionList, Tally, WeightedModel
    from xrm.model.tables import rules_from_counts
else:
    _names = OnDemand(__name__)
    __getattr__ = _names.load
    __dir__ = _names.names

__all__ = [
    "DEFAULT_BINS",
    "MAX_CLASSES",
    "STRAY_WORDS",
    "AllowedError",
    "Ambiguous",
    "Amount",
    "And",
    "Applier",
    "Atom",
    "AtomRefs",
    "BasketKeywords",
    "BasketOptions",
    "Bounds",
    "CaseOptions",
    "Cases",
    "Codes",
    "Completeness",
    "Condition",
    "Constant",
    "Constraint",
    "Database",
    "Deciding",
    "DecisionList",
    "DecisionScorer",
    "DeclaredAtom",
    "Dependency",
    "DocumentBuilder",
    "Extension",
    "FileOptions",
    "Floats",
    "Format",
    "Function",
    "GivenShare",
    "GivenTexts",
    "Iff",
    "Implies",
    "Inclusion",
    "Input",
    "Ints",
    "Key",
    "Listing",
    "Lists",
    "Mask",
    "Miner",
    "Not",
    "Offer",
    "Option",
    "OptionalShare",
    "Options",
    "Or",
    "Patterns",
    "Predicate",
    "Provenance",
    "Quantified",
    "Referential",
    "ResultLimit",
    "Rows",
    "RuleBounds",
    "RuleOptions",
    "Scorer",
    "SequenceOptions",
    "Sequences",
    "Share",
    "Source",
    "Split",
    "SpreadBaskets",
    "Tally",
    "Texts",
    "Threshold",
    "Times",
    "TooMany",
    "Truth",
    "Variable",
    "View",
    "WeightedModel",
    "adjusted",
    "call",
    "case_declarations",
    "conjunction",
    "counted",
    "cuts_text",
    "default",
    "episode_groups",
    "find_time_columns",
    "fingerprint",
    "flattened",
    "for_kernel",
    "free_variables",
    "leaves",
    "means_no_value",
    "nested",
    "number_text",
    "open_baskets",
    "option",
    "options",
    "p_values",
    "parallel_map",
    "parse_cuts",
    "parse_duration",
    "progress",
    "quantile_ends",
    "quantile_starts",
    "quoted",
    "range_numbers",
    "read_numbers",
    "read_sequences",
    "read_times",
    "reread_cases",
    "respelt",
    "rules_from_counts",
    "sequence_document",
    "slots_ahead",
    "starts_of",
    "suggestion",
    "takes",
    "thread_count",
    "twins",
    "typed_spelling",
    "until_stopped",
]
