"""The autocast dtype's place in JAX's cache key. Imported only once the caller has JAX."""

import jax

trace_key = jax.make_user_context(default_value=None)
