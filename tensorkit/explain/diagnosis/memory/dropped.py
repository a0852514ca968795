"""A result is computed, and the program goes on without it."""

from ...recording.run import Operation, Value
from ..evidence import Evidence, first, grouped, has_graph, weights_of
from ..findings import Finding, Places, caller_of, finding
from ..lessons import OUT_OF_PLACE, PICKING_COPIES, Lesson
from ..phrases import described, on
from ..source_lines import discards_result, rebinds_loop_variable

_WITH_NO_RESULT_TO_KEEP = {"Parameter", "requires_grad_", "detach_", "__getitem__", "share_memory_"}
_BETWEEN_LAYERS = {
    "relu", "leaky_relu", "gelu", "silu", "elu", "tanh", "sigmoid", "dropout", "add", "layer_norm", "max_pool2d",
}  # fmt: skip


def check(evidence: Evidence) -> Finding | None:
    if not (evidence.is_training or evidence.run.failure or evidence.run.passes > 3):
        return None
    operations = [each for each in evidence.operations if each.name not in ("grad", "data")]
    for line in grouped(operations, lambda each: each.place):
        operation = line[-1]
        if not (operation.inputs and operation.outputs) or any(each.uses for each in operation.outputs):
            continue
        found = _as_if_in_place(evidence, operation) or _written_to_a_copy(operation) or _passed_over(evidence, line)
        if found:
            return found
    return _term_left_out(evidence)


def _finding(message: str, fix: str, lesson: Lesson, operation: Operation, others: Places) -> Finding:
    return finding("result-dropped", message, fix, lesson, [(operation, "computes it"), *others], operation)


def _as_if_in_place(evidence: Evidence, operation: Operation) -> Finding | None:
    given = _given_to_the_line(operation)
    if not (_is_new(operation) and _goes_on(evidence, operation, given)):
        return None
    called, call = discards_result(operation.place), operation.call
    calls_a_layer = called and call and call.place == operation.place != call.outermost.place
    rebinds = operation.inputs[0].memory.parameter and rebinds_loop_variable(operation.place)
    if not (called in (operation.name, "operator") or calls_a_layer or rebinds):
        return None
    if given.memory.parameter or given.memory.gradient_of:
        fix = "Use the in-place form, such as `sub_` or `clamp_`, under `torch.no_grad()`."
    else:
        fix = "Assign the result to a variable, and go on with that."
    message = (
        f"{described(operation)} makes a new tensor, and nothing uses it. The tensor that it was given stays as it "
        "was, so this line has no effect."
    )
    return _finding(message, fix, OUT_OF_PLACE, operation, [])


def _given_to_the_line(operation: Operation) -> Value:
    """For `x.sub(mean).div(std)`, that is `x`."""
    value = operation.inputs[:2][-1] if operation.name == "where" else operation.inputs[0]  # Not the condition.
    while value.source and value.source.place == operation.place and value.source.inputs:
        if value.memory.gradient_of or value.source.passes != operation.passes:
            break
        value = value.source.inputs[0]
    return value


def _is_new(operation: Operation) -> bool:
    if operation.is_write or operation.name in _WITH_NO_RESULT_TO_KEEP:
        return False
    given, made = operation.inputs[0], operation.outputs[0]
    looks_the_same = given.shape == made.shape and given.requires_grad == made.requires_grad
    return not (given.memory is made.memory and looks_the_same) or "dropout" in operation.name


def _goes_on(evidence: Evidence, operation: Operation, given: Value) -> bool:
    """Whether the input is trained, or trained on, afterward."""
    if given.memory.parameter or given.memory.gradient_of:
        return True
    refusing = [each for each in evidence.operations[-1:] if each.error and given in each.inputs]
    later = [each for each in given.uses + refusing if each.time > operation.time]
    return any(each in evidence.feeding_a_loss or each.call or evidence.run.failure for each in later)


def _written_to_a_copy(write: Operation) -> Finding | None:
    """As by `w[mask].zero_()` or `x[rows][0] = 1`."""
    target = write.inputs[0]
    picking = target.source
    if not (write.is_write and picking and picking.name == "__getitem__" and picking.place == write.place):
        return None
    is_a_copy = picking.inputs[0].memory is not target.memory
    if not is_a_copy or not (write.name == "__setitem__" or discards_result(write.place)):
        return None
    message = (
        f"{described(write)} writes into a copy, which nothing uses: indexing with a mask or a list of positions makes "
        "a new tensor. The original stays as it was, so this line has no effect."
    )
    return _finding(message, "Index and assign in one step, as in `x[mask] = 0`.", PICKING_COPIES, write, [])


def _passed_over(evidence: Evidence, line: list[Operation]) -> Finding | None:
    """An activation or a residual sum gets a name, and the next layer is given its input instead."""
    alike = [each for each in line if each.name == line[-1].name]
    operation = alike[0]
    if operation.name not in _BETWEEN_LAYERS or operation.is_write or not has_graph(operation):
        return None
    if any(value.uses for each in alike for value in each.outputs) or _is_returned(operation):
        return None
    readers = [each for value in operation.inputs if not value.memory.parameter for each in value.uses]
    later = [each for each in readers if each.time > operation.time and weights_of(each)]
    layer = first(each for each in later if each in evidence.feeding_a_loss)
    if not layer:
        return None
    message = (
        f"Nothing uses the result of {described(operation)}. The next layer, {on(layer)}, is given its input instead, "
        "so the model is trained without it."
    )
    fix = "Pass that result to the next layer."
    return _finding(message, fix, OUT_OF_PLACE, operation, [(layer, "goes on without it")])


def _is_returned(operation: Operation) -> bool:
    """A model may offer more results than one training loop needs."""
    call = operation.call
    return bool(call and not call.outermost.layer.is_builtin and operation.outputs[0] in call.outermost.outputs)


def _term_left_out(evidence: Evidence) -> Finding | None:
    """A total is made of the loss and another term, and then only the loss is differentiated."""
    for backward in list(evidence.learning_from)[:4]:
        for total in backward.loss.uses:
            if total.name != "add" or total.time > backward.time or total in evidence.feeding_a_loss:
                continue
            term = first(each for each in total.inputs if each is not backward.loss)
            if not (term and term.source and term.requires_grad) or term.source in evidence.feeding_a_loss:
                continue
            if term.size == 1 and term.source.passes == backward.passes and term.source.name not in ("add", "add_"):
                message = (
                    f"A term is added to the loss {on(total)}, but `backward()` {on(backward)} is called on the loss "
                    "without it. So that term has no effect on training."
                )
                others: Places = [(backward, "differentiates the loss without it"), *caller_of(backward)]
                return _finding(message, "Call `backward()` on the total.", OUT_OF_PLACE.as_nearest(), total, others)
    return None
