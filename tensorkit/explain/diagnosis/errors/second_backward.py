"""A backward pass went into a part of the graph that an earlier one had freed."""

from ...recording.dataflow import ancestors
from ...recording.run import Failure, Operation
from ..evidence import Evidence, outermost_apart
from ..findings import Finding, finding, on

KIND, LESSON = "second-backward", "12-controlling-the-graph"


def first_to_cross(evidence: Evidence, time: int) -> Operation | None:
    """The first operation behind the last loss that came after this time, and took a graph from before it."""
    for operation in ancestors([evidence.backwards[-1].loss], lambda value: value.requires_grad):
        if operation.time > time and any(
            each.requires_grad and each.source and each.source.time < time for each in operation.inputs
        ):
            return operation
    return None


def explain(evidence: Evidence, failure: Failure) -> Finding | None:
    if "a second time" not in failure.message or len(evidence.backwards) < 2:
        return None
    *_, first, second = evidence.backwards
    crossing = first_to_cross(evidence, first.time)
    if not crossing:
        return finding(
            KIND,
            f"The backward pass {on(first)} frees the graph, and the one {on(second)} needs part of it again.",
            "Add the losses up and call `backward()` once, or pass `retain_graph=True` to the first.",
            LESSON,
            [(first, "frees the graph"), (second, "raises the error"), (second.loss.source, "makes the second loss")],
            second,
        )
    old = next(
        each.source for each in crossing.inputs if each.requires_grad and each.source and each.source.time < first.time
    )
    is_repeated = (
        any(each.stack == old.stack and each.time > first.time for each in evidence.operations)
        or old.place == crossing.place
    )
    uses = [(outermost_apart(crossing.stack, second.stack), "uses the old result"), (crossing, "takes it in")]
    makes = [(old, "makes the old result")]
    is_same_loop = first.stack == second.stack
    first_uses = [
        (outermost_apart(each.stack, first.stack), "uses it for the first loss")
        for each in old.outputs[0].uses[:1]
        if not is_same_loop
    ]
    return finding(
        KIND,
        f"`{crossing.name.strip('_')}` {on(crossing)} takes a tensor that was made {on(old)}, before the backward pass "
        f"{on(first)} freed its graph. The next pass follows it back into that graph, and raises.",
        "Call `.detach()` on what is carried over, or compute it afresh for each backward pass.",
        LESSON,
        [
            *first_uses,
            *([*uses, *makes] if is_repeated or first_uses else [*makes, *uses]),
            (second, "raises the error"),
        ],
        second,
    )
