"""The facts of a memory picture: which storages some named objects read, and which slots of them.

The facts are numbers and text. They hold no tensor, so they stay as they were when the tensors move on.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase

from ..inspect.footprints import Array, by_storage, footprint, is_tensor
from ..inspect.storages import StorageFacts, describe_storage
from ..inspect.values import sample
from .links import Links, find_links

MOST_OBJECTS = 12
MOST_CELLS = 1200  # In all the grids together.


@dataclass(frozen=True)
class MemoryFacts:
    names: tuple[str, ...]
    storages: tuple[StorageFacts, ...]
    links: Links
    left_out: tuple[str, ...]


def describe_memory(objects: Mapping[str, Array]) -> MemoryFacts:
    """Read the facts from live tensors and arrays, of which the first MOST_OBJECTS are described."""
    for name, array in objects.items():
        footprint(array, name)  # A wrong argument is refused even if there is no room to draw it.
    names = tuple(objects)[:MOST_OBJECTS]
    groups = by_storage({name: objects[name] for name in names})
    values = {name: sample(objects[name], name, MOST_CELLS // len(names)) for name in names}
    storages = tuple(
        describe_storage(label, {name: objects[name] for name in group}, values)
        for label, group in zip(ascii_uppercase, groups, strict=False)
    )
    links = find_links({name: objects[name] for name in names if is_tensor(objects[name])})
    return MemoryFacts(names, storages, links, left_out=tuple(objects)[MOST_OBJECTS:])
