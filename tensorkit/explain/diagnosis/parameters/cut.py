"""A parameter is used on the way to the loss, and the graph is cut after it."""

from ...recording.dataflow import ancestors, descendants
from ...recording.operations import READERS
from ...recording.run import Backward, Operation, Parameter, Value
from ..evidence import Evidence, names_of
from ..findings import Finding, finding, on
from ..source_lines import enclosing_no_grad

REBUILDING = {"tensor", "as_tensor", "from_numpy", "new_tensor", "Parameter"}
_NO_DERIVATIVE = {
    "argmax",
    "argmin",
    "max",
    "min",
    "topk",
    "eq",
    "ne",
    "gt",
    "ge",
    "lt",
    "le",
    "long",
    "int",
    "bool",
    "multinomial",
}


def starved(evidence: Evidence) -> list[Parameter]:
    """Those that are meant to learn, and never got a gradient."""
    if evidence.run.optimizers:
        wanted = [each for each in evidence.run.parameters if each in evidence.optimizer_of]
    else:
        wanted = [
            each for each in evidence.run.parameters if any(use.name == "grad" and use.passes for use in each.uses)
        ]
    return [
        each
        for each in wanted
        if each.requires_grad and not (each.has_had_gradient or each.has_moved or each.is_differentiated)
    ]


def check(evidence: Evidence) -> Finding | None:
    # A network that was loaded, or is in evaluation mode, is often frozen with no_grad or detach on purpose.
    parameters = [each for each in starved(evidence) if not each.was_loaded or not evidence.updated]
    for parameter in parameters:
        optimizer = evidence.optimizer_of.get(parameter)
        step = next((each for each in evidence.updates if optimizer and each.optimizer is optimizer), None)
        backward = evidence.latest(evidence.backwards, step) if step else next(iter(evidence.backwards), None)
        is_frozen = evidence.updated and any(
            use.call and not use.call.training for use in parameter.uses[-1:] if use in evidence.feeding_a_loss
        )
        if (
            isinstance(backward, Backward)
            and not is_frozen
            and (found := cut_before(evidence, backward, parameters, parameter))
        ):
            return found
    return None


def cut_before(
    evidence: Evidence, backward: Backward, parameters: list[Parameter], parameter: Parameter
) -> Finding | None:
    uses = [each for each in parameter.uses if each.time < backward.time and each.passes >= backward.passes - 2]
    starts = {value for use in uses for value in use.inputs if value.parameter is parameter}
    cuts = [each for each in descendants(starts, _keeps_graph) if is_cut(each) and each.time < backward.time]
    feeding = _feeding(backward)
    cut = next((each for each in reversed(cuts) if each in feeding), None)
    rebuilt = None
    if not cut:  # Numbers that go through Python or NumPy leave no trail.
        exits = [each for each in cuts if _leaves_the_library(each) and each.passes == backward.passes]
        pairs = ((each, new) for each in exits for new in _new_tensors(feeding, backward.loss) if new.time > each.time)
        cut, rebuilt = next(pairs, (None, None))
    if not cut:
        return None
    if not cut.grad_enabled:
        cut = next(each for each in cuts if each in feeding or each is cut)
    return finding(
        "graph-cut",
        f"{describe(cut)} The backward pass {on(backward)} stops there, so no gradient reaches "
        f"{names_of(parameters)}, and they never learn.",
        fix_for(cut),
        "12-controlling-the-graph",
        [
            (None if cut.grad_enabled else enclosing_no_grad(cut.stack), "turns recording off"),
            (cut, "cuts the graph"),
            (rebuilt, "makes a new tensor, with no history"),
            *((place, "leads there") for place in cut.stack[1:2]),
            (backward, "runs the backward pass"),
        ],
        cut,
    )


def _feeding(backward: Backward) -> list[Operation]:
    """What the loss came from, even by way of a new leaf."""
    values = [backward.loss, *(value for each in ancestors([backward.loss]) for value in each.inputs)]
    leaves = [each.parameter.made for each in values if each.parameter and each.parameter.made]
    return ancestors([backward.loss, *(value for each in leaves for value in each.outputs)])


def _keeps_graph(operation: Operation) -> bool:
    return any(each.requires_grad for each in operation.outputs) and operation.name not in REBUILDING


def is_cut(operation: Operation) -> bool:
    """Whether something that requires grad goes in, and values come out that have lost their history."""
    has_no_values = operation.name in ("grad", "set_grad", "set_data") or operation.name.endswith("_like")
    if has_no_values or not any(each.requires_grad for each in operation.inputs):
        return False
    return not _keeps_graph(operation) or any(not each.requires_grad and each.uses for each in operation.outputs)


def _leaves_the_library(cut: Operation) -> bool:
    return any(
        each.name in READERS - {"__format__", "__repr__", "__bool__"} for each in (cut, *descendants(cut.outputs)[:4])
    )


def _new_tensors(feeding: list[Operation], loss: Value) -> list[Operation]:
    """Operations that bring in values from outside. Where a constructor is not heard, the first to use its result."""
    made = [
        each for each in feeding if each.name in REBUILDING or (each.name == "__setitem__" and len(each.inputs) == 1)
    ]
    return made + [each for each in feeding if any(not (value.source or value.parameter) for value in each.inputs)]


def describe(cut: Operation) -> str:
    name = f"`{cut.name.strip('_')}`"
    if not cut.grad_enabled:
        return f"{name} {on(cut)} runs with recording turned off, so its result has no graph."
    if cut.name in _NO_DERIVATIVE:
        return f"{name} {on(cut)} gives whole numbers or booleans, which have no derivative."
    return f"{name} {on(cut)} gives the values of a tensor without its graph."


def fix_for(cut: Operation) -> str:
    if not cut.grad_enabled:
        return "Keep `no_grad` for evaluation and for the update, and run the training forward pass outside it."
    if cut.name in _NO_DERIVATIVE:
        return "Compute the loss from the scores or probabilities themselves. Use hard decisions only for metrics."
    if cut.name in ("detach", "data"):
        return f"Remove `{cut.name}` on the way to the loss. To freeze layers on purpose, use `requires_grad_(False)`."
    return "Stay with tensor operations all the way to the loss. To join tensors, use `torch.stack` or `torch.cat`."
