"""What a specialised counter is given and gives back. SQL gets whatever no counter answers.

To add a counter, write a function of a `Task` and list the function in `_COUNTERS`, in recounting.py. A counter must
give exactly what SQL would, so a property test holds each counter to SQL.
"""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

import numpy as np

from xrm.base.lists import Floats, Rows
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.sql.sources import DataSource

# Counts that a Horn rule's measures need, and that a walk of its body gives on the way.
RELATION_SIZE = "relation size"
PCA_BODY_SIZE = "PCA body size"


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
    further: Mapping[str, Floats] = MappingProxyType({})
    """Other counts of each rule, by name, which the check of a measure would otherwise ask SQL for."""


Counter: TypeAlias = Callable[[Task], Answer | None]
"""A counter gives None for a task that is not of its kind."""
