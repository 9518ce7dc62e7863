"""What we need of Dask that it does not promise to keep."""

from __future__ import annotations

from ..._core.private import private

convert_legacy_graph = private("dask._task_spec:convert_legacy_graph", "keep `cond` lazy")
