"""`arrayshim.special` on NumPy: SciPy's kernels, if it is installed."""

from __future__ import annotations

import numpy as np

from ...._core.types import Native
from ...._functions.extras_chapter import Function
from .declared import declare
from .optional import HAS_SCIPY, scipy

_EXACT = """
    entr erf erfinv erfcx expit gamma gammaln i0e i1e log_expit logit ndtri rel_entr xlog1py xlogy
    gammainc gammaincc
    complex_digamma complex_erf complex_erfc complex_erfcx complex_log_ndtr complex_ndtr
"""
# Where SciPy's float64 kernels are off by more than 64 ULP. Its float32 ones round those.
_WEAK_AT: dict[str, Function] = {
    "erfc": lambda x: x > 7,
    "ndtr": lambda x: x < -5,
    "log_ndtr": lambda x: x > 5,
    "digamma": lambda x: x < 0,
    "i0": lambda x: abs(x) > 700,
    "i1": lambda x: abs(x) > 700,
    "betaln": lambda a, b: (np.minimum(a, b) <= 0) | (a + b > 30),
    "stdtr": lambda df, t: (abs(t) > 1e150) & (df > 0),  # its square overflows
}
_LEAST_SOUND_BETAINC = 1e-200  # below it, a factor has underflowed


def _from_scipy(name: str) -> Function:
    default, is_exact = declare.default(f"_{name}"), name in _EXACT.split()

    def kernel(*arrays: Native) -> Native:
        own = getattr(scipy("special"), name.removeprefix("complex_"))
        if name in ("betainc", "stdtr") and arrays[0].dtype == np.float32:  # it loses digits
            return own(*[x.astype(np.float64) for x in arrays]).astype(np.float32)
        result = own(*arrays)
        if is_exact or (result.dtype == np.float32 and name != "betaln"):
            return result
        is_weak = result < _LEAST_SOUND_BETAINC if name == "betainc" else _WEAK_AT[name](*arrays)
        if is_weak.any():
            result = np.asarray(result)
            result[is_weak] = default(*[x[is_weak] for x in np.broadcast_arrays(*arrays)])
        return result

    return kernel


if HAS_SCIPY:
    declare.kernels(
        **{f"_{name}": _from_scipy(name) for name in [*_EXACT.split(), *_WEAK_AT, "betainc"]}
    )
