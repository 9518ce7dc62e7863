"""Special functions, under SciPy's names, that compile and differentiate on every backend."""

from ._tools.free_functions import publish as _publish

_publish(globals())
