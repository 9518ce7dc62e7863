"""Random numbers from explicit keys. A key gives the same bits on every backend."""

from ._tools.free_functions import publish as _publish

_publish(globals())
