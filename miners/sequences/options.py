"""The options of the sequence miner."""

from typing import Annotated

from xrm.plugin import Amount, Option, SequenceOptions, default

from ..thresholds import SupportOptions


class ReadingOptions(SequenceOptions):
    """The options that decide whether a sequence has a pattern."""

    max_gap: Annotated[
        Amount,
        Option("The most time from one step to the next; 1 means adjacent positions. Dates need a unit: 30min, 7d."),
    ] = default(None)


class MiningOptions(SupportOptions, ReadingOptions):
    """All the options of the sequence miner."""

    max_length: Annotated[int | None, Option("The most items in a pattern.", least=1)] = None
