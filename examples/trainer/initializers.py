"""A convolution kernel that computes a short-time Fourier transform."""

import math

from arrayshim import Array, Namespace, wrapped

# Each window is a sum of cosines with these amplitudes.
WINDOWS = {"hann": (0.5, -0.5), "hamming": (0.54, -0.46), "blackman": (0.42, -0.5, 0.08)}


def stft_kernel(
    xp: Namespace,
    frame_length: int,
    bins: int,
    *,
    side: str = "real",
    window: str | Array | None = "hann",
    scaling: str | None = "density",
    periodic: bool = False,
) -> Array:
    """One side of the transform, as float32 of shape (frame_length, 1, bins).

    `scaling` divides the window by its 2-norm ("density") or its 1-norm ("spectrum").
    """
    if side not in ("real", "imag") or scaling not in ("density", "spectrum", None):
        raise ValueError("side is 'real' or 'imag', and scaling 'density', 'spectrum' or None.")
    if min(frame_length, bins) < 2:
        raise ValueError("frame_length and bins must be at least 2.")
    xp, period = wrapped(xp), 2 * (bins - 1)
    time = xp.arange(frame_length)
    # Whole turns are dropped among integers, so that a long frame loses no precision.
    turns = xp.astype(time[:, None, None] * xp.arange(bins) % period, xp.float32) / period
    kernel = (xp.cos if side == "real" else xp.sin)(-2 * math.pi * turns)
    if window is None:
        return kernel

    if isinstance(window, str):
        if window not in WINDOWS:
            raise ValueError(f"No window {window!r}. Give an array, or one of {list(WINDOWS)}.")
        angle = 2 * math.pi * xp.astype(time, xp.float32) / (frame_length - (not periodic))
        waves = [a * xp.cos(k * angle) for k, a in enumerate(WINDOWS[window])]
        taper = xp.sum(xp.stack(waves), axis=0)
    else:
        taper = xp.asarray(window, dtype=xp.float32)
    if taper.shape != (frame_length,):
        raise ValueError(f"The window must have shape ({frame_length},), not {taper.shape}.")
    if scaling is not None:
        taper = taper / (xp.sum(taper**2) ** 0.5 if scaling == "density" else xp.sum(abs(taper)))
    return kernel * taper[:, None, None]
