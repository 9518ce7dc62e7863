"""The namespace, assembled from the declarations of the modules beside this one."""

from . import (
    creation,
    elementwise,
    fft,
    linalg,
    manipulation,
    moments,
    products,
    running,
    sorting,
    statistics,
)
from .backend import declare

xp = declare.assemble()
