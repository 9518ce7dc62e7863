"""Precision as a visible choice: `narrow`, and autocast variables. Each serves every backend."""
