"""NumPy arrays as files, buffers and other libraries hand them over."""

import numpy as np

from .checks import describe


class Subclass(np.ndarray):
    pass


def byte_swapped(x):
    """As FITS and netCDF readers give."""
    return x.astype(x.dtype.newbyteorder())


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


def subclass(x):
    return x.copy().view(Subclass)


def true_as_255(x):
    """As Pillow gives for an image of mode "1"."""
    return np.where(x, np.uint8(255), np.uint8(0)).view(bool) if x.dtype == bool else x.copy()


def reversed_strides(x):
    return np.flip(np.flip(x).copy()) if x.ndim else x.copy()


def unaligned(x):
    """As a field of a packed record."""
    records = np.zeros(x.shape, [("tag", "uint8"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


FORMS = [byte_swapped, read_only, subclass, true_as_255, reversed_strides, unaligned]


def plain(x):
    """The values in an ordinary array."""
    x = np.asarray(x)
    return x.view("uint8") != 0 if x.dtype == bool else x.astype(x.dtype.newbyteorder("="))


def entry_verdicts(backend, label, enter, dtypes, *, may_refuse=()):
    """Check that `enter(host)` gives a native array that computes like the plain values."""
    xp = backend.xp
    for form in FORMS:
        for dtype in dtypes:
            values = np.asarray([[1, 0, 2], [100, 3, 0]]).astype(dtype)
            name = f"{label} of {form.__name__} data [{dtype}]"
            try:
                x = enter(form(values))
                found = [x, xp.equal(x, backend.array(values)), xp.astype(x, x.dtype)]
                found += [xp.astype(x, xp.int32), xp.count_nonzero(x)] if dtype == "bool" else []
                found = [
                    plain(x.compute() if hasattr(x, "dask") else backend.to_numpy(x)) for x in found
                ]
            except Exception as error:
                yield None if isinstance(error, may_refuse) else f"{name} {describe(error)}"
                continue
            right = [values, values == values, values, values != 0, 4]
            is_right = found[0].dtype == dtype and all(map(np.array_equal, found, right))
            yield None if is_right else f"{name} gave {[x.tolist() for x in found]}"
