"""`numpy.asarray(x)` under `like_numpy`, where the backend's memory may not be written to."""

from __future__ import annotations

import weakref
from typing import Any

from ..._core.types import DType, Native
from .dispatcher import Dispatcher
from .holder import Holder, Link, Write


def _overwritten(dispatcher: Dispatcher, x: Native, value: Native) -> Native:
    return dispatcher.backend.overwrite(x, value)


class Loan(Link):
    """A writable NumPy copy that is kept in step. Comparing its bytes shows a write into it."""

    def __init__(self, lender: Holder, kept: Holder) -> None:
        """`kept` holds the lender's native array while the loan lasts."""
        host = kept._dispatcher.backend.to_numpy(kept._native)
        self.lender, self.kept = weakref.ref(lender), kept
        self.dtype, self.shape = host.dtype, host.shape
        self.seen = host.tobytes()
        self.memory = bytearray(self.seen)
        self.borrower: Any = lambda: None

    def lend(self) -> Any:
        import numpy

        if (flat := self.borrower()) is None:
            flat = numpy.frombuffer(self.memory, self.dtype)  # every view of it keeps it alive
            self.borrower = weakref.ref(flat)
        return flat.reshape(self.shape)

    def _take_writes(self) -> None:
        import numpy

        if self.memory != self.seen:
            self.seen, backend = bytes(self.memory), self.kept._dispatcher.backend
            host = numpy.frombuffer(self.seen, self.dtype).reshape(self.shape).copy()
            value = backend.xp.asarray(host, device=backend.device(self.kept._native))
            self.kept._change(_overwritten, value)

    def _end(self) -> None:
        self.memory, self.seen = bytearray(), b""
        if (lender := self.lender()) is not None and lender._own is None:
            lender._own = self.kept._native

    def read(self) -> Native:
        with self.kept._dispatcher.writing:
            is_returned = self.borrower() is None
            self._take_writes()
            if is_returned:
                self._end()
            return self.kept._native

    def change(self, write: Write, args: tuple[Any, ...]) -> None:
        """The caller holds the lock."""
        backend = self.kept._dispatcher.backend
        self._take_writes()
        self.kept._change(write, *args)
        if self.borrower() is None or backend.is_symbolic(self.kept._native):
            self._end()
        else:
            self.memory[:] = self.seen = backend.to_numpy(self.kept._native).tobytes()

    def form(self) -> tuple[tuple[Any, ...], DType]:
        return self.kept._sizes(), self.kept.dtype
