"""Formulas in terms of the standard's functions, from which definitions and backends pick."""
