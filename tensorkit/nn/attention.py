"""Choosing how `scaled_dot_product_attention` is computed."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator

from ..namespaces import attribute_hooks
from .functional.attention import allowed_kernels

__all__ = ["SDPBackend", "sdpa_kernel"]


class SDPBackend(enum.Enum):
    """`MATH` is attention step by step. The others are fused kernels, of which a CPU has only `FLASH_ATTENTION`.

    >>> nn.attention.SDPBackend.MATH.name
    'MATH'
    """

    MATH = 0
    FLASH_ATTENTION = 1
    EFFICIENT_ATTENTION = 2
    CUDNN_ATTENTION = 3


@contextlib.contextmanager
def sdpa_kernel(backends: SDPBackend | list[SDPBackend], set_priority: bool = False) -> Iterator[None]:
    """Allow only these ways within a block. `set_priority` only ranks the kernels of a GPU in PyTorch.

    >>> x = ones(1, 1, 2, 2, requires_grad=True)
    >>> with nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
    ...     F.scaled_dot_product_attention(x, x, x).grad_fn.name()
    'UnsafeViewBackward0'
    """
    listed = backends if isinstance(backends, list) else [backends]
    if not all(isinstance(each, SDPBackend) for each in listed):
        raise AssertionError(f"Backend must be an instance of SDPBackend or a list of them, not {backends!r}")
    token = allowed_kernels.set(frozenset(each.name for each in listed))
    try:
        yield
    finally:
        allowed_kernels.reset(token)


__getattr__, __dir__ = attribute_hooks(globals())
