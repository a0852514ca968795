"""One storage as plain data: its locations, and which of them each tensor or array reads."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from .autograd_state import node_of, version_of
from .footprints import Array, Footprint, Index, footprint, is_tensor
from .values import Sample, decode, read_bytes, short_text

MOST_LOCATIONS = 48
MOST_LOCATIONS_OF_A_BIG_STORAGE = 20


@dataclass(frozen=True)
class Reader:
    """A named tensor or array, as it reads its storage. Positions and strides count locations."""

    name: str
    is_numpy: bool
    dtype: str
    values: Sample
    strides: tuple[int, ...]
    byte_strides: tuple[int, ...]
    first_location: int
    locations_per_element: int
    storage_offset: int | None  # Differs from first_location when from_numpy was given only a part of an array.
    version: int | None
    history: str | None  # The name of its grad_fn, "leaf", or None when it does not require grad.
    alias_of: str | None  # An earlier name for the very same object.

    def locations_of(self, index: Index) -> range:
        start = self.first_location + sum(i * stride for i, stride in zip(index, self.strides, strict=True))
        return range(start, start + self.locations_per_element)

    def drawn_locations(self) -> set[int]:
        return {location for cell in self.values.cells() for location in self.locations_of(cell.index)}


@dataclass(frozen=True)
class Location:
    position: int
    text: str
    readers: tuple[str, ...]


@dataclass(frozen=True)
class StorageFacts:
    """One buffer. A location is an element, or a byte when the readers do not agree where elements begin and end."""

    label: str
    device: str
    dtype: str | None  # None when the locations are bytes.
    nbytes: int
    length: int
    locations: tuple[Location | None, ...]  # None stands for locations left out.
    readers: tuple[Reader, ...]
    apart: tuple[tuple[str, str], ...]  # The pairs of readers that have no element in common.
    readers_of: Mapping[int, tuple[str, ...]]  # For every location that is drawn, here or in a reader's grid.


def describe_storage(label: str, arrays: Mapping[str, Array], values: Mapping[str, Sample]) -> StorageFacts:
    """The facts of the one buffer that all these objects read, given the values that are drawn of each."""
    places = {name: footprint(array) for name, array in arrays.items()}
    start = min(place.storage.start for place in places.values())
    nbytes = max(place.storage.stop for place in places.values()) - start
    first_name, first = next(iter(places.items()))
    has_elements = all(_keeps_to_locations(place, start, first.itemsize) for place in places.values())
    location_size = first.itemsize if has_elements else 1
    readers = tuple(_describe_reader(name, arrays, values[name], start, location_size) for name in arrays)

    def addresses(position: int) -> range:
        return range(start + position * location_size, start + (position + 1) * location_size)

    def text(position: int) -> str:
        address = addresses(position).start
        holder = next(name for name, place in places.items() if address in place.storage)
        raw = read_bytes(arrays[holder], places[holder], address, location_size)
        return short_text(decode(raw, arrays[first_name], first)) if has_elements else raw.hex()

    drawn = {reader.name: reader.drawn_locations() for reader in readers}
    partly_drawn = {reader.name for reader in readers if not reader.values.is_whole}
    positions = _locations_to_show(nbytes // location_size, list(drawn.values()))
    readers_of = {
        position: tuple(
            name
            for name, place in places.items()
            if position in drawn[name] or (name in partly_drawn and place.reads(addresses(position)))
        )
        for position in sorted(set(positions).union(*drawn.values()))
    }
    occupied = [name for name in places if drawn[name]]
    return StorageFacts(
        label=label,
        device=first.device,
        dtype=first.dtype if has_elements else None,
        nbytes=nbytes,
        length=nbytes // location_size,
        locations=tuple(None if at is None else Location(at, text(at), readers_of[at]) for at in _with_gaps(positions)),
        readers=readers,
        apart=tuple((a, b) for a, b in combinations(occupied, 2) if not places[a].overlaps(places[b])),
        readers_of=readers_of,
    )


def _keeps_to_locations(place: Footprint, start: int, location_size: int) -> bool:
    """Whether each element fills exactly one location of this size."""
    distances = (place.address - start, place.storage.start - start, *place.byte_strides)
    return place.itemsize == location_size and math.gcd(*distances) % location_size == 0


def _describe_reader(name: str, arrays: Mapping[str, Array], values: Sample, start: int, location_size: int) -> Reader:
    array = arrays[name]
    place, tensor = footprint(array), is_tensor(array)
    first_name = next(other for other in arrays if arrays[other] is array)
    return Reader(
        name=name,
        is_numpy=not tensor,
        dtype=place.dtype,
        values=values,
        strides=tuple(stride // location_size for stride in place.byte_strides),
        byte_strides=place.byte_strides,
        first_location=(place.address - start) // location_size,
        locations_per_element=place.itemsize // location_size,
        storage_offset=array.storage_offset() if tensor else None,
        version=version_of(array) if tensor else None,
        history=_history(array) if tensor else None,
        alias_of=None if first_name == name else first_name,
    )


def _history(tensor: Array) -> str | None:
    if not tensor.requires_grad:
        return None
    node = node_of(tensor)
    return "leaf" if node is None else type(node).__name__


def _locations_to_show(length: int, drawn: Sequence[set[int]]) -> list[int]:
    """Every location of a small storage. Of a big one, its ends and the first locations that each reader draws."""
    if length <= MOST_LOCATIONS:
        return list(range(length))
    in_turns = sorted((turn, location) for locations in drawn for turn, location in enumerate(sorted(locations)))
    wanted = dict.fromkeys([0, length - 1, *(location for _, location in in_turns)])
    return sorted(list(wanted)[:MOST_LOCATIONS_OF_A_BIG_STORAGE])


def _with_gaps(positions: Sequence[int]) -> Iterator[int | None]:
    for i, position in enumerate(positions):
        if i and position > positions[i - 1] + 1:
            yield None
        yield position
