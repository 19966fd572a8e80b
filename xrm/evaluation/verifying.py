"""The job `verify`: whether everything that a document states is true of the data."""

from typing import Any, Unpack

from xrm.base.files import StrPath, subject_name
from xrm.base.front_end import option
from xrm.base.keywords import BasketKeywords
from xrm.base.options import share
from xrm.base.overwriting import writing_to
from xrm.base.signatures import takes
from xrm.base.unused import refuse_unused
from xrm.cluster.connecting import spread
from xrm.data.baskets.options import BasketOptions
from xrm.evaluation.claims import check_claims
from xrm.evaluation.comparing import check_all_counted, check_figures, check_thresholds, tally_figures
from xrm.evaluation.engines import Engines
from xrm.evaluation.evidence import Check, Evidence, run_checks
from xrm.evaluation.measures import check_measures, require_known_measures
from xrm.evaluation.notes import note_repeats
from xrm.evaluation.refreshing import refreshed, require_all_counted
from xrm.evaluation.tolerance import check_within_tolerance
from xrm.evaluation.verdict import Verdict
from xrm.figures.precision import warn_of_rounding
from xrm.io import opened
from xrm.model.document import Document

# To add a check, write a function of the evidence and the findings, and list the function here.
_ON_THE_SAME_DATA: tuple[Check, ...] = (
    check_figures,
    check_thresholds,
    check_measures,
    check_claims,
    check_all_counted,
    tally_figures,
)
_ON_NEW_DATA: tuple[Check, ...] = (check_within_tolerance, check_claims, check_all_counted, tally_figures)


@takes(BasketOptions)
def verify(
    document: Document | StrPath,
    data: object = None,
    /,
    *,
    tolerance: float | str | None = None,
    strict: bool = False,
    output: StrPath | None = None,
    format: str | None = None,
    scheduler: str | None = None,
    client: Any = None,
    **options: Unpack[BasketKeywords],
) -> Verdict:
    """Recount a document on the data, and list whatever is not true.

    The data is read as the provenance says, unless a reading option overrides the provenance.

    Args:
        document: A document, or a path of results.
        data: Baskets, tables or triples, as a path, a frame or a mapping of frames. By default, the document's facts.
        tolerance: On new data, how far a support or a confidence may have moved, such as 0.01 or "1%".
        strict: Whether a named measure that xrm cannot recount is a problem.
        output: A path to write the document to, with the true figures. An input's path is refused.
        format: The results' format, where the contents do not show the format.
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
    if strict:
        checks = (*checks, require_known_measures)
    with (
        writing_to(output, document, data),
        opened(document, format) as loaded,
        spread(data, scheduler, client) as data,
    ):
        if loaded.problems:
            return Verdict(loaded.problems)
        # A derived figure is true if the stated figures are, and a problem with one would blame what no file says.
        stated = loaded.as_stated
        with Engines(stated, data, options) as engines:
            evidence = Evidence.gather(engines, tolerance)
            problems = loaded.located(run_checks(evidence, *checks))

    name = subject_name(document)
    warn_of_rounding(loaded.document, name)
    note_repeats(stated, name)
    if output is not None:
        require_all_counted(evidence, problems)
        refreshed(evidence, "verify").write(output)
    return Verdict(problems, evidence.coverage)
