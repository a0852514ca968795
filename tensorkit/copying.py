"""`copy` and `pickle`. A deep copy keeps tensors that shared a storage together; pickle gives each its own."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from . import devices
from .boundary import public
from .core import dtypes
from .core.metadata import describe
from .core.storage import UntypedStorage
from .core.strides import Geometry
from .core.tensor import Tensor, on_storage
from .overrides.dispatch import overrides
from .overrides.subclasses import become


def own_attributes(tensor: Tensor) -> dict[str, Any]:
    """Those that the learner has set, such as `x.name = "bias"`."""
    return {name: value for name, value in vars(tensor).items() if name not in Tensor.__annotations__}


def state_of(tensor: Tensor) -> Any:
    """What a file keeps besides the values. A subclass may choose that, with `__getstate__`."""
    return own_attributes(tensor) if type(tensor).__getstate__ is object.__getstate__ else tensor.__getstate__()


def in_class_of(original: Tensor, result: Tensor) -> Tensor:
    """What tensorkit's own code computes is a plain tensor. This gives it back the learner's subclass."""
    return become(result, type(original)) if overrides(type(original)) and type(result) is Tensor else result


def blank_storage(nbytes: int, backend: devices.Backend) -> UntypedStorage:
    return UntypedStorage(backend.empty(describe(dtypes.uint8, (nbytes,), backend)), backend)


def shallow(self: Tensor) -> Tensor:
    twin = become(self.data, type(self))
    twin._requires_grad = self.requires_grad
    vars(twin).update(own_attributes(self))
    return twin


@public
def deep(self: Tensor, memo: dict[int, Any]) -> Tensor:
    if not self.is_leaf:
        raise RuntimeError(
            "Only Tensors created explicitly by the user (graph leaves) support the deepcopy protocol\n"
            "This one has a history, which cannot be copied. For its values, use detach().clone()."
        )
    storage = self.untyped_storage()
    if id(storage) not in memo:
        storage._backend.check_room(storage.nbytes())
        memo[id(storage)] = UntypedStorage(storage._bytes.copy(), storage._backend)
    twin = memo[id(self)] = become(on_storage(memo[id(storage)], self.dtype, self._geometry), type(self))
    twin._requires_grad, twin._grad = self.requires_grad, copy.deepcopy(self._grad, memo)
    vars(twin).update(copy.deepcopy(own_attributes(self), memo))
    return twin


def pickled(self: Tensor) -> tuple[Any, ...]:
    storage = self.untyped_storage()
    memory: bytes | int = storage.nbytes()  # On the meta device, that is all there is to keep.
    if self._backend is not devices.META:
        devices.CPU.check_room(storage.nbytes())
        memory = self._backend.to_host(storage._bytes, "save", self).tobytes()
    arguments = memory, self.dtype._name, tuple(self._geometry), str(self.device), self.requires_grad
    return unpickle, arguments if type(self) is Tensor else (*arguments, type(self)), state_of(self)


def unpickle(
    memory: bytes | int,
    dtype: str,
    geometry: tuple[Any, ...],
    device: str,
    requires_grad: bool,
    cls: type[Tensor] = Tensor,
) -> Tensor:
    """Pickles name this function, so its place and its arguments must stay as they are."""
    backend = devices.backend_for(device)
    if isinstance(memory, int):
        storage = blank_storage(memory, backend)
    else:
        backend.check_room(len(memory))
        storage = UntypedStorage(backend.from_host(np.frombuffer(memory, np.uint8), "load").copy(), backend)
    return become(on_storage(storage, dtypes.named(dtype), Geometry(*geometry)).requires_grad_(requires_grad), cls)
