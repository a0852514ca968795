"""Asking a tensor how it reads its storage."""

from __future__ import annotations

from typing import Any, overload

from ... import devices, layouts, shapes
from ...boundary import public
from ...core import dtypes
from ...core.storage import UntypedStorage
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Shape
from ...storage import TypedStorage


def shape(self: Tensor) -> shapes.Size:
    """The length of each axis.

    >>> zeros(2, 3).shape
    torch.Size([2, 3])
    """
    return self._metadata.size


def dtype(self: Tensor) -> dtypes.dtype:
    """The type of the elements.

    >>> tensor([1, 2]).dtype
    torch.int64
    """
    return self._metadata.dtype


def device(self: Tensor) -> devices.device:
    """Where the storage is.

    >>> zeros(1).device
    device(type='cpu')
    """
    return self._metadata.backend.device


def untyped_storage(self: Tensor) -> UntypedStorage:
    """The whole block of bytes that this tensor reads. Views share it.

    >>> zeros(10)[:2].untyped_storage().nbytes()
    40
    """
    return self._get_storage()


@overload
def size(self: Tensor, dim: None = None) -> shapes.Size: ...
@overload
def size(self: Tensor, dim: int) -> int: ...
@public
def size(self: Tensor, dim: int | None = None) -> Any:
    """The shape, or the length of one axis.

    >>> zeros(2, 3).size(-1)
    3
    """
    metadata = self._metadata
    return metadata.size if dim is None else _along(metadata.shape, dim)


@overload
def stride(self: Tensor, dim: None = None) -> Shape: ...
@overload
def stride(self: Tensor, dim: int) -> int: ...
@public
def stride(self: Tensor, dim: int | None = None) -> Any:
    """How many elements of the storage one step along each axis, or along `dim`, passes.

    >>> zeros(2, 3).stride()
    (3, 1)
    """
    return self._metadata.strides if dim is None else _along(self._metadata.strides, dim)


def _along(values: Shape, dim: int) -> int:
    if type(dim) is int and -len(values) <= dim < len(values):
        return values[dim]
    if not values:
        raise IndexError(f"Dimension specified as {dim} but tensor has no dimensions")
    return values[shapes.wrap_dim(dim, len(values))]


def storage_offset(self: Tensor) -> int:
    """Where in the storage the first element is.

    >>> zeros(2, 3)[1].storage_offset()
    3
    """
    return self._offset


def dim(self: Tensor) -> int:
    """The number of axes.

    >>> zeros(2, 3).dim(), tensor(7).ndim
    (2, 0)
    """
    return self._metadata.ndim


def is_contiguous(self: Tensor, memory_format: layouts.memory_format = layouts.contiguous_format) -> bool:
    """Whether reading row by row (or in the order of `memory_format`) walks straight through memory.

    >>> zeros(2, 3).t().is_contiguous()
    False
    """
    if memory_format is layouts.contiguous_format:
        return self._metadata.is_contiguous
    return layouts.has_format(self._metadata, memory_format)


def storage(self: Tensor) -> TypedStorage:
    """The whole storage, read as elements of this dtype. It shares their memory.

    >>> arange(4)[2:].storage().tolist()
    [0, 1, 2, 3]
    """
    warn("TypedStorage is deprecated. Use untyped_storage() for the bytes.", once=True)
    return TypedStorage(self.untyped_storage(), self.dtype)


def data_ptr(self: Tensor) -> int:
    """The address of the first element.

    >>> x = zeros(3)
    >>> x[1:].data_ptr() - x.data_ptr()
    4
    """
    return self._backend.address(self._array)


def element_size(self: Tensor) -> int:
    """The bytes in one element.

    >>> zeros(3).element_size()
    4
    """
    return self._metadata.dtype.itemsize


def is_pinned(self: Tensor, device: devices.DeviceLike = None) -> bool:
    """Whether the storage is page-locked for a GPU.

    >>> zeros(1).is_pinned()
    False
    """
    is_for_gpu = device is None or devices.device(device).type == "cuda"
    return is_for_gpu and self._storage is not None and self._storage._pinned


def is_inference(self: Tensor) -> bool:
    """Whether this tensor was made under `inference_mode`.

    >>> zeros(1).is_inference()
    False
    """
    return self._counter.is_inference


def nbytes(self: Tensor) -> int:
    """The bytes that the elements would fill if they were copied.

    >>> zeros(3).nbytes
    12
    """
    return self._metadata.nbytes


def layout(self: Tensor) -> layouts.layout:
    """How elements are found in memory.

    >>> zeros(1).layout
    torch.strided
    """
    return layouts.strided


def is_cuda(self: Tensor) -> bool:
    """Whether the storage is on a GPU.

    >>> zeros(1).is_cuda
    False
    """
    return self._metadata.backend.device.type == "cuda"


def is_cpu(self: Tensor) -> bool:
    """Whether the storage is in main memory.

    >>> ones(1).is_cpu
    True
    """
    return self._metadata.backend is devices.CPU


def is_meta(self: Tensor) -> bool:
    """Whether this tensor is on the meta device, where it has a shape and no values.

    >>> ones(1).is_meta
    False
    """
    return self._metadata.backend.device.type == "meta"


def is_of_other_kind(self: Tensor) -> bool:
    """Always False: no tensor here is sparse, quantized, nested or on another accelerator. Libraries ask.

    >>> ones(1).is_sparse
    False
    """
    return False


def is_view(self: Tensor) -> bool:
    """Whether a view operation made this tensor, so that it has a `_base`.

    >>> ones(2)[0]._is_view(), ones(2).detach()._is_view()
    (True, False)
    """
    return self._base is not None


def get_device(self: Tensor) -> int:
    """The number of the GPU that holds the storage, or -1 for the CPU.

    >>> zeros(1).get_device()
    -1
    """
    return -1 if self.device.index is None else self.device.index
