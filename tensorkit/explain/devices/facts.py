"""The facts of a device picture: which storages lie in the host's memory, and which in a GPU's."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ... import cuda
from ...core.tensor import Tensor
from ...devices import backend_for
from ..inspect.autograd_state import with_gradients
from ..inspect.footprints import SIMULATED, Array, Footprint, by_storage, is_tensor
from ..inspect.naming import named_tensors
from ..inspect.values import is_readable, number_at, require_readable, short_text, unravel
from ..recording.transfers import TransferLog, Transfers

MOST_NAMES = 500
MOST_STORAGES = 6  # On each device.
MOST_VALUES = 6


@dataclass(frozen=True)
class Resident:
    """A storage, with the shape and the first values of the first object that reads it."""

    names: tuple[str, ...]
    nbytes: int
    dtype: str
    shape: tuple[int, ...]
    first_values: tuple[str, ...]
    is_numpy: bool
    is_pinned: bool


@dataclass(frozen=True)
class Gauge:
    """What `tensorkit.cuda` says of its GPU. It counts every tensor, with a name or without."""

    name: str
    allocated: int
    capacity: int


@dataclass(frozen=True)
class Memory:
    device: str
    residents: tuple[Resident, ...]
    left_out: tuple[str, ...]  # A name for each storage that there is no room to draw.
    nbytes: int  # Of all the storages, drawn or not.
    gauge: Gauge | None = None


@dataclass(frozen=True)
class DeviceFacts:
    host: Memory
    gpus: tuple[Memory, ...]
    transfers: tuple[Transfers, ...] | None  # None if nothing was recorded.
    has_pytorch: bool
    is_complete: bool


def arrays_in(scope: Mapping[str, object]) -> dict[str, Array]:
    """The variables that can be drawn, and the tensors inside lists, dicts and modules."""
    arrays = [(name, value) for name, value in scope.items() if type(value) is np.ndarray and name[:1] != "_"]
    tensors = named_tensors(scope, most_items=MOST_NAMES + 1)
    readable = ((name, array) for name, array in (*tensors, *arrays) if is_readable(array))
    return dict(islice(readable, MOST_NAMES + 1))


def describe_devices(objects: Mapping[str, Array], log: TransferLog | None = None) -> DeviceFacts:
    """Read the facts from live tensors and arrays, of which the first MOST_NAMES are counted."""
    arrays = with_gradients(dict(islice(objects.items(), MOST_NAMES)))
    places = {name: require_readable(array, name) for name, array in arrays.items()}
    transfers = log.by_line({id(array): name for name, array in reversed(arrays.items())}) if log else None
    mentioned = {word for each in transfers or () for word in (each._source, *re.findall(r"\w+", each.code))}
    groups, gauges = by_storage(arrays), _gauges()

    def memory(device: str) -> Memory:
        storages = [{name: places[name] for name in group} for group in groups if places[group[0]].device == device]
        drawn = _worth_drawing(storages, mentioned)
        return Memory(
            device=device,
            residents=tuple(_resident(arrays, storage) for storage in drawn),
            left_out=tuple(next(iter(storage)) for storage in storages if storage not in drawn),
            nbytes=sum(map(_size, storages)),
            gauge=gauges.get(device),
        )

    host, *gpus = map(memory, dict.fromkeys(["cpu", *gauges, *(place.device for place in places.values())]))
    has_pytorch = any(is_tensor(array) and not isinstance(array, Tensor) for array in arrays.values())
    return DeviceFacts(host, tuple(gpus), transfers, has_pytorch, is_complete=len(objects) <= MOST_NAMES)


def _gauges() -> dict[str, Gauge]:
    if not cuda.is_available():
        return {}
    gauge = Gauge(cuda.get_device_name(), cuda.memory_allocated(), cuda.get_device_properties().total_memory)
    backend = backend_for("cuda")
    return {str(backend.device) + SIMULATED * backend.is_simulated: gauge}


def _worth_drawing(
    storages: Sequence[dict[str, Footprint]], mentioned: Collection[str | None]
) -> list[dict[str, Footprint]]:
    """Those that the transfers involve and then the largest, in their own order."""
    best = sorted(storages, key=lambda each: (each.keys().isdisjoint(mentioned), -_size(each)))[:MOST_STORAGES]
    return [storage for storage in storages if storage in best]


def _size(storage: Mapping[str, Footprint]) -> int:
    spans = [place.storage for place in storage.values()]
    return max(span.stop for span in spans) - min(span.start for span in spans)


def _resident(arrays: Mapping[str, Array], storage: Mapping[str, Footprint]) -> Resident:
    name, place = next(iter(storage.items()))
    array = arrays[name]
    indices = [unravel(position, place.shape) for position in range(min(MOST_VALUES, math.prod(place.shape)))]
    return Resident(
        names=tuple(storage),
        nbytes=_size(storage),
        dtype=place.dtype,
        shape=place.shape,
        first_values=tuple(short_text(number_at(array, place, place.address_of(index))) for index in indices),
        is_numpy=not is_tensor(array),
        is_pinned=any(is_tensor(arrays[each]) and arrays[each].is_pinned() for each in storage),
    )
