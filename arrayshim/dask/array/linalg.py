"""The linear algebra extension on Dask."""

from ..._assembly.faces import publish as _publish
from ..._backends.dask import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "linalg")
