"""Factories for elementwise functions, on backends whose own operations do not promote.

`instead` maps dtypes to the kernel that serves them in place of the backend's own. A key is a
dtype's name, a key of `_lattice.CATEGORIES`, or a tuple of those, and a later key wins:

    isnan = kernels.unary("isnan", own_isnan, {("bool", "integral"): floating.never})
    divide = kernels.binary("divide", own_divide, floating=True)
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .._core.lattice import CATEGORIES, RANK, SCALAR_RANK
from .._core.naming import named
from .._core.types import DType, Native, Scalar
from .portable import Portable

Kernel = Callable[..., Native]
Alternatives = Mapping[Any, Kernel]


class Kernels(Portable):
    def by_dtype(self, own: Kernel, instead: Alternatives | None) -> dict[DType, Kernel]:
        """The kernel for each of the backend's dtypes."""
        table = dict.fromkeys(self.dtypes.names, own)
        for key, kernel in (instead or {}).items():
            for one in key if isinstance(key, tuple) else (key,):
                table.update(dict.fromkeys(self.dtypes.among(*CATEGORIES.get(one, (one,))), kernel))
        return table

    def unary(
        self, name: str, own: Kernel, instead: Alternatives | None = None, *, floating: bool = False
    ) -> Kernel:
        """With `floating`, integers and booleans are first cast as the lattice says."""
        table = self.by_dtype(own, instead)

        def made_floating(x: Native) -> Native:
            x = self.xp.astype(x, self.dtypes.floating(x.dtype))
            return table[x.dtype](x)

        if floating:
            table.update(dict.fromkeys(table.keys() - self.dtypes.inexact, made_floating))

        def function(x: Native, /) -> Native:
            try:
                kernel = table[x.dtype]
            except (AttributeError, KeyError):
                raise self.not_an_array(name, x) from None
            return kernel(x)

        return named(name, function)

    def binary(
        self,
        name: str,
        own: Kernel,
        instead: Alternatives | None = None,
        *,
        floating: bool = False,
        compares: bool = False,
    ) -> Kernel:
        """Every kernel gets two arrays of one dtype, which it has to broadcast.

        With `floating` that dtype is never an integer. With `compares`, a Python integer may lie
        outside its range.
        """
        table = self.by_dtype(own, instead)
        direct = {d: k for d, k in table.items() if not floating or d in self.dtypes.inexact}
        arrays, scalar, names = self.backend.array_types, self.backend.scalar, self.dtypes.names

        def function(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
            if isinstance(x1, arrays) and (kernel := direct.get(dtype := x1.dtype)):
                if type(x2) not in SCALAR_RANK:
                    if isinstance(x2, arrays) and (dtype is x2.dtype or dtype == x2.dtype):
                        return kernel(x1, x2)
                elif SCALAR_RANK[type(x2)] <= RANK[names[dtype]] and self.dtypes.fits(x2, dtype):
                    return kernel(x1, scalar(x2, dtype, x1))
            a, b = self.comparable(x1, x2) if compares else self.promote(x1, x2, floating=floating)
            return table[a.dtype](a, b)

        return named(name, function)

    def not_an_array(self, name: str, x: object) -> TypeError:
        found = f"{type(x).__name__} of {x.dtype}" if hasattr(x, "dtype") else type(x).__name__
        return TypeError(
            f"{name}() expects a {self.backend.library} array of a standard dtype, "
            f"but got {found}. Convert it with xp.asarray()."
        )

    # Kernels made from other kernels

    def computed_in(self, dtype_name: str, kernel: Kernel) -> Kernel:
        """Compute in another dtype, and cast the result back unless it is boolean."""

        def widened(*operands: Native) -> Native:
            wide = self.dtypes.by_name[dtype_name]
            result = kernel(*[self.xp.astype(x, wide) for x in operands])
            return self.cast(result, operands[0].dtype) if result.dtype == wide else result

        return widened

    def refused(self, name: str) -> Kernel:
        """For dtypes on which a function has no meaning."""

        def refuse(x: Native, *others: Native) -> Native:
            raise TypeError(f"{name}() does not accept arrays of {self.dtypes.names[x.dtype]}.")

        return refuse

    def gap(self, name: str) -> Kernel:
        """For dtypes that fall into one of the backend's declared gaps."""

        def refuse(x: Native, *others: Native) -> Native:
            raise self.backend.gap_error(name, x.dtype)

        return refuse
