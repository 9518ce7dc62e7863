"""Random numbers from explicit keys. A key gives the same bits on every backend."""

from ._tools.free import publish as _publish

_publish(globals())
