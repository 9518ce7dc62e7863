"""`arrayshim.special` on JAX. Compiled, most formulas are as quick as its own, and more exact."""

import jax
import jax.numpy as jnp
from jax.scipy import special

from .declared import declare
from .fusing import fuse

fuse("_betaln _digamma _erfc _erfinv _gammaln _i0 _i0e _i1 _i1e _log_expit _log_ndtr _log_softmax")
fuse("_logsumexp _ndtr _ndtri _rel_entr _signed_logsumexp _softmax _xlog1py _xlogy")
fuse("_betainc _erfcx _gamma _gammainc _gammaincc _polygamma _polygammas _stdtr _complex_erfcx")
fuse("_complex_digamma _complex_erf _complex_erfc _complex_log_ndtr _complex_ndtr")

declare.kernels(_logit=jax.jit(special.logit))
declare.shortcut("_expit", jax.jit(special.expit))  # its slope rounds to 0 on the right
declare.shortcut("_entr", jax.jit(special.entr))
_erf_by_formula = jax.jit(declare.default("_erf"))
declare.kernels(_erf=lambda x: (jax.lax.erf if x.dtype == jnp.float32 else _erf_by_formula)(x))
