"""`arrayshim.transforms` on Dask. Only `while_loop` computes, since it has to know when to stop."""

from __future__ import annotations

import dask

from ...._core.types import Native
from ...._formulas.flow import Arrays, Flow, Test


class DaskFlow(Flow):
    def tested(self, test: Test, state: Arrays) -> tuple[Native, Arrays]:
        """With the state held in memory. Otherwise each test would run every trip so far again."""
        goes_on, *state = dask.persist(test(state), *state)
        return goes_on.compute(), state

    def decided(self, condition: Native) -> bool | None:
        return None if self.backend.owns(condition) else bool(condition)
