"""The names for users. `xrm` hands these names out, and each is imported when it is first asked for."""

from typing import TYPE_CHECKING

from xrm.base.forks import guarded_job
from xrm.base.on_demand import OnDemand

if TYPE_CHECKING:
    from xrm.analysis.applying import apply
    from xrm.analysis.diffing import diff
    from xrm.analysis.editing import add_query, add_rule, remove
    from xrm.analysis.filtering import filter
    from xrm.analysis.inducing import rules
    from xrm.analysis.measuring import measures
    from xrm.analysis.merging import merge
    from xrm.analysis.scoring import evaluate
    from xrm.analysis.to_pandas import to_mlxtend, to_pandas
    from xrm.data.baskets.baskets import Baskets
    from xrm.data.baskets.reading import read_baskets
    from xrm.data.tables.table import Table, read_table
    from xrm.errors import InputError, InvalidDocument, PluginError, Problem, XrmError
    from xrm.evaluation.comparison.job import compare
    from xrm.evaluation.counting import count, parse
    from xrm.evaluation.drift.job import drift
    from xrm.evaluation.explaining import Explanation, explain
    from xrm.evaluation.refreshing import recount
    from xrm.evaluation.verifying import verify
    from xrm.io import convert, read, validate
    from xrm.logic.formulas import (
        Formula,
    )
    from xrm.logic.parsing import parse_formula
    from xrm.logic.printing import format_formula
    from xrm.mining.gate import mine
    from xrm.model.document import Document
    from xrm.model.forms import in_form
    from xrm.model.schema import schema_text
    from xrm.notation.writer import format_document
    from xrm.querying.scripts import transform, xquery
    from xrm.querying.selecting import xpath
    from xrm.reporting.job import report
else:
    # The querying functions check for forks themselves, since they read an XRM file without polars.
    _UNGUARDED = ("format_formula", "parse_formula", "transform", "xpath", "xquery")
    _names = OnDemand(__name__, lambda value: guarded_job(value, except_for=_UNGUARDED))
    __getattr__ = _names.load
    __dir__ = _names.names

__all__ = [
    "Baskets",
    "Document",
    "Explanation",
    "Formula",
    "InputError",
    "InvalidDocument",
    "PluginError",
    "Problem",
    "Table",
    "XrmError",
    "add_query",
    "add_rule",
    "apply",
    "compare",
    "convert",
    "count",
    "diff",
    "drift",
    "evaluate",
    "explain",
    "filter",
    "format_document",
    "format_formula",
    "in_form",
    "measures",
    "merge",
    "mine",
    "parse",
    "parse_formula",
    "read",
    "read_baskets",
    "read_table",
    "recount",
    "remove",
    "report",
    "rules",
    "schema_text",
    "to_mlxtend",
    "to_pandas",
    "transform",
    "validate",
    "verify",
    "xpath",
    "xquery",
]
