"""The kinds of child that a document's root has, each named by the XPath step that selects the kind."""

QUERY = "Frequent-Query"
RULE = "Association-Rule"
DECLARED_ATOM = "atom[@id]"
FACT = "atom[not(@id)]"
COMPLETE = "Complete"
DECISION_LIST = "Decision-List"
WEIGHTED_MODEL = "Weighted-Model"
