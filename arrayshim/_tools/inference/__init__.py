"""Shapes and dtypes of results, from a backend's abstract evaluation."""
