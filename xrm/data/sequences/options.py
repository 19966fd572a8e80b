"""How to read sequences. What is left as None is settled from the data where that is plain."""

from typing import Annotated

from xrm.base.options import Option, Options, Texts, default
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables.options import FileOptions


class OrderOptions(Options):
    """Where the order of events comes from."""

    time: Annotated[str | None, Option("For sequences: the column of times or positions.")] = None
    by_row: Annotated[bool | None, Option("For sequences: take the rows in their order, each as a step.")] = None
    lines: Annotated[bool | None, Option("For sequences: each line is a sequence, and each word a step.")] = None


class SequenceOptions(OrderOptions, FileOptions):
    """The options that turn data into sequences.

    Example:
        >>> xrm.plugin.SequenceOptions(id="customer", time="day").parameters()
        (('time', 'day'), ('id', 'customer'))
    """

    id: Annotated[Texts, Option("A column that tells sequences apart, by name or number.")] = default(())
    item: Annotated[str | None, Option("The column of items.")] = None
    split: Annotated[str | None, Option("What separates several items inside one cell.")] = None


class DataOptions(OrderOptions, BasketOptions):
    """Every option for reading data, for the jobs that take whatever data a document is about."""
