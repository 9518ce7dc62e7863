"""One backend's functions beyond the standard. Every kernel of those has a portable default."""

from __future__ import annotations

import copy
from collections.abc import Callable
from types import MethodType, ModuleType
from typing import Any

from .._core.backend import Backend
from .._core.foreign import backend_of
from .._core.libraries import library_of_namespace, mark
from .._core.traced import or_traced_extra
from .._functions.extras_chapter import Function
from .._functions.modules import CHAPTERS
from .declarations import Kernels


class ExtrasDeclarations(Kernels):
    """What a backend's package `extras` fills in, and then assembles."""

    def __init__(self, xp: Any) -> None:
        """`xp` is the backend's finished namespace."""
        backend = self._backend = backend_of(xp)
        functions: Any = ModuleType(f"{backend.xp.__name__}.extras")
        self.functions, functions.chapters = (
            functions,
            [cls(backend, functions) for cls in CHAPTERS],
        )
        super().__init__(functions.chapters)

    def declared(self, name: str) -> Function:
        """The kernel that is in use."""
        return getattr(self._home_of[name], name)

    def shortcut(self, name: str, quick: Function, *dtypes: Any) -> None:
        """A kernel of arrays alone, for these dtypes or all, that is not to be differentiated."""
        default, transforms = self.default(name), self._backend.transforms

        def kernel(*arrays: Any) -> Any:
            if dtypes and arrays[0].dtype not in dtypes:
                return default(*arrays)
            return transforms.with_derivatives_of(default, quick, *arrays)

        self.kernels(**{name: kernel})

    def shortcut_in_double(self, name: str, own: Function) -> None:
        """For a library's own that has float32's digits only in float64, away from the edges."""
        default, backend = self.default(name), self._backend
        xp = backend.xp

        def is_ordinary(x: Any) -> bool:
            if not backend.is_at_hand(x) or x.dtype != xp.float32 or 0 in backend.shape(x):
                return False
            least, greatest = backend.extremes(x)
            return least > 1e-7 and greatest < 1e4 and not backend.transforms.may_differentiate(x)

        def kernel(*arrays: Any) -> Any:
            if not all(map(is_ordinary, arrays)):
                return default(*arrays)
            wide = [xp.astype(x, xp.float64) for x in arrays]
            return xp.astype(own(*xp.broadcast_arrays(*wide)), xp.float32)

        self.kernels(**{name: kernel})

    def assemble(
        self,
        around: Callable[[Function], Function] = lambda function: function,
    ) -> Any:
        """The functions by name. Those beneath `like_numpy` make integers float64."""
        like_numpy = self.functions.like_numpy = ModuleType(self.functions.__name__)
        for chapter in self.functions.chapters:
            widening = copy.copy(chapter)
            widening.extras, widening.widens_integers = like_numpy, True
            for one in (chapter, widening):
                for definition in chapter.definitions:
                    name, function = definition.key, around(MethodType(definition.body, one))
                    if self._backend.is_traceable:
                        function = or_traced_extra(
                            self._backend, name, function, is_like_numpy=one is widening
                        )
                    setattr(one.extras, name, function)
        return self.functions


def _looked_up(backend: Backend) -> Any:
    library = library_of_namespace(backend.xp)
    return (library and library.extras()) or ExtrasDeclarations(backend.xp).assemble()


def extras_of(backend: Backend) -> Any:
    if "extras" not in backend.layers:
        backend.layers.setdefault("extras", _looked_up(backend))
    return backend.layers["extras"]


mark(extras_of, plain=_looked_up)
