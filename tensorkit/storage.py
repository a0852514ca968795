"""Reading a storage as one long row of elements."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, cast

from . import devices
from .core import dtypes
from .core.metadata import describe
from .core.storage import UntypedStorage
from .core.strides import Geometry
from .core.tensor import on_storage
from .data_types import type_info
from .devices.transfers import as_lists
from .errors import write_errors
from .hints import Array, Number
from .observer import Cause


class StorageMethods:
    """Reads a storage as one long row of some dtype."""

    dtype = dtypes.uint8

    def untyped(self) -> UntypedStorage:
        return cast(UntypedStorage, self)

    def resizable(self) -> bool:
        return not self.untyped()._shared_outside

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
        return list(as_lists(self.untyped()._backend.to_host(self._row(), cause)))

    def _row(self) -> Array:
        return on_storage(self.untyped(), self.dtype, Geometry((self.size(),), (1,)))._array

    def _checked(self, index: int) -> int:
        if not -self.size() <= index < self.size():
            raise IndexError(f"index {index} out of range for storage of size {self.size()}")
        return index

    def __getitem__(self, index: int) -> Any:
        return self.untyped()._backend.xp.read(self._row()[self._checked(index)], "item")

    def __setitem__(self, index: int, value: Number) -> None:
        self.untyped()._backend.xp.fill(self._row()[self._checked(index), ...], type_info.assigned(value, self.dtype))

    def __len__(self) -> int:
        return self.size()

    def __iter__(self) -> Iterator[Number]:
        return iter(self.tolist())

    def __repr__(self) -> str:
        dtype = "" if self is self.untyped() else f"dtype={self.dtype}, "
        title = f"[torch.storage.{type(self).__name__}({dtype}device={self.device}) of size {self.size()}]"
        if self.device.type == "meta":
            return "...\n" + title
        devices.CPU.check_room(80 * self.size())  # a string for each element
        return " " + "\n ".join(map(str, self._values("print"))) + "\n" + title


class TypedStorage(StorageMethods):
    """The same memory read as elements, from `Tensor.storage()`.

    >>> tensor([[1, 2], [3, 4]]).t().storage().tolist()
    [1, 2, 3, 4]
    """

    def __init__(self, storage: UntypedStorage, dtype: dtypes.dtype) -> None:
        self._storage = storage
        self.dtype = dtype

    def untyped(self) -> UntypedStorage:
        return self._storage


def grow(storage: UntypedStorage, nbytes: int) -> None:
    """Move to a larger block, as `resize_` may have to. The tensors follow."""
    if storage._shared_outside:
        raise write_errors.not_resizable()
    larger = storage._backend.empty(describe(dtypes.uint8, (nbytes,), storage._backend))
    larger[: len(storage._bytes)] = storage._bytes
    storage._bytes, storage._pinned = larger, False
    for reference in list(storage._readers.values()):
        if (tensor := reference()) is not None and tensor._storage is storage:
            vars(tensor).pop("_array", None)  # It makes a new one when it next needs it.
