"""Functions that work across backends and layers."""
