"""Following the elements of the inputs through every operation, to the results.

Each element carries a set of the input elements behind it, as the bits of a Python integer. With n of those, bit i says
that number i reaches it at all, and bit n + i that it does so as a value and not only as an index or a mask.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..inspect.operands import Numbers
from .experiments import Experiment
from .tape import Snapshot, Step, flat

MOST_SINGLES = 1200  # In an operation with no more elements than this, each is tried by itself.
MOST_WORK = 30_000_000  # In elements handled. It is not a time, so that every machine draws the same picture.
WORK_OF_A_CALL = 1500


@dataclass
class Findings:
    """What the elements that were tried one by one showed about an operation. Formulas are fitted to this."""

    experiment: Experiment
    singles: list[tuple[int, int, Numbers, Numbers]] = field(default_factory=list)  # Operand, position, results, rates.

    @cached_property
    def _by_result(self) -> tuple[Numbers, ...]:
        counts = [len(single[2]) for single in self.singles]
        operands, positions = (np.repeat([single[i] for single in self.singles], counts) for i in (0, 1))
        results = flat([single[2] for single in self.singles], np.int64)
        rates = flat([single[3] for single in self.singles], np.float64)
        order = np.argsort(results, kind="stable")
        return results[order], operands[order], positions[order], rates[order]

    def read_for(self, result: int) -> list[tuple[int, int, float]]:
        """The operand, position and rate of each element that this result's value is computed from."""
        results, *columns = self._by_result
        start, stop = np.searchsorted(results, [result, result + 1])
        return list(zip(*(column[start:stop].tolist() for column in columns), strict=True))


def needed_steps(steps: Sequence[Step], wanted: Sequence[Snapshot], count: int) -> list[Step]:
    """The operations that compute something on the way to the wanted tensors."""
    is_needed = np.zeros(count, bool)
    for snapshot in wanted:
        is_needed[snapshot.ids] = True
    needed = []
    for step in reversed(steps):
        if any(is_needed[made.ids].any() for made in step.made):
            needed.append(step)
            for operand in step.operands:
                is_needed[operand.ids] = True
    return needed[::-1]


def is_affordable(steps: Sequence[Step], sources: int) -> bool:
    work = 0
    for step in steps:
        read, made = (sum(each.ids.size for each in part) for part in (step.operands, step.made))
        work += (read if read <= MOST_SINGLES else sources) * (WORK_OF_A_CALL + read + made)
    return work <= MOST_WORK


class Links:
    """`sources` are the numbers of the input elements to follow, and `count` is how many elements there are in all."""

    def __init__(self, library: Any, steps: Sequence[Step], sources: Numbers, count: int) -> None:
        self.library, self.width = library, len(sources)
        self.findings: list[Findings] = []
        self.doubts: list[str] = []
        self._bits = np.zeros(count, object)
        for number, source in enumerate(sources.tolist()):
            self._bits[source] = (1 << number) | (1 << self.width + number)
        for step in steps:
            # What `empty_like` gives is not made from anything, though it may differ every time.
            if step.operands and "empty" not in step.name:
                self._follow(step)

    def is_reached(self, ids: Numbers) -> Numbers:
        return self._bits[ids.ravel()].astype(bool)

    def behind(self, ids: Numbers) -> tuple[Numbers, Numbers]:
        """A row for each of these elements and a column for each source: whether it is reached, and as a value."""
        table = self._table(self._bits[ids])
        return table[:, : self.width], table[:, self.width :]

    def _table(self, sets: Numbers) -> Numbers:
        length = self.width // 4 + 1
        packed = np.frombuffer(b"".join(bits.to_bytes(length, "little") for bits in sets), np.uint8)
        return np.unpackbits(packed.reshape(-1, length), axis=1, count=2 * self.width, bitorder="little").astype(bool)

    def _follow(self, step: Step) -> None:
        experiment = Experiment(self.library, step)
        made = flat([each.ids for each in step.made], np.int64)
        if not experiment.real:
            self._bits[made] = np.bitwise_or.reduce(self._bits[flat([each.ids for each in step.operands], np.int64)])
            self._doubt(step, "it gave another result when run again, so all that it was given is lit")
            return
        findings = Findings(experiment)
        is_small = sum(operand.ids.size for operand in step.operands) <= MOST_SINGLES
        for at, operand in enumerate(step.operands):
            for positions, bits in self._groups(operand, is_small):
                changes, rates = experiment.reached_by(at, positions)
                results = np.flatnonzero(changes)
                self._bits[made[results]] |= np.array(
                    bits % (1 << self.width) if at in experiment.selectors else bits, object
                )
                if at not in experiment.selectors and len(positions) == 1:
                    rates = np.full(len(results), np.nan) if rates is None else rates[results]
                    findings.singles.append((at, int(positions[0]), results, rates))
        self.findings.append(findings)
        for doubt in sorted(experiment.doubts):
            self._doubt(step, doubt)

    def _groups(self, operand: Snapshot, is_small: bool) -> list[tuple[Numbers, int]]:
        """The positions to change together, and the sources that then reach whatever changes."""
        sets = self._bits[operand.ids.ravel()]
        reached = np.arange(len(sets), dtype=np.intp) if is_small else np.flatnonzero(sets)
        if is_small or len(reached) <= self.width:
            return [(reached[at : at + 1], sets[position]) for at, position in enumerate(reached)]
        groups: dict[bytes, tuple[Numbers, int]] = {}
        for bit, column in enumerate(self._table(sets[reached]).T):
            if column.any():
                positions, bits = groups.get(column.tobytes(), (reached[column], 0))
                groups[column.tobytes()] = positions, bits | 1 << bit
        return list(groups.values())

    def _doubt(self, step: Step, reason: str) -> None:
        sentence = f"The links through {spoken(step)} are not certain: {reason}."
        if sentence not in self.doubts:
            self.doubts.append(sentence)


def spoken(step: Step) -> str:
    """An operation's name as a learner knows it."""
    names = {"__getitem__": "indexing", "__setitem__": "assignment", "__rsub__": "sub", "__rdiv__": "div"}
    return names.get(step.name) or (step.name.strip("_") if step.name.startswith("_") else step.name)
