"""Copies: as they are, in row order, or in another dtype."""

from __future__ import annotations

from typing import Any

from ... import _tensor, layouts
from ...boundary import public
from ...core import dtypes, strides
from ...core.tensor import Tensor
from ...devices import CPU, Backend, DeviceLike, backend_for, quiet
from ...devices import device as Device
from ...devices.transfers import values_on
from ...observer import Cause
from .. import checks
from ..unported.apply import as_result
from ..unported.history import is_tracked, record
from ..unported.node import Node
from .factories import allocate_pinned

__all__ = ["clone"]


class CloneBackward0(Node):
    input_names = ("input",)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad


class ToCopyBackward0(Node):
    """The gradient goes back to the input's device. The engine converts it to the input's dtype."""

    input_names = ("input",)
    source: Backend

    def grad_input(self, grad: Tensor) -> Tensor:
        return moved(grad, self.source, "backward")


def _copy(
    node: Node,
    input: Tensor,
    dtype: dtypes.dtype,
    backend: Backend,
    memory_format: layouts.memory_format | None,
    cause: Cause = "to",
    non_blocking: bool = False,
) -> Tensor:
    is_row_major = input._metadata.strides == strides.row_major(input._metadata.shape) and memory_format is None
    layout = None if is_row_major else layouts.for_copy(input._geometry, memory_format)
    if is_row_major and input._backend is not backend:  # what arrives is a copy already
        result = as_result(values_on(backend, input, cause, non_blocking), dtype, backend)
    else:
        result = _tensor.allocate(input._array.shape, dtype, backend, layout)
        quiet().run(result._array.__setitem__, ..., values_on(backend, input, cause, non_blocking))
    if dtype.is_floating_point and is_tracked(input):
        record(node, (input,), result)
    return result


def moved(input: Tensor, backend: Backend, cause: Cause) -> Tensor:
    """`to`, for a move that the learner did not spell out."""
    if input._backend is backend:
        return input
    return _copy(ToCopyBackward0(input._backend), input, input.dtype, backend, None, cause)


def beside(tensor: Tensor, other: Tensor) -> Tensor:
    """A 0-d tensor on the CPU is as good as a number: it goes to a GPU along with the instruction, in no transfer."""
    if tensor._backend is not CPU or other._backend is CPU or tensor.ndim:
        return tensor
    result = other.new_full((), tensor.item(), dtype=tensor.dtype)
    if is_tracked(tensor):
        record(ToCopyBackward0(CPU), (tensor,), result)
    return result


@public
def clone(input: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy in new memory that stays in the graph. It keeps the order of the strides, so it may not be contiguous.

    >>> zeros(2, 3).t().clone().stride()
    (1, 3)
    """
    return _copy(CloneBackward0(), input, input.dtype, input._backend, memory_format)


@public
def contiguous(self: Tensor, *, memory_format: layouts.memory_format = layouts.contiguous_format) -> Tensor:
    """This very tensor if its elements already lie row by row, and otherwise a copy in which they do.

    >>> zeros(2, 3).t().contiguous().stride()
    (2, 1)
    """
    if self.is_contiguous(memory_format=memory_format):
        return self
    if memory_format is not layouts.contiguous_format:
        raise RuntimeError("preserve memory format is unsupported by the contiguous operator")
    return clone(self, memory_format=memory_format)


@public
def to(
    self: Tensor,
    *targets: Any,
    device: DeviceLike = None,
    dtype: dtypes.dtype | type | None = None,
    non_blocking: bool = False,
    copy: bool = False,
    memory_format: layouts.memory_format | None = None,
) -> Tensor:
    """A copy in another dtype, on another device, or like another tensor. If nothing would change, this very tensor.

    >>> tensor([1.9, -1.9]).to(int64)
    tensor([ 1, -1])
    """
    flags = [each for each in targets if isinstance(each, bool)]  # non_blocking, then copy
    for target in targets:
        if isinstance(target, Tensor) and device is None and dtype is None:
            device, dtype = target.device, target.dtype
        elif isinstance(target, dtypes.dtype | type) and dtype is None:
            dtype = target
        elif isinstance(target, str | int | Device) and not isinstance(target, bool) and device is None:
            device = target
        elif target is not None and not (isinstance(target, bool) and len(flags) <= 2):
            raise TypeError(
                f"to() received an invalid combination of arguments: it takes one device and one dtype, not {target!r}"
            )
    dtype, backend = dtypes.parse(dtype, self.dtype), backend_for(device, self._backend)
    must_copy = (
        copy
        or flags[1:] == [True]
        or (memory_format is not None and memory_format not in (layouts.preserve_format, layouts.contiguous_format))
    )
    if dtype is self.dtype and backend is self._backend and not must_copy:
        return self
    return _copy(
        ToCopyBackward0(self._backend), self, dtype, backend, memory_format, "to", non_blocking or flags[:1] == [True]
    )


@public
def type_as(self: Tensor, other: Tensor) -> Tensor:
    """A copy with the dtype and device of `other`, or this very tensor if it has them already.

    >>> tensor([1, 2]).type_as(zeros(1))
    tensor([1., 2.])
    """
    return to(self, checks.tensor(other))


@public
def cpu(self: Tensor, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy in the CPU's memory, or this very tensor if it is there already.

    >>> zeros(1).cpu().device
    device(type='cpu')
    """
    return to(self, "cpu", memory_format=memory_format)


@public
def cuda(self: Tensor, device: DeviceLike = None, non_blocking: bool = False) -> Tensor:
    """A copy in a GPU's memory. It raises where there is no GPU, so ask first.

    >>> x = zeros(1).cuda() if cuda.is_available() else zeros(1)
    """
    if device is not None and Device(device).type != "cuda":
        raise RuntimeError(f"Invalid device, must be cuda device, not {device}")
    return to(self, "cuda" if device is None else device, non_blocking=non_blocking)


@public
def pin_memory(self: Tensor) -> Tensor:
    """A copy in page-locked memory, from which a GPU reads faster. It raises where there is no GPU, so ask first.

    >>> x = zeros(1).pin_memory() if cuda.is_available() else zeros(1)
    """
    if self._backend is not CPU:
        raise RuntimeError(f"cannot pin '{self.type()}' only dense CPU tensors can be pinned")
    if self.is_pinned():
        return self
    pinned = allocate_pinned(self._array.shape, self.dtype, layouts.for_copy(self._geometry))
    pinned._array[...] = self._array
    if is_tracked(self):
        record(CloneBackward0(), (self,), pinned)
    return pinned


@public
def to_bool(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as bool, or this very tensor if it is that already.

    >>> tensor([0, 2]).bool()
    tensor([False,  True])
    """
    return to(self, dtype=dtypes.bool_, memory_format=memory_format)


@public
def to_uint8(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as uint8, or this very tensor if it is that already.

    >>> tensor([1, 300]).byte()
    tensor([ 1, 44], dtype=torch.uint8)
    """
    return to(self, dtype=dtypes.uint8, memory_format=memory_format)


@public
def to_int8(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as int8, or this very tensor if it is that already.

    >>> tensor([1, 200]).char()
    tensor([  1, -56], dtype=torch.int8)
    """
    return to(self, dtype=dtypes.int8, memory_format=memory_format)


@public
def to_int16(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as int16, or this very tensor if it is that already.

    >>> tensor([1, 2]).short()
    tensor([1, 2], dtype=torch.int16)
    """
    return to(self, dtype=dtypes.int16, memory_format=memory_format)


@public
def to_int32(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as int32, or this very tensor if it is that already.

    >>> tensor([1.9, -1.9]).int()
    tensor([ 1, -1], dtype=torch.int32)
    """
    return to(self, dtype=dtypes.int32, memory_format=memory_format)


@public
def to_int64(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as int64, or this very tensor if it is that already.

    >>> tensor([1.9, -1.9]).long()
    tensor([ 1, -1])
    """
    return to(self, dtype=dtypes.int64, memory_format=memory_format)


@public
def to_float16(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as float16, or this very tensor if it is that already.

    >>> tensor([0.1, 1e5]).half()
    tensor([0.1000,    inf], dtype=torch.float16)
    """
    return to(self, dtype=dtypes.float16, memory_format=memory_format)


@public
def to_bfloat16(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as bfloat16, or this very tensor if it is that already.

    >>> tensor([0.1, 257.0]).bfloat16()
    tensor([1.0010e-01, 2.5600e+02], dtype=torch.bfloat16)
    """
    return to(self, dtype=dtypes.bfloat16, memory_format=memory_format)


@public
def to_float32(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as float32, or this very tensor if it is that already.

    >>> tensor([1, 2]).float()
    tensor([1., 2.])
    """
    return to(self, dtype=dtypes.float32, memory_format=memory_format)


@public
def to_float64(self: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """A copy as float64, or this very tensor if it is that already.

    >>> tensor([1, 2]).double()
    tensor([1., 2.], dtype=torch.float64)
    """
    return to(self, dtype=dtypes.float64, memory_format=memory_format)
