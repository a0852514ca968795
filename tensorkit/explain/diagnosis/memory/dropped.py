"""An operation makes a new tensor, and the program goes on as if it had worked in place."""

from ...recording.run import Operation
from ..evidence import Evidence
from ..findings import Finding, finding, on
from ..source_lines import discards_result, rebinds_loop_variable

_WITH_NO_RESULT_TO_KEEP = {"grad", "data", "Parameter", "requires_grad_", "detach_", "__getitem__", "share_memory_"}


def check(evidence: Evidence) -> Finding | None:
    if not (evidence.is_training or evidence.run.failure or evidence.run.passes > 3):
        return None
    last_on_line = {each.place: each for each in evidence.operations if each.name not in ("grad", "data")}
    used = {
        each.place
        for each in evidence.operations
        if each is last_on_line.get(each.place) and any(value.uses for value in each.outputs)
    }
    for place, operation in last_on_line.items():
        if place in used or not _is_new(operation) or not _goes_on(evidence, operation):
            continue
        called = discards_result(place)
        layer = operation.call and operation.call.place == place and operation.call.parent and operation.call.layer
        is_loop_variable = operation.inputs[0].memory.parameter and rebinds_loop_variable(place)
        if called in (operation.name, "operator") or (called and layer) or is_loop_variable:
            return finding(
                "result-dropped",
                f"`{operation.name}` {on(operation)} makes a new tensor, and nothing uses it. The tensor that it was "
                "given stays as it was, so this line has no effect.",
                "To change a parameter, use the in-place form under `torch.no_grad()`, such as `sub_` or `clamp_`."
                if operation.inputs[0].memory.parameter
                else "Keep the result, as in `x = x.method(...)`.",
                "14-in-place-writes",
                [(operation, "drops the result")],
                operation,
            )
    return None


def _is_new(operation: Operation) -> bool:
    if operation.is_write or operation.name in _WITH_NO_RESULT_TO_KEEP or not (operation.inputs and operation.outputs):
        return False
    given, made = operation.inputs[0], operation.outputs[0]
    is_unchanged = given.memory is made.memory and (given.shape, given.requires_grad) == (
        made.shape,
        made.requires_grad,
    )
    return not is_unchanged or "dropout" in operation.name


def _goes_on(evidence: Evidence, operation: Operation) -> bool:
    """Whether the input is trained, or trained on, afterwards."""
    given = operation.inputs[0]
    if given.memory.parameter or given.memory.gradient_of:
        return True
    return any(
        each.time > operation.time
        and (each in evidence.feeding_a_loss or each.error or evidence.run.failure or each.call)
        for each in given.uses
    )
