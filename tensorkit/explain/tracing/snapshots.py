"""What the variables hold between two lines: which names lead to which objects, and those to which memory.

Ids and addresses get reused, so objects and buffers are given numbers of their own. They are held only weakly.
"""

import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ..inspect.autograd_state import version_of, with_gradients
from ..inspect.footprints import Array, Footprint, is_array, is_tensor
from ..inspect.naming import is_module, named_attributes
from ..inspect.values import UNREADABLE, require_readable
from .checksums import Checker, Checksums

MOST_NAMES = 64
MOST_MEMBERS = 12  # Of one list, dict or object.
MOST_VISITS = 400
MOST_DEPTH = 3
MOST_LAYERS_DEEP = 8

OWNED = "'s "  # In a name such as "the cell's x", which is how a function's steps speak of a caller's variable.


@dataclass(frozen=True)
class Sighting:
    """An object at one moment. Numbers count up, so the newer object or buffer has the higher one."""

    number: int
    buffer: int
    place: Footprint
    version: int | None


@dataclass(frozen=True)
class Snapshot:
    names: Mapping[str, Sighting]
    contents: Mapping[tuple[int, range], Checksums]  # By buffer, and the part of it that is some object's storage.
    newest: int  # Whatever has a higher number was first seen later.
    is_complete: bool

    def names_on(self, buffer: int) -> list[str]:
        return [name for name, seen in self.names.items() if seen.buffer == buffer]

    def name_of(self, number: int) -> str | None:
        return next((name for name, seen in self.names.items() if seen.number == number), None)


@dataclass
class _Known:
    number: int
    reference: "weakref.ref[Any] | None"
    place: Footprint

    @property
    def is_alive(self) -> bool:
        return self.reference is None or self.reference() is not None


class Numbering:
    """Gives each object and each buffer its number, which is the same in the cell and in every call.

    With `weakly=False` it holds no reference at all, and trusts an id from one snapshot to the next.
    """

    def __init__(self, weakly: bool = True) -> None:
        self.weakly = weakly
        self.checker = Checker()
        self.numbers = count()
        self._objects: dict[int, _Known] = {}
        self._owners: dict[int, _Known] = {}

    def see(self, value: object) -> Sighting | None:
        """None for anything but a tensor or an array whose numbers can be read."""
        if not is_array(value):
            return None
        try:
            place = require_readable(value)
        except UNREADABLE:
            return None
        known = self._objects.get(id(value))
        if known is None or not known.is_alive:
            known = self._objects[id(value)] = self._remember(value, next(self.numbers), place)
        version = version_of(value) if is_tensor(value) else None
        return Sighting(known.number, self._buffer_number(_owner(value), place), place, version)

    def forget_all_but(self, sightings: Collection[Sighting]) -> None:
        self._objects = _still_named(self._objects, {seen.number for seen in sightings})
        self._owners = _still_named(self._owners, {seen.buffer for seen in sightings})

    def forget_newer_objects(self, newest: int, but: Collection[Sighting]) -> None:
        """Inside a call, where what has no name may have one in a caller. A buffer keeps its number while it lives."""
        older = {each.number for each in self._objects.values() if each.number < newest}
        self._objects = _still_named(self._objects, older | {seen.number for seen in but})
        self._owners = {key: each for key, each in self._owners.items() if each.is_alive}

    def _remember(self, value: object, number: int, place: Footprint) -> _Known:
        return _Known(number, weakref.ref(value) if self.weakly else None, place)

    def _buffer_number(self, owner: object, place: Footprint) -> int:
        known = self._owners.get(id(owner))
        if known is None or not known.is_alive:  # One buffer has two owners when two libraries share it.
            shared = (each for each in self._owners.values() if each.place.is_in_one_buffer_with(place))
            number = next((each.number for each in shared if each.is_alive), None)
            known = self._remember(owner, next(self.numbers) if number is None else number, place)
            self._owners[id(owner)] = known
        known.place = place
        return known.number


class Watcher:
    """Takes snapshots of `scope`, the `mentioned` names first. Each makes it forget whatever has no name."""

    def __init__(self, scope: Mapping[str, Any], mentioned: Sequence[str], numbering: Numbering) -> None:
        self._scope, self.mentioned, self.numbering = scope, dict.fromkeys(mentioned), numbering
        self.see = numbering.see
        self.latest = Snapshot({}, {}, 0, is_complete=True)
        self._leftovers: set[tuple[str, int]] = set()

    @property
    def scope(self) -> Mapping[str, Any]:
        return self._scope

    def snapshot(self) -> tuple[Snapshot, dict[str, Array]]:
        """The snapshot, and the live objects behind its names, which the caller must not keep."""
        found = dict(islice(self._named_arrays(self.scope), MOST_NAMES + 1))
        arrays = with_gradients(dict(islice(found.items(), MOST_NAMES)))
        names = self._sightings(arrays)
        storages = {(seen.buffer, seen.place.storage): name for name, seen in names.items()}
        checksums = self.numbering.checker.checksums
        contents = {key: checksums(arrays[name], names[name].place) for key, name in storages.items()}
        names = {name: seen for name, seen in names.items() if (name, seen.number) not in self._leftovers}
        self.latest = Snapshot(names, contents, next(self.numbering.numbers), len(found) <= MOST_NAMES)
        return self.latest, arrays

    def first_snapshot(self, overwritten: Collection[str]) -> tuple[Snapshot, dict[str, Array]]:
        """Leave out, from now on, the old values of these variables, unless some other name shares their memory.

        They are what an earlier run left behind, and a cell should tell the same story each time that it is run.
        """
        snapshot, arrays = self.snapshot()
        in_use = {seen.buffer for name, seen in snapshot.names.items() if root_of(name) not in overwritten}
        self._leftovers = {(name, seen.number) for name, seen in snapshot.names.items() if seen.buffer not in in_use}
        names = {name: seen for name, seen in snapshot.names.items() if seen.buffer in in_use}
        self.latest = replace(snapshot, names=names)
        return self.latest, arrays

    def _sightings(self, arrays: dict[str, Array]) -> dict[str, Sighting]:
        names = {name: seen for name, array in arrays.items() if (seen := self.see(array))}
        self.numbering.forget_all_but(names.values())
        return names

    def _named_arrays(self, scope: Mapping[str, Any]) -> Iterator[tuple[str, Array]]:
        """Variables, then what is inside them. Other names that begin with an underscore are IPython's own."""
        others = [name for name in scope if isinstance(name, str) and name[:1] != "_" and name != "Out"]
        visits = MOST_VISITS
        for names in (self.mentioned, [name for name in others if name not in self.mentioned]):
            level = [(name, scope[name]) for name in names if name in scope]
            for _ in range(MOST_DEPTH + 1):
                yield from ((name, value) for name, value in level if _is_array(value))
                level = list(islice((member for name, value in level for member in _members(name, value)), visits))
                visits -= len(level)


def root_of(name: str) -> str:
    """The variable that a name such as `model.layers[0].weight` begins with."""
    return name.partition(".")[0].partition("[")[0]


def is_a_callers(name: str) -> bool:
    return OWNED in name.partition("[")[0]


def _still_named(known: Mapping[int, _Known], named: set[int]) -> dict[int, _Known]:
    return {key: each for key, each in known.items() if each.number in named and each.is_alive}


def _is_array(value: object) -> bool:
    """A quick first test, since a notebook has many variables and each is looked at after each line."""
    return hasattr(type(value), "__array__") and is_array(value)


def _members(name: str, value: Any) -> Iterator[tuple[str, object]]:
    """What a list, tuple, dict, module or plain object holds. None of the object's own code is run."""
    kind = type(value)
    members: Iterator[tuple[str, object]]
    if issubclass(kind, list | tuple):
        items = list.__iter__(value) if issubclass(kind, list) else tuple.__iter__(value)
        members = ((f"{name}[{i}]", item) for i, item in enumerate(items))
    elif issubclass(kind, dict):
        members = ((f"{name}[{key!r}]", item) for key, item in dict.items(value) if type(key) in (str, int))
    elif issubclass(kind, type | ModuleType | FunctionType) or _is_array(value):
        return iter(())
    elif is_module(value):
        return islice(_within_layers(name, value, MOST_LAYERS_DEEP), MOST_NAMES + 1)
    else:
        members = _stored_in(name, value)
    return (member for member in islice(members, MOST_MEMBERS) if type(member[1]) not in (str, int, float, bool))


def _within_layers(name: str, module: object, depth: int) -> Iterator[tuple[str, object]]:
    """However deeply a model's layers are nested, its parameters count as its own members."""
    for path, item in _stored_in(name, module):
        if is_module(item):
            yield from _within_layers(path, item, depth - 1) if depth else ()
        elif _is_array(item) or type(item) in (list, dict):
            yield path, item


def _stored_in(name: str, holder: object) -> Iterator[tuple[str, object]]:
    """Its public attributes, and the tensors among its private ones."""
    yield from named_attributes(name, holder)
    try:
        stored = object.__getattribute__(holder, "__dict__")
    except AttributeError:
        return
    yield from ((f"{name}.{key}", item) for key, item in stored.items() if str(key)[:1] == "_" and _is_array(item))


def _owner(array: Array) -> object:
    """The object that lives exactly as long as the memory does."""
    owner = link = array
    while link is not None:
        if is_tensor(link):
            owner = link.untyped_storage()
            link = getattr(owner, "_bytes", None)  # tensorkit keeps its bytes in an array, which may outlive it.
        else:
            owner = link if isinstance(link, np.ndarray) else owner
            link = getattr(link, "base", None)
    return owner
