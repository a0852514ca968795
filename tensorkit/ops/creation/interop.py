"""Sharing memory with NumPy, and with any library that speaks DLPack."""

from __future__ import annotations

import builtins
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...boundary import public
from ...core import dtypes
from ...core.grad_mode import state
from ...core.graph import requires_grad
from ...core.storage import UntypedStorage
from ...core.strides import Geometry
from ...core.tensor import Tensor, on_storage
from ...data_types.parsing import dtype_of_numpy
from ...devices import CPU, Backend, DeviceLike, backend_for, foreign, registry
from ...devices.transfers import values_on
from ...errors.lines import warn
from ...hints import Array, Shape

__all__ = ["from_dlpack", "from_numpy"]

_DLPACK_CPU, _DLPACK_CUDA = 1, 2


def around(array: Array, backend: Backend = CPU) -> Tensor:
    """A tensor on an array's own memory. Its storage runs from the array's first element to its last."""
    dtype, geometry = _describe_array(array.dtype, array.shape, array.strides)
    storage = UntypedStorage(backend.memory_under(backend.xp.asarray(array)), backend)
    storage._shared_outside, storage._read_only = True, backend is CPU and not array.flags.writeable
    return on_storage(storage, dtype, geometry)


@functools.lru_cache(maxsize=1024)
def _describe_array(numpy_dtype: np.dtype[Any], shape: Shape, byte_strides: Shape) -> tuple[dtypes.dtype, Geometry]:
    dtype = dtype_of_numpy(numpy_dtype)
    if any(step < 0 for step in byte_strides):
        raise ValueError(
            "At least one stride in the given numpy array is negative\n"
            f"Its strides are {byte_strides}, as after [::-1], and a tensor's never are. Use array.copy()."
        )
    if any(step % dtype.itemsize for step in byte_strides):
        raise ValueError("given numpy array strides not a multiple of the element byte size. Use array.copy().")
    if not numpy_dtype.isnative:
        raise ValueError(
            "given numpy array has byte order different from the native byte order. Convert it with astype()."
        )
    return dtype, Geometry(shape, tuple(step // dtype.itemsize for step in byte_strides))


@public
def from_numpy(ndarray: NDArray[Any]) -> Tensor:
    """A view of an array's memory: a write to either shows in both.

    >>> array = np.zeros(2, dtype="float32")
    >>> shared = from_numpy(array)
    >>> array[0] = 5
    >>> shared
    tensor([5., 0.])
    """
    if not isinstance(ndarray, np.ndarray):
        found = "a GPU array" if foreign.is_gpu_array(ndarray) else type(ndarray).__name__
        raise TypeError(f"expected np.ndarray (got {found})\nFor other data, use tensor(...).")
    result = around(ndarray)
    if not ndarray.flags.writeable:
        warn("The given NumPy array is not writable. The tensor shares its memory, so it cannot be written to either.")
    return result


@public
def numpy(self: Tensor, *, force: bool = False) -> NDArray[Any]:
    """A NumPy view of the tensor's memory: a write to either shows in both. `force=True` detaches and leaves the GPU.

    >>> x = zeros(2)
    >>> x.numpy()[0] = 5
    >>> x
    tensor([5., 0.])
    """
    metadata = self._metadata
    if metadata.backend is not CPU and not force:
        raise TypeError(
            f"can't convert {self.device} device type tensor to numpy. "
            "Use Tensor.cpu() to copy the tensor to host memory first.\n"
            + ("A meta tensor has no values." if self.is_meta else "NumPy and matplotlib cannot see the GPU's memory.")
        )
    if requires_grad(self) and state.grad_enabled and not force:
        raise RuntimeError(
            "Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() instead.\n"
            "Autograd cannot follow what NumPy does, so you have to leave the graph on purpose. "
            "Plotting needs this too."
        )
    if metadata.dtype is dtypes.bfloat16:
        raise TypeError(
            "Got unsupported ScalarType BFloat16\nNumPy has no such dtype. Convert it first, with .float()."
        )
    if metadata.backend is not CPU:
        return CPU.to_host(values_on(CPU, self, "numpy"))
    self._get_storage()._shared_outside = True
    return CPU.to_host(self._array).view()


@public
def to_array(self: Tensor, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
    array = numpy(self)
    if copy or (dtype is not None and dtype != array.dtype):
        CPU.check_room(array.size * np.dtype(dtype or array.dtype).itemsize)
    return np.array(array, dtype, copy=copy)


def wrap_array(self: Tensor, array: NDArray[Any], context: object = None, return_scalar: bool = False) -> Tensor:
    """NumPy calls this on the result of a ufunc, so that `np.exp(x)` is a tensor. PyTorch turns bools to uint8 here."""
    return around(array.astype("uint8") if array.dtype == bool else array)


@public
def to_dlpack(self: Tensor, **options: Any) -> Any:
    if self.requires_grad:
        raise BufferError("Can't export tensors that require gradient, use tensor.detach()")
    if self.dtype is dtypes.bfloat16:
        raise BufferError("tensorkit does not offer bfloat16 through DLPack. Convert it first, with .float().")
    if self.is_meta:
        raise BufferError("Cannot pack tensors on meta\nA meta tensor has no memory to share.")
    if self._backend.is_simulated:
        raise BufferError("The simulated GPU has no memory that another library could share. Use .cpu() first.")
    return self._array.__dlpack__(**options)


def dlpack_device(self: Tensor) -> Any:
    if self.is_meta:
        raise ValueError("Unknown device type meta for Dlpack\nA meta tensor has no memory to share.")
    return (_DLPACK_CPU if self._backend is CPU else _DLPACK_CUDA), 0


@public
def from_dlpack(ext_tensor: Any, *, device: DeviceLike = None, copy: bool | None = None) -> Tensor:
    """A view of the memory of any object that supports DLPack, such as an array or a tensor of PyTorch's.

    >>> from_dlpack(np.arange(3, dtype=np.int64))
    tensor([0, 1, 2])
    """
    if not hasattr(ext_tensor, "__dlpack__"):
        raise TypeError(f"from_dlpack() needs an object with a __dlpack__ method, not {type(ext_tensor).__name__}")
    if ext_tensor.__dlpack_device__()[0] == _DLPACK_CUDA:
        shared = around(registry.gpu().from_dlpack(ext_tensor), registry.gpu())
    else:
        shared = around(np.from_dlpack(ext_tensor))
    if copy is False and device is not None and backend_for(device) is not shared._backend:
        raise ValueError(f"from_dlpack() cannot move the data from {shared.device} to {device} with copy=False")
    return shared.to(device=device, copy=bool(copy))


@public
def apply_(self: Tensor, callable: Callable[[Any], Any]) -> Tensor:
    """Replace each element with what a Python function makes of it, in place. It is slow, and has no gradient.

    >>> tensor([1, 2]).apply_(lambda each: each * 10)
    tensor([10, 20])
    """
    if self.requires_grad:
        raise RuntimeError("Can't call apply_() on Variable that requires grad. Use var.detach().apply_() instead.")
    if not builtins.callable(callable):
        raise TypeError(f"apply_() takes a function, not {type(callable).__name__}")
    if not self.is_cpu:
        raise TypeError("apply_ is only implemented on CPU tensors")
    values = [callable(each) for each in self.flatten().tolist()]
    self.data.copy_(self.new_tensor(values).view(self.shape))
    return self
