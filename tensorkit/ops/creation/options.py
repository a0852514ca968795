"""What all functions that make a tensor share: the keywords `dtype`, `device`, `requires_grad` and the like."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

from ... import layouts, shapes
from ...core import dtypes
from ...core.metadata import Metadata, describe
from ...core.op import Op, apply
from ...core.storage import UntypedStorage
from ...core.tensor import Tensor
from ...data_types.parsing import parse_dtype
from ...devices import CPU, Backend, DeviceLike, backend_for, registry
from ...devices.naming import chosen
from ...errors import autograd_errors
from ...hints import Array, Namespace, Shape
from .. import checks
from ..out import deliver


class Options(TypedDict, total=False):
    dtype: dtypes.dtype | type | None
    device: DeviceLike
    layout: layouts.layout | None
    requires_grad: bool
    pin_memory: bool


class OptionsWithOut(Options, total=False):
    out: Tensor | None


class OptionsWithFormat(Options, total=False):
    memory_format: layouts.memory_format | None


class Factory(Op):
    """An operation that needs no input tensor, so it is told what its result is like."""

    metadata: Metadata
    is_predictable = True

    def choose_backend(self) -> Backend:
        return self.metadata.backend

    def rule(self, *args: Any, **kwargs: Any) -> Metadata:
        return self.metadata


class Empty(Factory):
    def forward(self, xp: Namespace) -> Array:
        return self.backend.empty(self.metadata)


def requested(
    shape: Shape,
    default_dtype: dtypes.dtype | None = None,
    default_backend: Backend | None = None,
    strides: Shape | None = None,
    /,
    dtype: dtypes.dtype | type | None = None,
    device: DeviceLike = None,
    layout: layouts.layout | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    out: Tensor | None = None,
) -> Metadata:
    """The metadata that the options ask for. All are checked now, so that a refusal draws no random numbers."""
    if layout is not None and layout is not layouts.strided:
        raise TypeError(f"argument 'layout' must be torch.strided, not {layout!r}")
    if out is not None:
        default_dtype, default_backend = checks.tensor(out).dtype, out._backend
    dtype = (default_dtype or dtypes.default) if dtype is None else parse_dtype(dtype)
    if device is None and chosen.default is None:  # The usual case needs no search.
        backend = default_backend or registry.default
    else:
        backend = backend_for(device, default_backend)
    metadata = _describe_checked(dtype, shape, backend, strides)
    if pin_memory and backend is not CPU:
        raise RuntimeError("Only dense CPU tensors can be pinned")
    if requires_grad is not False:
        if requires_grad is not True:
            raise TypeError(f"requires_grad must be a bool, not {type(requires_grad).__name__}")
        if not dtype.is_floating_point:
            raise autograd_errors.not_floating("Only Tensors of floating point and complex", apply(Empty(metadata)))
    return metadata


@functools.lru_cache(maxsize=4096)
def _describe_checked(dtype: dtypes.dtype, shape: Shape, backend: Backend, strides: Shape | None) -> Metadata:
    return describe(dtype, shapes.check_sizes(shape), backend, strides)


def requested_like(
    input: Tensor, /, memory_format: layouts.memory_format | None = None, **options: Unpack[Options]
) -> Metadata:
    like = input._metadata.preserved if memory_format is None else layouts.describe_copy(input._metadata, memory_format)
    return requested(like.shape, like.dtype, like.backend, like.strides, **options) if options else like


def finish(new: Tensor, options: Mapping[str, Any]) -> Tensor:
    """Carry out the options that are no part of a tensor's metadata."""
    if not options:
        return new
    if options.get("pin_memory"):
        pin_(new)
    if "out" in options:
        new = deliver(new, options["out"])
    if options.get("requires_grad"):
        new.requires_grad_()
    return new


def pin_(new: Tensor) -> Tensor:
    """Move a fresh tensor to page-locked memory."""
    if isinstance(gpu := registry.find_gpu(), str):
        raise RuntimeError(
            f"Cannot access accelerator device when none is available.\nPinned memory exists to feed a GPU. {gpu}\n"
            "tensorkit.cuda.simulate() gives you a simulated one."
        )
    CPU.check_room(new._metadata.nbytes)
    storage = UntypedStorage(gpu.pinned_bytes(new._metadata.nbytes), CPU)
    storage._bytes[...], storage._pinned = new._get_storage()._bytes, True
    new._point_at(storage, new._metadata, 0)
    return new
