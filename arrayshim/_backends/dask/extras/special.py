"""`arrayshim.special` on Dask: NumPy's kernels, on each block."""

from __future__ import annotations

from ...._core.types import Native
from ...._functions.extras_chapter import Function
from ..support.blocks import elementwise
from .declared import declare
from .extra import on_numpy

_ELEMENTWISE = """
    betaln digamma entr erf erfc erfinv expit gammaln i0 i0e i1 i1e log_expit log_ndtr logit ndtr
    ndtri rel_entr xlog1py xlogy
    betainc erfcx gamma gammainc gammaincc polygammas stdtr
    binomial_offset poisson_offset truncated_quantile complex_erfcx
    complex_digamma complex_erf complex_erfc complex_log_ndtr complex_ndtr
"""


def _on_blocks(name: str) -> Function:
    def kernel(*arrays: Native) -> Native:
        return elementwise(on_numpy(f"_{name}"), *arrays, dtype=arrays[0].dtype, name=name)

    return kernel


declare.kernels(**{f"_{name}": _on_blocks(name) for name in _ELEMENTWISE.split()})


@declare.kernel
def _polygamma(x: Native, n: int) -> Native:
    return elementwise(on_numpy("_polygamma", n), x, dtype=x.dtype, name="polygamma")
