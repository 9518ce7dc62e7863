"""Pickles of format 1 name this module."""

import importlib

from ._core.backend import Backend
from ._core.foreign import backend_of


def _backend_of_module(name: str) -> Backend:
    return backend_of(importlib.import_module(name))
