"""A namespace without 64-bit dtypes."""
