"""The live bytes at every moment, boiled down to a bounded number of snapshots.

What a tensor is for shows only after it is made: a node saves it, or it becomes a `.grad`. So the latest moments wait
in a list, and are added up later. Of each stretch of moments the fullest is kept, so the peak is never lost.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..recording.places import NOWHERE, Place
from .blocks import Block, Kind

MOST_SNAPSHOTS = 512
MOST_WAITING, LEAST_WAITING = 6000, 2000  # moments
LARGEST = 3  # blocks in a snapshot


class Moment(NamedTuple):
    phase: str  # "forward", "backward", "step", "no_grad", or "" for anything else.
    operation: str
    place: Place = NOWHERE
    node: str = ""  # The one that the backward pass is running,
    node_place: Place = NOWHERE  # and the line that made it.


@dataclass
class Snapshot:
    number: int
    moment: Moment
    sizes: list[int]  # The bytes of each Kind.
    largest: list[Block]

    @property
    def total(self) -> int:
        return sum(self.sizes)


class History:
    def __init__(self) -> None:
        self.now = 0  # The number of the next moment.
        self.stride = 1  # How many moments a snapshot stands for.
        self.phase_changes = 0
        self.snapshots: dict[str, list[Snapshot]] = defaultdict(list)  # By device.
        self.endings: dict[str, Snapshot] = {}
        self.most: dict[str, list[int]] = defaultdict(lambda: [0] * len(Kind))  # The most of each kind, at any time.
        self.earlier: dict[str, int] = defaultdict(int)  # The bytes that were there before, and are counted.
        self._waiting: list[Moment] = []
        self._blocks: dict[str, list[Block]] = defaultdict(list)  # Those that are alive at some waiting moment.

    def count(self, block: Block) -> None:
        if block.is_counted:
            return
        block.is_counted = True
        self._blocks[block.device].append(block)
        if block.is_earlier:
            self.earlier[block.device] += block.size
            self._add_to_snapshots(block)
        for companion in block.companions:
            self.count(companion)

    def _add_to_snapshots(self, block: Block) -> None:
        for snapshot in self.snapshots[block.device]:
            if snapshot.number < block.died:
                snapshot.sizes[block.kind_at(snapshot.number)] += block.size
                most = self.most[block.device]
                most[:] = map(max, most, snapshot.sizes)
                snapshot.largest = sorted([*snapshot.largest, block], key=lambda each: -each.size)[:LARGEST]

    def add(self, moment: Moment) -> None:
        self.phase_changes += bool(self._waiting) and self._waiting[-1].phase != moment.phase
        self._waiting.append(moment)
        self.now += 1
        if len(self._waiting) >= MOST_WAITING:
            self.add_up(MOST_WAITING - LEAST_WAITING)

    def finish(self) -> None:
        self.add_up(len(self._waiting))
        self._blocks.clear()

    def add_up(self, count: int) -> None:
        """Turn the oldest waiting moments into snapshots."""
        start = self.now - len(self._waiting)
        moments, self._waiting = self._waiting[:count], self._waiting[count:]
        while start + count > MOST_SNAPSHOTS * self.stride:
            self.stride *= 2
        for device, blocks in self._blocks.items():
            stretch = _Stretch(start, moments, blocks)
            snapshots = self.snapshots[device] + stretch.fullest(self.stride)
            self.snapshots[device] = fullest_of_each(snapshots, self.stride)
            self.most[device] = list(map(max, self.most[device], stretch.sizes.max(axis=0).tolist()))
            self.endings[device] = stretch.snapshot(count - 1)
            blocks[:] = [block for block in blocks if block.died > start + count]


def fullest_of_each(snapshots: list[Snapshot], stride: int) -> list[Snapshot]:
    """One snapshot for every `stride` moments."""
    kept: dict[int, Snapshot] = {}
    for snapshot in snapshots:
        stretch = snapshot.number // stride
        if stretch not in kept or snapshot.total > kept[stretch].total:
            kept[stretch] = snapshot
    return list(kept.values())


class _Stretch:
    """Consecutive moments on one device."""

    def __init__(self, start: int, moments: list[Moment], blocks: list[Block]) -> None:
        self.start, self.moments = start, moments
        self.blocks = sorted(blocks, key=lambda block: -block.size)
        self.born = np.array([block.born for block in self.blocks], np.int64)
        self.died = np.array([min(block.died, start + len(moments)) for block in self.blocks], np.int64)
        self.sizes = self._sizes()

    def _sizes(self) -> NDArray[np.int64]:
        changes = np.zeros((len(self.moments) + 1, len(Kind)), np.int64)

        def add(size: int, kind: Kind, since: int, until: int) -> None:
            since, until = max(since - self.start, 0), min(until - self.start, len(self.moments))
            if since < until:
                changes[since, kind] += size
                changes[until, kind] -= size

        for block in self.blocks:
            add(block.size, block.kind_at(block.born), block.born, min(block.saved_until, block.died))
            add(block.size, block.kind, max(block.saved_until, block.born), block.died)
        return changes[:-1].cumsum(axis=0)

    def fullest(self, stride: int) -> list[Snapshot]:
        totals = self.sizes.sum(axis=1)
        starts = [max(0, each) for each in range(-(self.start % stride), len(totals), stride)]
        stops = [*starts[1:], len(totals)]
        return [self.snapshot(at + int(totals[at:stop].argmax())) for at, stop in zip(starts, stops, strict=True)]

    def snapshot(self, position: int) -> Snapshot:
        number = self.start + position
        alive = np.flatnonzero((self.born <= number) & (number < self.died))
        largest = [self.blocks[each] for each in alive[:LARGEST]]
        return Snapshot(number, self.moments[position], self.sizes[position].tolist(), largest)
