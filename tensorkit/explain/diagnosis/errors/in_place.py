"""A value that the backward pass needed was overwritten."""

import re

from ...recording.run import Failure, Operation
from ..evidence import Evidence, made_by, names_of, weights_of
from ..findings import Finding, finding, on
from .second_backward import first_to_cross

KIND, LESSON = "overwritten-before-backward", "14-in-place-writes"


def explain(evidence: Evidence, failure: Failure) -> Finding | None:
    backward = evidence.backwards[-1] if evidence.backwards else None
    if "modified by an inplace operation" not in failure.message or not (backward and (needing := backward.failed_at)):
        return None
    raised = (failure.stack[0] if failure.stack else None, "raises the error")
    shape = re.search(r"Tensor \[([\d, ]*)\]", failure.message)
    writes = [
        (write, value)
        for value in (*needing.outputs, *needing.inputs)
        for write in value.memory.writes
        if write.time > needing.time and not value.memory.parameter
    ]
    writes.sort(key=lambda each: (not shape or str(list(each[1].shape))[1:-1] != shape[1], each[0].time))
    for write, value in writes[:1]:
        return finding(
            KIND,
            f"`{write.name.strip('_') if write.name.startswith('__') else write.name}` {on(write)} overwrites a "
            f"tensor of shape {value.shape} that `{needing.name}` {on(needing)} saved for its derivative. The "
            f"backward pass {on(backward)} needs the old values, so it raises.",
            "Make a new tensor in its place: `x = x + y` for `x += y`, `inplace=False`, or `clone()` before writing.",
            LESSON,
            [
                (made_by(write.outputs[0]) if write.outputs else write, "overwrites it"),
                (write, "runs the write"),
                (needing, "saves it"),
                raised,
            ],
            write,
        )
    return _updated_too_soon(evidence, needing, raised)


def _updated_too_soon(evidence: Evidence, needing: Operation, raised: tuple[object, str]) -> Finding | None:
    weights, backward = weights_of(needing), evidence.backwards[-1]
    changes = [each for each in evidence.updates if each.time > needing.time and each.gradients.keys() & weights]
    writes = [write for each in weights for write in each.writes if write.time > needing.time]
    change = min([*changes, *writes], key=lambda each: each.time, default=None)
    if not change:
        return None
    crossing = first_to_cross(evidence, change.time)
    return finding(
        KIND,
        f"{names_of(weights[:1])} is changed {on(change)}, after the forward pass {on(needing)} used it and before the "
        f"backward pass {on(backward)}. That pass needs the old values, so it raises.",
        "Run the forward pass again after the update, or update after the last `backward()`. "
        "Call `.detach()` on whatever is carried over from before.",
        LESSON,
        [
            (crossing and crossing.stack[-1], "uses a result from before the update"),
            (change, "changes the parameter"),
            (next((each for each in evidence.backwards[-2:-1] if each.keeps_graph), None), "keeps the old graph"),
            raised,  # type: ignore[list-item]
            (needing, "saves it"),
        ],
        change,
    )
