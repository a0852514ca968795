"""The learner's modules, each under the code that reaches it, and the recorded calls of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ..inspect.footprints import Array
from ..inspect.naming import Names, is_module, named_objects
from ..recording.replay.nodes import key_of
from ..recording.replay.notes import Call, notes_on
from .cards import Survey
from .facts import Scope


@dataclass(eq=False)
class Owner:
    """A module, and its place in the tree of the biggest model that has it."""

    name: str
    module: Any
    parent: "Owner | None"
    children: list["Owner"] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return type(self.module).__name__

    @property
    def is_builtin(self) -> bool:
        return type(self.module).__module__.startswith(("torch.", "tensorkit."))

    @property
    def lineage(self) -> tuple["Owner", ...]:
        return (*self.parent.lineage, self) if self.parent else (self,)

    def tensors(self) -> Iterator[tuple[str, Array]]:
        for table in "_parameters", "_buffers":
            for key, tensor in vars(self.module).get(table, {}).items():
                if tensor is not None:
                    yield _path(self.name, key), tensor


class Modules:
    """Only their tables are read, so none of their methods runs."""

    def __init__(self, scope: Mapping[str, object]) -> None:
        self.by_id: dict[int, Owner] = {}
        found = named_objects(scope, is_module)
        # After `for layer in model`, the variable `layer` must not name the last layer.
        inner = {id(each) for _, module in found for each in _descendants(module)}
        for name, module in sorted(found, key=lambda pair: id(pair[1]) in inner):
            self.add(name, module, None)

    def add(self, name: str, module: Any, parent: Owner | None) -> Owner:
        if id(module) not in self.by_id:
            owner = self.by_id[id(module)] = Owner(name, module, parent)
            owner.children = [self.add(_path(name, key), child, owner) for key, child in _children(module)]
        return self.by_id[id(module)]

    def named_tensors(self) -> Names:
        return [pair for owner in self.by_id.values() for pair in owner.tensors()]

    def owners(self) -> dict[int, list[Owner]]:
        """For the id of each parameter and buffer. A tied weight has several."""
        owners: dict[int, list[Owner]] = {}
        for owner in self.by_id.values():
            for _, tensor in owner.tensors():
                owners.setdefault(id(tensor), []).append(owner)
        return owners


def _path(name: str, key: str) -> str:
    return f"{name}[{key}]" if key.isdigit() else f"{name}.{key}"


def _children(module: Any) -> list[tuple[str, Any]]:
    return [(key, child) for key, child in vars(module).get("_modules", {}).items() if child is not None]


def _descendants(module: Any) -> list[Any]:
    found, seen = [module], {id(module)}
    for each in found:  # which grows as we go
        for _, child in _children(each):
            found += [] if id(child) in seen else [child]
            seen.add(id(child))
    return found[1:]


def note_recorded_calls(survey: Survey, modules: Modules) -> bool:
    """Give each operation the calls that it ran in. Says whether the forward pass was recorded."""
    cards = {key_of(node): number for number, node in survey.nodes.items()}
    scopes: dict[Call | None, tuple[Scope, ...]] = {None: ()}

    def scopes_of(call: Call | None) -> tuple[Scope, ...]:
        if call is not None and call not in scopes:
            outer, module = scopes_of(call.parent), call.module()
            name = call.kind if module is None else modules.add(call.kind, module, None).name
            outputs = [(cards[key], place) for key, place in call.outputs if key in cards]
            scopes[call] = *outer, Scope(name, call.kind, True, outputs)
        return scopes[call]

    heard = [number for number, node in survey.nodes.items() if notes_on(node).is_heard]
    for number in heard:
        survey.cards[number].scopes = scopes_of(notes_on(survey.nodes[number]).call)
    for later, earlier in pairwise(heard):  # No mode hears a custom Function.
        shared = tuple(each for each in survey.cards[later].scopes if each in survey.cards[earlier].scopes)
        for number in range(later + 1, earlier):
            survey.cards[number].scopes = shared
    return len(scopes) > 1 or len(heard) == len(survey.nodes)
