"""The bounds that go with `verify`'s option `complete`. The command line imports this module for its help."""

from typing import Annotated, Literal

from xrm.base.front_end import option
from xrm.base.options import Option, OptionalShare, Options, default
from xrm.errors import InputError


class StatedBounds(Options):
    """The settings with which a tool was run."""

    minsup: Annotated[
        OptionalShare, Option("To check completeness: the least support.", share=True, count_option="min_count")
    ] = default(None)
    min_count: Annotated[int | None, Option("To check completeness: the least support as a count.", least=1)] = None
    minconf: Annotated[OptionalShare, Option("To check completeness: the least confidence.", share=True)] = default(
        None
    )
    minlift: Annotated[float | None, Option("To check completeness: the least lift.", least=0)] = None
    min_length: Annotated[int | None, Option("To check completeness: the fewest items in a result.", least=1)] = None
    max_length: Annotated[int | None, Option("To check completeness: the most items in a result.", least=1)] = None
    max_consequent: Annotated[
        int | None, Option("To check completeness: the most items in a consequent; by default 1.", least=1)
    ] = None
    target: Annotated[
        Literal["frequent", "closed", "maximal"] | None,
        Option("To check completeness: which itemsets; by default frequent."),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.minsup is not None and self.min_count is not None:
            raise InputError(f"give {option('minsup')} or {option('min_count')}, not both")
        if self.min_length and self.max_length and self.min_length > self.max_length:
            shortest = option("min_length", self.min_length)
            raise InputError(f"{shortest} is above {option('max_length', self.max_length)}, so nothing is claimed")
