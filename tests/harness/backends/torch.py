import logging
import os
from typing import ClassVar

import numpy as np
import pytest

from . import Backend, amid_other_rows


def require_dynamo():
    from arrayshim._backends.torch.private import RELEASE

    if RELEASE < (2, 13):
        pytest.skip("this release's Dynamo cannot read arrayshim, as docs/versions.md says")


def with_inductor(function, compiler="inductor"):
    import torch

    require_dynamo()
    logging.getLogger("torch.__trace").setLevel(logging.INFO)  # or it floods a failure's report
    torch.compiler.reset()  # the sweeps' closures share one code object, and so one cache
    return torch.compile(function, fullgraph=True, backend=compiler)


def compiled(function):
    # Inductor takes minutes over the sweeps. `test_torch_compile.py` has what they have found.
    compiler = "inductor" if os.environ.get("ARRAYSHIM_TORCH_INDUCTOR") else "eager"
    return with_inductor(function, compiler)


def vmapped(function):
    import torch

    def reverse(x):  # `flip` has no kernels for the wider unsigned dtypes
        signed = x if x.dtype.is_signed else x.to(torch.int64)
        return signed.flip(tuple(range(x.ndim))).to(x.dtype)

    return amid_other_rows(torch.vmap, torch.stack, reverse)(function)


def on_meta(function):
    import torch

    def run(*arrays):
        results = function(*[x.to("meta") for x in arrays])
        return [torch.zeros(result.shape, dtype=result.dtype) for result in results]

    return run


class Torch(Backend):
    id = library = "torch"
    namespace = "arrayshim.torch"
    device = "cpu"
    transforms: ClassVar = {"compile": compiled, "vmap": vmapped, "meta": on_meta}
    shape_only_transforms = ("meta",)
    compilers: ClassVar = {"inductor": with_inductor}
    costly_compilers = ("inductor",)

    def vmap(self, function):
        import torch

        return torch.vmap(function)

    def array(self, values, data=None):
        import torch

        return torch.from_numpy(np.array(values, order="C")).to(self.device)

    def strided(self, values):
        # Spaced out, in column-major order.
        pairs = self.array(np.stack([values.T, values.T], axis=-1))
        return pairs[..., 1].permute(tuple(reversed(range(values.ndim))))

    def is_native(self, x):
        import torch

        return isinstance(x, torch.Tensor)

    def to_numpy(self, x):
        return x.numpy(force=True)

    def gradient(self, function, arrays):
        import torch

        leaves = [x.requires_grad_() for x in arrays]
        return torch.autograd.grad(function(*leaves), leaves, materialize_grads=True)


class TorchCuda(Torch):
    id = "torch_cuda"
    device = "cuda"
    gpu = True

    def unavailable(self):
        if reason := super().unavailable():
            return reason
        import torch

        return None if torch.cuda.is_available() else "PyTorch finds no CUDA GPU"

    def settings(self):
        import torch

        return torch.device("cuda")
