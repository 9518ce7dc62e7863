"""Where the standard's functions differ, by chapter."""

from . import (
    creation,
    decompositions,
    elementwise,
    fft,
    indexing,
    linalg,
    manipulation,
    products,
    sorting,
    statistics,
)
