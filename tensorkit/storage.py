"""A storage is one flat block of bytes. It knows nothing of shapes, and any number of tensors may read it."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import devices, dtypes
from .hints import Array, Number
from .observer import Cause
from .strides import Geometry

if TYPE_CHECKING:
    from ._tensor import Tensor


class _Elements:
    """Reads a storage as one long row of some dtype."""

    dtype: dtypes.dtype

    def untyped(self) -> UntypedStorage:
        raise NotImplementedError

    @property
    def device(self) -> devices.device:
        return self.untyped()._backend.device

    def data_ptr(self) -> int:
        """The address of the first byte. Two tensors have one storage when this is equal."""
        return self.untyped()._backend.address(self.untyped()._bytes)

    def nbytes(self) -> int:
        return len(self.untyped()._bytes)

    def element_size(self) -> int:
        return self.dtype.itemsize

    def size(self) -> int:
        return self.nbytes() // self.element_size()

    def tolist(self) -> list[Number]:
        return self._values("tolist")

    def _values(self, cause: Cause) -> list[Number]:
        return list(self.untyped()._backend.to_host(self._row(), cause).tolist())

    def _row(self) -> Array:
        return self.untyped().window(self.dtype, Geometry((self.size(),), (1,)))

    def _checked(self, index: int) -> int:
        if not -self.size() <= index < self.size():
            raise IndexError(f"index {index} out of range for storage of size {self.size()}")
        return index

    def __getitem__(self, index: int) -> Any:
        return self.untyped()._backend.xp.read(self._row()[self._checked(index)], "item")

    def __setitem__(self, index: int, value: Number) -> None:
        self.untyped()._backend.xp.fill(self._row()[self._checked(index), ...], dtypes.fitted(value, self.dtype))

    def __len__(self) -> int:
        return self.size()

    def __iter__(self) -> Iterator[Number]:
        return iter(self.tolist())

    def __repr__(self) -> str:
        dtype = "" if self is self.untyped() else f"dtype={self.dtype}, "
        title = f"[torch.storage.{type(self).__name__}({dtype}device={self.device}) of size {self.size()}]"
        return " " + "\n ".join(map(str, self._values("print"))) + "\n" + title


class UntypedStorage(_Elements):
    """The bytes under a tensor, from `Tensor.untyped_storage()`. They are freed when their last user goes.

    >>> tensor([1, 2], dtype=int16).untyped_storage().tolist()
    [1, 0, 2, 0]
    """

    dtype = dtypes.uint8
    _shared_outside = False  # once NumPy can see the bytes, they have to stay where they are
    _read_only = _pinned = False

    def __init__(self, memory: Array, backend: devices.Backend) -> None:
        self._bytes = memory
        self._backend = backend
        self._readers: list[weakref.ref[Tensor]] = []
        self._sweep_at = 32

    def untyped(self) -> UntypedStorage:
        return self

    def resizable(self) -> bool:
        return not self._shared_outside

    def window(self, dtype: dtypes.dtype, geometry: Geometry) -> Array:
        """The device's array over the elements that `geometry` picks. Nothing is copied."""
        return self._backend.window(self._bytes, dtype, geometry)

    def add_reader(self, tensor: Tensor) -> None:
        """Remember a tensor, without keeping it alive, in case the bytes have to move."""
        if len(self._readers) >= self._sweep_at:
            self._readers = list({id(each): each for each in self._readers if each() is not None}.values())
            self._sweep_at = 2 * len(self._readers) + 32
        self._readers.append(weakref.ref(tensor))

    def _grow(self, nbytes: int) -> None:
        """Move to a larger block, and take every reader along."""
        if self._shared_outside:
            raise RuntimeError(
                "Trying to resize storage that is not resizable\n"
                "This memory is shared with NumPy, whose array could not follow it to a larger block. Resize a clone()."
            )
        larger = self._backend.empty((nbytes,), dtypes.uint8)
        larger[: len(self._bytes)] = self._bytes
        self._bytes, self._pinned = larger, False
        for reference in self._readers:
            if (tensor := reference()) is not None and tensor._storage is self:
                tensor._array = self.window(tensor._dtype, tensor._geometry)


class TypedStorage(_Elements):
    """The same memory read as elements, from `Tensor.storage()`.

    >>> tensor([[1, 2], [3, 4]]).t().storage().tolist()
    [1, 2, 3, 4]
    """

    def __init__(self, storage: UntypedStorage, dtype: dtypes.dtype) -> None:
        self._storage = storage
        self.dtype = dtype

    def untyped(self) -> UntypedStorage:
        return self._storage
