"""Keeping the data that rules were mined on from being taken for test data."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from xrm.base.files import subject_name
from xrm.base.front_end import option
from xrm.base.options import Option
from xrm.errors import InputError
from xrm.mining.plugins import Scorer, Split
from xrm.model.declarations import Provenance, Source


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


def was_read_by(steps: Iterable[Provenance | None], sources: Iterable[Source]) -> bool:
    """Tell whether any of these steps read a file with the content of one of the sources."""
    hashes = {source.sha256 for step in steps if step for source in step.sources}
    return any(source.sha256 in hashes for source in sources if source.sha256)


def _are_the_same(train: object, test: object) -> bool:
    if isinstance(train, str | os.PathLike) and isinstance(test, str | os.PathLike):
        return Path(train).resolve() == Path(test).resolve()
    return train is test
