"""The facts of one step's picture: names, the objects that they lead to, and the storages that those read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Literal

from ..inspect.footprints import Array
from ..inspect.storages import Reader, StorageFacts, describe_storage
from ..inspect.values import glimpse
from .snapshots import Sighting, Snapshot, root_of

MOST_OBJECTS = 8


@dataclass(frozen=True)
class Thing:
    """One object. A "temporary" goes by its code, and one that is "left" by the names that it had a step ago."""

    number: int
    names: tuple[str, ...]
    role: Literal["named", "temporary", "left"]
    reader: Reader


@dataclass(frozen=True)
class Shelf:
    """A storage, with the objects that read it."""

    buffer: int
    storage: StorageFacts
    things: tuple[Thing, ...]
    status: str  # "new", "written", "thrown away", "no name reads it" or nothing.


@dataclass(frozen=True)
class Scene:
    shelves: tuple[Shelf, ...] = ()
    left_out: tuple[str, ...] = ()


class Labels:
    """A storage keeps its letter from one step to the next, and inside every call."""

    def __init__(self) -> None:
        self._letters: dict[int, str] = {}

    def letter(self, buffer: int) -> str:
        lap, letter = divmod(len(self._letters), len(ascii_uppercase))
        return self._letters.setdefault(buffer, f"{ascii_uppercase[letter]}{lap + 1 if lap else ''}")

    def storage(self, buffer: int) -> str:
        return f"storage {self.letter(buffer)}"


class SceneMaker:
    """Makes the scene of each step of the cell, or of one call."""

    def __init__(self, mentioned: Collection[str], labels: Labels) -> None:
        self._mentioned, self.labels = mentioned, labels
        self._involved: dict[int, int] = {}  # For each buffer, the number of the last scene in which it had a part.
        self._count = 0
        self._last = Scene()

    def make(
        self,
        snapshot: Snapshot,
        arrays: Mapping[str, Array],
        temporaries: Mapping[str, tuple[Sighting, Array]],
        statuses: Mapping[int, str],
        used: Collection[int],
    ) -> Scene:
        """`statuses` says what the step did to some buffers, and `used` holds the others that it touched."""
        self._count += 1
        self._involved.update(dict.fromkeys([*used, *statuses], self._count))
        seen = {**snapshot.names, **{text: sighting for text, (sighting, _) in temporaries.items()}}
        live = {**arrays, **{text: array for text, (_, array) in temporaries.items()}}
        names: dict[int, list[str]] = {}
        for name in self._worth_showing(seen):
            names.setdefault(seen[name].number, []).append(name)

        def urgency(group: list[str]) -> tuple[bool, int, bool]:
            buffer = seen[group[0]].buffer
            return group[0] not in temporaries, -self._involved.get(buffer, 0), buffer not in statuses

        ranked = sorted(names.values(), key=urgency)
        by_buffer: dict[int, list[list[str]]] = {}
        for group in sorted(ranked[:MOST_OBJECTS], key=lambda group: seen[group[0]].number):
            by_buffer.setdefault(seen[group[0]].buffer, []).append(group)

        shelves = {}
        for buffer, groups in sorted(by_buffer.items()):
            readers = {group[0]: live[group[0]] for group in groups}
            values = {name: glimpse(array) for name, array in readers.items()}
            storage = describe_storage(self.labels.letter(buffer), readers, values)
            things = tuple(
                Thing(
                    seen[reader.name].number, tuple(group), "temporary" if group[0] in temporaries else "named", reader
                )
                for group, reader in zip(groups, storage.readers, strict=True)
            )
            shelves[buffer] = Shelf(buffer, storage, things, statuses.get(buffer, ""))
        self._add_what_was_left(shelves, seen, statuses)
        left_out = tuple(name for group in ranked[MOST_OBJECTS:] for name in group)
        self._last = Scene(tuple(shelves[buffer] for buffer in sorted(shelves)), left_out)
        return self._last

    def _worth_showing(self, seen: Mapping[str, Sighting]) -> list[str]:
        """The names in the source, and every other name for memory that the source has to do with."""
        mentioned = {each.buffer for name, each in seen.items() if root_of(name) in self._mentioned}
        return [name for name, each in seen.items() if each.buffer in mentioned or each.buffer in self._involved]

    def _add_what_was_left(
        self, shelves: dict[int, Shelf], seen: Mapping[str, Sighting], statuses: Mapping[int, str]
    ) -> None:
        """Show, for one more step, an object that has just lost its last name."""
        numbers, buffers = {each.number for each in seen.values()}, {each.buffer for each in seen.values()}
        for old in self._last.shelves:
            lost = [thing for thing in old.things if thing.role == "named" and thing.number not in numbers]
            left = tuple(replace(thing, role="left") for thing in lost)
            if not left or "written" in statuses.values():  # After a write, its values may be out of date.
                continue
            if shelf := shelves.get(old.buffer):
                if (shelf.storage.nbytes, shelf.storage.dtype) == (old.storage.nbytes, old.storage.dtype):
                    things = sorted((*shelf.things, *left), key=lambda thing: thing.number)
                    shelves[old.buffer] = replace(shelf, things=tuple(things))
            elif old.buffer not in buffers:
                shelves[old.buffer] = replace(old, things=left, status="no name reads it")
