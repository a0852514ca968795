"""One forward pass, kept so that it can be run again on changed inputs.

Only the library's functions are run again, on copies, and none of the learner's code.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from .nested import ByIdentity, instances_in, replaced
from .places import Place
from .run import Operation

MOST_ELEMENTS = 30_000_000

# The first is meant to mix samples, and the others would hide some of a change.
_LEFT_OUT = ("batch_norm", "dropout", "dropout1d", "dropout2d", "alpha_dropout")


class Slot:
    """Stands for one tensor."""


@dataclass
class Entry:
    operation: Operation
    func: Any
    args: Any
    kwargs: Any
    results: list[Slot] = field(default_factory=list)

    @property
    def slots(self) -> list[Slot]:
        return list(instances_in((self.args, self.kwargs), Slot, 4))


class Tape:
    def __init__(self, library: Any) -> None:
        self.library = library
        self.wanted_for: set[Place] = set()  # The lines that call backward, and have not been experimented on.
        self.clear()

    def clear(self) -> None:
        self.entries: list[Entry] = []
        self.slots: ByIdentity[Slot] = ByIdentity()
        self.given: dict[Slot, Any] = {}  # A copy of each tensor that no entry makes.
        self.inputs: list[Slot] = []  # Those that were passed to a model.
        self.elements = 0

    @property
    def is_too_big(self) -> bool:
        return self.elements > MOST_ELEMENTS

    @property
    def is_running(self) -> bool:
        return bool(self.wanted_for) and not self.is_too_big

    def slot_of(self, tensor: Any) -> Slot:
        if not (slot := self.slots.get(tensor)):
            slot = self.slots.set(tensor, Slot())
            self.elements += tensor.numel()
            self.given[slot] = None if self.is_too_big else tensor.detach().clone()
        return slot

    def offer_inputs(self, tensors: list[Any]) -> None:
        if self.is_running and self.library.is_grad_enabled():
            self.inputs += [self.slot_of(each) for each in tensors if not each.requires_grad]

    def begin(self, operation: Operation, func: Any, args: Any, kwargs: Any) -> None:
        if not self.is_running:
            return
        is_in_a_model = operation.call or any(each.is_learned for each in operation.inputs)
        is_training = operation.call.outermost.grad_enabled if operation.call else operation.grad_enabled
        func = getattr(func, "again", func)  # A layer that counts as one operation is run again without its hooks.
        if is_in_a_model and is_training and func:
            kwargs = {name: each for name, each in kwargs.items() if name != "generator"}
            self.entries.append(Entry(operation, func, *replaced((args, kwargs), self.library.Tensor, self.slot_of)))

    def finish(self, operation: Operation, results: list[Any]) -> None:
        if self.entries and (entry := self.entries[-1]).operation is operation:
            entry.results = [self.slots.get(each) or self.slots.set(each, Slot()) for each in results]
            self.elements += sum(each.numel() for each in results)

    def keep_only(self, operations: Collection[Operation]) -> None:
        """And the entries that make what those need."""
        kept: list[Entry] = []
        needed: set[Slot] = set()
        for entry in reversed(self.entries):
            if entry.results and (entry.operation in operations or needed.intersection(entry.results)):
                kept.append(entry)
                needed.update(entry.slots)
        self.entries = kept[::-1]

    def play(self, changed: dict[Slot, Any]) -> dict[Operation, Any]:
        """Run the entries, with other values in the `changed` slots. Gives the first result of each."""
        tensors = {slot: tensor.clone() for slot, tensor in (self.given | changed).items()}
        results = {}
        for entry in self.entries:
            args, kwargs = replaced((entry.args, entry.kwargs), Slot, tensors.__getitem__)
            if entry.operation.name in _LEFT_OUT:
                made = [args[0].clone()]
            else:
                made = list(instances_in(entry.func(*args, **kwargs), self.library.Tensor)) or [args[0]]
            tensors.update(zip(entry.results, made, strict=False))
            results[entry.operation] = made[0].clone()
        return results
