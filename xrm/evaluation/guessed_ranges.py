"""A table's ranges that xrm had to guess, and whose results another tool cannot be blamed for lacking.

Without a record of the cuts, a table is cut at the ends of the ranges that the document names. Between those ranges
the tool may have had further cuts.
"""

import numpy as np

from xrm.base.lists import Lists
from xrm.base.messages import quoted
from xrm.data.baskets.fitting import column_of, column_of_cuts, is_range
from xrm.data.sequences.options import DataOptions
from xrm.errors import OptionNeeded
from xrm.evaluation.evidence import Evidence
from xrm.kinds.itemsets import item_names
from xrm.model.bounding import referential_of
from xrm.model.completeness import Completeness
from xrm.model.forms import in_form


def refuse_guessed_ranges(evidence: Evidence, claim: Completeness, missing: Lists) -> None:
    """Ask for a column's cuts, if a result that seems to be missing has a range that the document never names."""
    guessed_columns = _columns_with_guessed_cuts(evidence, claim)
    if not guessed_columns:
        return
    baskets = evidence.auditor.baskets_of(claim)
    antecedents, consequents = baskets.sides_of(np.unique(missing.cells).tolist())
    items = {baskets.names[number] for number in (*antecedents, *consequents)}
    named = set(item_names(in_form(evidence.document, "short")))
    guessed = [item for item in items - named if is_range(item) and column_of(item) in guessed_columns]
    if not guessed:
        return
    item = min(guessed)
    cause = (
        f"results with {quoted(item)} seem to be missing, but that range is only a guess: "
        f"the results do not show every cut of {quoted(column_of(item))}"
    )
    raise OptionNeeded(cause, "cuts", "the cut points of each numeric column, as it was mined")


def _columns_with_guessed_cuts(evidence: Evidence, claim: Completeness) -> set[str]:
    """Name the columns that were cut into ranges although neither the user nor the provenance says where."""
    _, referential = referential_of(evidence.document, claim)
    baskets = evidence.engines.data_for(referential).baskets
    if baskets is None:
        return set()
    given = DataOptions.of(evidence.engines.options)
    if given.bins:
        return set()
    known_cuts = set(given.cuts)
    step = evidence.document.step_of(referential)
    if step:
        known_cuts.update(value for name, value in step.parameters if name == "cuts" and value in baskets.options.cuts)
    return set(map(column_of_cuts, baskets.options.cuts)) - set(map(column_of_cuts, known_cuts))
