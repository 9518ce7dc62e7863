"""The one call that takes TensorFlow no time, so that the definition's checks would show."""

from __future__ import annotations

from ..._assembly.fast_paths import guarded, unchanged
from .backend import backend, declare

declare.fast_path("asarray", guarded, unchanged, when=backend.owns)
