import numpy as np

import arrayshim.numpy
from arrayshim._assembly.declarations import Declarations
from arrayshim._core.backend import HostBackend
from arrayshim._core.dtypes import DTypes
from arrayshim._core.errors import Gap
from arrayshim._core.lattice import STANDARD
from arrayshim._formulas.fourier import LastAxisTransforms
from arrayshim._functions import DEFINITIONS

from . import LIBRARY
from .library import Toy, bare, lifted


class ToyBackend(HostBackend):
    library = LIBRARY.title
    array_types = (Toy,)
    dtypes = DTypes(library, {name: np.dtype(name) for name in STANDARD})
    gaps = (Gap(("linalg.qr",), (), "it has no such routine", "Use svd()"),)

    def complex(self, real, imag):
        return lifted(arrayshim.numpy.__backend__.complex)(real, imag)

    def set_item(self, x, key, value):
        x.values[bare(key)] = value.values
        return x

    def to_numpy(self, x):
        return x.values

    def from_numpy(self, host):
        return Toy(host)


backend = ToyBackend(LIBRARY.our_namespace)
declare = Declarations(backend)

for name, definition in DEFINITIONS.items():
    if definition.elementwise and not definition.elementwise.has_default:
        declare.elementwise(name, lifted(getattr(np, name)))
for name in ("expm1", "log1p"):  # the defaults are for real numbers
    declare.elementwise(name, None, {"complex floating": lifted(getattr(np, name))})


def _eig(x):
    return tuple(part.astype(np.result_type(x, np.complex64)) for part in np.linalg.eig(x))


_PRIMITIVES = {
    "_count": lambda length, dtype, device: np.arange(length, dtype=dtype),
    "_astype": np.astype,
    "_take_along_axis": np.take_along_axis,
    "_broadcast_to": np.broadcast_to,
    "_concat": np.concatenate,
    "_permute_dims": np.transpose,
    "_reshape": lambda x, sizes, copy: x.reshape(sizes),
    "_tile": np.tile,
    "_argmax": lambda x, axis, keepdims: x.argmax(axis, keepdims=keepdims),
    "_argmin": lambda x, axis, keepdims: x.argmin(axis, keepdims=keepdims),
    "_nonzero": np.nonzero,
    "_where": np.where,
    "_argsort": lambda x, axis, descending, stable: arrayshim.numpy.argsort(
        x, axis=axis, descending=descending
    ),
    "_sum": lambda x, dtype, axes, keepdims: x.sum(axes, dtype, None, keepdims),
    "_prod": lambda x, dtype, axes, keepdims: x.prod(axes, dtype, None, keepdims),
    "_max": lambda x, axes, keepdims: x.max(axes, None, keepdims),
    "_min": lambda x, axes, keepdims: x.min(axes, None, keepdims),
    "_eig": _eig,
    "_eigh": np.linalg.eigh,
    "_svd": np.linalg.svd,
}
declare.kernels(**{name: lifted(kernel) for name, kernel in _PRIMITIVES.items()})
declare.kernels(
    _transform=LastAxisTransforms(
        backend, lifted(lambda name, x, n: getattr(np.fft, name)(x, n))
    ).transform
)
xp = declare.assemble()
