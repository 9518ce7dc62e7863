"""CuPy's functions on NumPy's arrays, with the faults that CuPy's source shows.

It runs our CuPy backend without a GPU. It shows which path is taken, and not what a GPU computes.
"""

import contextlib
import functools
import sys
import types

import numpy as np
import scipy.linalg
import scipy.special

calls = []  # the names of the kernels that a GPU would run in one launch
_state = {"linalg": "ignore"}


class Device(contextlib.nullcontext):
    id = 0

    def __eq__(self, other):
        return isinstance(other, Device)


class ndarray(np.ndarray):
    device = Device()

    def get(self):
        return np.array(self)

    def __array_wrap__(self, array, context=None, return_scalar=False):
        return array.view(ndarray)

    def __getitem__(self, key):
        return _on_device(super().__getitem__(key))

    def __setitem__(self, key, value):
        """Of the values for a repeated index, the first stays."""
        places = np.arange(self.size).reshape(self.shape)[_on_host(key)]
        values = np.broadcast_to(np.asarray(value), np.shape(places))
        np.asarray(self).flat[np.ravel(places)[::-1]] = values.ravel()[::-1]


def _on_device(x):
    if isinstance(x, (tuple, list)):
        return getattr(type(x), "_make", type(x))(map(_on_device, x))
    return np.asarray(x).view(ndarray) if isinstance(x, (np.ndarray, np.generic)) else x


def _on_host(x):
    if type(x) in (tuple, list):
        return type(x)(map(_on_host, x))
    return np.asarray(x) if isinstance(x, ndarray) else x


def _function(own, name=None):
    @functools.wraps(own)
    def function(*args, **kwargs):
        calls.append(name or own.__name__)
        kwargs = {k: _on_host(v) for k, v in kwargs.items() if k != "device"}
        with np.errstate(all="ignore"):
            return _on_device(own(*_on_host(args), **kwargs))

    if isinstance(own, np.ufunc):
        function.nin, function.at = own.nin, _function(_atomic(own), f"{own.__name__}.at")
    return function


def _atomic(ufunc):
    def at(x, positions, values):
        if x.dtype.name not in ("int32", "uint32", "uint64", "float32", "float64"):
            raise TypeError(f"There is no atomic kernel for {x.dtype}.")
        {"maximum": np.fmax, "minimum": np.fmin}.get(ufunc.__name__, ufunc).at(x, positions, values)

    return at


def _solver(own):
    @functools.wraps(own)
    def solve(x, *args, **kwargs):
        try:
            return own(x, *args, **kwargs)
        except np.linalg.LinAlgError:
            if _state["linalg"] == "raise":
                raise
            return np.array(x)

    return solve


@contextlib.contextmanager
def _errstate(*, linalg):
    before, _state["linalg"] = _state["linalg"], linalg
    try:
        yield
    finally:
        _state["linalg"] = before


def _module(name, source=None, change=lambda own: own):
    module = sys.modules[name] = types.ModuleType(name)
    for key in dir(source) if source else ():
        member = getattr(source, key)
        if key[0] != "_" and not isinstance(member, types.ModuleType):
            is_function = callable(member) and not isinstance(member, type)
            setattr(module, key, _function(change(member), key) if is_function else member)
    if "." in name:
        setattr(sys.modules[name.rpartition(".")[0]], name.rpartition(".")[2], module)
    return module


def _faulty(ufunc, formula):
    function = _function(formula, ufunc.__name__)
    function.nin = ufunc.nin
    return function


def install():
    import array_api_compat.numpy as compat

    from arrayshim._core.libraries import LIBRARIES

    LIBRARIES["numpy"] = LIBRARIES.pop("numpy")  # last, or it would claim the subclass
    for name, source in ("cupy", np), ("array_api_compat.cupy", compat):
        module = _module(name, source)
        _module(f"{name}.linalg", source.linalg, _solver)
        _module(f"{name}.fft", source.fft)
        module.ndarray = ndarray
        module.log1p = _faulty(
            np.log1p, lambda x: np.log(1 + x) if x.dtype.kind == "c" else np.log1p(x)
        )
        module.expm1 = _faulty(
            np.expm1, lambda x: np.exp(x) - 1 if x.dtype.kind == "c" else np.expm1(x)
        )
        module.floor_divide = _faulty(
            np.floor_divide,
            lambda a, b: np.floor(a / b) if np.result_type(a, b).kind == "f" else a // b,
        )
    cupy = sys.modules["cupy"]
    cupy.__version__ = "14.2.0"
    runtime = types.SimpleNamespace(getDevice=lambda: 0, getDeviceCount=lambda: 1)
    cupy.cuda = types.SimpleNamespace(Device=Device, runtime=runtime)
    _module("cupyx").errstate = _errstate
    _module("cupyx.scipy")
    _module("cupyx.scipy.special", scipy.special)
    _module("cupyx.scipy.linalg", scipy.linalg)
