"""Whole documents in the text notation."""
