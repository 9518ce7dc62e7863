"""The linear algebra extension on Dask."""

from ..._assembly.public_modules import publish as _publish
from ..._backends.dask import LIBRARY as _LIBRARY
from ..._backends.dask.tasks import _above_cutoff as _above_cutoff  # as pickled graphs name it

_publish(globals(), _LIBRARY, "linalg")
