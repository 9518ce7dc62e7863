"""`arrayshim.special` on TensorFlow. A shortcut serves only eager calls, and so never XLA."""

from __future__ import annotations

import math

import tensorflow as tf

from ...._core.types import Native
from .declared import declare, xp

declare.kernels(_log_expit=tf.math.log_sigmoid, _positive_gammaln=tf.math.lgamma)
declare.shortcut("_expit", tf.math.sigmoid)
declare.shortcut("_ndtri", tf.math.ndtri)
declare.shortcut("_i0e", tf.math.bessel_i0e)
declare.shortcut("_i1e", tf.math.bessel_i1e)
declare.shortcut_in_double("_gammainc", tf.math.igamma)
declare.shortcut_in_double("_gammaincc", tf.math.igammac)


def _erf(x: Native) -> Native:
    # In float64 it is NaN for a huge argument.
    return tf.math.erf(x if x.dtype == tf.float32 else xp.clip(x, -10.0, 10.0))


def _digamma(x: Native) -> Native:
    return xp.where(xp.equal(x, 0), xp.divide(-1.0, x), tf.math.digamma(x))  # it ignores 0's sign


declare.shortcut("_erf", _erf)
declare.shortcut("_digamma", _digamma)
declare.shortcut("_gammaln", lambda x: xp.where(xp.equal(x, -math.inf), x, tf.math.lgamma(x)))
