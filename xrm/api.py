"""The public names. `xrm` hands them out, and imports this module when the first is asked for."""

from xrm.analysis.applying import apply
from xrm.analysis.diffing import diff
from xrm.analysis.editing import add_query, add_rule, remove
from xrm.analysis.filtering import filter
from xrm.analysis.measuring import measures
from xrm.analysis.merging import merge
from xrm.base.lists import flattened, nested
from xrm.base.messages import counted, quoted, suggestion
from xrm.base.options import Option, Options
from xrm.base.progress import progress
from xrm.base.threads import parallel_map, thread_count
from xrm.cluster.baskets import SpreadBaskets
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.reading import Baskets, open_baskets, read_baskets
from xrm.data.baskets.spelling import twins
from xrm.data.tables.options import FileOptions
from xrm.data.tables.table import Table, read_table
from xrm.display.report import report
from xrm.errors import InputError, InvalidDocument, PluginError, Problem, XrmError
from xrm.evaluation.database import Database
from xrm.evaluation.verifying import Explanation, count, explain, parse, recount, verify
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.mlxtend import to_mlxtend
from xrm.io import convert, read, validate
from xrm.kinds.episodes import episode_groups
from xrm.logic.formulas import (
    And,
    Atom,
    Constant,
    Formula,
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
from xrm.logic.parsing import parse_formula
from xrm.logic.printing import format_formula
from xrm.mining.gate import mine
from xrm.mining.plugins import Applier, Miner
from xrm.model.declarations import (
    AtomRefs,
    Constraint,
    DeclaredAtom,
    Dependency,
    Extension,
    Predicate,
    Provenance,
    Referential,
    Source,
    Threshold,
    View,
)
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.schema import schema_text
from xrm.model.tables import rules_from_counts
from xrm.notation.writer import format_document
from xrm.querying.scripts import transform, xquery
from xrm.querying.trees import xpath

__all__ = [
    "And",
    "Applier",
    "Atom",
    "AtomRefs",
    "BasketOptions",
    "Baskets",
    "Constant",
    "Constraint",
    "Database",
    "DeclaredAtom",
    "Dependency",
    "Document",
    "Explanation",
    "Extension",
    "FileOptions",
    "Format",
    "Formula",
    "Function",
    "Iff",
    "Implies",
    "Input",
    "InputError",
    "InvalidDocument",
    "Listing",
    "Miner",
    "Not",
    "Option",
    "Options",
    "Or",
    "PluginError",
    "Predicate",
    "Problem",
    "Provenance",
    "Quantified",
    "Referential",
    "Source",
    "SpreadBaskets",
    "Table",
    "Threshold",
    "Truth",
    "Variable",
    "View",
    "XrmError",
    "add_query",
    "add_rule",
    "apply",
    "conjunction",
    "convert",
    "count",
    "counted",
    "diff",
    "episode_groups",
    "explain",
    "filter",
    "flattened",
    "format_document",
    "format_formula",
    "free_variables",
    "in_form",
    "leaves",
    "measures",
    "merge",
    "mine",
    "nested",
    "open_baskets",
    "parallel_map",
    "parse",
    "parse_formula",
    "progress",
    "quoted",
    "read",
    "read_baskets",
    "read_table",
    "recount",
    "remove",
    "report",
    "rules_from_counts",
    "schema_text",
    "suggestion",
    "thread_count",
    "to_mlxtend",
    "transform",
    "twins",
    "validate",
    "verify",
    "xpath",
    "xquery",
]
