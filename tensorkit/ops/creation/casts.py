"""Copies: as they are, in row order, or in another dtype."""

from __future__ import annotations

import functools
from typing import Any

from ... import layouts
from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import CloneBackward0, Full, ToCopyBackward0, moved
from ...core.graph import requires_grad
from ...core.metadata import Metadata, describe
from ...core.op import apply
from ...core.tensor import Tensor
from ...data_types.parsing import parse_dtype
from ...devices import CPU, Backend, DeviceLike, backend_for
from ...devices import device as Device
from .. import checks
from .options import pin_

__all__ = ["clone"]


def beside(tensor: Tensor, other: Tensor) -> Tensor:
    """A 0-d tensor on the CPU is as good as a number: it goes to a GPU along with the instruction, in no transfer."""
    if other._metadata.backend is CPU or tensor._backend is not CPU or tensor.ndim:
        return tensor
    if requires_grad(tensor):  # Its gradient needs a way back.
        return moved(tensor, other._backend, "detour")
    return apply(Full(other._metadata.new((), tensor.dtype)), tensor._array.item())


def _convert(
    input: Tensor,
    dtype: dtypes.dtype,
    memory_format: layouts.memory_format | None = None,
    backend: Backend | None = None,
    non_blocking: bool = False,
    copy: bool = False,
) -> Tensor:
    old = input._metadata
    backend = backend or old.backend
    keeps_format = memory_format is None or memory_format in (layouts.preserve_format, layouts.nearest_format(old))
    if dtype is old.dtype and backend is old.backend and not copy and keeps_format:
        return input
    layout = old.preserved if memory_format is None else layouts.describe_copy(old, memory_format)
    return apply(_conversion(layout, dtype, backend, non_blocking), input)


@functools.lru_cache(maxsize=4096)
def _conversion(layout: Metadata, dtype: dtypes.dtype, backend: Backend, non_blocking: bool) -> ToCopyBackward0:
    return ToCopyBackward0(describe(dtype, layout.shape, backend, layout.strides), "to", non_blocking)


@public
def clone(input: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy in new memory that stays in the graph. It keeps the order of the strides, so it may not be contiguous.

    >>> zeros(2, 3).t().clone().stride()
    (1, 3)
    """
    return apply(CloneBackward0(layouts.describe_copy(input._metadata, memory_format)), input)


@public
def contiguous(self: Tensor, *, memory_format: layouts.memory_format = layouts.contiguous_format) -> Tensor:
    """This very tensor if its elements lie row by row (or in `memory_format`), and otherwise a copy in which they do.

    >>> zeros(2, 3).t().contiguous().stride()
    (2, 1)
    """
    if memory_format is layouts.contiguous_format:
        metadata = self._metadata
        return self if metadata.is_contiguous else apply(CloneBackward0(metadata.new()), self)
    if layouts.has_format(self._metadata, memory_format):
        return self
    if memory_format is layouts.preserve_format:
        raise RuntimeError("preserve memory format is unsupported by the contiguous operator")
    return clone(self, memory_format=memory_format)


@public
def to(
    self: Tensor,
    *targets: Any,
    device: DeviceLike = None,
    dtype: dtypes.dtype | type | None = None,
    tensor: Tensor | None = None,
    non_blocking: bool = False,
    copy: bool = False,
    memory_format: layouts.memory_format | None = None,
) -> Tensor:
    """A copy in another dtype, on another device, or like another tensor. If nothing would change, this very tensor.

    >>> tensor([1.9, -1.9]).to(int64)
    tensor([ 1, -1])
    """
    flags: tuple[bool, ...] = ()  # non_blocking, then copy
    for target in targets if tensor is None else (*targets, tensor):
        if isinstance(target, (dtypes.dtype, type)) and dtype is None:
            dtype = target
        elif isinstance(target, bool) and len(flags) < 2:
            flags += (target,)
        elif isinstance(target, (str, Device, int)) and not isinstance(target, bool) and device is None:
            device = target
        elif isinstance(target, Tensor) and device is None and dtype is None:
            device, dtype = target.device, target.dtype
        elif target is not None:
            raise TypeError(
                f"to() received an invalid combination of arguments: it takes one device and one dtype, not {target!r}"
            )
    if flags:
        non_blocking, copy = non_blocking or flags[0], copy or flags[1:] == (True,)
    dtype = self._metadata.dtype if dtype is None else parse_dtype(dtype)
    backend = None if device is None else backend_for(device)
    return _convert(self, dtype, memory_format, backend, bool(non_blocking), copy)


@public
def type_as(self: Tensor, other: Tensor) -> Tensor:
    """A copy with the dtype and device of `other`, or this very tensor if it has them already.

    >>> tensor([1, 2]).type_as(zeros(1))
    tensor([1., 2.])
    """
    like = checks.tensor(other)._metadata
    return _convert(self, like.dtype, None, like.backend)


@public
def cpu(self: Tensor, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy in the CPU's memory, or this very tensor if it is there already.

    >>> zeros(1).cpu().device
    device(type='cpu')
    """
    return _convert(self, self._metadata.dtype, memory_format, CPU)


@public
def cuda(
    self: Tensor,
    device: DeviceLike = None,
    non_blocking: bool = False,
    memory_format: layouts.memory_format | None = None,
) -> Tensor:
    """A copy in a GPU's memory. It raises where there is no GPU, so ask first.

    >>> x = zeros(1).cuda() if cuda.is_available() else zeros(1)
    """
    if device is not None and Device(device).type != "cuda":
        raise RuntimeError(f"Invalid device, must be cuda device, not {device}")
    return to(self, "cuda" if device is None else device, non_blocking=non_blocking, memory_format=memory_format)


@public
def pin_memory(self: Tensor, device: DeviceLike = None) -> Tensor:
    """A copy in page-locked memory, from which a GPU reads faster. It raises where there is no GPU, so ask first.

    >>> x = zeros(1).pin_memory() if cuda.is_available() else zeros(1)
    """
    if device is not None and Device(device).type != "cuda":
        raise RuntimeError(f"pin_memory(): memory can be pinned only for the device 'cuda', not for {device}")
    if self._backend is not CPU:
        raise RuntimeError(f"cannot pin '{self.type()}' only dense CPU tensors can be pinned")
    return self if self.is_pinned() else pin_(clone(self))


@public
def to_bool(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as bool, or this very tensor if it is that already.

    >>> tensor([0, 2]).bool()
    tensor([False,  True])
    """
    return _convert(self, dtypes.bool_, memory_format)


@public
def to_uint8(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as uint8, or this very tensor if it is that already.

    >>> tensor([1, 300]).byte()
    tensor([ 1, 44], dtype=torch.uint8)
    """
    return _convert(self, dtypes.uint8, memory_format)


@public
def to_int8(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as int8, or this very tensor if it is that already.

    >>> tensor([1, 200]).char()
    tensor([  1, -56], dtype=torch.int8)
    """
    return _convert(self, dtypes.int8, memory_format)


@public
def to_int16(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as int16, or this very tensor if it is that already.

    >>> tensor([1, 2]).short()
    tensor([1, 2], dtype=torch.int16)
    """
    return _convert(self, dtypes.int16, memory_format)


@public
def to_int32(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as int32, or this very tensor if it is that already.

    >>> tensor([1.9, -1.9]).int()
    tensor([ 1, -1], dtype=torch.int32)
    """
    return _convert(self, dtypes.int32, memory_format)


@public
def to_int64(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as int64, or this very tensor if it is that already.

    >>> tensor([1.9, -1.9]).long()
    tensor([ 1, -1])
    """
    return _convert(self, dtypes.int64, memory_format)


@public
def to_float16(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as float16, or this very tensor if it is that already.

    >>> tensor([0.1, 1e5]).half()
    tensor([0.1000,    inf], dtype=torch.float16)
    """
    return _convert(self, dtypes.float16, memory_format)


@public
def to_bfloat16(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as bfloat16, or this very tensor if it is that already.

    >>> tensor([0.1, 257.0]).bfloat16()
    tensor([1.0010e-01, 2.5600e+02], dtype=torch.bfloat16)
    """
    return _convert(self, dtypes.bfloat16, memory_format)


@public
def to_float32(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as float32, or this very tensor if it is that already.

    >>> tensor([1, 2]).float()
    tensor([1., 2.])
    """
    return _convert(self, dtypes.float32, memory_format)


@public
def to_float64(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as float64, or this very tensor if it is that already.

    >>> tensor([1, 2]).double()
    tensor([1., 2.], dtype=torch.float64)
    """
    return _convert(self, dtypes.float64, memory_format)
