"""Runs data-apis/array-api-tests, unmodified, on array namespaces: `python -m conformance`."""
