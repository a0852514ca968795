"""What was meant as a copy shares its memory with a parameter, and goes on changing."""

from ...recording.run import Event, Operation, Parameter, Restoring, Value
from ..evidence import Evidence, callers_of, names_of
from ..findings import Finding, Places, finding, on
from ..source_lines import adding_to

_COMPARING = {"sub", "equal", "allclose", "eq", "dist", "mse_loss", "isclose"}
_BLENDING = {"copy_", "set_data", "lerp_", "add_"}


def check(evidence: Evidence) -> Finding | None:
    for event in evidence.run.events:
        if isinstance(event, Restoring) and event.shares_with and event.taken:
            # A state_dict that is taken before training and saved at every epoch works as a live view.
            is_live_view = event.is_save and not event.taken.passes
            if _has_changed(event.shares_with, event.taken, event) and not is_live_view:
                return _outdated(event.shares_with, event.taken, event, "saved" if event.is_save else "loaded")
        elif isinstance(event, Operation) and (found := _used_as_a_snapshot(event)):
            return found
    return _kept_many_times(evidence) or _second_model(evidence)


def _has_changed(parameter: Parameter, since: Event, until: Event) -> bool:
    return any(since.passes < each <= until.passes for each in parameter.changed_at)


def _used_as_a_snapshot(operation: Operation) -> Finding | None:
    for value in operation.inputs:
        parameter, taken = value.memory.parameter, _taken_by(value)
        if not (parameter and taken) or value.requires_grad or not _has_changed(parameter, taken, operation):
            continue
        meets_itself = sum(each.memory is value.memory for each in operation.inputs) > 1
        # One that is taken before training may be a handle, through which the weights are updated or logged.
        is_from_the_middle = 0 < taken.passes < operation.passes - 1
        is_first_read = operation is value.uses[0] and not operation.is_write
        if (meets_itself and operation.name in _COMPARING | _BLENDING) or (is_from_the_middle and is_first_read):
            return _outdated(parameter, taken, operation, "used")
    return None


def _taken_by(value: Value) -> Operation | None:
    """The first of the operations that made this view of a parameter."""
    taken = None
    while (source := value.source) and source.inputs and source.inputs[0].memory is value.memory:
        if source.is_write or source.name == "Parameter":
            break
        taken, value = source, source.inputs[0]
    return taken


def _outdated(parameter: Parameter, taken: Event, use: Event, verb: str) -> Finding:
    return _finding(
        f"What is taken {on(taken)} shares its memory with {names_of([parameter])}, and is no copy. Training goes on "
        f"before it is {verb} {on(use)}. By then it holds the latest values, and the earlier ones are lost.",
        [(taken, "takes it"), (use, "expects the old values"), *callers_of(taken)],
        taken,
    )


def _kept_many_times(evidence: Evidence) -> Finding | None:
    for collection in evidence.run.collections.values() if evidence.is_training else ():
        value, place = collection.repeated, adding_to(collection.name, evidence.files)
        if not (value and place and collection.repeats >= 3):
            continue
        parameter = value.memory.parameter or value.memory.gradient_of
        if (parameter and parameter.has_moved) or _is_overwritten(value):
            what = names_of([parameter]) if parameter else "one tensor that is written to in place"
            return _finding(
                f"{collection.repeats} or more entries of `{collection.name}` share their memory with "
                f"{'the gradient of ' * bool(value.memory.gradient_of)}{what}. They all show its latest values, so "
                "the history is lost.",
                [(place, "stores them"), (value.source, "takes them")],
            )
    return None


def _is_overwritten(value: Value) -> bool:
    """Filling different parts of one tensor, and keeping a view of each, loses nothing."""
    writes = value.memory.writes[-3:]
    return len(writes) == 3 and writes[2].inputs[0].source is writes[1] and writes[2].inputs[0].size == value.size


def _second_model(evidence: Evidence) -> Finding | None:
    """Two parameters on one memory are tied if both learn. If one is only read, it was meant to stay behind."""
    for operation in evidence.operations:
        if operation.name != "set_data":
            continue
        follower, leader = operation.inputs[0].parameter, operation.inputs[-1].memory.parameter
        if not (follower and leader) or leader not in evidence.updated or follower in evidence.updated:
            continue
        if follower.uses[-1].passes > operation.passes + 1:
            return _finding(
                f"Assigning to `.data` {on(operation)} makes {names_of([follower])} share its memory with "
                f"{names_of([leader])}. It then follows every update, and never stays behind as a copy would.",
                [(operation, "shares the memory"), *callers_of(operation)],
                operation,
            )
    return None


def _finding(message: str, places: Places, since: Event | None = None) -> Finding:
    fix = "Make a real copy: `.detach().clone()` of a tensor, or `copy.deepcopy(...)` of a model or its `state_dict()`."
    return finding("copy-keeps-changing", message, fix, "17-evaluating-and-saving", places, since)
