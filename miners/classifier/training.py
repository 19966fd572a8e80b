"""The rows and the columns that a classifier learns from."""

import logging
from dataclasses import dataclass

import numpy as np
import polars as pl

import xrm
from xrm.plugin import (
    MAX_CLASSES,
    CaseOptions,
    Cases,
    Floats,
    Ints,
    Source,
    counted,
    fingerprint,
    means_no_value,
    option,
    quoted,
    reread_cases,
    twins,
)

from .options import ClassifierOptions

log = logging.getLogger("xrm")

_FEWEST_ROWS_TO_JUDGE_A_CLASS = 50  # in a smaller table, most classes may well have one row
_MOST_GRADES = 20  # more different numbers, some with fractions, are amounts and not grades such as 4.5


@dataclass(frozen=True)
class Training:
    """The rows that have a class. Classes are numbered from the most frequent to the rarest."""

    class_column: str
    class_names: list[str]
    classes: Ints
    columns: dict[str, pl.Series | Floats]
    """The columns that may predict the class."""
    sources: tuple[Source, ...]
    parameters: tuple[tuple[str, str], ...]
    """What was settled from the data, for the provenance."""


def read_training(data: object, options: ClassifierOptions) -> Training:
    """Read a table, and say how the table was understood."""
    named = [options.class_, *options.column, *options.ignore, *options.categorical]
    cases = reread_cases(data, CaseOptions(), CaseOptions.from_parameters(options.parameters()), named)
    class_column = cases.name_of(options.class_)
    ids = [cases.name_of(column) for column in options.id]
    if not ids:
        wanted = set(map(cases.name_of, named))
        ids = [column for column in cases.id_columns() if column not in wanted]
    names = _predicting_columns(cases, options, class_column, ids)

    cases, labels = cases.with_class(class_column)
    counts = labels.alias("class").value_counts().sort("count", "class", descending=[True, False])
    _judge_classes(cases, class_column, counts["class"])
    categorical = list(dict.fromkeys(map(cases.name_of, options.categorical)))
    columns = {name: cases.texts(name) if name in categorical else cases.values(name) for name in names}
    _announce(len(cases), class_column, counts.height, columns, ids)

    parameters = [("class", class_column), ("fingerprint", fingerprint([labels, *columns.values()]))]
    decimals = [name for name in (class_column, *categorical) if cases.holds_decimals(name)]
    for name, values in {"id": ids, "column": names, "categorical": categorical, "decimal-column": decimals}.items():
        parameters += [(name, value) for value in values]
    return Training(
        class_column=class_column,
        class_names=counts["class"].to_list(),
        classes=labels.cast(pl.Enum(counts["class"])).to_physical().to_numpy().astype(np.int64),
        columns=columns,
        sources=cases.sources,
        parameters=tuple(parameters),
    )


def _predicting_columns(cases: Cases, options: ClassifierOptions, class_column: str, ids: list[str]) -> list[str]:
    for name in "column", "ignore", "id":
        if class_column in map(cases.name_of, getattr(options, name)):
            raise xrm.InputError(f"{quoted(class_column)} cannot be both {option('class_')} and {option(name)}")
    aside = {class_column, *ids, *map(cases.name_of, options.ignore)}
    chosen = list(map(cases.name_of, options.column)) or cases.names
    names = [name for name in dict.fromkeys(chosen) if name not in aside]
    if not names:
        raise cases.error(f"no column is left to predict {quoted(class_column)} from")
    return names


def _judge_classes(cases: Cases, class_column: str, classes: pl.Series) -> None:
    """Refuse a column of amounts or of ids as the class, and point out classes that may not be meant."""
    is_mostly_distinct = len(cases) >= _FEWEST_ROWS_TO_JUDGE_A_CLASS and len(classes) > len(cases) / 2
    has_fractions = (classes.cast(pl.Float64, strict=False) % 1 > 0).any()
    are_amounts = has_fractions and len(classes) > _MOST_GRADES
    if is_mostly_distinct or are_amounts or len(classes) > MAX_CLASSES:
        raise cases.error(
            f"{quoted(class_column)} has {len(classes):,} different values in {counted(len(cases), 'row')}. A class "
            f"is one of at most {MAX_CLASSES:,} values that recur, and not an amount or an id"
        )
    if len(classes) == 1:
        log.warning(f"Every row has the class {quoted(classes[0])}, so there is nothing to learn")
    for word in classes.filter(means_no_value(classes)):
        log.warning(f"{quoted(word)} is taken as a class. If it stands for no value, add {option('missing', word)}")
    alike = twins(classes)
    if alike:
        log.warning(f"The classes {alike}")


def _announce(
    size: int, class_column: str, class_count: int, columns: dict[str, pl.Series | Floats], ids: list[str]
) -> None:
    text_count = sum(isinstance(values, pl.Series) for values in columns.values())
    classes = counted(class_count, "class", "classes")
    predictors = f"{len(columns) - text_count:,} numeric and {counted(text_count, 'text column')}"
    named = f"; {', '.join(map(quoted, ids))} names the rows" if ids else ""
    log.info(f"{counted(size, 'row')}, {classes} in {quoted(class_column)}, {predictors}{named}")
