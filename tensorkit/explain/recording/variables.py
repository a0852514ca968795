"""Reading the learner's variables: for the names of things, and for lists that hold tensors."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .measurements import extremes
from .modules import Modules
from .nested import instances_in
from .operations import MARK, grad_fn_of
from .places import learners_file_of, learners_frames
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
        items = list(instances_in(items, (source.library.Tensor, np.ndarray)))
        for each in items:
            if isinstance(each, np.ndarray):
                values += filter(None, [source.arrays.get(each)])
            elif value := source.values.known(each):
                values.append(value)
                node = grad_fn_of(each)
                if node is not None and MARK in node.metadata:
                    iterations[node.metadata[MARK][1]] = value
        losses = self.losses_among(items)
        counts = collections.Counter(value.memory for value in values)
        repeated = max(values, key=lambda value: counts[value.memory], default=None)
        repeats = counts[repeated.memory] if repeated else 0
        old = source.run.collections.get(name)
        most_so_far = max(old.graphs, old.repeats, old.losses) if old else 2
        if max(len(iterations), repeats, losses) > most_so_far:
            example = next(iter(iterations.values()), None)
            source.run.collections[name] = Collection(name, file, len(iterations), repeated, repeats, example, losses)

    def losses_among(self, items: list[Any]) -> int:
        """How many updates' losses are kept with a graph. Between windows no node is marked, so values must tell."""
        tensors, run = instances_in(items, self.source.library.Tensor), self.source.run
        numbers = {extremes(each)[0] for each in tensors if not each.ndim and grad_fn_of(each) is not None}
        most = 0
        for losses in run.losses.values() if numbers else ():
            passes = [index * losses.stride for index, loss in enumerate(losses.points) if loss in numbers]
            updates = {each * min(run.updates, losses.count) // losses.count for each in passes}
            most = max(most, min(len(updates), len(numbers)))
        return most


def _items_of(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container


def _with_attributes(variables: Mapping[str, Any], file: str, depth: int = 2) -> Iterator[tuple[str, Any, str]]:
    """Each variable, each attribute of one whose class the learner wrote, and each list in a dict, with its file."""
    for name, thing in list(variables.items()):
        if name.startswith("_") or name in ("In", "Out"):
            continue
        yield name, thing, file
        if depth and (own_file := learners_file_of(type(thing))):
            yield from _with_attributes(getattr(thing, "__dict__", {}), own_file, depth - 1)
        elif isinstance(thing, dict):
            yield from ((name, each, file) for each in itertools.islice(thing.values(), 20) if isinstance(each, list))
