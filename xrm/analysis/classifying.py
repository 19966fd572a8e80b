"""Putting conditions on columns to the rows of a table."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Protocol

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Ints, Mask
from xrm.data.tables.lookalikes import plain_text
from xrm.data.tables.respelling import Spellings, may_have_other_spellings, typed_spelling
from xrm.kinds.cases import Condition


class CaseColumns(Protocol):
    """Cases whose columns can be read as texts, with null for no value, or as numbers, with NaN."""

    def __len__(self) -> int: ...

    def texts(self, column: str) -> pl.Series: ...

    def numbers(self, column: str) -> Floats: ...


def firings(cases: CaseColumns, antecedents: Iterable[Sequence[Condition]], *, is_typed: bool) -> Iterator[Mask]:
    """Tell for each antecedent which cases meet all its conditions. Each column is read once.

    `is_typed` says that the conditions' texts were made from typed values, so that 1.5 is also the data's 1.50.
    """
    texts_of = cache(cases.texts)
    numbers_of = cache(cases.numbers)

    @cache
    def spellings_of(column: str) -> Spellings:
        return Spellings(texts_of(column), is_typed=is_typed)

    def as_in_column(column: str, value: str) -> str:
        text = typed_spelling(plain_text(value))  # a rule that a person wrote may say True or 3.0
        if not may_have_other_spellings(text) or text in spellings_of(column):
            return text
        return spellings_of(column).find(text) or text

    def meeting(condition: Condition) -> Mask:
        column, test, value = condition
        match test:
            case "text":
                return (texts_of(column) == as_in_column(column, value)).fill_null(False).to_numpy()
            case "other_text":
                return (texts_of(column) != as_in_column(column, value)).fill_null(False).to_numpy()
            case "no_text":
                return texts_of(column).is_null().to_numpy()
            case "at_most":
                return numbers_of(column) <= float(value)
            case "above":
                return numbers_of(column) > float(value)
            case "no_number":
                return np.isnan(numbers_of(column))

    for conditions in antecedents:
        fires = np.ones(len(cases), np.bool_)
        for condition in conditions:
            fires &= meeting(condition)
        yield fires


def first_firing(fires_by_rule: Iterable[Mask], size: int) -> Ints:
    """Give the position of the first rule that fires for each individual, or the number of rules if none fires."""
    passed = np.zeros(size, np.int64)
    is_open = np.ones(size, np.bool_)
    for fires in fires_by_rule:
        is_open &= ~fires
        passed += is_open
    return passed
