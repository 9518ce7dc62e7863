"""The chapters beyond the standard. Each is named for its public module, if it has one."""

from __future__ import annotations

from .definition import Definition
from .extra.averages import Averages
from .extra.counting import Counting
from .extra.einsum import Einsum
from .extra.factors import Factors
from .extra.grids import Grids
from .extra.matrix_functions import MatrixFunctions
from .extra.order import Order
from .extra.padding import Padding
from .extra.quantiles import Quantiles
from .extra.scatter import Scatter
from .extra.signals import Signals
from .extra.triangular import Triangular
from .extra.updates import Updates
from .extra.utility import Utility
from .extras_chapter import ExtrasChapter
from .random.choices import Choices
from .random.continuous import Continuous
from .random.counts import Counts
from .random.keys import Keys, Streams
from .random.numbers import Numbers
from .special.bessel import Bessel
from .special.entropy import Entropy
from .special.gamma import Gamma
from .special.incomplete import Incomplete
from .special.logistic import Logistic
from .special.normal import Normal

MODULES = ("extra", "special", "random")
CHAPTERS: tuple[type[ExtrasChapter], ...] = (
    *(Scatter, Updates, Counting, Order, Quantiles, Averages),
    *(Utility, Einsum, Padding, Signals, Grids),
    *(Triangular, Factors, MatrixFunctions),
    *(Logistic, Normal, Gamma, Incomplete, Entropy, Bessel),
    *(Streams, Keys, Numbers, Choices, Continuous, Counts),
)


def functions_of(module: str) -> list[Definition]:
    return [one for chapter in CHAPTERS for one in chapter.definitions if one.chapter == module]
