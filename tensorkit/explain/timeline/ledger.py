"""Which blocks are counted, and which of them are parameters, gradients and optimizer state."""

from __future__ import annotations

import gc
import itertools
from typing import Any

from ..recording.nested import instances_in
from .blocks import Block, Kind, LiveBlocks
from .history import History
from .reading import Reader


def with_subclasses(kind: type) -> set[type]:
    return {kind}.union(*map(with_subclasses, kind.__subclasses__()))


def tensors_and_optimizers(libraries: list[Any]) -> list[Any]:
    """All that exist. This looks at every object in the process, so it is done once, and with no loop in Python."""
    wanted: set[type] = set()
    for library in libraries:
        wanted |= with_subclasses(library.Tensor) | with_subclasses(library.optim.Optimizer)
    everything = gc.get_objects()
    return list(itertools.compress(everything, map(wanted.__contains__, map(type, everything))))


class Ledger:
    def __init__(self, reader: Reader, history: History) -> None:
        self.reader, self.history = reader, history
        self.live = LiveBlocks()

    def find(self, tensor: Any) -> Block | None:
        memory = self.reader.memory(tensor)
        return memory and self.live.find(memory, self.history.now)

    def block_of(self, tensor: Any, born: int | None = None) -> Block | None:
        """A tensor's block. If that is not known yet, it begins now, or at `born`."""
        if not (memory := self.reader.memory(tensor)) or not memory.nbytes:
            return None
        block = self.live.find(memory, self.history.now)
        if not block:
            block = Block(memory.nbytes, memory.device, None, "", self.history.now if born is None else born)
            self.live.add(block, memory)
        if block.shape is None and (outline := self.reader.outline(tensor)).nbytes == block.nbytes:
            block.shape, block.dtype = outline.shape, outline.dtype
        return block

    def is_all_of(self, tensor: Any, block: Block) -> bool:
        return self.reader.outline(tensor).nbytes >= block.nbytes

    def note_earlier_tensors(self, things: list[Any]) -> None:
        """Know every tensor that exists already. One is counted only if it gets used, but then from the start."""
        library = self.reader.library
        for thing in instances_in(things, (library.Tensor, library.optim.Optimizer)):
            if isinstance(thing, library.optim.Optimizer):
                self.note_state(thing)
            elif (block := self.block_of(thing)) and self.reader.is_parameter(thing):
                block.kind = Kind.PARAMETERS
                self.note_companion(self.reader.grad(thing), Kind.GRADIENTS, block, "grad")

    def note_state(self, optimizer: Any) -> None:
        for parameter, state in list(vars(optimizer).get("state", {}).items()):
            if isinstance(parameter, self.reader.library.Tensor) and isinstance(state, dict):
                block = self.block_of(parameter)
                for key, held in state.items():
                    for tensor in instances_in(held, self.reader.library.Tensor):
                        self.note_companion(tensor, Kind.OPTIMIZER_STATE, block, str(key))

    def note_companion(self, tensor: Any, kind: Kind, parameter: Block | None, part: str) -> None:
        if tensor is None or not parameter or not (block := self.block_of(tensor)) or block.kind is Kind.PARAMETERS:
            return
        block.kind, block.parameter, block.part = kind, parameter, part
        if parameter.is_counted:
            self.history.count(block)
        else:
            parameter.companions.append(block)
