"""What we need of JAX that it does not promise to keep."""

from __future__ import annotations

from ..._core.private import private

ConcreteArray = private("jax._src.array:ArrayImpl", "take its quickest paths", type(NotImplemented))
