"""Dask has no compiler, but every function only adds to a graph."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import dask

from ..._core.transforms import Flatten, Transforms, Unflatten
from .support.containers import register_container


class DaskTransforms(Transforms):
    is_always_deferred = True

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        register_container(cls, flatten, unflatten)

    @contextlib.contextmanager
    def computing_forbidden(self) -> Iterator[None]:
        """It fails even if the code inside swallows the error."""
        attempts: list[Exception] = []

        def refuse(*args: object, **kwargs: object) -> None:
            attempts.append(RuntimeError("This computes a lazy array."))
            raise attempts[-1]

        with dask.config.set(scheduler=refuse):
            yield
        if attempts:
            raise attempts[0]
