"""The Array API standard on MLX arrays."""

from .._assembly.faces import publish as _publish
from .._backends.mlx import LIBRARY as _LIBRARY
from .._old_pickles import answer_for as _answer_for

_publish(globals(), _LIBRARY)
_answer_for(__name__, "_creation _elementwise _manipulation _products _sorting _statistics")
