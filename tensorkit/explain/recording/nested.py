"""Finding the tensors in arguments and results, which may hold lists, tuples and dicts of them."""

import weakref
from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

Note = TypeVar("Note")

_NESTS = (list, tuple, dict)


def instances_in(nest: Any, kind: Any, depth: int = 3) -> Iterator[Any]:
    if isinstance(nest, kind):
        yield nest
    elif depth and isinstance(nest, _NESTS) and nest:
        items = nest.values() if isinstance(nest, dict) else nest
        if len(items) < 100 or not isinstance(next(iter(items)), int | float):  # A long list of numbers is just data.
            for each in items:
                if isinstance(each, kind):
                    yield each
                elif isinstance(each, _NESTS) and each:
                    yield from instances_in(each, kind, depth - 1)


def replaced(nest: Any, kind: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy of the nest, with `replace(each)` for each instance of `kind`."""
    if isinstance(nest, kind):
        return replace(nest)
    if type(nest) is dict:
        return {key: replaced(each, kind, replace) for key, each in nest.items()}
    if type(nest) in (list, tuple) or hasattr(nest, "_make"):
        return getattr(nest, "_make", type(nest))([replaced(each, kind, replace) for each in nest])
    return nest


class ByIdentity(Generic[Note]):
    """A note for each of some objects, until it dies. WeakKeyDictionary would compare tensors with ==."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[weakref.ref[Any], Note]] = {}

    def get(self, thing: object) -> Note | None:
        entry = self._entries.get(id(thing))
        return entry[1] if entry and entry[0]() is thing else None

    def set(self, thing: object, note: Note) -> Note:
        key, entries = id(thing), self._entries
        entries[key] = weakref.ref(thing, lambda _: entries.pop(key, None)), note
        return note

    def items(self) -> list[tuple[Any, Note]]:
        return [(thing, note) for reference, note in list(self._entries.values()) if (thing := reference()) is not None]
