"""One record for each storage, from the moment that it is made to the moment that it is freed.

A moment is the end of one operation, and they are numbered from 0. Nothing here holds a tensor.
"""

from __future__ import annotations

import enum
import sys
import weakref
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...hints import Shape
from ..recording.places import NOWHERE, Place

NEVER = sys.maxsize
GPU_BLOCK = 512  # bytes. Both libraries hand out a GPU's memory in multiples of this.


class Kind(enum.IntEnum):
    PARAMETERS = 0
    GRADIENTS = 1
    OPTIMIZER_STATE = 2
    SAVED_ACTIVATIONS = 3
    THE_REST = 4

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


class Memory(NamedTuple):
    """Where a tensor's values are."""

    owners: list[Any]  # The memory is alive as long as one of these objects is.
    nbytes: int
    device: str
    address: int = 0  # If two owners can have the same memory and not know it.


@dataclass
class Label:
    """A module's name. It may be found only after the module has run."""

    name: str


@dataclass(eq=False)
class Block:
    nbytes: int
    device: str
    shape: Shape | None  # None while only a part of it has been seen.
    dtype: str
    born: int
    died: int = NEVER
    owners: int = 0
    is_counted: bool = False

    kind: Kind = Kind.THE_REST  # Whenever it is not saved.
    savers: int = 0  # How many nodes keep it for the backward pass.
    saved_until: int = 0
    companions: list[Block] = field(default_factory=list)  # An earlier parameter's gradient and optimizer state.

    is_data: bool = False  # It was made before the forward pass began.
    operation: str = ""
    place: Place = NOWHERE
    variable: str = ""
    module: Label | None = None
    parameter: Block | None = None  # Whose gradient or optimizer state it is.
    part: str = ""  # What it is to that module or parameter, such as "weight" or "exp_avg". An output has none.

    @property
    def is_earlier(self) -> bool:
        """Whether it was there before the timeline began."""
        return self.born == 0

    @property
    def size(self) -> int:
        return -(-self.nbytes // GPU_BLOCK) * GPU_BLOCK if self.device.startswith("cuda") else self.nbytes

    def kind_at(self, moment: int) -> Kind:
        return Kind.SAVED_ACTIVATIONS if self.kind is Kind.THE_REST and moment < self.saved_until else self.kind


class Deaths:
    """Weak references, and the keys of those that have died.

    A death only appends to a list. If it ran Python code, an interrupt that came just then would be lost.
    """

    def __init__(self) -> None:
        self.references: dict[int, weakref.ref[Any]] = {}
        self.dead: list[Any] = []

    def watch(self, thing: object) -> None:
        self.references[id(thing)] = weakref.KeyedRef(thing, self.dead.append, id(thing))

    def take(self) -> list[int]:
        """The ids that the dead had. Take them before looking an id up, since Python reuses ids."""
        ids = []
        while self.dead:
            ids.append(self.dead.pop().key)
            del self.references[ids[-1]]
        return ids


class LiveBlocks:
    """Finds the block of a memory, so that a tensor and its views count once."""

    def __init__(self) -> None:
        self.by_owner: dict[int, Block] = {}
        self.by_address: dict[tuple[str, int], Block] = {}
        self.addresses: dict[Block, tuple[str, int]] = {}
        self.deaths = Deaths()

    def find(self, memory: Memory, now: int) -> Block | None:
        self.note_deaths(now)
        for owner in memory.owners:
            if block := self.by_owner.get(id(owner)):
                if block.nbytes != memory.nbytes:  # It was resized, which makes it a new block.
                    self.end(block, now)
                    return None
                break
        else:
            block = self.by_address.get((memory.device, memory.address))
        if block:
            self.add_owners(block, memory)
        return block

    def add(self, block: Block, memory: Memory) -> None:
        self.add_owners(block, memory)
        if memory.address:
            self.addresses[block] = memory.device, memory.address
            self.by_address[memory.device, memory.address] = block

    def add_owners(self, block: Block, memory: Memory) -> None:
        for owner in memory.owners:
            if (known := self.by_owner.get(id(owner))) is not block:
                if known is None:
                    self.deaths.watch(owner)
                self.by_owner[id(owner)] = block
                block.owners += 1

    def note_deaths(self, now: int) -> None:
        for owner in self.deaths.take():
            block = self.by_owner.pop(owner)
            block.owners -= 1
            if not block.owners:
                self.end(block, now)

    def end(self, block: Block, now: int) -> None:
        block.died = min(block.died, now)
        if block in self.addresses:
            self.by_address.pop(self.addresses.pop(block), None)
