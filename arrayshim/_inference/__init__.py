"""Shapes and dtypes of results, from a backend's abstract evaluation.

An engine is the module named after its library. It has:

- `trace(function, arguments)`, which calls `function` on arrays without values, given the shape
  and dtype of each;
- `needs_values(error)`, which says whether the call failed for lack of values;
- `SYMBOLIC`, which says whether `trace` takes None for a dimension.
"""
