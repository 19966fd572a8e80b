"""Results as people see them: summaries for a terminal or a notebook."""
