"""The job `verify`: whether everything that a document states is true of the data."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from xrm.base.files import StrPath, subject_name
from xrm.base.front_end import option
from xrm.base.keywords import DataKeywords
from xrm.base.options import GivenShare, share
from xrm.base.overwriting import writing_to
from xrm.base.signatures import takes
from xrm.base.unused import refuse_unused
from xrm.cluster.connecting import spread
from xrm.data.sequences.options import DataOptions
from xrm.evaluation.claims import check_claims
from xrm.evaluation.completeness.options import StatedBounds
from xrm.evaluation.completeness.stating import stated_claims
from xrm.evaluation.completeness_checks import (
    are_settled_by_data,
    check_completeness,
    check_flags,
    note_unchecked_on_new_data,
)
from xrm.evaluation.decisions.tallies import check_tallies, note_unchecked_tallies
from xrm.evaluation.engines import Engines
from xrm.evaluation.evidence import Check, Evidence, run_checks
from xrm.evaluation.measures import check_measures, require_known_measures
from xrm.evaluation.notes import note_repeats
from xrm.evaluation.refreshing import are_mended_by_recounting, refreshed, require_all_counted
from xrm.evaluation.stated_figures import check_all_counted, check_figures, check_thresholds, tally_figures
from xrm.evaluation.tolerance import check_within_tolerance
from xrm.evaluation.verdict import Verdict
from xrm.figures.precision import warn_of_rounding
from xrm.loading import opened
from xrm.model.completeness import Target
from xrm.model.document import Document

# To add a check, write a function of the evidence and the findings, and list the function here.
_ON_THE_SAME_DATA: tuple[Check, ...] = (
    check_figures,
    check_thresholds,
    check_measures,
    check_flags,
    check_tallies,
    check_claims,
    check_all_counted,
    tally_figures,
)
_ON_NEW_DATA: tuple[Check, ...] = (
    check_within_tolerance,
    check_claims,
    check_all_counted,
    tally_figures,
    note_unchecked_on_new_data,
    note_unchecked_tallies,
)


@takes(DataOptions)
def verify(
    document: Document | StrPath,
    data: object = None,
    /,
    *,
    tolerance: float | str | None = None,
    strict: bool = False,
    complete: bool = False,
    minsup: GivenShare | None = None,
    min_count: int | None = None,
    minconf: GivenShare | None = None,
    minlift: float | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    max_consequent: int | None = None,
    target: Target | None = None,
    output: StrPath | None = None,
    format: str | None = None,
    window: float | str | None = None,
    max_gap: float | str | None = None,
    table: StrPath | Sequence[StrPath] | None = None,
    error: GivenShare | None = None,
    error_measure: str | None = None,
    scheduler: str | None = None,
    client: Any = None,
    **options: Unpack[DataKeywords],
) -> Verdict:
    """Recount a document on the data, and list whatever is not true or is missing.

    The data is read as the provenance says, unless a reading option overrides the provenance.

    Args:
        document: A document, or a path of results.
        data: Baskets, tables or triples, as a path, a frame or a mapping of frames. By default, the document's facts.
        tolerance: On new data, how far a support or a confidence may have moved, such as 0.01 or "1%".
        strict: Whether a named measure that xrm cannot recount is a problem.
        complete: Whether every itemset or rule within the next eight bounds must be listed. A document's own claims
            of completeness are checked in any case.
        minsup: The least support. By default, the document's.
        min_count: The least support as a count.
        minconf: The least confidence. By default, the document's.
        minlift: The least lift.
        min_length: The fewest items in an itemset, and so in a rule.
        max_length: The most items in an itemset, and so in a rule.
        max_consequent: The most items in a consequent. By default, 1.
        target: Which itemsets: "frequent", which is the default, "closed" or "maximal".
        output: A path to write the document to, with the true figures. An input's path is refused.
        format: The results' format, where the contents do not show the format.
        window: For SPMF's episodes, the window that they were mined with.
        max_gap: For another tool's sequential patterns, the most time from step to step that was allowed.
        table: For a profiler's results, the tables that were profiled. For Desbordante's text, by default the data.
        error: The error that the profiler allowed.
        error_measure: The measure of an FD's or a key's error: "g1", which is the default, or "g3".
        scheduler: The address of a dask scheduler whose workers read and count baskets, or "local".
        client: A dask client to use in place of `scheduler`.

    Returns:
        A list of problems, which is empty if the document matches the data. Its `coverage` says what was checked.

    Raises:
        InputError: The results, the data or an option cannot be used.

    Example:
        >>> xrm.verify("examples/baskets.xrm", "examples/baskets.csv")
        []
    """
    tolerance = share("tolerance", tolerance)
    checks = _ON_THE_SAME_DATA if tolerance is None else _ON_NEW_DATA
    if tolerance is not None:
        refuse_unused({"strict": strict or None}, f"with {option('tolerance')}, which checks no named measure")
        refuse_unused({"complete": complete or None}, f"with {option('tolerance')}, which takes the data to be new")
    given_bounds = {
        "minsup": minsup,
        "min_count": min_count,
        "minconf": minconf,
        "minlift": minlift,
        "min_length": min_length,
        "max_length": max_length,
        "max_consequent": max_consequent,
        "target": target,
    }
    if not complete:
        refuse_unused(given_bounds, f"without {option('complete', True)}")
    bounds = StatedBounds.of(given_bounds)
    name = subject_name(document)
    if strict:
        checks = (*checks, require_known_measures)
    unsaid: dict[str, Any] = {"window": window, "max_gap": max_gap, "error": error, "error_measure": error_measure}
    unsaid |= _profiled_tables(document, data, format, table, options)
    with (
        writing_to(output, document, data),
        opened(document, format, **unsaid) as loaded,
        spread(data, scheduler, client) as data,
    ):
        faults = [] if are_settled_by_data(loaded.problems) else loaded.problems
        if faults and not (output is not None and are_mended_by_recounting(faults)):
            return Verdict(faults)
        # A derived figure is true if the stated figures are, and a problem with one would blame what no file says.
        stated = loaded.as_stated
        claims = stated_claims(stated, bounds, name) if complete else []
        if tolerance is None:
            checks = (*checks, partial(check_completeness, stated=claims))
        with Engines(stated, data, options) as engines:
            evidence = Evidence.gather(engines, tolerance)
            problems = faults + loaded.located(run_checks(evidence, *checks))
            if not problems and tolerance is None:
                problems = loaded.problems  # a document can refute a flag that the data leaves undecided
            warn_of_rounding(loaded.document, name)
            note_repeats(stated, name)
            if output is not None:
                require_all_counted(evidence, problems)
                refreshed(evidence, "verify", claims).write(output)
    return Verdict(problems, evidence.coverage)


def _profiled_tables(
    results: object, data: object, format: str | None, table: object, reading: Mapping[str, Any]
) -> dict[str, Any]:
    """Give the options that say which tables a profiler's results are about, and how the tables are laid out."""
    if not isinstance(results, str | os.PathLike):
        return {"table": table} if table else {}
    is_one_file = isinstance(data, str | os.PathLike) and Path(data).is_file()
    if not table and is_one_file and (format or "").lower() == "desbordante":
        table = data
    if not table:
        return {}
    return {"table": table, "header": reading.get("header"), "separator": reading.get("separator")}
