"""The job `drift`: which results have changed on new data, and which results are new."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl

from xrm.base.files import StrPath, subject_name
from xrm.base.front_end import call, option
from xrm.base.keywords import DataKeywords
from xrm.base.messages import SMALLEST_SHOWN_P, counted, quoted
from xrm.base.options import GivenShare, share
from xrm.base.signatures import takes
from xrm.checks.findings import Finding, Findings, Place
from xrm.cluster.connecting import spread
from xrm.data.sequences.options import DataOptions
from xrm.errors import InputError, InvalidDocument, Problem
from xrm.evaluation.engines import Engines
from xrm.evaluation.evidence import Evidence
from xrm.evaluation.refreshing import require_all_counted
from xrm.figures.completing import completed
from xrm.kinds import kind_of
from xrm.loading import opened
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.tags import COMPLETE, RULE

if TYPE_CHECKING:  # that module has kernels, which most jobs do without
    from xrm.evaluation.drift.listed import ListedResults

log = logging.getLogger("xrm")

DEFAULT_LEVEL = 0.05
_COLUMNS = pl.Schema(
    {
        "change": pl.String(),
        "text": pl.String(),
        "figure": pl.String(),
        "before": pl.Float64(),
        "after": pl.Float64(),
        "p_value": pl.Float64(),
        "is_bound": pl.Boolean(),
        "row": pl.Int64(),
        "referential": pl.Int64(),
    }
)


class Drift(list[Problem]):
    """A list of problems, one for each result that changed or is new. The list is empty if there is no drift.

    `changes` has the same results as a frame, with no limit on their number. `scope` says what was tested.
    """

    def __init__(self, problems: Iterable[Problem], changes: pl.DataFrame, scope: str) -> None:
        super().__init__(problems)
        self.changes = changes
        self.scope = scope


@takes(DataOptions)
def drift(
    document: Document | StrPath,
    data: object,
    /,
    *,
    level: GivenShare = DEFAULT_LEVEL,
    size: int | None = None,
    format: str | None = None,
    window: float | str | None = None,
    max_gap: float | str | None = None,
    scheduler: str | None = None,
    client: Any = None,
    **options: Unpack[DataKeywords],
) -> Drift:
    """Test whether new data differs from the data that some rules were mined on.

    Each rule's confidence and support get an exact test. The tests are corrected for their number, and for the fact
    that the rules were chosen on the old data. A document without rules has its queries tested.

    Args:
        document: A document, or a path of results.
        data: The new data, in any form that `verify` takes.
        level: The greatest chance of any alarm, where nothing has changed.
        size: How many baskets were mined, where the results do not say.
        format: The results' format, where the contents do not show the format.
        window: For SPMF's episodes, the window that they were mined with.
        max_gap: For another tool's sequential patterns, the most time from step to step that was allowed.
        scheduler: The address of a dask scheduler whose workers read and count baskets, or "local".
        client: A dask client to use in place of `scheduler`.

    Returns:
        A list of problems, which is empty if there is no drift. Its `changes` is a frame with a row for each, the
        surest first: `change`, `text`, `figure`, `before`, `after`, `p_value`, and whether `before` `is_bound`.
        Results in groups also name their `group`.

    Raises:
        InputError: The results, the data or an option cannot be used, or the results lack the old counts.
        InvalidDocument: The results fail a check.

    Example:
        >>> doc = xrm.mine("apriori", [["tea", "jam"]] * 90 + [["tea"], ["jam"]] * 10, minsup=0.5)
        >>> xrm.drift(doc, [["tea", "jam"]] * 86 + [["tea"], ["jam"]] * 12)
        []
        >>> found = xrm.drift(doc, [["tea", "jam"]] * 45 + [["tea"]] * 55 + [["jam"]] * 5)
        >>> found.changes.select("text", "figure", "before", "after").row(0)
        ('tea => jam', 'confidence', 0.9, 0.45)
    """
    from xrm.evaluation.drift.listed import ListedResults

    risk = share("level", level)
    if not risk or risk == 1:
        raise InputError(f"{option('level', level)}: expected a share between 0 and 1, such as 5%")
    unsaid = {"size": size, "window": window, "max_gap": max_gap}
    with opened(document, format, **unsaid) as loaded, spread(data, scheduler, client) as data:
        if loaded.problems:
            raise InvalidDocument(loaded.problems)
        with Engines(completed(in_form(loaded.document, "short")), data, options) as engines:
            evidence = Evidence.gather(engines)
            require_all_counted(evidence, [])
            results = ListedResults(evidence)
            tested = results.changes(risk).drop_nulls("p_value")
            changed = _changed(results, tested, risk)
            new, search_note = _new(results, risk, subject_name(document), has_alarm=changed.height > 0)
        changes = pl.concat([pl.DataFrame(schema=_COLUMNS), changed, *new], how="diagonal_relaxed")
        changes = _with_groups(changes.sort("p_value", maintain_order=True), results.document)
        problems = loaded.located(_findings(changes, results))
    scope = f"{_how_many_tested(results, tested.height)} tested at a level of {100 * risk:g}%; {search_note}"
    return Drift(problems, changes.drop("row"), scope)


def _with_groups(changes: pl.DataFrame, document: Document) -> pl.DataFrame:
    """Name each change's `group` in place of the row of its referential, if the referentials have names."""
    kind = kind_of(document)
    names = [referential.label or kind.referential_name(referential) for referential in document.referentials]
    labels = pl.Series("group", names, pl.String)
    if labels.count():
        changes = changes.with_columns(labels.gather(changes["referential"]))
    return changes.drop("referential")


def _how_many_tested(results: "ListedResults", tested: int) -> str:
    listed = counted(len(results.rows), *results.noun)
    return listed if tested == len(results.rows) else f"{tested:,} of {listed}"


def _changed(results: "ListedResults", tested: pl.DataFrame, level: float) -> pl.DataFrame:
    if len(results.rows) and tested.is_empty():
        raise InputError(f"no {results.noun[0]} applies to anything in the new data, so none can be tested for drift")
    changed = tested.filter(pl.col("p_value") <= level)
    return changed.with_columns(change=pl.lit("changed"), text=results.texts(changed["row"]), is_bound=False)


def _new(results: "ListedResults", level: float, name: str, *, has_alarm: bool) -> tuple[list[pl.DataFrame], str]:
    """Give the new results of each claim, and in a few words how far the search went."""
    from xrm.evaluation.drift.newcomers import NewcomerSearch, can_find_newcomers

    plural = results.noun[1]
    claims = [claim for claim in results.claims if can_find_newcomers(results, claim)]
    if not claims and not len(results.rows):
        raise InputError(f"{name} has no results and no claim of completeness, so nothing can be tested for drift")
    if not claims:
        log.info(
            f"{name} does not claim to list all {plural} above some thresholds, so none can be shown to be new. "
            f"{call('verify', complete=True)} on the old data can write such a claim into its output."
        )
        return [], f"new {plural} not looked for"

    found = []
    stops = []
    searches = [NewcomerSearch(results, claim) for claim in claims]
    results.evidence.auditor.check_groups([search.on_the_new_data() for search in searches])
    for claim, search in zip(claims, searches, strict=True):
        changes, stopped_because = search.run(level / len(claims))
        if changes.height:
            referential = results.document.referential_rows[claim.referential]
            found.append(
                changes.with_columns(change=pl.lit("new"), row=results.claim_rows[claim], referential=referential)
            )
        stops += [stopped_because] if stopped_because else []
    if not stops:
        return found, f"new {plural} looked for"
    if not has_alarm and not found:
        raise InputError(f"no drift was found, but the search for new {plural} did not reach its end: {stops[0]}")
    return found, f"the search for new {plural} stopped early: {stops[0]}"


def _findings(changes: pl.DataFrame, results: "ListedResults") -> Findings:
    noun = "rule" if results.kind == RULE else "query"

    def describe(position: int) -> Finding:
        change = changes.row(position, named=True)
        before = f"{'at most ' if change['is_bound'] else ''}{change['before']:.4g}"
        p_value = change["p_value"]
        surely = f"p = {p_value:.2g}" if p_value > SMALLEST_SHOWN_P else f"p < {SMALLEST_SHOWN_P:g}"
        subject = quoted(change["text"]) + (f" in {quoted(change['group'])}" if change.get("group") else "")
        message = f"{subject}: {change['figure']} was {before}, and is {change['after']:.4g} ({surely})"
        kind = COMPLETE if change["change"] == "new" else results.kind
        return Finding(f"{change['change']}-{noun}", Place(kind, change["row"]), message)

    findings = Findings()
    findings.add_rows(np.arange(changes.height), describe)
    return findings
