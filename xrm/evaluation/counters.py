"""What a specialised counter is given and gives back. A counter answers what it can, and SQL gets the rest.

To add a counter, write a function of a `Task` and list the function in `_COUNTERS`, in recounting.py. A counter must
give exactly what SQL would, so a property test holds each counter to SQL.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from xrm.base.lists import Floats, Rows
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.sql.sources import DataSource


class Task(NamedTuple):
    """Queries and rules that count the same individuals on the same data."""

    document: Document
    data: DataSource
    referential: Referential
    queries: Rows
    """Rows of the query table, in ascending order. Both sides of each of the rules are among these rows."""
    rules: Rows
    """Rows of the rule table."""


class Answer(NamedTuple):
    """A count for each of a task's queries and rules, in the task's order. NaN leaves a count to SQL."""

    queries: Floats
    rules: Floats
    size: float = np.nan
    """The size of the referential."""


Counter: TypeAlias = Callable[[Task], Answer | None]
"""A counter gives None for a task that is not of its kind."""
