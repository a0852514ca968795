"""A parameter is used on the way to the loss, and the graph is cut after it."""

from typing import NamedTuple

from ...recording.dataflow import ancestors, descendants
from ...recording.operations import READERS
from ...recording.run import Backward, Operation, Parameter
from ..evidence import Evidence, first, has_graph, last, latest
from ..findings import Finding, caller_of, finding
from ..lessons import DETACHING, NO_GRAD, Lesson
from ..phrases import by_number, described, names_of, on
from ..source_lines import enclosing_no_grad

REBUILDING = {"tensor", "as_tensor", "from_numpy", "new_tensor", "Parameter", "Variable"}
_SAMPLING = {"normal", "normal_", "bernoulli", "multinomial", "rand", "uniform_"}
_GIVING_NUMBERS = READERS - {"__format__", "__repr__", "__bool__"}


class Cause(NamedTuple):
    what: str
    fix: str
    lesson: Lesson


def check(evidence: Evidence) -> Finding | None:
    # A network that was loaded, or is in evaluation mode, is often frozen with no_grad or detach on purpose.
    parameters = [each for each in evidence.starved if not (each.was_loaded and evidence.updated)]
    for parameter in parameters:
        backward = _pass_meant_for(evidence, parameter)
        if not backward or (evidence.updated and _is_in_evaluation_mode(evidence, parameter)):
            continue
        if found := cut_before(backward, parameter, parameters):
            return found
    return None


def _pass_meant_for(evidence: Evidence, parameter: Parameter) -> Backward | None:
    """The one before its optimizer's first step."""
    optimizer = evidence.optimizer_of.get(parameter)
    step = first(evidence.steps_of(optimizer)) if optimizer else None
    return latest(evidence.backwards, step) if step else first(evidence.backwards)


def _is_in_evaluation_mode(evidence: Evidence, parameter: Parameter) -> bool:
    use = last(parameter.uses)
    return bool(use and use in evidence.feeding_a_loss and use.call and not use.call.training)


def cut_before(backward: Backward, parameter: Parameter, starved: list[Parameter]) -> Finding | None:
    """Look for the cut between this parameter and this pass's loss."""
    uses = [each for each in parameter.uses if each.time < backward.time and each.passes >= backward.passes - 2]
    starts = {value for use in uses for value in use.inputs if value.parameter is parameter}
    cuts = [each for each in descendants(starts, _keeps_graph) if is_cut(each) and each.time < backward.time]
    feeding = _feeding(backward)
    cut, rebuilt = last(each for each in cuts if each in feeding), None
    if not cut:
        cut, rebuilt = _way_through_python(cuts, feeding, backward)
    elif not cut.grad_enabled:  # Everything in the block is a cut. The first one shows best where it begins.
        cut = first(each for each in cuts if each in feeding)
    if not cut:
        return None
    cause = cause_of(cut)
    return finding(
        "graph-cut",
        f"{cause.what} The backward pass {on(backward)} cannot get past it, so no gradient reaches "
        f"{names_of(starved)}, and {by_number(starved, 'it never learns', 'they never learn')}.",
        cause.fix,
        cause.lesson,
        [
            (None if cut.grad_enabled else enclosing_no_grad(cut.stack), "turns recording off"),
            (cut, "cuts the graph"),
            (rebuilt, "goes on with the values, which have no history"),
            *caller_of(cut),
            (backward, "runs the backward pass"),
        ],
        cut,
    )


def _feeding(backward: Backward) -> list[Operation]:
    """What the loss came from, even by way of a new leaf."""
    values = [backward.loss]
    for operation in ancestors([backward.loss]):
        values += operation.inputs
    makers = [each.parameter.made for each in values if each.parameter and each.parameter.made]
    return ancestors([backward.loss, *(value for each in makers for value in each.outputs)])


def _keeps_graph(operation: Operation) -> bool:
    return has_graph(operation) and operation.name not in REBUILDING


def is_cut(operation: Operation) -> bool:
    """Whether something that requires grad goes in, and values come out that have lost their history."""
    name = operation.name
    takes_only_a_shape = name.endswith("_like") or (name.startswith("new_") and len(operation.inputs) == 1)
    if (
        takes_only_a_shape
        or name == "grad"
        or name.startswith("set_")
        or not any(each.requires_grad for each in operation.inputs)
    ):
        return False
    return not _keeps_graph(operation) or any(each.uses and not each.is_float for each in operation.outputs)


def _way_through_python(
    cuts: list[Operation], feeding: list[Operation], backward: Backward
) -> tuple[Operation | None, Operation | None]:
    """Numbers that go through Python or NumPy leave no trail. So pair a way out with a later way back in."""
    exits = [each for each in cuts if each.passes == backward.passes and _gives_numbers(each)]
    entries = [each for each in feeding if each.name in REBUILDING or _stores_a_number(each)]
    entries += filter(_takes_an_unknown_tensor, feeding)
    entries += [each for each in feeding if any(isinstance(argument, float) for argument in each.args)]
    for cut in exits:
        if entry := first(each for each in entries if each.time > cut.time):
            return cut, entry
    return None, None


def _gives_numbers(cut: Operation) -> bool:
    return any(each.name in _GIVING_NUMBERS for each in (cut, *descendants(cut.outputs)[:4]))


def _stores_a_number(operation: Operation) -> bool:
    return operation.name == "__setitem__" and len(operation.inputs) == 1


def _takes_an_unknown_tensor(operation: Operation) -> bool:
    """No mode hears a constructor such as `torch.Tensor(...)`."""
    return any(not each.source and not each.parameter for each in operation.inputs)


def cause_of(cut: Operation) -> Cause:
    on_its_line = [cut, *(each for each in descendants(cut.outputs)[:4] if each.place == cut.place)]
    if not cut.grad_enabled and any(each.name in _SAMPLING for each in on_its_line):
        return Cause(
            f"The sample that is drawn {on(cut)} has no graph.",
            "Use `rsample()`, or `mean + std * torch.randn_like(std)`. For a discrete choice, train on `log_prob`.",
            DETACHING.as_nearest(),
        )
    if not cut.grad_enabled:
        return Cause(
            f"{described(cut)} runs with recording turned off, so its result has no graph.",
            "Keep `no_grad` for evaluation and for the update, and run the training forward pass outside it.",
            NO_GRAD,
        )
    if any(not each.is_float for each in cut.outputs):
        return Cause(
            f"{described(cut)} gives integers or booleans, which have no derivative.",
            "Compute the loss from the scores or probabilities themselves. Use hard decisions only for metrics.",
            DETACHING.as_nearest(),
        )
    if cut.name in ("detach", "data", "Variable") and not _gives_numbers(cut):
        fix = f"Remove `{cut.name}` on the way to the loss. To freeze layers on purpose, use `requires_grad_(False)`."
    else:
        fix = "Stay with tensor operations all the way to the loss. To join tensors, use `torch.stack` or `torch.cat`."
    return Cause(f"{described(cut)} gives the values of a tensor without its graph.", fix, DETACHING)
