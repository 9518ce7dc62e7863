"""`arrayshim.random` on PyTorch: one operator, since Inductor takes minutes over its steps."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import torch

from ...._assembly.host_draws import declare_host_draws
from ...._core.types import DType, Native
from ...._formulas.threefry import BLOCK, PARITY, threefry
from ..backend import backend
from ..private import are_transforms_active, is_compiling
from ..support.rows import NAMESPACE
from .declared import declare


@functools.cache
def _constant(number: int) -> torch.Tensor:
    """Not made on import, which may happen inside a trace."""
    return torch.tensor(number, dtype=torch.int32, device="cpu")


def _empty(key: torch.Tensor, high: int, low: torch.Tensor) -> torch.Tensor:
    return low.new_empty((2, *torch.broadcast_shapes((*key.shape[:-1], 1), low.shape)))


@torch.library.custom_op(f"{NAMESPACE}::threefry", mutates_args=())
def _threefry(key: torch.Tensor, high: int, low: torch.Tensor) -> torch.Tensor:
    """In int32, which has the kernels. Axes before the last are a batch."""
    first, second, words = key[..., :1], key[..., 1:], _empty(key, high, low)
    keys = first, second, first ^ second ^ PARITY
    words[0] = first + high
    torch.add(low, second, out=words[1])
    for a, b in words.split(2 * BLOCK, -1) if key.is_cpu else [words]:
        spare = torch.empty_like(b)

        def mix(b: Native, bits: int, a: Native, spare: Native = spare) -> Native:
            torch.bitwise_right_shift(b, _constant(32 - bits), out=spare)
            spare.bitwise_and_(_constant(2**bits - 1))
            return torch.add(spare, b, alpha=2**bits, out=b).bitwise_xor_(a)

        threefry(keys, a, b, operator.iadd, mix)
    return words


_threefry.register_fake(_empty)


@_threefry.register_vmap
def _batched(info: Any, axes: Any, key: Native, high: int, low: Native) -> tuple[Native, int]:
    key, low = [
        x[None] if axis is None else x.movedim(axis, 0)
        for x, axis in ((key, axes[0]), (low, axes[2]))
    ]
    return _threefry(key, high, low), 1


@declare.kernel
def _hash(key: Native, high: int, low: Native) -> tuple[Native, Native]:
    words = _threefry(key.to(torch.int32), high, low.to(torch.int32)).to(torch.uint32)
    return words[0], words[1]


def _words_of(key: Native) -> list[int] | None:
    is_at_hand = type(key) is torch.Tensor and key.is_cpu and not are_transforms_active()
    return key.tolist() if is_at_hand and not is_compiling() and backend.has_values(key) else None


def _filled(shape: tuple[int, ...], dtype: DType, write: Callable[[Any], None]) -> Native:
    result = torch.empty(shape, dtype=dtype, device="cpu")
    write((result.data_ptr(), result.nbytes))  # it has no buffer
    return result


declare_host_draws(declare, torch, _words_of, _filled)
