"""The linear algebra extension on MLX."""

from .._assembly.faces import publish as _publish
from .._backends.mlx import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "linalg")
