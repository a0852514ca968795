"""A reshape stands where a transpose should. The sizes change places, and the elements do not."""

import itertools
import operator
from collections.abc import Iterator

from ....hints import Shape
from ...recording.dataflow import LOSSES, RESHAPES, descendants
from ...recording.run import Operation
from ..evidence import Evidence
from ..findings import Finding, caller_of, finding
from ..lessons import RESHAPING
from ..phrases import described, on

KIND = "reshape-for-transpose"
_GENERATING = ("arange", "randn", "rand", "linspace", "zeros", "ones")


def check(evidence: Evidence) -> Finding | None:
    if not evidence.is_training:
        return None
    for operation in evidence.training_operations:
        if operation.name in RESHAPES and _moves_sizes(operation):
            return _sizes_moved(operation)
        if operation.name in LOSSES and (found := _flattened_in_two_orders(operation)):
            return found
    return None


def _moves_sizes(reshape: Operation) -> bool:
    old, new = reshape.inputs[0], reshape.outputs[0]
    is_made_for_it = old.source and old.made_with in _GENERATING and old.source.place == reshape.place
    if old.memory.parameter or is_made_for_it:
        return False
    for before, after in _regrouped(old.shape, new.shape):
        has_moved = before[0] in after[1:] or after[0] in before[1:]
        if has_moved and not (len(after) < len(before) and _is_undone(reshape)):
            return True
    return False


def _is_undone(reshape: Operation) -> bool:
    """Group norm by hand also regroups axes, and then puts them back."""
    later = [each for each in descendants(reshape.outputs)[:12] if each.name in RESHAPES and each.outputs]
    return any(each.outputs[0].shape == reshape.inputs[0].shape for each in later)


def _regrouped(old: Shape, new: Shape) -> Iterator[tuple[Shape, Shape]]:
    """The runs of axes that are neither split nor joined, but several become several others."""
    if 0 in old:
        return
    old, new = tuple(size for size in old if size != 1), tuple(size for size in new if size != 1)
    old_ends = [1, *itertools.accumulate(old, operator.mul)]
    new_ends = [1, *itertools.accumulate(new, operator.mul)]
    for start, end in itertools.pairwise(sorted({*old_ends} & {*new_ends})):
        before = old[old_ends.index(start) : old_ends.index(end)]
        after = new[new_ends.index(start) : new_ends.index(end)]
        if len(before) > 1 and len(after) > 1:
            yield before, after


def _sizes_moved(reshape: Operation) -> Finding:
    return finding(
        KIND,
        f"{described(reshape)} turns shape {reshape.inputs[0].shape} into {reshape.outputs[0].shape}. The sizes have "
        "changed places, but a reshape leaves the elements in their order. So each new row holds pieces of different "
        "samples, positions or channels.",
        "To swap axes, use `transpose` or `permute`. Reshape only to split one axis or to join neighbors.",
        RESHAPING,
        [(reshape, "reshapes"), *caller_of(reshape)],
        reshape,
    )


def _flattened_in_two_orders(loss: Operation) -> Finding | None:
    """As when the scores are (time, batch, classes) and the targets are (batch, time)."""
    reshapes = [each.source for each in loss.inputs[:2] if each.source and each.made_with in RESHAPES]
    if len(reshapes) < 2:
        return None
    scores, targets = (each.inputs[0].shape for each in reshapes)
    if len(targets) < 2 or 1 in targets[:2] or targets[0] == targets[1] or scores[:2] != (targets[1], targets[0]):
        return None
    if loss.inputs[1].shape[0] != targets[0] * targets[1]:
        return None
    return finding(
        KIND,
        f"The loss {on(loss)} is given predictions that were flattened from shape {scores}, and targets that were "
        f"flattened from shape {targets}. Their first two axes are in opposite orders, so predictions are compared "
        "with the wrong targets.",
        "Transpose one of them before flattening.",
        RESHAPING,
        [(reshapes[1], "flattens the targets"), (reshapes[0], "flattens the predictions"), (loss, "compares them")],
        loss,
    )
