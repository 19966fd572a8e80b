"""First-order terms and formulas, and their text notation."""
