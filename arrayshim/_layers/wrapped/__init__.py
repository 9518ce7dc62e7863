"""The wrapped array: one conforming array object over every backend's namespace."""
