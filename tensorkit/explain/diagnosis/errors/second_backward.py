"""A backward pass went into a part of the graph that an earlier one had freed."""

from ...recording.dataflow import ancestors
from ...recording.run import Backward, Failure, Operation
from ..evidence import Evidence, first, outermost_apart
from ..findings import Finding, Places, finding
from ..lessons import SECOND_BACKWARD
from ..phrases import described, on

KIND = "second-backward"


def explain(evidence: Evidence, failure: Failure) -> Finding | None:
    if "a second time" not in failure.message or len(evidence.backwards) < 2 or not failure.was_watched:
        return None
    *_, earlier, later = evidence.backwards
    crossing = first_to_cross(evidence, earlier.time)
    old = _older_input(crossing, earlier.time) if crossing else None
    if crossing and old:
        return _carried_over(evidence, crossing, old)
    return _one_graph(earlier, later)


def first_to_cross(evidence: Evidence, time: int) -> Operation | None:
    """The first operation behind the last loss that came after this time, and took a graph from before it."""
    in_the_graph = ancestors([evidence.backwards[-1].loss], lambda value: value.requires_grad)
    return first(each for each in in_the_graph if each.time > time and _older_input(each, time))


def _older_input(operation: Operation, time: int) -> Operation | None:
    """What made an input that has a graph from before this time."""
    makers = [each.source for each in operation.inputs if each.requires_grad and each.source and not each.parameter]
    return first(each for each in makers if each.time < time)


def _one_graph(earlier: Backward, later: Backward) -> Finding:
    is_repeated = earlier.loss is later.loss and earlier.stack == later.stack
    return finding(
        KIND,
        f"The backward pass {on(earlier)} frees the graph, and the next one, {on(later)}, needs part of it again.",
        "Compute the loss inside the loop, so that each `backward()` has a graph of its own."
        if is_repeated
        else "Add the losses up and call `backward()` once, or pass `retain_graph=True` to the first.",
        SECOND_BACKWARD,
        [(earlier, "frees the graph"), (later, "raises the error"), (later.loss.source, "makes the second loss")],
        later,
    )


def _carried_over(evidence: Evidence, crossing: Operation, old: Operation) -> Finding:
    *_, earlier, later = evidence.backwards
    using: Places = [(outermost_apart(crossing.stack, later.stack), "uses the old result"), (crossing, "takes it in")]
    making: Places = [(old, "makes the old result")]
    is_made_again = any(each.stack == old.stack and each.time > earlier.time for each in evidence.operations)
    places: Places
    if earlier.stack != later.stack and old.outputs[0].uses:  # Two losses share it, and the first should not.
        first_use = outermost_apart(old.outputs[0].uses[0].stack, earlier.stack)
        places = [(first_use, "uses it for the first loss"), *using, *making]
    elif is_made_again or old.place == crossing.place:  # It is handed on from each iteration to the next.
        places = [*using, *making]
    else:
        places = [*making, *using]
    return finding(
        KIND,
        f"{described(crossing)} takes a tensor that was made {on(old)}, before the backward pass {on(earlier)} freed "
        "its graph. The next pass follows it back into that graph, and raises an error.",
        "Call `.detach()` on what is carried over, or compute it afresh for each backward pass.",
        SECOND_BACKWARD,
        [*places, (later, "raises the error")],
        later,
    )
