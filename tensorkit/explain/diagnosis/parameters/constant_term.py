"""One term of the loss depends on the model, and has lost its graph. It is printed, and changes no gradient."""

from collections.abc import Iterator

from ...recording.dataflow import ancestors
from ...recording.run import Backward, Operation, Value
from ..evidence import Evidence, weights_of
from ..findings import Finding, finding, on
from .cut import REBUILDING, describe, fix_for, is_cut


def check(evidence: Evidence) -> Finding | None:
    by_line: dict[object, list[Backward]] = {}
    for backward in evidence.learning_from:
        by_line.setdefault(backward.stack, []).append(backward)
    for passes in by_line.values():
        terms = [list(_constant_terms(each.loss)) for each in passes[:3]]
        for (addition, term), (_, later) in zip(terms[0], terms[-1], strict=False):
            is_changing = _number(term) != _number(later)
            if is_changing and (cut := _cut_behind(evidence, passes[0], addition, term)):
                return finding(
                    "graph-cut",
                    f"{describe(cut)} That value is added to the loss {on(addition)}, where it is a constant. It "
                    "changes the number that is printed, and no gradient, so this term has no effect on training.",
                    fix_for(cut),
                    "12-controlling-the-graph",
                    [
                        (cut, "cuts the graph"),
                        (addition, "adds the term to the loss"),
                        *((each, "leads there") for each in cut.stack[1:2]),
                    ],
                    cut,
                )
    return None


def _number(term: Value | float) -> float:
    return term.high if isinstance(term, Value) else term


def _constant_terms(loss: Value) -> Iterator[tuple[Operation, Value | float]]:
    pending = [loss]
    while pending:
        operation = pending.pop().source
        if not operation or operation.name.rstrip("_") not in ("add", "sub", "mul", "div", "neg"):
            continue
        for operand in operation.args:
            if isinstance(operand, Value) and operand.requires_grad:
                pending += [operand] * (operand.size == 1)
            elif isinstance(operand, Value | float) and operation.name.rstrip("_") in ("add", "sub"):
                yield operation, operand


def _cut_behind(evidence: Evidence, backward: Backward, addition: Operation, term: Value | float) -> Operation | None:
    before = ancestors([term], lambda value: not value.requires_grad) if isinstance(term, Value) else []
    for cut in filter(is_cut, reversed(before)):
        trained = (
            each in evidence.learning_from[backward]
            for step in (cut, *ancestors(cut.inputs))
            for each in weights_of(step)
        )
        if cut.passes == backward.passes and any(trained):
            return cut
    if isinstance(term, Value) and not any(
        each.name in REBUILDING and each.passes == backward.passes for each in before
    ):
        return None
    # A Python number leaves no trail. Look for one that was taken from a tensor that went nowhere else.
    for each in reversed(evidence.operations):
        is_reading = (
            each.name in ("item", "__float__", "numpy") and each.passes == backward.passes and each.time < addition.time
        )
        if is_reading and each.inputs[0].is_learned and each.inputs[0].source not in evidence.feeding_a_loss:
            return each
    return None
