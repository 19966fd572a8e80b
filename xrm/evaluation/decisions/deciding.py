"""Running a decision list on data. A list over a table's columns is run directly, and any other list in SQL."""

import logging
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from xrm.analysis.classifying import firings, first_firing
from xrm.analysis.held_out import FEWEST_TELLING_COUNTS, was_read_by
from xrm.base.lists import Ints, Mask
from xrm.base.messages import quoted
from xrm.base.unused import refuse_unused
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.spelling import folded, twins
from xrm.data.tables.cases import CaseOptions, Cases, fingerprint, reread_cases
from xrm.data.tables.respelling import respelt, were_values_typed
from xrm.errors import InputError
from xrm.evaluation.decisions.scores import Trial
from xrm.evaluation.engines import Engines
from xrm.figures.completing import completed
from xrm.kinds import readable
from xrm.kinds.cases import CaseKind, CaseList
from xrm.kinds.decisions import entries
from xrm.logic.formulas import leaves
from xrm.model.declarations import Provenance, Referential
from xrm.model.document import Document
from xrm.model.entries import entry_rows
from xrm.model.forms import in_form
from xrm.model.predictors import DecisionList, Tally

log = logging.getLogger("xrm")


def predictions(document: Document, decisions: DecisionList, data: object, given: BasketOptions) -> pl.DataFrame:
    """Give each individual's name, class, probability, deciding rule and that rule's antecedent."""
    case_list = CaseKind(document).case_list(decisions)
    if case_list:
        step = _step_of(document, decisions)
        cases = _read_cases(data, step, given, _tested_columns(case_list), is_lenient=True)
        names = cases.ids().to_frame("row")
        deciders = _deciders(cases, case_list, step)
    else:
        from xrm.evaluation.decisions.formulas import Decided  # loads DuckDB

        with Engines(_without_outcomes(document, decisions), data, vars(given)) as engines:
            decided = Decided(document, decisions, engines)
        names = decided.names()
        deciders = decided.deciders
    columns = entries(completed(document), decisions).select("class", "probability", "rule", "because")
    names = names.rename({name: f"{name}_" for name in names.columns if name in columns})
    return names.hstack(_gathered(columns, deciders))


def trial_of(document: Document, decisions: DecisionList, data: object, given: BasketOptions) -> Trial:
    """Predict for test data, and find the true classes there."""
    case_list = CaseKind(document).case_list(decisions)
    if case_list:
        return _trial_on_cases(document, decisions, case_list, data, given)
    return _trial_in_sql(completed(document), decisions, data, given)


def _trial_on_cases(
    document: Document, decisions: DecisionList, case_list: CaseList, data: object, given: BasketOptions
) -> Trial:
    step = _step_of(document, decisions)
    cases = _read_cases(data, step, given, [*_tested_columns(case_list), case_list.class_column])
    cases, classes = cases.with_class(case_list.class_column)
    known_classes = _class_counts(document, decisions, case_list.class_column)
    classes = respelt(classes, pl.Series(list(known_classes), dtype=pl.String), is_typed=were_values_typed([step]))
    if not classes.is_in(list(known_classes)).any():
        example = f"{quoted(classes[0])} where the rules have {quoted(case_list.classes[0])}"
        raise cases.error(f"no row has a class that the rules know: {quoted(case_list.class_column)} holds {example}")
    deciders = _deciders(cases, case_list, step)
    predicted = pl.Series(case_list.classes).gather(deciders)
    is_copy = len(cases) == _referential(document, decisions).size and (
        _gives_the_tallies(decisions, deciders, (predicted == classes).to_numpy())
        or _has_recorded_values(cases, classes, step)
    )
    return Trial(
        predicted=predicted,
        actual=classes.to_frame("class").with_row_index("row"),
        majority=max(known_classes, key=known_classes.__getitem__),
        is_training_data=is_copy or was_read_by([step], data, cases.sources, cases.options.rows),
    )


def _trial_in_sql(document: Document, decisions: DecisionList, data: object, given: BasketOptions) -> Trial:
    from xrm.evaluation.decisions.formulas import Decided  # loads DuckDB

    rows = entry_rows(document, decisions)
    if not rows.outcomes:
        raise InputError(f"the decision list {quoted(decisions.id)} has neither a rule nor a default")
    outcomes = list(dict.fromkeys(rows.outcomes))
    with Engines(document, data, vars(given)) as engines:
        decided = Decided(document, decisions, engines)
        masks = decided.satisfying([*outcomes, *rows.antecedents])
        was_mined = was_read_by([_step_of(document, decisions)], data, engines.sources, given.rows)
    size = len(decided.deciders)
    if not size:
        raise InputError("the test data has no individual that the decision list is about")

    names = readable.texts(document, document.query_table[outcomes])
    holders = [pl.Series("row", np.flatnonzero(mask), pl.UInt32) for mask in masks[: len(outcomes)]]
    actual = [
        each.to_frame().with_columns(pl.lit(name).alias("class")) for each, name in zip(holders, names, strict=True)
    ]
    stated = document.query_table["count"].gather([*outcomes, *rows.antecedents])
    found = pl.Series([np.count_nonzero(mask) for mask in masks])
    is_same_size = size == _referential(document, decisions).size
    has_same_counts = stated.count() >= FEWEST_TELLING_COUNTS and (stated == found).all()
    # Where the document does not count its outcomes, the test data says which is the most frequent.
    popularity = (found if stated.has_nulls() else stated).head(len(outcomes))
    return Trial(
        predicted=_gathered(entries(document, decisions), decided.deciders)["outcome"],
        actual=pl.concat(actual).unique(),
        majority=names[popularity.arg_max() or 0],
        is_training_data=was_mined or (is_same_size and has_same_counts),
    )


def _referential(document: Document, decisions: DecisionList) -> Referential:
    return document.referentials[document.referential_rows[decisions.referential]]


def _step_of(document: Document, decisions: DecisionList) -> Provenance:
    return document.step_of(_referential(document, decisions)) or Provenance()


def _gathered(by_entry: pl.DataFrame, deciders: Ints) -> pl.DataFrame:
    """Give the deciding entry's row for each individual. A list without a default leaves some rows null."""
    return pl.concat([by_entry, by_entry.clear(1)])[deciders]


def _without_outcomes(document: Document, decisions: DecisionList) -> Document:
    """Keep only the atoms that deciding needs, since new data need not have the column that is predicted."""
    document = in_form(document, "short")
    formulas = [document.formula_at(row) for row in entry_rows(document, decisions).antecedents]
    formulas += [document.formula_of(view.query) for view in document.views]
    needed = {leaf for formula in formulas for leaf in leaves(formula)}
    antecedents = {f"q{number}": formula for number, formula in enumerate(formulas)}
    return replace(
        document,
        atoms=tuple(declared for declared in document.atoms if declared.atom in needed),
        query_table=pl.DataFrame({"id": list(antecedents)}, {"id": pl.String}),
        query_formulas=antecedents,
        rule_table=pl.DataFrame(),
    )


def _tested_columns(case_list: CaseList) -> list[str]:
    return list(dict.fromkeys(condition.column for conditions in case_list.antecedents for condition in conditions))


def _deciders(cases: Cases, case_list: CaseList, step: Provenance) -> Ints:
    _point_out_near_misses(cases, case_list)
    fires_by_rule = firings(cases, case_list.antecedents, is_typed=were_values_typed([step]))
    return first_firing(fires_by_rule, len(cases))


def _point_out_near_misses(cases: Cases, case_list: CaseList) -> None:
    """Warn of a value that a rule would test for, but for the value's letter case or spacing."""
    tested: dict[str, set[str]] = {}
    for condition in chain.from_iterable(case_list.antecedents):
        if condition.test in ("text", "other_text"):
            tested.setdefault(condition.column, set()).add(condition.value)
    for column, values in tested.items():
        known = pl.Series(sorted(values))
        found = cases.texts(column).drop_nulls().unique().sort()
        near = found.filter(~found.is_in(known.implode()) & folded(found).is_in(folded(known).implode()))
        if len(near):
            log.warning(f"In the column {quoted(column)}, {twins(pl.concat([near[:1], known]))}, so are not equal")


def _read_cases(
    data: object, step: Provenance, given: BasketOptions, needed: list[str], *, is_lenient: bool = False
) -> Cases:
    usable = vars(CaseOptions())
    refuse_unused({name: value for name, value in vars(given).items() if name not in usable}, "on a table of cases")
    recorded = CaseOptions.from_parameters(step.parameters)
    return reread_cases(data, recorded, CaseOptions.from_parameters(given.parameters()), needed, is_lenient=is_lenient)


def _class_counts(document: Document, decisions: DecisionList, class_column: str) -> dict[str, int]:
    """Give the training count of each class that the list's referential has a query for."""
    kind = CaseKind(document)
    is_own = document.query_referentials == document.referential_rows[decisions.referential]
    counts = {}
    for row in np.flatnonzero(is_own).tolist():
        condition = kind.condition(document.formula_at(row))
        if condition and (condition.column, condition.test) == (class_column, "text"):
            counts[condition.value] = document.query_table["count"][row] or 0
    return counts


def _gives_the_tallies(decisions: DecisionList, deciders: Ints, is_correct: Mask) -> bool:
    """Tell whether each entry decides as many cases as the list states, and as many correctly."""
    entry_count = len(decisions.entries)
    if entry_count * len(Tally._fields) < FEWEST_TELLING_COUNTS:
        return False
    decides = np.bincount(deciders, minlength=entry_count).tolist()
    correct = np.bincount(deciders[is_correct], minlength=entry_count).tolist()
    return tuple(map(Tally, decides, correct)) == decisions.tallies


def _has_recorded_values(cases: Cases, classes: pl.Series, step: Provenance) -> bool:
    """Tell whether the cases hold the very values that the classifier learnt from."""
    recorded = dict(step.parameters)
    columns = [value for name, value in step.parameters if name == "column"]
    categorical = {value for name, value in step.parameters if name == "categorical"}
    if "fingerprint" not in recorded or not all(map(cases.has, columns)):
        return False
    values = [cases.texts(column) if column in categorical else cases.values(column) for column in columns]
    return fingerprint([classes, *values]) == recorded["fingerprint"]
