"""One term of the loss depends on the model, and has lost its graph. It is printed, and changes no gradient."""

from collections.abc import Iterator
from typing import NamedTuple

from ...recording.dataflow import ancestors
from ...recording.run import Backward, Operation, Parameter, Value
from ..evidence import Evidence, by_line, last, weights_behind, weights_of
from ..findings import Finding, caller_of, finding
from ..phrases import on
from .cut import REBUILDING, cause_of, is_cut

_WRAPPING = {"tensor", "detach", "clone", "data", "requires_grad_", "Variable"}


class Term(NamedTuple):
    addition: Operation
    operand: Value | float

    @property
    def number(self) -> float:
        return self.operand.high if isinstance(self.operand, Value) else self.operand


def check(evidence: Evidence) -> Finding | None:
    for passes in by_line(evidence.learning_from):
        early, later = passes[0], passes[:3][-1]
        for term, later_term in zip(_constant_terms(early.loss), _constant_terms(later.loss), strict=False):
            is_changing = term.number != later_term.number
            if is_changing and (cut := _cut_behind(evidence, early, term)):
                return _finding(cut, term.addition)
    return None


def _constant_terms(loss: Value) -> Iterator[Term]:
    """Go back through the arithmetic on single numbers that ends in the loss."""
    pending = [loss]
    while pending:
        operation = pending.pop().source
        name = operation.name.rstrip("_") if operation else ""
        if not operation or name not in ("add", "sub", "mul", "div", "neg"):
            continue
        for operand in operation.args:
            if isinstance(operand, Value) and operand.requires_grad and not _is_rewrapped(operand):
                if operand.size == 1:
                    pending.append(operand)
            elif isinstance(operand, Value | float) and name in ("add", "sub"):
                yield Term(operation, operand)


def _is_rewrapped(term: Value) -> bool:
    """Whether its graph ends at new leaves, as after `torch.tensor(penalties, requires_grad=True)`."""
    leaves = _leaves_under(term)
    return bool(leaves) and all(each.made and each.made.name in _WRAPPING and not each.has_moved for each in leaves)


def _leaves_under(term: Value) -> list[Parameter]:
    in_the_graph = ancestors([term], lambda value: value.requires_grad)
    values = [term, *(value for each in in_the_graph for value in each.inputs)]
    return [each.parameter for each in values if each.parameter and each.requires_grad]


def _cut_behind(evidence: Evidence, backward: Backward, term: Term) -> Operation | None:
    if isinstance(term.operand, Value):
        before = ancestors([term.operand], lambda value: not value.requires_grad)
        if term.operand.requires_grad:
            before = ancestors(
                value for leaf in _leaves_under(term.operand) if leaf.made for value in leaf.made.outputs
            )
        recent = [each for each in before if each.passes == backward.passes]
        for cut in filter(is_cut, reversed(recent)):
            if any(each in evidence.learning_from[backward] for each in weights_of(cut) + weights_behind(cut.inputs)):
                return cut
        if not any(each.name in REBUILDING for each in recent):
            return None
    # A Python number leaves no trail. Look for one that was taken from a tensor that went nowhere else.
    earlier = [
        each for each in evidence.operations if each.passes == backward.passes and each.time < term.addition.time
    ]
    readings = [each for each in earlier if each.name in ("item", "__float__", "numpy") and each.inputs[0].is_learned]
    return last(each for each in readings if each.inputs[0].source not in evidence.feeding_a_loss)


def _finding(cut: Operation, addition: Operation) -> Finding:
    cause = cause_of(cut)
    return finding(
        "graph-cut",
        f"{cause.what} That value goes into the loss {on(addition)}, where it is a constant. It changes the number "
        "that is printed, and no gradient, so this term has no effect on training.",
        cause.fix,
        cause.lesson,
        [(cut, "cuts the graph"), (addition, "adds the term to the loss"), *caller_of(cut)],
        cut,
    )
