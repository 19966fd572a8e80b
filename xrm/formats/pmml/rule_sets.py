"""Writing a decision list over a table's columns as a PMML 4.4 RuleSetModel."""

import logging
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import IO, Any

from xrm.base.front_end import call
from xrm.base.messages import counted, quoted
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.kinds.cases import CaseKind, CaseList, Condition
from xrm.kinds.decisions import entries
from xrm.model.declarations import Provenance
from xrm.model.document import Document
from xrm.xml.value_markup import element, number, optional, text

log = logging.getLogger("xrm")

_OPERATORS = {
    "text": "equal",
    "other_text": "notEqual",
    "at_most": "lessOrEqual",
    "above": "greaterThan",
    "no_text": "isMissing",
    "no_number": "isMissing",
}
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]*[1-9])?")  # a double holds 15 digits
_OUTPUTS = (
    ("predicted", "predictedValue", "categorical", "string"),
    ("confidence", "confidence", "continuous", "double"),
)


def is_rule_set(document: Document) -> bool:
    """Tell whether the document has a decision list that predicts a table's column."""
    return any(map(CaseKind(document).case_list, document.decision_lists))


def write(document: Document, file: IO[bytes]) -> None:
    """Write the document's one decision list. Raises InputError for a document that one model cannot state."""
    decisions, *others = document.decision_lists
    case_list = CaseKind(document).case_list(decisions)
    if others or case_list is None:
        raise InputError(
            f"PMML's RuleSetModel holds one decision list, and this document has {len(others) + 1}. Convert each "
            f"classifier's own document, or keep one with {call('filter', referential=...)}"
        )
    unlisted = document.rule_table.height - len(decisions.rules)
    if unlisted:
        log.warning(f"PMML leaves out: {counted(unlisted, 'rule')} that the decision list does not have")

    step = document.step_of(document.referentials[document.referential_rows[decisions.referential]])
    conditions_by_column: dict[str, list[Condition]] = {}
    for conditions in case_list.antecedents:
        for condition in conditions:
            conditions_by_column.setdefault(condition.column, []).append(condition)
    if case_list.class_column in conditions_by_column:
        raise InputError(f"PMML cannot test {quoted(case_list.class_column)}, which is also the column to predict")
    if _recorded(step, "rows"):
        log.warning("PMML leaves out: the condition on rows, so a scorer predicts for every row")

    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">',
        f' <Header><Application name="xrm" version="{version("xrm")}"/></Header>',
        " <DataDictionary>",
        *(f"  {_data_field(column, tests, step)}" for column, tests in conditions_by_column.items()),
        f"  {_class_field(case_list)}",
        " </DataDictionary>",
        ' <RuleSetModel functionName="classification">',
        *_schema_and_output(list(conditions_by_column), case_list.class_column),
        *_rule_set(case_list, entries(completed(document), decisions).to_dicts()),
        " </RuleSetModel>",
        "</PMML>\n",
    ]
    file.write("\n".join(lines).encode())


def _recorded(step: Provenance | None, option: str) -> list[str]:
    return [value for name, value in (step.parameters if step else ()) if name == option]


def _data_field(column: str, conditions: Sequence[Condition], step: Provenance | None) -> str:
    """Declare a column. No value is declared as valid, since a scorer would then refuse the unseen values."""
    is_numeric = conditions[0].is_numeric
    if any(each.is_numeric != is_numeric for each in conditions):
        raise InputError(f"PMML cannot test the column {quoted(column)} both as numbers and as texts")
    # With a type, a scorer takes any spelling of a value, such as True or 3.0, as xrm does.
    values = {each.value for each in conditions if not each.asks_for_missing}
    are_numeric_codes = column in _recorded(step, "categorical") and all(map(_PLAIN_NUMBER.fullmatch, values))
    data_type = "string"
    if is_numeric or (values and are_numeric_codes):
        data_type = "double"
    elif values and values <= {"true", "false"}:
        data_type = "boolean"
    missing_words = ["", *_recorded(step, "missing")] if data_type == "string" else _recorded(step, "missing")
    content = "".join(element("Value", value=text(word), property="missing") for word in missing_words)
    # pypmml finds no categorical double equal to a constant, so numeric codes are called continuous too.
    optype = "continuous" if data_type == "double" else "categorical"
    return element("DataField", content, name=text(column), optype=optype, dataType=data_type)


def _class_field(case_list: CaseList) -> str:
    values = "".join(element("Value", value=text(name)) for name in dict.fromkeys(case_list.classes))
    return element("DataField", values, name=text(case_list.class_column), optype="categorical", dataType="string")


def _schema_and_output(columns: list[str], class_column: str) -> Iterator[str]:
    yield "  <MiningSchema>"
    for column in columns:
        yield "   " + element("MiningField", name=text(column), invalidValueTreatment="asMissing")
    yield "   " + element("MiningField", name=text(class_column), usageType="target")
    yield "  </MiningSchema>"
    yield "  <Output>"
    for prefix, feature, optype, data_type in _OUTPUTS:
        name = f"{prefix}_{class_column}"
        while name in columns:  # an output may not be called as a column is
            name += "_"
        yield "   " + element("OutputField", name=text(name), feature=feature, optype=optype, dataType=data_type)
    yield "  </Output>"


def _rule_set(case_list: CaseList, entry_rows: list[dict[str, Any]]) -> Iterator[str]:
    """Spell the rules in order. A confidence is the probability that `apply` gives."""
    *rule_rows, default = entry_rows
    confidence = "" if default["probability"] is None else f' defaultConfidence="{number(default["probability"])}"'
    yield f'  <RuleSet defaultScore="{text(default["class"])}"{confidence}>'
    yield '   <RuleSelectionMethod criterion="firstHit"/>'
    for conditions, entry in zip(case_list.antecedents, rule_rows, strict=True):
        yield "   " + element(
            "SimpleRule",
            _predicate(conditions),
            id=text(entry["rule"]),
            score=text(entry["class"]),
            recordCount=optional(str, entry["decides"]),
            nbCorrect=optional(str, entry["correct"]),
            confidence=optional(number, entry["probability"]),
        )
    yield "  </RuleSet>"


def _predicate(conditions: Sequence[Condition]) -> str:
    tests = []
    for each in conditions:
        value = None if each.asks_for_missing else text(each.value)
        tests.append(element("SimplePredicate", field=text(each.column), operator=_OPERATORS[each.test], value=value))
    if len(tests) > 1:
        return element("CompoundPredicate", "".join(tests), booleanOperator="and")
    return tests[0] if tests else element("True")
