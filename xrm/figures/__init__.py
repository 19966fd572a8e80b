"""Arithmetic on counts and ratios: their ranges, the figures that follow, measures and tests."""
