"""From what a profiler found to a document, with the errors and the rule for missing values that the results mean."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.base.unused import refuse_unused
from xrm.formats.common.inputs import Input
from xrm.formats.common.plugins import PROFILER_OPTIONS, ResultOptions
from xrm.formats.profilers.tables import ProfiledTable
from xrm.model.declarations import AllowedError, Dependency, ErrorMeasure, Inclusion, Key, Missing, Predicate
from xrm.model.document import Document

OPTIONS = (*PROFILER_OPTIONS, "separator")
"""The options that the format of a profiler takes."""

_MISSING_WORDS = {
    "equal": "missing values are equal",
    "distinct": "missing values are distinct",
    None: "rows with a missing value are left out",
}


class Columns(NamedTuple):
    """Some columns of one table, by their positions."""

    table: ProfiledTable
    positions: tuple[int, ...]

    @property
    def attributes(self) -> tuple[str, ...]:
        all_attributes = self.table.attributes
        return tuple(all_attributes[position] for position in self.positions)


class Found(NamedTuple):
    """One result. `right` holds an FD's dependent, or the columns that include the `left` columns."""

    kind: Literal["fd", "key", "inclusion"]
    left: Columns
    right: Columns | None = None
    error: float = 0.0
    """The most that the result's own error can be, given the digits that the profiler states."""


def document_of(
    source: Input, results: Sequence[Found], tables: Sequence[ProfiledTable], missing_in_inclusions: Missing | None
) -> Document:
    """Make the document. `missing_in_inclusions` is the profiler's default; its FDs and keys take nulls as equal."""
    options = source.options
    refuse_unused({"size": options.size, "precision": options.precision}, "on dependencies, which have no ratios")
    has_measured_error = any(found.kind != "inclusion" and _allowed_error(found, options) for found in results)
    if results and not has_measured_error:
        refuse_unused({"error_measure": options.error_measure}, "where no FD or key has an error")
    missing_in_keys = _missing(options, "equal")
    missing_in_inclusions = _missing(options, missing_in_inclusions)

    dependencies: list[Dependency] = []
    keys: list[Key] = []
    inclusions: list[Inclusion] = []
    for found in dict.fromkeys(results):
        error = _allowed_error(found, options)
        symbol = found.left.table.symbol
        left = found.left.attributes
        if found.right is None:
            keys.append(Key(f"key{len(keys) + 1}", symbol, left, error, missing_in_keys))
        elif found.kind == "fd":
            id = f"fd{len(dependencies) + 1}"
            dependencies.append(Dependency(id, symbol, left, found.right.attributes, error, missing_in_keys))
        else:
            id = f"inclusion{len(inclusions) + 1}"
            target = found.right.table.symbol
            inclusions.append(Inclusion(id, symbol, left, target, found.right.attributes, error, missing_in_inclusions))

    _note_assumptions(source, "FDs and keys", [*dependencies, *keys])
    _note_assumptions(source, "inclusions", inclusions)
    predicates = _predicates(source, results, tables)
    attributes = dict.fromkeys(name for predicate in predicates for name in predicate.attributes)
    return Document(
        attributes=tuple(attributes),
        predicates=predicates,
        dependencies=tuple(dependencies),
        keys=tuple(keys),
        inclusions=tuple(inclusions),
    )


def _allowed_error(found: Found, options: ResultOptions) -> AllowedError | None:
    """Allow the error that the user states, or else the result's own. An inclusion's error is of distinct values."""
    share = found.error if options.error is None else options.error
    if not share:
        return None
    measure: ErrorMeasure = "values" if found.kind == "inclusion" else options.error_measure or "g1"
    return AllowedError(share, measure)


def _missing(options: ResultOptions, default: Missing | None) -> Missing | None:
    if options.missing == "skipped":
        return None
    return options.missing or default


def _note_assumptions(source: Input, noun: str, claims: Sequence[Dependency | Key | Inclusion]) -> None:
    """Tell the user what was taken for granted, since no profiler's results say how the profiler was set up."""
    if not claims:
        return
    options = source.options
    measures = {claim.error.measure for claim in claims if claim.error}
    assumptions = []
    if not measures and options.error is None:
        assumptions.append(f"they are exact (or add {option('error')})")
    if "g1" in measures and options.error_measure is None:
        assumptions.append(f"the error is g1 (or add {option('error_measure', 'g3')})")
    if options.missing is None:
        assumptions.append(f"{_MISSING_WORDS[claims[0].missing]} (or add {option('missing')})")
    if assumptions:
        source.notes.append(f"assumed of its {noun}: {'; '.join(assumptions)}")


def _predicates(source: Input, results: Sequence[Found], tables: Sequence[ProfiledTable]) -> tuple[Predicate, ...]:
    """Declare the tables that the results are about, so that `verify` needs no others; or all, without results."""
    sides = (side for found in results for side in (found.left, found.right) if side is not None)
    used = dict.fromkeys(side.table for side in sides) or dict.fromkeys(tables)
    for table in used:
        repeated = _repeated(table.attributes)
        if repeated is not None:
            raise source.error(f"several columns of {quoted(table.symbol)} are called {quoted(repeated)}; rename them")
    repeated = _repeated([table.symbol for table in dict.fromkeys([*used, *tables])])
    if repeated is not None:
        raise source.error(f"several tables would be called {quoted(repeated)}; give each a name of its own")
    return tuple(Predicate(table.symbol, table.attributes) for table in used)


def _repeated(names: Sequence[str]) -> str | None:
    return next((name for name, times in Counter(names).items() if times > 1), None)
