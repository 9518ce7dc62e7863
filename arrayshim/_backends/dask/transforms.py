"""Dask has no compiler, but every function only adds to a graph."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import dask

from ..._core.control_flow import Arrays, Body
from ..._core.transforms import Flatten, Transforms, Unflatten
from ..._core.types import Native
from .support.branches import skipped_unless
from .support.containers import register_container


class DaskTransforms(Transforms):
    is_always_deferred = True

    def held(self, arrays: Arrays) -> Arrays:
        return list(dask.persist(*arrays))

    def awaited(self, state: Arrays) -> tuple[bool | None, Arrays]:
        """With the state held in memory. Otherwise each test would run every trip so far again."""
        state = self.held(state)
        return bool(state[0]), state

    def only_if(self, is_open: Native, body: Body, arrays: Arrays) -> Arrays:
        return self.skipped_unless(
            is_open, body.trace(self.own(arrays)), [*arrays, *body.captured()]
        )

    def skipped_unless(self, is_open: Native, results: Arrays, given: Arrays) -> Arrays:
        return skipped_unless(is_open, results, given)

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
