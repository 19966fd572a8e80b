"""Baskets that a dask cluster reads and counts."""
