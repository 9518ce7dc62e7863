"""The elements that an array and its views share, and the loan of them to NumPy."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

from ..._core.types import Native

if TYPE_CHECKING:
    from ..wrapped.space import Space


class _Loan:
    """A writable NumPy copy of an immutable array. Comparing its bytes shows a write into it."""

    def __init__(self, host: Any) -> None:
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

    def written(self) -> Any:
        """The values, if NumPy has changed them since the last call."""
        import numpy

        if self.memory == self.seen:
            return None
        self.seen = bytes(self.memory)
        return numpy.frombuffer(self.seen, self.dtype).reshape(self.shape)

    def refresh(self, host: Any) -> None:
        self.memory[:] = self.seen = host.tobytes()


class Base:
    __slots__ = ("_loan", "_native", "writes")

    def __init__(self, native: Native) -> None:
        self._native, self.writes = native, 0
        self._loan: _Loan | None = None

    def current(self, space: Space) -> Native:
        """The native array, with whatever has been written into a loan."""
        if self._loan is not None:
            with space.writing:
                self._take_writes(space)
        return self._native

    def _take_writes(self, space: Space) -> None:
        backend, loan = space.backend, self._loan
        if loan is None:
            return
        if loan.borrower() is None:
            self._loan = None
        if (host := loan.written()) is not None:
            value = backend.xp.asarray(host.copy(), device=backend.device(self._native))
            self._native = backend.settled(backend.overwrite(self._native, value))
            self.writes += 1

    def lend(self, space: Space) -> Any:
        with space.writing:
            native = self.current(space)
            self._loan = self._loan or _Loan(space.backend.to_numpy(native))
            return self._loan.lend()

    def note_write(self, space: Space) -> None:
        """After a write through a wrapper, which a loan has to show too."""
        self.writes += 1
        if self._loan is None:
            return
        if space.backend.can_show(self._native) or space.backend.transforms.is_always_deferred:
            self._loan.refresh(space.backend.to_numpy(self._native))
        else:  # it is being traced
            self._loan = None
