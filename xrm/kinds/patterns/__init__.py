"""Ordered patterns as arrays, and the way from the arrays to a document's atoms and back."""
