"""Formulas on data: planned, turned into SQL, and run on DuckDB."""
