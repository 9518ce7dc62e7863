"""Learning rates as functions of the step. They never branch on it, so they can be compiled."""

import math

from arrayshim import Array, array_namespace, wrap


def _as_float(step: Array) -> Array:
    xp = array_namespace(step)
    return wrap(xp.astype(step, xp.float32))


def _half_wave(progress: Array) -> Array:
    """Falls from 1 to 0 as `progress` goes from 0 to 1."""
    return (1 + array_namespace(progress).cos(math.pi * progress)) / 2


def cosine_decay(
    step: Array,
    peak: float,
    decay_steps: int,
    *,
    floor: float = 0.0,
    warmup_steps: int = 0,
    warmup_from: float = 0.0,
) -> Array:
    """Rise in a line to `peak`, then fall to `floor * peak` and stay there."""
    if decay_steps <= 0 or warmup_steps < 0:
        raise ValueError("decay_steps must be positive, and warmup_steps not negative.")
    step = _as_float(step)
    xp = array_namespace(step)
    rising = warmup_from + (peak - warmup_from) * step / max(warmup_steps, 1)
    wave = _half_wave(xp.minimum((step - warmup_steps) / decay_steps, 1.0))
    return xp.where(step < warmup_steps, rising, peak * (floor + (1 - floor) * wave))


def cosine_restarts(
    step: Array,
    peak: float,
    first_steps: int,
    *,
    stretch: float = 2.0,
    damping: float = 1.0,
    floor: float = 0.0,
) -> Array:
    """Repeated decays, each `stretch` times as long as the last and `damping` times as high."""
    if first_steps <= 0 or stretch < 1:
        raise ValueError("first_steps must be positive, and stretch at least 1.")
    time = _as_float(step) / first_steps
    xp = array_namespace(time)
    if stretch == 1:
        cycle = xp.floor(time)
        progress = time - cycle
    else:
        length = 1 + time * (stretch - 1)  # of a cycle that would begin now
        # Without the nudge, rounding could put a cycle's first step at the end of the one before.
        cycle = xp.floor(xp.log(length) / math.log(stretch) * (1 + 1e-6))
        progress = (length / stretch**cycle - 1) / (stretch - 1)
    return peak * (floor + (1 - floor) * damping**cycle * _half_wave(progress))
