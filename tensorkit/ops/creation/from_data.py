"""New tensors from Python's numbers and nested lists."""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np

from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import ToCopyBackward0
from ...core.graph import requires_grad
from ...core.op import apply
from ...core.tensor import Tensor, wrap
from ...devices import Backend, DeviceLike, foreign, quiet
from ...devices.naming import chosen
from ...errors.lines import warn
from . import interop
from .nested_lists import NestedLists
from .options import Empty, Options, finish, requested

__all__ = ["as_tensor", "asarray", "tensor"]


@public
def tensor(
    data: Any,
    *,
    dtype: dtypes.dtype | type | None = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A new tensor holding a copy of a number, nested lists, an array or a tensor. It has no history.

    >>> tensor([[1, 2], [3, 4]]), tensor(0.5)
    (tensor([[1, 2],
            [3, 4]]), tensor(0.5000))
    """
    if isinstance(data, Tensor):
        warn("To copy construct from a tensor, it is recommended to use x.detach().clone() rather than tensor(x).")
    device = chosen.default if device is None else device
    return copied(data, dtype=dtype, device=device, requires_grad=requires_grad, pin_memory=pin_memory)


@public
def new_tensor(
    self: Tensor,
    data: Any,
    *,
    dtype: dtypes.dtype | None = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """A new tensor holding a copy of `data`, with this one's dtype and device.

    >>> zeros(1).new_tensor([1, 2])
    tensor([1., 2.])
    """
    return tensor(
        data, dtype=dtype or self.dtype, device=self.device if device is None else device, requires_grad=requires_grad
    )


@public
def as_tensor(data: Any, dtype: dtypes.dtype | type | None = None, device: DeviceLike = None) -> Tensor:
    """A tensor that shares memory with an array or tensor where it can. Lists, and changes of dtype, need a copy.

    >>> array = np.zeros(2)
    >>> as_tensor(array)[0] = 5
    >>> array
    array([5., 0.])
    """
    device = chosen.default if device is None else device
    if isinstance(data, np.ndarray):
        data = interop.from_numpy(data)
    elif foreign.is_gpu_array(data):
        data = interop.from_dlpack(data)
    if isinstance(data, Tensor):
        return data if device is None and dtype is None else data.to(device=device, dtype=dtype)
    return copied(data, dtype=dtype, device=device)


@public
def asarray(
    obj: Any,
    *,
    dtype: dtypes.dtype | None = None,
    device: DeviceLike = None,
    copy: bool | None = None,
    requires_grad: bool | None = None,
) -> Tensor:
    """Like `as_tensor`, it shares memory where it can. But `copy=True` always copies, and `copy=False` never does.

    >>> asarray([1, 2], dtype=float32)
    tensor([1., 2.])
    """
    can_share = isinstance(obj, Tensor | np.ndarray) or foreign.is_gpu_array(obj)
    shared = as_tensor(obj, device=device if chosen.default else None) if can_share else None
    result = copied(obj, dtype=dtype, device=device) if shared is None else shared.to(device, dtype, copy=bool(copy))
    if copy is False and result is not shared:
        raise ValueError("can't alias a list, or a tensor of another dtype or device, so copy=False is impossible")
    if requires_grad is None or requires_grad == result.requires_grad:
        return result
    return result.requires_grad_() if requires_grad else result.detach()


def copied(data: Any, **options: Unpack[Options]) -> Tensor:
    if isinstance(data, Tensor):
        return _copy_of(data.detach() if requires_grad(data) else data, data._backend, options)
    if isinstance(data, np.ndarray):
        return _copy_of(interop.around(data), None, options)
    if not isinstance(data, (list, int, float)) and foreign.is_gpu_array(data):
        return copied(interop.from_dlpack(data), **options)
    # Reading lists is no operation. Like reading a file, it fills memory on the host, which a tensor takes over.
    lists = NestedLists(data)
    metadata = requested(lists.shape, lists.inferred_dtype(), **options)
    if not metadata.numel:
        return finish(apply(Empty(metadata)), options)
    array = metadata.backend.from_host(quiet().run(lists.to_array, metadata.dtype), "tensor")
    return finish(wrap(array, metadata), options)


def _copy_of(source: Tensor, default_backend: Backend | None, options: Options) -> Tensor:
    like = source._metadata.preserved
    metadata = requested(like.shape, like.dtype, default_backend, like.strides, **options)
    return finish(apply(ToCopyBackward0(metadata, "tensor"), source), options)
