"""The one definition of each function, a module to a chapter. See `definition`."""

from __future__ import annotations

from .._core.standard import EXTENSIONS
from .binary import Binary
from .conversion import Conversion
from .creation import Creation
from .data_type import DataType
from .definition import Chapter, Definition
from .fft import Fourier
from .indexing import Indexing
from .linalg import Linalg
from .manipulation import Manipulation
from .products import ALSO_IN_LINALG, Products
from .ranges import Ranges
from .searching import Searching
from .sets import Sets
from .sorting import Sorting
from .statistics import Statistics
from .unary import Unary
from .utility import Utility

CHAPTERS: tuple[type[Chapter], ...] = (
    *(Ranges, Conversion, Creation, DataType, Unary, Binary, Indexing, Products, Manipulation),
    *(Searching, Sets, Sorting, Statistics, Utility, Linalg, Fourier),
)
DEFINITIONS = {one.name: one for chapter in CHAPTERS for one in chapter.definitions}
# One entry for each path by which a function is reached.
FUNCTIONS = (
    *DEFINITIONS.values(),
    *[DEFINITIONS[name]._replace(chapter="linalg") for name in ALSO_IN_LINALG],
)


def functions_in(extension: str | None) -> tuple[Definition, ...]:
    """The functions of "linalg", of "fft" or, given None, of the main namespace."""
    if extension is None:
        return tuple([f for f in FUNCTIONS if f.chapter not in EXTENSIONS])
    return tuple([f for f in FUNCTIONS if f.chapter == extension])
