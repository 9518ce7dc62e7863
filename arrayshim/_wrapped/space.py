"""Pickles of format 1 name this module."""

from .._core.backend import Backend
from .._core.namespace import Namespace
from .._layers.api import wrapped


def _namespace_over(backend: Backend) -> Namespace:
    return wrapped(backend.xp)
