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


def was_read_by(steps: Iterable[Provenance], data: object, sources: Iterable[Source], rows: Sequence[str]) -> bool:
    """Tell whether any of these steps mined some of the test rows, which the conditions `rows` choose from the data.

    `sources` are the files of the data.
    """
    hashes = {source.sha256 for source in sources if source.sha256}
    readers = (step for step in steps if any(source.sha256 in hashes for source in step.sources))
    return any(_mined_a_chosen_row(step, data, rows) for step in readers)


def _mined_a_chosen_row(step: Provenance, data: object, rows: Sequence[str]) -> bool:
    """Tell whether a row of the step's own file meets both the step's conditions and these conditions."""
    from xrm.data.baskets.partitions import files_of
    from xrm.data.tables.cases import CaseOptions, Cases
    from xrm.data.tables.opening import opener

    mined = CaseOptions.from_parameters(step.parameters)
    chosen_rows = {condition for condition in rows if RowCondition(condition).columns}
    if not mined.rows or chosen_rows <= set(mined.rows):
        return True
    if not isinstance(data, str | os.PathLike):  # baskets that were read already no longer have their rows
        return False
    conditions = [*mined.rows, *sorted(chosen_rows)]
    columns = [column for condition in conditions for column in RowCondition(condition).columns]
    tables = (Cases(opener(file)(mined), mined, columns) for file in files_of(data) or [os.fspath(data)])
    return any(table.are_meeting(conditions).any() for table in tables)


def _are_the_same(train: object, test: object) -> bool:
    if isinstance(train, str | os.PathLike) and isinstance(test, str | os.PathLike):
        return Path(train).resolve() == Path(test).resolve()
    return train is test
