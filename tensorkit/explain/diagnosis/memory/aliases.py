"""What was meant as a copy shares its memory with a parameter, and goes on changing."""

from ...recording.dataflow import LOSSES, ancestors
from ...recording.run import Event, Operation, Parameter, Restoring, Value
from ..evidence import Evidence, by_line, first, grouped
from ..findings import Finding, Places, caller_of, finding
from ..lessons import SNAPSHOTS
from ..phrases import described, names_of, on
from ..source_lines import adding_to, assigned_on, ends_with_a_call_of, names_on, second_namings

KIND = "copy-keeps-changing"
_COMPARING = {"sub", "equal", "allclose", "eq", "dist", "mse_loss", "isclose"}
_BLENDING = {"copy_", "set_data", "lerp_", "add_"}


def check(evidence: Evidence) -> Finding | None:
    for event in evidence.run.events:
        if isinstance(event, Restoring) and (found := _restored(event)):
            return found
        if isinstance(event, Operation) and (found := _used_as_a_snapshot(event)):
            return found
    if not evidence.is_training:
        return None
    return _kept_many_times(evidence) or _compared_in_numpy(evidence) or _target_corrupted(evidence)


def _has_changed(parameter: Parameter, since: Event, until: Event) -> bool:
    return any(since.passes < each <= until.passes for each in parameter.changed_at)


def _restored(event: Restoring) -> Finding | None:
    if not event.taken or not _has_changed(event.shares_with, event.taken, event):
        return None
    if event.is_save and not event.taken.passes:  # Taken before training and saved at every epoch, it is a live view.
        return None
    return _outdated(event.shares_with, event.taken, event, "saved" if event.is_save else "loaded")


def _used_as_a_snapshot(operation: Operation) -> Finding | None:
    for value in operation.inputs:
        parameter = value.memory.parameter
        taken = _taken_by(value) if parameter and not value.requires_grad else None
        if not (parameter and taken and _has_changed(parameter, taken, operation)):
            continue
        meets_itself = any(each.memory is value.memory and each is not value for each in operation.inputs)
        # One that is taken before training may be a handle, through which the weights are updated or logged.
        is_from_the_middle = 0 < taken.passes < operation.passes - 1
        was_written = value.source and value.source.is_write
        is_first_read = operation is value.uses[0] and not (operation.is_write or was_written)
        if (meets_itself and operation.name in _COMPARING | _BLENDING) or (is_from_the_middle and is_first_read):
            return _outdated(parameter, taken, operation, "used")
    return None


def _taken_by(value: Value) -> Operation | None:
    """The first of the operations that made this view of a parameter."""
    taken = None
    while value.source and not value.parameter and value.source.name != "Parameter":
        inputs = value.source.inputs
        if not inputs or inputs[0].memory is not value.memory:
            break
        if not value.source.is_write:
            taken = value.source
        value = inputs[0]
    return taken


def _outdated(parameter: Parameter, taken: Event, use: Event, verb: str) -> Finding:
    return _finding(
        f"What is kept {on(taken)} is no copy: it shares its memory with {names_of([parameter])}. Training goes on "
        f"before it is {verb} {on(use)}. By then it holds the latest values, and the earlier ones are lost.",
        [(taken, "keeps it"), (use, "expects the old values"), *caller_of(taken)],
        taken,
    )


def _compared_in_numpy(evidence: Evidence) -> Finding | None:
    """What NumPy does is not recorded. But a line that takes a second array of a parameter names the first."""
    arrays = [each for each in evidence.operations if each.name == "numpy" and each.inputs[0].memory.parameter]
    for taken, *others in grouped(arrays, lambda each: each.inputs[0].memory):
        parameter, names = taken.inputs[0].memory.parameter, assigned_on(taken.place)
        if not parameter or not ends_with_a_call_of("numpy", taken.place):
            continue
        for later in others:
            is_compared = later.place != taken.place and names & (names_on(later.place) - assigned_on(later.place))
            if is_compared and _has_changed(parameter, taken, later):
                return _outdated(parameter, taken, later, "used")
    return None


def _kept_many_times(evidence: Evidence) -> Finding | None:
    for collection in evidence.run.collections.values():
        value, place = collection.repeated, adding_to(collection.name, evidence.files)
        what = _what_changes(value) if value and collection.repeats >= 3 else ""
        if value and place and what:
            return _finding(
                f"{collection.repeats} or more entries of `{collection.name}` share their memory with {what}. They all "
                "show its latest values, so the history is lost.",
                [(place, "stores them"), (value.source, "takes them")],
            )
    return None


def _what_changes(value: Value) -> str:
    memory = value.memory
    if memory.parameter and memory.parameter.has_moved:
        return names_of([memory.parameter])
    if memory.gradient_of and memory.gradient_of.has_moved:
        return f"the gradient of {names_of([memory.gradient_of])}"
    return "one tensor that is written to in place" if _is_overwritten(value) else ""


def _is_overwritten(value: Value) -> bool:
    """Filling different parts of one tensor, and keeping a view of each, loses nothing."""
    if len(value.memory.writes) < 3:
        return False
    *_, before_last, last_write = value.memory.writes
    written = last_write.inputs[0]
    return written.source is before_last and written.size == value.size


def _target_corrupted(evidence: Evidence) -> Finding | None:
    """Noise is added in place to an input, and the clean target is the very same tensor."""
    for loss, *_ in by_line(each for each in evidence.training_operations if each.name in LOSSES):
        target = loss.inputs[1]
        write = target.source
        if not (write and write.is_write) or target.is_learned:
            continue
        is_noise = any(each.name.startswith(("rand", "bernoulli")) for each in ancestors(write.inputs[1:])[-3:])
        is_also_the_input = any(use in ancestors(loss.inputs[:1]) for use in target.uses)
        naming = first(second_namings(names_on(write.place), evidence.files))
        if is_noise and is_also_the_input and write.passes == loss.passes:
            return _finding(
                f"{described(write)} puts noise into the model's input, and the target {on(loss)} is the very same "
                "tensor. So the model is taught to keep the noise.",
                [
                    (naming.place if naming else None, "makes no copy"),
                    (write, "writes to both"),
                    (loss, "compares them"),
                ],
                write,
            )
    return None


def _finding(message: str, places: Places, since: Event | None = None) -> Finding:
    fix = "Make a real copy: `.detach().clone()` of a tensor, or `copy.deepcopy(...)` of a model or its `state_dict()`."
    return finding(KIND, message, fix, SNAPSHOTS, places, since)
