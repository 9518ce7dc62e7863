import contextlib

import pytest


@pytest.fixture
def without_inductor(backend, long):
    """PyTorch runs the graph that `jit` traced as it is, since kernels take seconds to build."""
    with contextlib.ExitStack() as stack:
        if backend.library == "torch" and not long:
            import torch

            stack.enter_context(torch.compiler.set_stance("force_eager"))
        yield
