"""Weight constraints. Bind their options with `functools.partial` to give them to a `Trainer`."""

from arrayshim import Array, array_namespace, wrap

EPSILON = 1e-7  # keeps a column of zeros at zero

Axis = int | tuple[int, ...]


def _norms(w: Array, axis: Axis) -> Array:
    xp = array_namespace(w)
    return xp.sqrt(xp.sum(w * w, axis=axis, keepdims=True))


def min_max_norm(
    w: Array, low: float = 0.0, high: float = 1.0, *, rate: float = 1.0, axis: Axis = 0
) -> Array:
    """Move each norm along `axis` the fraction `rate` of the way into [low, high]."""
    w = wrap(w)
    norms = _norms(w, axis)
    wanted = rate * array_namespace(w).clip(norms, low, high) + (1 - rate) * norms
    return w * (wanted / (norms + EPSILON))


def max_norm(w: Array, high: float = 2.0, *, axis: Axis = 0) -> Array:
    return min_max_norm(w, 0.0, high, axis=axis)


def unit_norm(w: Array, *, axis: Axis = 0) -> Array:
    return min_max_norm(w, 1.0, 1.0, axis=axis)


def non_negative(w: Array) -> Array:
    w = wrap(w)
    return array_namespace(w).maximum(w, 0.0)
