"""Formulas on data: compiled to SQL, run on DuckDB, and compared with what a document states."""
