"""Keeping the data that rules were mined on from being taken for test data."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from xrm.base.files import subject_name
from xrm.base.front_end import option
from xrm.base.options import Option
from xrm.data.tables.row_conditions import RowCondition
from xrm.errors import InputError
from xrm.mining.plugins import Scorer, Split
from xrm.model.declarations import Provenance, Source

FEWEST_TELLING_COUNTS = 5
"""How many counts must recur in data for that data to pass for the mined data. Fewer could recur by chance."""


class HeldOutScorer(Scorer):
    """A scorer that refuses the training data as test data."""

    allow_training_data: Annotated[bool, Option("Score even on the data that the rules were mined on.")] = False

    def refuse_training_data(self, split: Split, *, is_recognised: bool) -> None:
        """Raise InputError if the test data was recognised as the training data, or is also given as such."""
        if self.allow_training_data or not (is_recognised or _are_the_same(split.train, split.test)):
            return
        name = subject_name(split.test) if isinstance(split.test, str | os.PathLike) else "the test data"
        raise InputError(
            f"{name} is the data that the rules were mined on, so the scores would be too good. "
            f"Give data that was held out, or add {option('allow_training_data', True)}"
        )


def was_read_by(steps: Iterable[Provenance], sources: Iterable[Source], rows: Sequence[str] = ()) -> bool:
    """Tell whether any of these steps read a file with the content of one of the sources.

    `rows` are the conditions that choose the test rows. Other conditions than a step's are taken to choose other rows.
    """
    hashes = {source.sha256 for source in sources if source.sha256}
    for step in steps:
        mined_rows = {value for name, value in step.parameters if name == "rows"}
        chosen_rows = {condition for condition in rows if RowCondition(condition).columns}
        is_other_part = mined_rows and chosen_rows and chosen_rows.isdisjoint(mined_rows)
        if not is_other_part and any(source.sha256 in hashes for source in step.sources):
            return True
    return False


def _are_the_same(train: object, test: object) -> bool:
    if isinstance(train, str | os.PathLike) and isinstance(test, str | os.PathLike):
        return Path(train).resolve() == Path(test).resolve()
    return train is test
