"""SciPy's, scikit-learn's and array-api-extra's own tests, on wrapped arrays."""
