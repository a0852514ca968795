"""A value that the backward pass needed was overwritten, or a write was refused."""

import re

from ...recording.run import Backward, Failure, Operation, Value
from ..evidence import Evidence, first, last, made_by, weights_of
from ..findings import Finding, finding, raiser_of
from ..lessons import SAVED_TENSORS, UPDATING
from ..phrases import described, names_of, on
from .second_backward import first_to_cross

KIND = "overwritten-before-backward"


def explain(evidence: Evidence, failure: Failure) -> Finding | None:
    if "leaf Variable that requires grad" in failure.message:
        return _leaf_written(evidence, failure)
    backward = last(evidence.backwards)
    if "modified by an inplace operation" not in failure.message or not backward or not backward.failed_at:
        return None
    needing = backward.failed_at
    return _overwritten(failure, backward, needing) or _updated_too_soon(evidence, failure, needing)


def _overwritten(failure: Failure, backward: Backward, needing: Operation) -> Finding | None:
    writes: dict[Operation, Value] = {}
    for value in (*needing.outputs, *needing.inputs):
        if not value.memory.parameter:
            writes |= {each: value for each in value.memory.writes if each.time > needing.time}
    in_order = sorted(writes, key=lambda each: each.time)
    write = first(each for each in in_order if _is_named_by(failure, writes[each])) or first(in_order)
    if not write:
        return None
    return finding(
        KIND,
        f"{described(write)} overwrites a tensor of shape {writes[write].shape} that {described(needing)} saved for "
        f"its derivative. The backward pass {on(backward)} needs the old values, so it raises an error.",
        "Make a new tensor instead: `x = x + y` for `x += y`, `inplace=False`, or `clone()` before writing.",
        SAVED_TENSORS,
        [
            (made_by(write.outputs[0]) if write.outputs else write, "overwrites it"),
            (write, "runs the write"),
            (needing, "saves it"),
            *raiser_of(failure),
        ],
        write,
    )


def _is_named_by(failure: Failure, value: Value) -> bool:
    """The error gives the tensor's shape, as in "FloatTensor [32, 8]"."""
    shape = re.search(r"Tensor (\[[\d, ]*\])", failure.message)
    return bool(shape and shape[1] == str(list(value.shape)))


def _updated_too_soon(evidence: Evidence, failure: Failure, needing: Operation) -> Finding | None:
    weights, backward = weights_of(needing), evidence.backwards[-1]
    updates = [each for each in evidence.updates if each.gradients.keys() & weights]
    writes = [write for each in weights for write in each.writes]
    changes = [each for each in (*updates, *writes) if each.time > needing.time]
    if not changes:
        return None
    change = min(changes, key=lambda each: each.time)
    crossing = first_to_cross(evidence, change.time)
    keeping = first(each for each in evidence.backwards[-2:-1] if each.keeps_graph)
    return finding(
        KIND,
        f"{names_of(weights[:1])} is changed {on(change)}, after the forward pass {on(needing)} used it and before the "
        f"backward pass {on(backward)}. That pass needs the old values, so it raises an error.",
        "Run the forward pass again after the update, or update after the last `backward()`. "
        "Call `.detach()` on whatever is carried over from before.",
        SAVED_TENSORS,
        [
            (crossing.stack[-1] if crossing else None, "uses a result from before the update"),
            (change, "changes the parameter"),
            (keeping, "keeps the old graph"),
            *raiser_of(failure),
            (needing, "saves it"),
        ],
        change,
    )


def _leaf_written(evidence: Evidence, failure: Failure) -> Finding | None:
    write = last(each for each in evidence.operations if each.error)
    parameter = first(weights_of(write))
    if not (write and parameter):
        return None
    return finding(
        "leaf-written-in-place",
        f"{described(write)} writes into {names_of([parameter])}, a leaf that requires grad, while the graph is being "
        "recorded. Its gradient would be about values that are gone, so this raises an error.",
        "To update or initialize a parameter, write under `torch.no_grad()`. Otherwise make a new tensor.",
        UPDATING,
        [*raiser_of(failure), (parameter.made_at, "makes the leaf")],
        write,
    )
