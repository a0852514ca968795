"""A list of a model's tensors by storage, for when there are too many to draw their numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from string import ascii_uppercase

from ..inspect.autograd_state import grad_of, version_of
from ..inspect.footprints import Array, by_storage, footprint, is_tensor
from ..wording import counted, listed
from .text import Detail

MOST_ROWS = 22


@dataclass(frozen=True)
class Entry:
    name: str
    shape: tuple[int, ...]
    dtype: str
    strides: tuple[int, ...]
    version: int | None
    gradient: str  # Such as "requires grad" or "has .grad".
    alias_of: str | None  # An earlier name for the very same object.


@dataclass(frozen=True)
class Holding:
    """One storage, with as many of its readers as are listed."""

    label: str
    device: str
    nbytes: int
    entries: tuple[Entry, ...]
    readers: int
    do_overlap: bool  # Whether any two of the entries have an element in common.


@dataclass(frozen=True)
class Inventory:
    holdings: tuple[Holding, ...]  # The shared ones first.
    names: int
    storages: int
    shared_storages: int
    nbytes: int  # Of all the storages, each counted once.
    gradient_bytes: int  # Of those that only a `.grad` reads, which are not among the others.

    @property
    def listed_names(self) -> list[str]:
        return [entry.name for holding in self.holdings for entry in holding.entries]


def take_inventory(objects: Mapping[str, Array], gradients: Mapping[str, Array]) -> Inventory:
    """A gradient gets a row of its own only if it shares its storage."""
    everything = {**objects, **gradients}
    groups = sorted(by_storage(everything), key=lambda group: len(group) == 1)
    sizes = {group: _bytes_under([everything[name] for name in group]) for group in groups}
    gradient_bytes = sum(sizes.pop(group) for group in groups if len(group) == 1 and group[0] in gradients)
    holdings, room = [], MOST_ROWS
    for label, (group, nbytes) in zip(ascii_uppercase, sizes.items(), strict=False):
        if shown := {name: everything[name] for name in group[:room]}:
            places = [footprint(array) for array in shown.values()]
            do_overlap = any(a.overlaps(b) for a, b in combinations(places, 2))
            entries = tuple(_entry(name, shown) for name in shown)
            holdings.append(Holding(label, places[0].device, nbytes, entries, len(group), do_overlap))
            room -= len(shown)
    shared = sum(len(group) > 1 for group in sizes)
    return Inventory(tuple(holdings), sum(map(len, sizes)), len(sizes), shared, sum(sizes.values()), gradient_bytes)


def _bytes_under(arrays: Sequence[Array]) -> int:
    storages = [footprint(array).storage for array in arrays]
    return max(storage.stop for storage in storages) - min(storage.start for storage in storages)


def _entry(name: str, neighbors: Mapping[str, Array]) -> Entry:
    array, place = neighbors[name], footprint(neighbors[name])
    first_name = next(other for other in neighbors if neighbors[other] is array)
    gradient = "requires grad" if getattr(array, "requires_grad", False) else ""
    return Entry(
        name=name,
        shape=place.shape,
        dtype=place.dtype,
        strides=tuple(stride // place.itemsize for stride in place.byte_strides),
        version=version_of(array) if is_tensor(array) else None,
        gradient="has .grad" if is_tensor(array) and grad_of(array) is not None else gradient,
        alias_of=None if first_name == name else first_name,
    )


def about_entry(entry: Entry, holding: Holding, detail: Detail) -> str:
    facts = [entry.dtype, f"shape {entry.shape}"]
    facts += [f"stride {entry.strides}"] if detail.strides else []
    facts += [f"version {entry.version}"] if detail.versions and entry.version is not None else []
    facts += filter(None, [entry.gradient, entry.alias_of and f"same object as {entry.alias_of}"])
    storage = f"Storage {holding.label} has {counted(holding.nbytes, 'byte')}, on {holding.device}."
    return f"{entry.name}: {', '.join(facts)}. {storage}"


def about_inventory(inventory: Inventory) -> str:
    sentences = list(_sharing(inventory))
    total = f"{counted(inventory.storages, 'storage')} of {counted(inventory.nbytes, 'byte')} in all"
    sentences.append(f"The {counted(inventory.names, 'name')} lead to {total}.")
    if inventory.gradient_bytes:
        sentences.append(f"Gradients take {counted(inventory.gradient_bytes, 'byte')} more.")
    if left_out := inventory.names - len(inventory.listed_names):
        sentences.append(f"There is no room for {left_out:,} of the names.")
    return " ".join([*sentences, "To see the numbers, give MemoryView a few of these tensors."])


def _sharing(inventory: Inventory) -> Iterator[str]:
    if not inventory.shared_storages:
        yield "No two of these share a storage."
    told = [holding for holding in inventory.holdings if len(holding.entries) == holding.readers > 1][:2]
    for holding in told:
        names = listed([entry.name for entry in holding.entries], 4)
        if all(entry.alias_of for entry in holding.entries[1:]):
            yield f"{names} are one tensor under {holding.readers} names."
        else:
            yield f"{names} share storage {holding.label}{'' if holding.do_overlap else ', but no element'}."
    if (shared := inventory.shared_storages) > len(told):
        yield f"In all, {counted(shared, 'storage is', 'storages are')} shared."


def inventory_text(inventory: Inventory, detail: Detail) -> str:
    lines = [about_entry(entry, holding, detail) for holding in inventory.holdings for entry in holding.entries]
    return "\n".join([*lines, about_inventory(inventory)])
