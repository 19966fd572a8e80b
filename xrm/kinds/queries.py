"""Plain first-order queries: the kind of every result that is of no other kind."""

from xrm.kinds.kind import Kind
from xrm.model.declarations import Referential


class QueryKind(Kind):
    """Results that are shown in the text notation, and counted on tables or triples."""

    def recognises(self, referential: Referential) -> bool:
        return True
