"""The foundations: dtypes, shapes, errors, what a backend is, and which one an array belongs to."""
