"""What the tests need to know about each backend.

To run every test on another backend, add a module here with a subclass of `Backend`. Import the
library inside its methods, so that collecting the tests needs no backend.
"""

import contextlib
import functools
import importlib
import importlib.util
import pkgutil
import re
from typing import ClassVar

import numpy as np

from arrayshim._core.lattice import STANDARD


class Backend:
    id: str  # in test names, and for --backend
    library: str  # the module that has to be installed
    namespace: str
    gpu = False
    dtypes = STANDARD
    flushes_subnormals = False
    sees_sign_of_nan = True
    # A backend that takes milliseconds over each new call gets fewer dtypes for each variant.
    slow = False
    slow_at_size = False  # it takes seconds over each call on millions of elements

    # Name -> decorator for a function from native arrays to a list of native arrays. The result
    # takes and returns the same, having gone through a compiler or the like.
    transforms: ClassVar = {}
    batching_transform = None  # a compiler that makes many calls together cheaper than each alone
    shape_only_transforms = ()  # those whose results have no meaningful values
    # Likewise, but each of these builds and runs the kernels that a user would get.
    compilers: ClassVar = {}
    costly_compilers = ()  # those that run a C++ compiler
    # A decorator like those that maps a function over the first axis of each array, if any.
    vmap = None

    # A method like `array` whose result is not contiguous, if the backend has such arrays.
    strided = None
    whole = None  # likewise in a single chunk, if `array` makes several
    # A method (function, arrays) -> the gradients of a real scalar function, if there is autodiff.
    # For a complex argument a + bj, that is d/da + d/db * 1j.
    gradient = None

    @functools.cached_property
    def xp(self):
        return importlib.import_module(self.namespace)

    @property
    def executions(self):
        """The ways to run a call, each of which may reach another kernel."""
        layouts = [name for name in ("strided", "whole") if getattr(self, name)]
        return ["eager", *layouts, *self.compilers]

    def unavailable(self):
        """Why the tests cannot run here, or None."""
        if importlib.util.find_spec(self.library) is None:
            return f"{self.library} is not installed"
        return None

    def settings(self):
        """A context that is active during each test."""
        return contextlib.nullcontext()

    def array(self, values, data=None):
        """A native copy of a NumPy array, made without arrayshim.

        Property tests pass Hypothesis's `data`, from which to draw a layout such as chunks.
        """
        raise NotImplementedError

    def is_native(self, x):
        raise NotImplementedError

    def to_numpy(self, x):
        return np.asarray(x)

    def sweeps(self, transform, case):
        """Whether to run this sample call under this transform."""
        return True

    def compiles(self, compiler, case):
        """Whether this compiler has the kernels for a call. Without them, it has to refuse."""
        return True

    def in_gap(self, path, *dtypes, text=""):
        """Whether the namespace declares that it lacks this call for any of these dtypes."""
        return any(
            path in gap.functions and (not gap.dtypes or set(dtypes) & set(gap.dtypes))
            for gap in self.xp.__backend__.gaps
            if not gap.orders or any(re.search(rf"ord={one!r}[,)]", text) for one in gap.orders)
        )

    def __repr__(self):
        return self.id


def amid_other_rows(vmap, stack, reverse):
    """A transform that runs its arguments under `vmap`, between two rows that differ from them.

    The other rows are reversed along every axis, which keeps indices valid and matrices definite.
    """

    def transform(function):
        def run(*arrays):
            batches = [stack([reverse(x), x, reverse(x)]) for x in arrays]
            return [result[1] for result in vmap(function)(*batches)]

        return run

    return transform


@functools.cache
def discover():
    """One instance of each backend in this package, by id."""
    found = {}
    for entry in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{entry.name}")
        for cls in vars(module).values():
            if isinstance(cls, type) and issubclass(cls, Backend) and "id" in vars(cls):
                found[cls.id] = cls()
    return found
