"""The Array API standard on Dask arrays, and Dask's other names."""

from ..._assembly.faces import publish as _publish
from ..._backends.dask import LIBRARY as _LIBRARY
from ..._old_pickles import answer_for as _answer_for

_publish(globals(), _LIBRARY)
_answer_for(
    __name__,
    "_blocks _chunks _creation _decompositions _elementwise _indexing _manipulation _products "
    "_reduction _sorting _statistics",
    f"{type(_LIBRARY).__module__}.tasks",  # which the graph of a pickled array names
)
