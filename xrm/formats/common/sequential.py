"""What the formats of ordered patterns share: a listing of patterns that are given as lists of steps."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from xrm.base.lists import flattened, nested
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.kinds.patterns.arrays import WITH, Patterns
from xrm.kinds.patterns.stating import OF_A_STREAM, OF_SEQUENCES, amount_text, statement_of
from xrm.kinds.sequences import SEQUENTIAL_LIFT
from xrm.logic.formulas import Atom

StepSplitter: TypeAlias = Callable[[pl.Series], pl.Series]
"""From the texts of patterns to lists of steps, each a list of names; null for a text that cannot be read."""


def sequential_listing(source: Input, steps_of: StepSplitter, *, link: int = WITH, **contents: Any) -> Listing:
    """Make a listing of sequential patterns or rules; or of episodes, if the options have a window.

    A rule's `consequent` must spell the whole of the rule: the antecedent's steps, and then the further steps.
    """
    max_gap = source.options.max_gap
    window = source.options.window
    vocabulary = OF_SEQUENCES if window is None else OF_A_STREAM
    atoms: list[Atom] = []

    def split(texts: pl.Series) -> pl.Series:
        """Give each pattern as the numbers of its atoms."""
        steps = steps_of(texts)
        is_sound = _are_sound(steps)
        steps = pl.select(pl.when(is_sound).then(steps)).to_series()
        statement = statement_of(Patterns.of_steps(steps, link=link, max_gap=max_gap, window=window), vocabulary)
        atoms[:] = statement.atoms
        numbers = statement.queries.to_column(pl.Series(np.arange(len(atoms))).cast(pl.String))
        return pl.select(pl.when(is_sound).then(numbers)).to_series()

    def atom_of(number: str) -> Atom:
        return atoms[int(number)]

    rules = contents.pop("rules", None)
    if rules is not None:
        rules = rules.rename({"lift": SEQUENTIAL_LIFT}, strict=False)
    return Listing(split, rules, atom_of=atom_of, view=vocabulary.view, predicates=vocabulary.predicates, **contents)


def gap_in_words(source: Input) -> str:
    """Say which gaps the steps of the source's patterns are taken to allow."""
    gap = source.options.max_gap
    return "with any gap" if gap is None else f"each at most {amount_text(gap)} after the step before"


def _are_sound(steps: pl.Series) -> pl.Series:
    """Tell which patterns have steps, each with names, none of which is empty or is twice in its step."""
    names = pl.element()
    has_empty_name = names.list.contains("") | (names.list.drop_nulls().list.len() < names.list.len())
    is_sound_step = (names.list.len() > 0) & (names.list.n_unique() == names.list.len()) & ~has_empty_name
    return (steps.list.eval(is_sound_step.fill_null(False)).list.all() & (steps.list.len() > 0)).fill_null(False)


def split_twice(texts: pl.Series, between_steps: str, items_of: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Cut texts into steps, and each distinct step into its items."""
    steps, lengths = flattened(texts.str.split(between_steps))
    steps = steps.str.strip_chars()
    distinct = steps.unique()
    numbers = steps.cast(pl.Enum(distinct)).to_physical()
    items = items_of(distinct) if len(distinct) else pl.Series(dtype=pl.List(pl.String))
    return nested(items.gather(numbers), lengths)
