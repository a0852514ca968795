"""Changing part of a batch, to see what else changes. That shows samples that mix, and positions that read ahead."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..dataflow import LOSSES, ancestors
from ..run import Backward, Lookahead, Mixing, Operation, Value
from ..source import Source
from ..tape import Entry, Slot

ROUNDING = 2e-5  # A smaller change than this, as a share of a tensor's largest element, is not counted.
_COMPARING_BY_HAND = ("sub", "gather", "__getitem__")


def run_all(source: Source, backward: Backward, loss: Any) -> None:
    skipped = "Samples that mix, and positions that read ahead, were not looked for:"
    if source.tape.is_too_big:
        return source.run.note_gap(f"{skipped} one step is too big to copy.")
    if loss.device.type != "cpu" and not hasattr(getattr(source.library, loss.device.type, None), "get_rng_state"):
        return source.run.note_gap(f"{skipped} the random state of {loss.device.type} cannot be put back.")
    try:
        with source.library.no_grad(), warnings.catch_warnings(action="ignore"):
            _Experiments(source, backward, loss.device.type).run()
    except (RuntimeError, IndexError) as error:
        source.run.note_gap(f"{skipped} the forward pass could not be repeated ({str(error).splitlines()[0][:80]}).")


class _Experiments:
    def __init__(self, source: Source, backward: Backward, device: str) -> None:
        self.record, self.tape, self.library = source.run, source.tape, source.library
        self.streams = [self.library] if device == "cpu" else [self.library, getattr(self.library, device)]
        self.backward = backward
        self.tape.keep_only(set(ancestors([backward.loss])))
        self.random = np.random.default_rng(0)
        self.data: dict[Slot, Value] = {}  # What the forward pass was given, but for parameters.
        for entry in self.tape.entries:
            for slot, value in zip(entry.slots, entry.operation.inputs, strict=False):
                if slot in self.tape.given and not value.parameter and value.size > 1:
                    self.data.setdefault(slot, value)

    def run(self) -> None:
        inputs = [slot for slot in self.data if slot in self.tape.inputs] or list(self.data)[:1]
        inputs = [slot for slot in inputs if self.data[slot].low < self.data[slot].high]
        if not inputs:
            return
        self.usual = self.play({})
        first = self.tape.given[inputs[0]]
        axes = first.ndim - 1 if first.is_floating_point() else first.ndim  # The last holds features, but for tokens.
        for axis in (0, 1) if axes > 1 else (0,):
            if first.shape[axis] > 1 and (found := self.mixing(inputs[0], axis)):
                self.record.mixings.append(found)
        for slot in inputs[:3]:
            self.record.lookaheads += self.lookaheads(slot)

    def play(self, changed: dict[Slot, Any]) -> dict[Operation, Any]:
        with _random_state_kept(self.streams):
            return self.tape.play(changed)

    def changes(self, slot: Slot, axis: int, indices: list[int]) -> dict[Operation, Any]:
        """Which elements of each result change with these slices of an input."""
        tensor = self.tape.given[slot].clone()
        where, (low, high) = (*[slice(None)] * axis, indices), tensor.aminmax()
        part = tensor[where]
        if tensor.is_floating_point():
            noise = self.library.tensor(self.random.uniform(0.2, 0.8, tuple(part.shape))).to(tensor)
            tensor[where] = low + (part - low + noise * (high - low)) % (high - low)
        else:
            tensor[where] = self.library.where(part == high, low, high)
        return {
            operation: _differs(result, self.usual[operation])
            for operation, result in self.play({slot: tensor}).items()
            if result.shape == self.usual[operation].shape
        }

    def mixing(self, slot: Slot, axis: int) -> Mixing | None:
        order = self.random.permutation(self.tape.given[slot].shape[axis]).tolist()
        first, second = (self.changes(slot, axis, half) for half in (order[::2], order[1::2]))
        found = Mixing(self.backward, self.data[slot], axis, [], [])
        for operation in filter(second.__contains__, first):
            ones, others = first[operation], second[operation]
            if (ones & others).any():
                found.mixed.append(operation)
            elif ones.ndim and all((_slices(ones, dim) & _slices(others, dim)).any() for dim in range(ones.ndim)):
                found.shuffled.append(operation)
        # If the change never reached the loss, the tape has a gap, and it shows nothing.
        loss = self.backward.loss.source
        has_reached_the_loss = loss in first and first[loss].any()
        return found if has_reached_the_loss or found.mixed else None

    def lookaheads(self, slot: Slot) -> Iterator[Lookahead]:
        sequence = self.tape.given[slot]
        for entry in self.tape.entries:
            targets = self.targets_of(entry)
            if targets is None:
                continue
            if _are_last_elements(sequence, targets):
                yield Lookahead(self.data[slot], 1, 0, entry.operation, True, None, is_last_element=True)
            alignment = _alignment(sequence, targets)
            if not alignment:
                continue
            axis, shift, shape = alignment
            length = sequence.shape[axis]
            changes = self.changes(slot, axis, [length - 1])
            maker = entry.operation.inputs[0].source
            if maker not in changes:
                continue
            changed = changes[maker]
            if changed.shape != targets.shape and changed.ndim > 1:  # There is a score for each class.
                changed = changed.any(1 if entry.operation.name in LOSSES else -1)
            if changed.numel() == targets.numel():
                sees_next = bool(changed.reshape(shape).select(axis, length - 2).any())
                spread_by = next((each for each in changes if _has_spread(changes[each], length)), None)
                yield Lookahead(self.data[slot], axis, shift, entry.operation, sees_next, spread_by)

    def targets_of(self, entry: Entry) -> Any:
        """If it compares predictions with targets, as a loss function or by hand, the targets."""
        operation = entry.operation
        if len(entry.slots) < 2 or not operation.inputs[0].requires_grad:
            return None
        if operation.name in LOSSES - {"ctc_loss"}:
            position = 1
        elif operation.name in _COMPARING_BY_HAND and not (operation.call or operation.inputs[0].memory.parameter):
            position = -1
        else:
            return None
        maker = operation.inputs[position].source
        return self.usual[maker] if maker in self.usual else self.tape.given.get(entry.slots[position])


@contextlib.contextmanager
def _random_state_kept(streams: list[Any]) -> Iterator[None]:
    states = [each.get_rng_state() for each in streams]
    try:
        yield
    finally:
        for stream, state in zip(streams, states, strict=True):
            stream.set_rng_state(state)


def _differs(result: Any, usual: Any) -> Any:
    if not result.is_floating_point() or not result.numel():
        return result != usual
    usual_size = usual.abs().nan_to_num(0, 0, 0)
    unmasked = usual_size * (usual_size < 1e4)  # A mask of -1e9 must not set the scale.
    return (result - usual).abs() > ROUNDING * (usual_size + unmasked.max())


def _slices(changed: Any, dim: int) -> Any:
    """For each index along `dim`, whether anything there changed."""
    return changed.movedim(dim, 0).reshape(changed.shape[dim], -1).any(1)


def _are_last_elements(sequence: Any, targets: Any) -> bool:
    if sequence.ndim < 2 or sequence.shape[1] < 3 or len(sequence) < 8 or sequence.dtype != targets.dtype:
        return False
    ends = sequence[:, -1].flatten()
    are_varied = len(set(ends[:64].tolist())) > 2
    return are_varied and ends.numel() == targets.numel() and bool(ends.equal(targets.flatten()))


def _alignment(sequence: Any, targets: Any) -> tuple[int, int, tuple[int, ...]] | None:
    """If the targets are the sequence itself, or shifted by one: the axis of time, the shift, and their shape."""
    if sequence.is_floating_point() and not targets.is_floating_point() and sequence.ndim == 3:
        sequence = sequence.argmax(-1)  # It may be one-hot.
    if sequence.dtype != targets.dtype:
        return None
    for axis in (1, 0, 2):
        if axis < sequence.ndim and (shape := _shape_as_next_elements(sequence, targets, axis)):
            return axis, 1, shape
    are_tokens = not targets.is_floating_point() and sequence.ndim == 2 and sequence.shape[1] > 2
    if not are_tokens or targets.numel() != sequence.numel():
        return None
    targets = targets.reshape(sequence.shape)
    if targets.equal(sequence):
        return 1, 0, tuple(sequence.shape)
    # A task of recalling the last token begins each row of targets with padding, or with the row's own end.
    begins_earlier = len(set(targets[:, 0].tolist())) > 1 and not targets[:, 0].equal(sequence[:, -1])
    return (1, -1, tuple(sequence.shape)) if begins_earlier and targets[:, 1:].equal(sequence[:, :-1]) else None


def _shape_as_next_elements(sequence: Any, targets: Any, axis: int) -> tuple[int, ...] | None:
    """The targets may or may not have one more element, which follows the end of the sequence."""
    length = sequence.shape[axis]
    if length < 3 or not sequence.diff(dim=axis).any():
        return None
    following = sequence.narrow(axis, 1, length - 1)
    for shape in tuple(sequence.shape), tuple(following.shape):
        if targets.numel() == np.prod(shape):
            shaped = targets.reshape(shape).narrow(axis, 0, length - 1)
            is_ignored = shaped.isnan() if shaped.is_floating_point() else shaped < 0
            if ((shaped == following) | is_ignored).all():
                return shape
    return None


def _has_spread(changed: Any, length: int) -> bool:
    """Whether a change at the last place shows at an earlier one. Attention's scores have two axes of places."""
    dims = [dim for dim, size in enumerate(changed.shape) if size == length]
    if not dims:
        return bool(changed.ndim > 1 and changed.numel() and changed.float().mean() > 1.5 / length)
    for dim in dims:
        changed = changed.narrow(dim, 0, length - 1)
    return bool(changed.any())
