"""The calls that are timed, with each bare backend's own spelling where that differs."""

from __future__ import annotations

from typing import NamedTuple


class Call(NamedTuple):
    standard: str
    spellings: dict[str, str | None]  # None where the bare backend has no such call
    gives_array: bool

    def bare(self, backend: str) -> str | None:
        return self.spellings.get(backend, self.standard)


def call(standard: str, gives_array: bool = True, **spellings: str | None) -> Call:
    spellings["tensorflow"] = spellings.pop("tf", standard)
    return Call(standard, spellings, gives_array)


EVERYDAY = [
    # Creation and dtypes
    call("asarray(x)", tf="convert_to_tensor(x)"),
    call("zeros(n, dtype=xp.float32)"),
    call("ones_like(x)"),
    call("full((n,), 1.5, dtype=xp.float32)", tf="fill((n,), 1.5)"),
    call("arange(n, dtype=xp.int32)", tf="range(n)"),
    call("linspace(0.0, 1.0, n)"),
    call(
        "astype(i, xp.float32)",
        torch="Tensor.to(i, xp.float32)",
        tf="cast(i, xp.float32)",
        mlx="array.astype(i, xp.float32)",
        dask="Array.astype(i, xp.float32)",
    ),
    call("isdtype(x.dtype, 'real floating')", False, torch=None, tf=None, mlx=None, dask=None),
    call("result_type(x, y)", False, tf=None),
    call("finfo(x.dtype)", False, tf=None, dask=None),
    # Elementwise
    call("add(x, y)"),
    call("multiply(x, 2.0)"),
    call("divide(x, y)"),
    call("maximum(x, 0.5)", torch="clamp(x, 0.5)"),
    call("less(x, y)"),
    call("bitwise_and(i, 7)", tf="bitwise.bitwise_and(i, 7)"),
    call("exp(x)"),
    call("abs(x)"),
    call("clip(x, 0.25, 0.75)", tf="clip_by_value(x, 0.25, 0.75)"),
    # Searching, indexing, sorting and sets
    call("where(mask, x, y)"),
    call("where(mask, x, 0.0)"),
    call("argmax(x)"),
    call("take(x, indices)", tf="gather(x, indices)"),
    call(
        "sort(x)",
        numpy="sort(x, stable=True)",
        torch="sort(x, stable=True)",
        dask=None,
    ),
    call("unique_values(i)", torch="unique(i)", tf=None, mlx=None, dask="unique(i)"),
    # Manipulation
    call("concat([x, y])", tf="concat([x, y], 0)", dask="concatenate([x, y])"),
    call("stack([x, y])"),
    call("reshape(x, (2, -1))"),
    call("expand_dims(x, axis=0)", torch="unsqueeze(x, 0)"),
    call(
        "permute_dims(m, (1, 0))",
        torch="permute(m, (1, 0))",
        tf="transpose(m, (1, 0))",
        dask="transpose(m, (1, 0))",
    ),
    call("flip(x)", torch="flip(x, (0,))", tf="reverse(x, [0])", mlx="flip(x)"),
    # Reductions
    call("sum(x)", tf="reduce_sum(x)"),
    call("sum(m, axis=1)", tf="reduce_sum(m, axis=1)"),
    call("mean(x)", tf="reduce_mean(x)"),
    call("max(m, axis=0)", torch="amax(m, 0)", tf="reduce_max(m, axis=0)"),
    call("std(x)", torch="std(x, correction=0)", tf="math.reduce_std(x)"),
    call("any(mask)", tf="reduce_any(mask)"),
    call(
        "cumulative_sum(x)",
        torch="cumsum(x, 0)",
        tf="cumsum(x)",
        mlx="cumsum(x)",
        dask="cumsum(x, 0)",
    ),
    # Linear algebra and Fourier transforms
    call("matmul(m, t)"),
    call("linalg.vector_norm(x)", tf="norm(x)", mlx="linalg.norm(x)", dask="linalg.norm(x)"),
    call("fft.rfft(x)", tf="signal.rfft(x)"),
]

# Calls for which a backend needs a mend, and the backends that do. Where a kernel is missing,
# the bare call is the nearest one that exists.
MENDED = [
    (call("floor_divide(x, y)", tf="math.floordiv(x, y)"), "numpy torch jax tensorflow mlx"),
    (call("remainder(x, y)", tf="math.floormod(x, y)"), "torch jax tensorflow mlx"),
    (call("pow(x, 0.5)", mlx="power(x, 0.5)"), "numpy torch"),
    (call("divide(x, 7.0)"), "jax"),
    (call("sign(x)"), "torch jax mlx"),
    (call("not_equal(x, y)"), "mlx"),
    (call("log2(x)", tf="math.log(x)"), "tensorflow"),
    (call("bitwise_left_shift(i, j)", tf="bitwise.left_shift(i, j)"), "tensorflow"),
    (call("hypot(x, y)", tf="abs(z)", mlx="abs(z)"), "tensorflow mlx"),
    (call("searchsorted(ascending, y)"), "torch tensorflow"),
    (call("add(z, z)"), "torch"),
    (call("negative(z)"), "torch"),
    (call("exp(z)"), "jax tensorflow mlx"),
    (call("expm1(z)"), "numpy torch jax"),
    (call("tanh(z)"), "numpy torch jax tensorflow mlx"),
    (call("add(u, u)", torch="add(i, i)"), "torch"),
    (call("less(u, u)", torch="less(i, i)"), "torch"),
    (call("floor_divide(u, u)", torch="floor_divide(i, i)"), "torch"),
    (call("max(u)", torch="max(i)"), "torch"),
    (call("sort(u)", torch="sort(i, stable=True)"), "torch"),
]
