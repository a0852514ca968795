"""The facts of a memory picture, put into words: labels, sentences, and the whole picture as plain text."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass

from ..inspect.footprints import Groups, Index
from ..inspect.storages import Reader, StorageFacts
from ..inspect.values import values_text
from ..wording import counted, listed, subscripted
from .facts import MemoryFacts


@dataclass(frozen=True)
class Detail:
    """Which ideas the words may use, so that a lesson can hold back those that it has not taught yet."""

    strides: bool = True
    versions: bool = True


class Narrator:
    """Says what one storage's cells and locations have to do with each other."""

    def __init__(self, storage: StorageFacts, detail: Detail) -> None:
        self.storage, self.detail = storage, detail
        self.unit = "location" if storage.dtype else "byte"
        self.drawn_by = {reader.name: reader.drawn_locations() for reader in storage.readers}
        self.drawn_on: defaultdict[int, list[tuple[str, Index]]] = defaultdict(list)
        for reader in storage.readers:
            for cell in reader.values.cells():
                for location in reader.locations_of(cell.index):
                    self.drawn_on[location].append((reader.name, cell.index))

    def about_element(self, reader: Reader, index: Index) -> str:
        locations, others = reader.locations_of(index), self.sharers(reader, index)
        if len(locations) > 1:
            place = f"bytes {locations[0]} to {locations[-1]}"
        elif self.detail.strides and index:
            steps = (f"{i}×{s}" if s >= 0 else f"{i}×({s})" for i, s in zip(index, reader.strides, strict=True))
            place = f"{self.unit} {reader.first_location} + {' + '.join(steps)} = {locations[0]}"
        else:
            place = f"{self.unit} {locations[0]}"
        where = f"{subscripted(reader.name, index)} is {place} of storage {self.storage.label}."
        if not others:
            return f"{where} Nothing else drawn here reads it."
        several = len(others) > 1
        if self.storage.dtype:
            also = f"So {'are' if several else 'is'} {listed(others)}"
        else:
            also = f"It overlaps {listed(others)}"
        return f"{where} {also}: a write to one shows in {'all' if several else 'both'}."

    def about_location(self, position: int) -> str:
        readers = self._elements_on(range(position, position + 1))
        start = f"{self.unit.capitalize()} {position} of storage {self.storage.label}"
        if readers:
            return f"{start} is read by {listed(readers)}."
        return f"{start} is read by nothing here, but it stays in memory for as long as the storage does."

    def sharers(self, reader: Reader, index: Index, without: Container[str] = ()) -> list[str]:
        """The other elements that lie on the same memory as this one, except those of the names in `without`."""
        itself = subscripted(reader.name, index)
        return [element for element in self._elements_on(reader.locations_of(index), without) if element != itself]

    def _elements_on(self, locations: range, without: Container[str] = ()) -> list[str]:
        elements = (element for location in locations for element in self.drawn_on.get(location, ()))
        drawn = dict.fromkeys(subscripted(name, index) for name, index in elements if name not in without)
        names = dict.fromkeys(
            name for location in locations for name in self.storage.readers_of[location] if name not in without
        )
        unseen = [name for name in names if self.drawn_by[name].isdisjoint(locations)]
        return [*drawn, *(f"an element of {name} that is not drawn" for name in unseen)]


def reader_labels(reader: Reader, storage: StorageFacts, detail: Detail) -> list[str]:
    """The lines under an object's grid."""
    lines = ["NumPy array"] if reader.is_numpy else []
    if reader.alias_of:
        lines.append(f"same object as {reader.alias_of}")
    lines.append(f"shape {reader.values.shape}")
    if any(other.dtype != storage.dtype for other in storage.readers):
        lines.append(reader.dtype)
    if detail.strides:
        lines += _layout_labels(reader)
    if detail.versions and reader.version is not None:
        lines.append(f"version {reader.version}")
    if reader.history:
        lines.append("requires grad" if reader.history == "leaf" else f"grad_fn {reader.history}")
    return lines


def _layout_labels(reader: Reader) -> Iterator[str]:
    width = reader.locations_per_element
    if all(stride % width == 0 for stride in reader.strides):
        yield f"stride {tuple(stride // width for stride in reader.strides)}"
        if reader.is_numpy or width > 1:
            yield f"= {reader.byte_strides} bytes"
    else:
        yield f"stride {reader.byte_strides} bytes"
    if reader.storage_offset is None:
        yield f"offset {reader.first_location}{' bytes' if width > 1 else ''}"
    else:
        yield f"offset {reader.storage_offset}"
        if reader.storage_offset != reader.first_location:
            yield f"starts at {'byte' if width > 1 else 'location'} {reader.first_location}"


def storage_labels(storage: StorageFacts) -> list[str]:
    contents = storage.dtype or "raw bytes in hexadecimal"
    return [f"Storage {storage.label}", storage.device, contents, counted(storage.nbytes, "byte")]


def link_rows(facts: MemoryFacts, detail: Detail) -> dict[str, Groups]:
    """The three ties, if they have anything to add to what the storages show."""
    links = facts.links
    rows = {"memory": links.memory, "version counter": links.counter, "graph": links.graph}
    any_tie = any(len(group) > 1 for groups in rows.values() for group in groups)
    any_graph = any(reader.history for storage in facts.storages for reader in storage.readers)
    if not detail.versions or not (links.counter != links.memory or (any_tie and any_graph)):
        return {}
    # A NumPy array has no counter and no graph, but it does share memory.
    return rows | {"memory": tuple(tuple(reader.name for reader in storage.readers) for storage in facts.storages)}


def summary(facts: MemoryFacts, detail: Detail) -> str:
    """What the picture shows, and what it leaves out."""
    if not facts.names:
        return "There are no tensors or arrays to show yet."
    sentences = [sentence for storage in facts.storages for sentence in _sharing(storage)]
    alone = [storage.readers[0].name for storage in facts.storages if len(storage.readers) == 1]
    if alone:
        own = "each have their own storage" if len(alone) > 1 else "has its own storage"
        sentences.append(f"{listed(alone, most=12)} {own}.")
    if link_rows(facts, detail):
        sentences += facts.links.doubts.values()
    omissions = [omission for storage in facts.storages for omission in _omissions(storage)]
    if omissions:
        sentences.append(f"Only {listed(omissions, most=5)} are drawn.")
    if facts.left_out:
        sentences += [f"There is no room for {listed(facts.left_out)}.", _about_the_rest(facts)]
    return " ".join(sentences)


def _about_the_rest(facts: MemoryFacts) -> str:
    if sharing := facts.sharing_left_out:
        return f"Of those, {listed(sharing, 3)} {'shares' if len(sharing) == 1 else 'share'} a storage with another."
    return "Each of those has its own storage." if len(facts.left_out) > 1 else "It has its own storage."


def _sharing(storage: StorageFacts) -> Iterator[str]:
    if len(storage.readers) > 1:
        yield f"{listed([reader.name for reader in storage.readers], most=12)} share storage {storage.label}."
    if len(storage.apart) == 1:
        yield f"But {listed(storage.apart[0])} have no element in common."
    elif storage.apart:
        yield f"These pairs have no element in common: {listed([f'({a}, {b})' for a, b in storage.apart], most=4)}."
    for reader in storage.readers:
        if len(reader.drawn_locations()) < reader.values.drawn:
            yield f"The dashed cells of {reader.name} take no memory: they read a location again."


def _omissions(storage: StorageFacts) -> Iterator[str]:
    for reader in storage.readers:
        if not reader.values.is_whole:
            yield f"{reader.values.drawn} of the {math.prod(reader.values.shape):,} elements of {reader.name}"
    if None in storage.locations:
        drawn = sum(1 for location in storage.locations if location)
        yield f"{drawn} of the {storage.length:,} locations of storage {storage.label}"


def plain_text(facts: MemoryFacts, detail: Detail) -> str:
    """The picture for nbval and for terminals. It holds no address, so it is the same on every run."""
    lines = []
    for storage in facts.storages:
        locations = (location.text if location else "..." for location in storage.locations)
        lines.append(f"{', '.join(storage_labels(storage))}: [{', '.join(locations)}]")
        for reader in storage.readers:
            labels = ", ".join(reader_labels(reader, storage, detail)).replace(", =", " =")
            lines.append(f"  {reader.name} = {values_text(reader.values)}: {labels}")
    for tie, groups in link_rows(facts, detail).items():
        lines.append(f"Same {tie}: {' | '.join(', '.join(group) for group in groups)}")
    return "\n".join([*lines, summary(facts, detail)])
