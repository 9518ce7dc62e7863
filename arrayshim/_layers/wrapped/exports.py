"""A wrapped array's memory, as NumPy and DLPack take it."""

from __future__ import annotations

from typing import Any

from ..._core.types import DType
from .holder import Holder
from .links import View
from .loan import Loan


def _lent(x: Holder) -> Any:
    with x._dispatcher.writing:
        native = x._native  # which ends a loan that nobody holds any more
        if x._own is not None:
            x._link = Loan(x, x._dispatcher.hold(native))
            x._own = None
        return x._link.lend()  # type: ignore[attr-defined]


def as_numpy(x: Holder, dtype: DType | None, copy: bool | None) -> Any:
    """Unless it is asked to be a copy, a write into the result reaches `x` or is refused."""
    import numpy

    dispatcher, backend, native = x._dispatcher, x._dispatcher.backend, x._native
    is_whole = x._own is not None or type(x._link) is Loan
    # A loan of the whole base for each of its rows would take quadratic time.
    if dispatcher.is_like_numpy and is_whole and not copy and not backend.writes_in_place:
        host = _lent(x)
    else:
        host = backend.to_plain_numpy(native)
        if not (is_whole and backend.shares_with_numpy(native)):
            is_copy = copy is False and host.size
            if is_copy and not numpy.may_share_memory(host, backend.to_numpy(x._native)):
                raise ValueError("This array cannot become a NumPy array without a copy.")
            host = host.view()
            host.flags.writeable = False
    return numpy.array(host, dtype=dtype, copy=copy)


def as_capsule(x: Holder, options: dict[str, Any]) -> Any:
    backend, native = x._dispatcher.backend, x._native
    backend.require_unmasked(native)
    is_taken_anew = x._own is None and type(x._link) is View
    if options.get("copy") is False and is_taken_anew:
        raise BufferError(f"{backend.library} cannot export this view without a copy.")
    return backend.dlpack(native, **options)
