"""The facts of a memory picture: which storages some named objects read, and which locations of them.

The facts are numbers and text. They hold no tensor, so they stay as they were when the tensors move on.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase

from ..inspect.footprints import Array, by_storage, is_tensor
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
    sharing_left_out: tuple[str, ...] = ()  # Those of them that share a storage with some other object.


def describe_memory(objects: Mapping[str, Array]) -> MemoryFacts:
    """Read the facts from live tensors and arrays, of which at most MOST_OBJECTS are described."""
    sharing = [name for group in by_storage(objects) if len(group) > 1 for name in group]
    names = _chosen(objects, sharing)
    groups = by_storage({name: objects[name] for name in names})
    values = {name: sample(objects[name], name, MOST_CELLS // len(names)) for name in names}
    storages = tuple(
        describe_storage(label, {name: objects[name] for name in group}, values)
        for label, group in zip(ascii_uppercase, groups, strict=False)
    )
    links = find_links({name: objects[name] for name in names if is_tensor(objects[name])})
    left_out = tuple(name for name in objects if name not in names)
    return MemoryFacts(names, storages, links, left_out, tuple(name for name in sharing if name not in names))


def _chosen(objects: Mapping[str, Array], sharing: list[str]) -> tuple[str, ...]:
    """When not all fit, those that share memory come first, since they are what the picture is about."""
    if len(objects) <= MOST_OBJECTS:
        return tuple(objects)
    wanted = list(dict.fromkeys([*sharing, *objects]))[:MOST_OBJECTS]
    return tuple(name for name in objects if name in wanted)
