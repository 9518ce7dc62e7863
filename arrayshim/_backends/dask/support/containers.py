"""Dask's protocol for collections, on a class of ours that holds one array."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from ...._core.transforms import Flatten, Unflatten


def _rebuilt(
    parts: Any, unflatten: Unflatten, context: Any, own: Any, *args: Any, **kwargs: Any
) -> Any:
    array = own(parts, *args, **kwargs)
    return unflatten(context, (array if isinstance(array, da.Array) else np.asanyarray(array),))


def register_container(cls: Any, flatten: Flatten, unflatten: Unflatten) -> None:
    """Let `dask.compute` and `dask.persist` take instances, and give such instances back."""

    def graph(self: Any) -> Any:
        (array,), _ = flatten(self)
        return array.__dask_graph__() if isinstance(array, da.Array) else None  # no collection

    def forwarded(name: str) -> Callable[[Any], Any]:
        return lambda self: getattr(flatten(self)[0][0], name)()

    def finishing(name: str) -> Callable[[Any], Any]:
        def method(self: Any) -> tuple[Any, tuple[Any, ...]]:
            (array,), context = flatten(self)
            own, args = getattr(array, name)()
            return _rebuilt, (unflatten, context, own, *args)

        return method

    cls.__dask_graph__ = graph
    cls.__dask_keys__ = forwarded("__dask_keys__")
    cls.__dask_layers__ = forwarded("__dask_layers__")
    cls.__dask_postcompute__ = finishing("__dask_postcompute__")
    cls.__dask_postpersist__ = finishing("__dask_postpersist__")
    cls.__dask_optimize__ = vars(da.Array)["__dask_optimize__"]
    cls.__dask_scheduler__ = staticmethod(da.Array.__dask_scheduler__)
