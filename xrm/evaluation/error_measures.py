"""Noticing that errors which were taken as g1 are of another measure.

Desbordante's approximate FDs state an error, but not its measure. The other measures mostly give far higher figures
than g1, so an error of theirs that is taken as g1 would let nearly any data pass.
"""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from xrm.base.front_end import option
from xrm.base.lists import Floats
from xrm.checks.findings import Finding, Place
from xrm.evaluation.dependencies import TableChecker
from xrm.evaluation.partitions import Partition
from xrm.model.declarations import Provenance
from xrm.model.document import Document
from xrm.sql.sources import CannotEvaluate

_FDS_LOOKED_AT = 9  # enough for a majority, though some rows have changed
_NEARNESS = 0.02  # the share by which an error may have moved, and still show its measure


def check_assumed_measure(document: Document, tables: TableChecker) -> Iterator[Finding]:
    """Report one problem if most of the stated errors are what another measure than g1 gives on this data."""
    if not any(map(_assumed_g1, document.provenance)):
        return
    rows_by_error: dict[float, int] = {}  # FDs with different errors tell the measures apart best.
    for row, claim in enumerate(document.dependencies):
        if claim.determinants and claim.error is not None and claim.error.measure == "g1":
            rows_by_error.setdefault(claim.error.share, row)
    sample = list(rows_by_error.items())[:_FDS_LOOKED_AT]

    fits: Counter[str] = Counter()
    for stated_error, row in sample:
        with suppress(CannotEvaluate):  # The check of the FD itself reports the cause.
            errors = errors_by_measure(*tables.sides_of(document.dependencies[row]))
            for measure, error in errors.items():
                fits[measure] += math.isclose(error, stated_error, rel_tol=_NEARNESS)
    most_fits = max(fits.values(), default=0)
    if most_fits <= len(sample) / 2 or fits["g1"] == most_fits:
        return
    best = [measure for measure in fits if fits[measure] == most_fits]

    remedy = f"Read the results again with {option('error_measure', 'g3')}"
    if "g3" not in best:
        remedy = "XRM cannot state such errors, so profile again by g1 or by g3"
    message = (
        f"the FDs' errors were taken as g1, but they are what {' or '.join(best)} gives on this data. {remedy}. "
        f"If they are g1 after all, read them with {option('error_measure', 'g1')}"
    )
    yield Finding("wrong-measure", Place("FD", min(rows_by_error.values())), message)


def _assumed_g1(step: Provenance) -> bool:
    """Tell whether the step took Desbordante's own errors, with no word from the user on their measure."""
    parameters = dict(step.parameters)
    was_told = "source-error" in parameters or "source-error-measure" in parameters
    return parameters.get("from") == "desbordante" and not was_told


def errors_by_measure(groups: Partition, dependents: Partition) -> dict[str, float]:
    """Give an FD's error by each measure that Desbordante has. An FD that holds exactly gives none.

    `groups` are the rows that agree on the determinants. A class is the rows of a group that agree on the dependents.
    """
    is_broken = groups.is_split_by(dependents)
    if not is_broken.any():
        return {}
    height = len(groups.labels)
    classes = Partition.of_all([groups, dependents], height)
    is_used = groups.sizes > 0
    group_count = int(is_used.sum())
    largest_classes = groups.largest_parts(classes)[is_used]

    # For each row, the chance of its dependents among the rows of its group, and among all rows.
    in_group: Floats = classes.sizes[classes.labels] / groups.sizes[groups.labels]
    in_table: Floats = dependents.sizes[dependents.labels] / height
    tau = (1 - in_group.mean()) / (1 - in_table.mean())
    return {
        "g1": (groups.pairs - classes.pairs) / math.comb(height, 2),
        "g3": 1 - largest_classes.sum() / height,
        "g2": is_broken[groups.labels].mean(),
        "pdep": 1 - in_group.mean(),
        "tau": tau,
        "mu_plus": min(tau * (height - 1) / (height - group_count), 1),
        "rho": 1 - group_count / np.count_nonzero(classes.sizes),
        "fi": np.log(in_group).sum() / np.log(in_table).sum(),
        "per_value": 1 - (largest_classes / groups.sizes[is_used]).mean(),
    }
