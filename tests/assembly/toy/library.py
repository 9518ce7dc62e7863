"""A small array library that arrayshim has never heard of. It neither promotes nor checks."""

import operator

import numpy as np

__version__ = "1.0"


class Toy:
    def __init__(self, values):
        self.values = np.array(values)
        self.dtype, self.shape, self.ndim = self.values.dtype, self.values.shape, self.values.ndim

    def __getitem__(self, key):
        return Toy(self.values[bare(key)])


def bare(obj):
    if isinstance(obj, (list, tuple)):
        return type(obj)(map(bare, obj))
    return obj.values if isinstance(obj, Toy) else obj


def lifted(function):
    """A NumPy function, on toys."""

    def on_toys(*args):
        result = function(*bare(args))
        return tuple(map(Toy, result)) if isinstance(result, tuple) else Toy(result)

    return on_toys


for _name in ("add", "sub", "mul", "truediv", "and", "or", "invert", "eq", "lt"):
    setattr(Toy, f"__{_name}__", lifted(getattr(operator, f"__{_name}__")))
