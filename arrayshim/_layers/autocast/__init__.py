"""Variables that are stored in full precision, and read in that of a scope."""
