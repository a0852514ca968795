"""A tensor is a way of reading a storage. This file says what it holds, and tensorkit/methods.py what it can do."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, cast

from ..devices import Backend
from ..hints import Array
from ..observer import Listener, listeners, tell
from . import grad_mode
from .dtypes import dtype
from .grad_mode import state
from .metadata import Metadata, describe
from .storage import UntypedStorage, VersionCounter
from .strides import Geometry

if TYPE_CHECKING:
    from ..declarations import Edge, TensorHooks, TensorMethods
else:
    TensorMethods = object

blank = object.__new__  # `Tensor(...)` itself is PyTorch's old constructor.


class _ArrayOnFirstUse:
    """A view makes its array only if something reads its values. Setting the attribute hides this descriptor."""

    def __get__(self, tensor: Any, owner: type) -> Any:
        if tensor is None:
            return self
        storage = tensor._storage
        storage._readers[id(tensor)] = weakref.ref(tensor)
        tensor._array = array = storage._backend.window(storage._bytes, tensor._metadata, tensor._offset)
        return array


class _CounterOnFirstUse:
    """Most tensors are never saved, viewed or written to, and need no counter. `cached_property` would be slower."""

    def __get__(self, tensor: Any, owner: type) -> Any:
        if tensor is None:
            return self
        tensor._counter = counter = VersionCounter()
        return counter


class Tensor(TensorMethods):
    """A grid of numbers of one dtype. Make one with `tensor(data)`, `zeros(shape)` and the like.

    Calling the class is the old way to make a new tensor: `Tensor(2, 3)` is uninitialized, and a list is copied.

    >>> Tensor([2, 3])
    tensor([2., 3.])
    """

    __module__ = "tensorkit"

    # Memory. A fresh result starts with an array and no storage, and a view the other way round.
    _metadata: Metadata
    _array: Array = _ArrayOnFirstUse()  # The device's array over exactly this tensor's elements.
    _storage: UntypedStorage | None = None
    _offset: int = 0
    _counter: VersionCounter = cast(VersionCounter, _CounterOnFirstUse())

    # Autograd
    _requires_grad: bool | None = False  # None on a view, which requires grad whenever its base does.
    _grad: Tensor | None = None
    _edge: Edge | None = None  # It leads to the grad_fn.
    _leaf_edge: weakref.ref[Edge] | None = None  # It leads to a leaf's AccumulateGrad, while some graph holds that.
    _hooks: TensorHooks | None = None  # A leaf's. Other tensors keep theirs on their grad_fn.
    _alias_of: tuple[int, int] | None = None  # On a result that its own node saved: the original's id and index.

    # Views
    _base: Tensor | Any = None  # The tensor that this one is a view of, which is never itself a view.
    _creation_mode: str = ""  # Such as "no_grad": why this view's history cannot be rebuilt after a write.
    _edge_version: int = 0  # The version at which `_edge` was right.
    _rebuild_history: ClassVar[Callable[[Tensor], None]]  # It needs an operation, so views.py supplies it.

    def _get_storage(self) -> UntypedStorage:
        if (storage := self._storage) is None:
            backend = self._metadata.backend
            storage = self._storage = UntypedStorage(backend.memory_under(self._array), backend)
            storage._readers[id(self)] = weakref.ref(self)
        return storage

    @property
    def _backend(self) -> Backend:
        return self._metadata.backend

    @property
    def _geometry(self) -> Geometry:
        return Geometry(self._metadata.shape, self._metadata.strides, self._offset)

    def _alias(self, metadata: Metadata, offset: int) -> Tensor:
        """Another tensor on this one's storage and version counter, with no history."""
        alias, storage = blank(Tensor), self._storage
        alias._metadata, alias._offset, alias._counter = metadata, offset, self._counter
        alias._storage = self._get_storage() if storage is None else storage
        return alias

    def _point_at(self, storage: UntypedStorage, metadata: Metadata, offset: int) -> None:
        self._storage, self._metadata, self._offset = storage, metadata, offset
        vars(self).pop("_array", None)


def wrap(array: Array, metadata: Metadata) -> Tensor:
    """A tensor that takes over a fresh array, which `metadata` describes."""
    tensor = blank(Tensor)
    tensor._array, tensor._metadata = array, metadata
    if grad_mode.inference_was_used and state.inference:
        tensor._counter.is_inference = True
    if listeners:
        tell(Listener.made, tensor)
    return tensor


def on_storage(storage: UntypedStorage, dtype: dtype, geometry: Geometry) -> Tensor:
    """A tensor on existing memory, with a version counter of its own."""
    tensor = blank(Tensor)
    tensor._storage, tensor._offset = storage, geometry.offset
    tensor._metadata = describe(dtype, geometry.shape, storage._backend, geometry.strides)
    tensor._counter.is_inference = state.inference
    if listeners:
        tell(Listener.made, tensor)
    return tensor
