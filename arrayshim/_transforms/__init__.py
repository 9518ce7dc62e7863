"""Compiling, differentiating, mapping and control flow, over any backend's `Transforms`."""
