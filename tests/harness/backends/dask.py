import contextlib
import itertools
from typing import ClassVar

import numpy as np
from hypothesis import strategies as st

from . import Backend
from .numpy import traced_gradient


def no_compute():
    """A context in which computing any Dask graph fails."""
    import dask

    def refuse(*args, **kwargs):
        raise AssertionError("A Dask graph was computed.")

    return dask.config.set(scheduler=refuse)


def built_lazily(function):
    def run(*arrays):
        with no_compute():
            return function(*arrays)

    return run


def chunks_from(cuts, size):
    return tuple(stop - start for start, stop in itertools.pairwise([0, *sorted(cuts), size]))


def chunkings(shape):
    """Up to four blocks along each axis, of any size, including 0."""
    cuts = [st.lists(st.integers(0, size), max_size=3) for size in shape]
    return st.tuples(*cuts).map(lambda drawn: tuple(map(chunks_from, drawn, shape)))


def chunked(values, chunks):
    import dask.array as da

    return da.from_array(np.array(values), chunks=chunks)


class Dask(Backend):
    gradient = traced_gradient
    id = library = "dask"
    namespace = "arrayshim.dask.array"
    slow = True
    transforms: ClassVar = {"lazy": built_lazily}

    @contextlib.contextmanager
    def settings(self):
        import dask

        with dask.config.set(scheduler="synchronous"):
            yield

    def array(self, values, data=None):
        shape = np.shape(values)
        if data is not None:
            return chunked(values, data.draw(chunkings(shape)))
        # Uneven blocks along the first and last axes, and an empty one between those of the last.
        cuts = {0: [1 / 3], len(shape) - 1: [2 / 3, 2 / 3]}
        chunks = [
            chunks_from([round(size * cut) for cut in cuts.get(axis, []) if size > 1], size)
            for axis, size in enumerate(shape)
        ]
        return chunked(values, tuple(chunks))

    def whole(self, values):
        return chunked(values, -1)

    def is_native(self, x):
        import dask.array as da

        return isinstance(x, da.Array)

    def to_numpy(self, x):
        """The values, having checked that each block is what the array says it is."""
        import dask

        indices = list(np.ndindex(x.numblocks))
        graph = x.__dask_optimize__(x.dask, x.__dask_keys__())
        blocks = dask.get(dict(graph), [(x.name, *index) for index in indices])
        grid = np.empty(x.numblocks, object)
        for index, block in zip(indices, blocks, strict=True):
            declared = [sizes[i] for sizes, i in zip(x.chunks, index, strict=True)]
            assert (block.dtype, block.ndim) == (x.dtype, x.ndim), (block, x)
            assert all(n == m or n != n for n, m in zip(declared, block.shape, strict=True)), (
                block,
                x,
            )
            grid[index] = block
        return np.block(grid.tolist()).astype(x.dtype) if x.ndim else np.array(blocks[0])
