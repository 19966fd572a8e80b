"""What `drift` finds on new data, as rows for a view of its own."""

from xrm.evaluation.drift.job import Drift, drift
from xrm.model.document import Document
from xrm.reporting.packing import Content, packed_json


def drift_view(document: Document, new_data: object, data_name: str | None, top: int) -> Content:
    """Test the results on new data, unless `new_data` is what such a test gave, and gather the surest changes."""
    found = new_data if isinstance(new_data, Drift) else drift(document, new_data)
    changes = found.changes.head(top).fill_nan(None)
    return {
        "type": "drift",
        "id": "drift",
        "title": "Drift",
        "size": changes.height,
        "total": found.changes.height,
        "nouns": ("change", "changes"),
        "ranking": "p_value",
        "data": data_name,
        "scope": found.scope,
        "rows": packed_json(changes.to_dicts()),
    }
