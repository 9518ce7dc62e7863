"""The revision of the standard, and its names other than functions and dtypes."""

from __future__ import annotations

import sys
import warnings

from .libraries import PACKAGE

API_VERSION = "2025.12"
CONSTANTS = ("e", "inf", "nan", "newaxis", "pi")
EXTENSIONS = ("linalg", "fft")


def check_api_version(api_version: str | None) -> None:
    if api_version in ("2021.12", "2022.12", "2023.12", "2024.12"):
        warn(
            f"Version {api_version} of the Array API standard was requested, "
            f"but the namespace follows {API_VERSION}."
        )
    elif api_version not in (None, API_VERSION):
        raise ValueError(f"arrayshim follows version {API_VERSION}, not {api_version!r}.")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the caller's own line, however deep inside the package this is."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(f"{PACKAGE}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
