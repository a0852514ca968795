"""`copy` and `pickle`. A deep copy keeps tensors that shared a storage together; pickle gives each its own."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from . import devices
from .boundary import public
from .core import dtypes
from .core.storage import UntypedStorage
from .core.strides import Geometry
from .core.tensor import Tensor, on_storage


def own_attributes(tensor: Tensor) -> dict[str, Any]:
    """Those that the learner has set, such as `x.name = "bias"`."""
    return {name: value for name, value in vars(tensor).items() if name not in Tensor.__annotations__}


def shallow(self: Tensor) -> Tensor:
    twin = self.data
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
    twin = memo[id(self)] = on_storage(memo[id(storage)], self.dtype, self._geometry)
    twin._requires_grad, twin._grad = self.requires_grad, copy.deepcopy(self._grad, memo)
    vars(twin).update(copy.deepcopy(own_attributes(self), memo))
    return twin


def pickled(self: Tensor) -> tuple[Any, ...]:
    memory = self._backend.to_host(self.untyped_storage()._bytes, "save", self).tobytes()
    geometry = tuple(self._geometry)
    return unpickle, (memory, self.dtype._name, geometry, str(self.device), self.requires_grad), own_attributes(self)


def unpickle(memory: bytes, dtype: str, geometry: tuple[Any, ...], device: str, requires_grad: bool) -> Tensor:
    """Pickles name this function, so its place and its arguments must stay as they are."""
    backend = devices.backend_for(device)
    storage = UntypedStorage(backend.from_host(np.frombuffer(memory, np.uint8), "load").copy(), backend)
    return on_storage(storage, dtypes.named(dtype), Geometry(*geometry)).requires_grad_(requires_grad)
