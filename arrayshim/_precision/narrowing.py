"""Pickles of format 1 name this module."""

from .._core.backend import Backend
from .._core.namespace import Namespace
from .._layers.api import narrow


def _narrowed(backend: Backend) -> Namespace:
    return narrow(backend.xp)
