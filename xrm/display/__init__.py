"""Results as people see them: summaries and the HTML report."""
