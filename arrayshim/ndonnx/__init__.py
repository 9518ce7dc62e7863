"""The Array API standard on ndonnx arrays, as far as ONNX can express it."""

from .._assembly.faces import publish as _publish
from .._backends.ndonnx import LIBRARY as _LIBRARY
from .._old_pickles import answer_for as _answer_for

_publish(globals(), _LIBRARY)
_answer_for(__name__, "_creation _elementwise _indexing _manipulation _sorting _statistics")
