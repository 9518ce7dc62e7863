"""The Array API standard on JAX arrays, and JAX's other names."""

from .._assembly.faces import publish as _publish
from .._backends.jax import LIBRARY as _LIBRARY
from .._old_pickles import answer_for as _answer_for

_publish(globals(), _LIBRARY)
_answer_for(__name__, "_creation _elementwise _manipulation _statistics")
