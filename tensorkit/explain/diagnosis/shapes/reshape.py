"""A reshape stands where a transpose should. The sizes change places, and the elements do not."""

import itertools
import operator
from collections.abc import Iterator

from ....hints import Shape
from ...recording.dataflow import RESHAPES, descendants
from ..evidence import Evidence
from ..findings import Finding, finding, on


def check(evidence: Evidence) -> Finding | None:
    for operation in evidence.training_operations if evidence.is_training else ():
        if operation.name not in RESHAPES or operation.inputs[0].memory.parameter:
            continue
        old, new = operation.inputs[0], operation.outputs[0]
        for before, after in _regrouped(old.shape, new.shape):
            has_moved = before[0] in after[1:] or after[0] in before[1:]
            # Group norm by hand also regroups axes, and then puts them back.
            is_undone = len(after) < len(before) and any(
                each.shape == old.shape
                for step in descendants([new])[:12]
                for each in step.outputs
                if step.name in RESHAPES
            )
            is_generated = (
                old.source
                and old.source.name in ("arange", "randn", "rand", "linspace", "zeros", "ones")
                and not operation.passes
                and not operation.call
            )
            if (
                has_moved
                and not is_undone
                and not (is_generated and old.source and old.source.place == operation.place)
            ):
                return finding(
                    "reshape-for-transpose",
                    f"`{operation.name}` {on(operation)} turns shape {old.shape} into {new.shape}. The sizes have "
                    "changed places, but a reshape leaves the elements in their order. So each new row holds pieces of "
                    "different samples, positions or channels.",
                    "To swap axes, use `transpose` or `permute`. Reshape only to split one axis or to join neighbors.",
                    "05-views-and-copies",
                    [(operation, "reshapes"), *((place, "leads there") for place in operation.stack[1:2])],
                    operation,
                )
    return None


def _regrouped(old: Shape, new: Shape) -> Iterator[tuple[Shape, Shape]]:
    """The runs of axes that are neither split nor joined, but several become several others."""
    old, new = (tuple(size for size in shape if size != 1) for shape in (old, new))
    if 0 in old:
        return
    old_ends, new_ends = ([1, *itertools.accumulate(shape, operator.mul)] for shape in (old, new))
    for start, end in itertools.pairwise(sorted({*old_ends} & {*new_ends})):
        before, after = (
            old[old_ends.index(start) : old_ends.index(end)],
            new[new_ends.index(start) : new_ends.index(end)],
        )
        if len(before) > 1 and len(after) > 1:
            yield before, after
