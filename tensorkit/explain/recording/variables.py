"""Reading the learner's variables: for the names of things, and for lists that hold tensors."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .modules import Modules
from .nested import instances_in
from .operations import MARK, grad_fn_of
from .places import is_learners, learners_frames
from .run import Collection, Value
from .source import Source

MOST_ITEMS = 200  # of one collection
_CONTAINERS = (list, dict, collections.deque)


class Variables:
    def __init__(self, source: Source, modules: Modules) -> None:
        self.source, self.modules = source, modules
        self.globals: tuple[Mapping[str, Any], str] = {}, ""

    def read_frames(self) -> None:
        for frame in itertools.islice(learners_frames(), 4):
            self.read(frame.f_locals, frame.f_code.co_filename)
            self.globals = frame.f_globals, frame.f_code.co_filename

    def read_at_the_end(self) -> None:
        self.read(*self.globals)
        self.read_frames()
        self.source.values.read_parameters(closely=True)

    def read(self, variables: Mapping[str, Any], scope: str) -> None:
        library = self.source.library
        names: dict[int, set[str]] = {}
        for name, thing, file in _with_attributes(variables, scope):
            if isinstance(thing, library.nn.Module):
                self.modules.survey(thing, name)
                self.note_name(names.setdefault(id(thing), set()), name, next(thing.parameters(), None))
            elif isinstance(thing, library.Tensor) and (parameter := self.source.values.parameters.get(thing)):
                parameter.name = parameter.name or name
                self.note_name(names.setdefault(id(thing), set()), name, thing)
            elif isinstance(thing, _CONTAINERS) and len(thing) > 2:
                self.read_collection(name, file, list(itertools.islice(_items_of(thing), MOST_ITEMS)))

    def note_name(self, earlier: set[str], name: str, tensor: Any) -> None:
        """`earlier` are the names that were found for the same model or tensor."""
        parameter = None if tensor is None else self.source.values.parameters.get(tensor)
        for other in earlier - {name}:
            if parameter:
                self.source.run.second_names[frozenset((other, name))] = parameter
        earlier.add(name)

    def read_collection(self, name: str, file: str, items: list[Any]) -> None:
        source = self.source
        iterations: dict[object, Value] = {}
        values: list[Value] = []
        for each in instances_in(items, (source.library.Tensor, np.ndarray)):
            if isinstance(each, np.ndarray):
                values += filter(None, [source.arrays.get(each)])
            elif value := source.values.known(each):
                values.append(value)
                node = grad_fn_of(each)
                if node is not None and MARK in node.metadata:
                    iterations[node.metadata[MARK][1]] = value
        counts = collections.Counter(value.memory for value in values)
        repeated = max(values, key=lambda value: counts[value.memory], default=None)
        repeats = counts[repeated.memory] if repeated else 0
        old = source.run.collections.get(name)
        most_so_far = max(old.graphs, old.repeats) if old else 2
        if max(len(iterations), repeats) > most_so_far:
            example = next(iter(iterations.values()), None)
            source.run.collections[name] = Collection(name, file, len(iterations), repeated, repeats, example)


def _items_of(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container


def _with_attributes(variables: Mapping[str, Any], file: str, depth: int = 2) -> Iterator[tuple[str, Any, str]]:
    """Each variable, each attribute of one whose class the learner wrote, and each list in a dict, with its file."""
    for name, thing in list(variables.items()):
        if name.startswith("_") or name in ("In", "Out"):
            continue
        yield name, thing, file
        initializer = getattr(vars(type(thing)).get("__init__"), "__code__", None)
        if depth and initializer and is_learners(initializer.co_filename):
            yield from _with_attributes(getattr(thing, "__dict__", {}), initializer.co_filename, depth - 1)
        elif isinstance(thing, dict):
            yield from ((name, each, file) for each in itertools.islice(thing.values(), 20) if isinstance(each, list))
