"""Where an object's elements lie in memory.

Sharing is a matter of addresses, not of who made what from whom, so one rule serves every library.
"""

import math
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from ...devices.cpu import too_large_a_view
from ..wording import kind_of

# A tensorkit tensor, a PyTorch tensor or a NumPy array. They have no common type to name.
Array: TypeAlias = Any

Index: TypeAlias = tuple[int, ...]
Groups: TypeAlias = tuple[tuple[str, ...], ...]  # Of names.

SIMULATED = " (simulated)"


@dataclass(frozen=True)
class Footprint:
    """The bytes that an object reads: element `index` starts at `address + sum(index * byte_strides)`."""

    device: str  # As pictures name it: see `device_name`.
    dtype: str
    itemsize: int
    shape: tuple[int, ...]
    byte_strides: tuple[int, ...]
    address: int
    storage: range  # The addresses of the whole buffer, which may hold much more than this object reads.

    def address_of(self, index: Index) -> int:
        return self.address + sum(i * stride for i, stride in zip(index, self.byte_strides, strict=True))

    def overlaps(self, other: "Footprint") -> bool:
        """Whether the two have a byte in common."""
        return self.device == other.device and np.shares_memory(self.outline(), other.outline())

    def is_in_one_buffer_with(self, other: "Footprint") -> bool:
        """Whether the storages meet. They need not be equal: `from_numpy(a[2:])` has a part of the buffer of `a`."""
        start, stop = max(self.storage.start, other.storage.start), min(self.storage.stop, other.storage.stop)
        return self.device == other.device and start < stop

    def reads(self, addresses: range) -> bool:
        """Whether any element lies on these consecutive bytes."""
        return self.overlaps(Footprint(self.device, "bytes", len(addresses), (), (), addresses.start, addresses))

    def reaches_outside(self) -> bool:
        """Whether some element lies outside the storage, as one of NumPy's `as_strided` may."""
        reaches = [(size - 1) * stride for size, stride in zip(self.shape, self.byte_strides, strict=True)]
        first = self.address + sum(min(reach, 0) for reach in reaches)
        last = self.address + sum(max(reach, 0) for reach in reaches) + self.itemsize - 1
        return 0 not in self.shape and not (first in self.storage and last in self.storage)

    def outline(self, owner: object = None) -> Array:
        """An array of raw bytes with these addresses, which keeps `owner` alive. On a GPU it must never be read."""
        if (nbytes := math.prod(self.shape) * self.itemsize) > sys.maxsize:
            raise too_large_a_view(self.shape, nbytes)
        interface = {
            "version": 3,
            "data": (self.address or 1, True),  # An empty tensor may have address 0, which NumPy refuses.
            "typestr": f"|V{self.itemsize}",
            "shape": self.shape,
            "strides": self.byte_strides,
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def shares_memory(a: Array, b: Array) -> bool:
    """Whether two tensors or NumPy arrays have an element in common, so that a write to one can show in the other.

    Lying in one storage is not enough:

    >>> import tensorkit
    >>> x = tensorkit.arange(6)
    >>> shares_memory(x, x[::2]), shares_memory(x[::2], x[1::2]), shares_memory(x, x.clone())
    (True, False, False)
    """
    return footprint(a, "the first argument").overlaps(footprint(b, "the second argument"))


def by_storage(arrays: Mapping[str, Array]) -> Groups:
    """Gather the names whose storages meet, keeping their order. In order of address, those are neighbors."""
    places = {name: footprint(array, name) for name, array in arrays.items()}
    leaders = {name: id(array) for name, array in arrays.items()}  # An object with no memory is a group of its own.
    device, end, leader = "", 0, 0
    for name, place in sorted(places.items(), key=lambda pair: (pair[1].device, pair[1].storage.start)):
        if place.storage:
            if place.device != device or place.storage.start >= end:
                device, end, leader = place.device, 0, leaders[name]
            leaders[name], end = leader, max(end, place.storage.stop)
    groups: dict[int, list[str]] = {}
    for name, leader in leaders.items():
        groups.setdefault(leader, []).append(name)
    return tuple(map(tuple, groups.values()))


def is_tensor(value: object) -> bool:
    # A library that was never imported cannot have made the value.
    classes = (getattr(sys.modules.get(library), "Tensor", None) for library in ("tensorkit", "torch"))
    return any(isinstance(cls, type) and isinstance(value, cls) for cls in classes)


def is_array(value: object) -> bool:
    """Whether this is a tensor or a NumPy array."""
    return isinstance(value, np.ndarray) or is_tensor(value)


def is_meta(value: Array) -> bool:
    return is_tensor(value) and value.device.type == "meta"


def device_name(tensor: Array) -> str:
    """Such as "cpu", "cuda:0" or "cuda:0 (simulated)", so that no picture passes a simulation off as real."""
    return str(tensor.device) + SIMULATED * getattr(getattr(tensor, "_backend", None), "is_simulated", False)


def gpu_note(*values: object) -> str:
    """A line for a picture that does not otherwise name devices. It is empty if all is on the CPU."""
    return note_on(device_name(value) for value in values if is_tensor(value))


def note_on(devices: Iterable[str]) -> str:
    if "meta" in (found := set(devices)):
        return "On the meta device, where tensors have shapes but no values"
    gpus = sorted(found - {"cpu"})
    return f"On a GPU: {', '.join(gpus)}" if gpus else ""


def footprint(array: Array, name: str = "the value") -> Footprint:
    """Locate `array` in memory. `name` is what an error will call it."""
    if isinstance(array, np.ndarray):
        storage = _buffer_behind(array)
        return Footprint("cpu", array.dtype.name, array.itemsize, array.shape, array.strides, _address(array), storage)
    if not is_tensor(array):
        raise TypeError(f"Expected a tensor or a NumPy array, but {name} is {kind_of(array)}.")
    is_nested = hasattr(type(array), "is_nested") and array.is_nested
    if not str(array.layout).endswith(".strided") or is_nested:
        raise TypeError(f"Expected an ordinary dense tensor, but {name} is sparse or nested.")
    if is_meta(array):
        raise TypeError(
            f"Expected an ordinary dense tensor, but {name} is on the meta device: it has the shape "
            f"{tuple(array.shape)}, but no memory and no values to show. Use a small tensor on the CPU instead."
        )
    itemsize, storage = array.element_size(), _storage_of(array)
    return Footprint(
        device=device_name(array),
        dtype=str(array.dtype).rpartition(".")[2],
        itemsize=itemsize,
        shape=tuple(array.shape),
        byte_strides=tuple(stride * itemsize for stride in array.stride()),
        address=storage.start + array.storage_offset() * itemsize,
        storage=storage,
    )


def _address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def _storage_of(tensor: Array) -> range:
    storage = tensor.untyped_storage()
    return range(storage.data_ptr(), storage.data_ptr() + storage.nbytes())


def _buffer_behind(array: Array) -> range:
    """NumPy has no storage object. Its nearest kin is the last array or tensor along the chain of `.base`."""
    owner, link = array, array.base
    while link is not None:
        if is_tensor(link):
            return _storage_of(link)
        if isinstance(link, np.ndarray):
            owner = link
        link = getattr(link, "base", None)
    if owner.size == 0:
        return range(_address(owner), _address(owner))
    return range(*np.lib.array_utils.byte_bounds(owner))
