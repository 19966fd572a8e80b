"""Itemsets and their rules, as numba kernels and the Python that runs them on every core."""
