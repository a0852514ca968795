"""What was meant as a copy shares its memory with a parameter, and goes on changing."""

from ...recording.run import Event, Operation, Restoring, Value
from ..evidence import Evidence, names_of
from ..findings import Finding, Where, finding, on
from ..source_lines import adding_to

_COMPARING = {"sub", "equal", "allclose", "eq", "dist", "mse_loss", "copy_", "set_data", "lerp_", "isclose"}


def check(evidence: Evidence) -> Finding | None:
    for event in evidence.run.events:
        if isinstance(event, Restoring):
            old = next((each for each in event.values if _is_outdated(each, event)), None)
            # A state_dict that is taken once and saved at every epoch works as a live view.
            if old and old.source and (not event.is_save or old.source.passes):
                return _finding(old, event, "saved" if event.is_save else "loaded")
        elif isinstance(event, Operation) and (old := _used_as_a_snapshot(event)):
            return _finding(old, event, "used")
    return _kept_many_times(evidence) or _second_model(evidence)


def _is_outdated(value: Value, now: Event) -> bool:
    """Whether it is another tensor on a parameter's memory, from before that parameter last changed."""
    parameter, source = value.memory.parameter, value.source
    if not (parameter and source) or value.parameter or value.requires_grad or source.is_write:
        return False
    return (
        parameter.has_moved
        and now.passes > source.passes + (0 if isinstance(now, Restoring) else 1)
        and source.name != "Parameter"
    )


def _used_as_a_snapshot(operation: Operation) -> Value | None:
    for value in operation.inputs:
        if not _is_outdated(value, operation) or not value.source:
            continue
        meets_itself = sum(each.memory is value.memory for each in operation.inputs) > 1
        # One that is made before training may be a handle, through which the weights are updated or logged.
        is_from_the_middle = value.source.passes > 0 and not operation.is_write and operation is value.uses[0]
        if (meets_itself and operation.name in _COMPARING | {"add_"}) or is_from_the_middle:
            return value
    return None


def _taken_by(value: Value) -> Operation:
    assert value.source
    while (
        (earlier := value.source.inputs[0]).source
        and earlier.memory is value.memory
        and not earlier.parameter
        and not earlier.source.is_write
    ):
        value = earlier
        assert value.source
    return value.source


def _finding(old: Value, use: Event, verb: str) -> Finding:
    taken, parameter = _taken_by(old), old.memory.parameter
    assert parameter
    return _alias_finding(
        f"What is taken {on(taken)} shares its memory with {names_of([parameter])}, and is no copy. Training goes on "
        f"for {use.passes - taken.passes} more backward passes before it is {verb} {on(use)}. By then it holds the "
        "latest values, and those of that moment are lost.",
        [(taken, "takes it"), (use, "expects the old values"), *((place, "leads there") for place in taken.stack[1:2])],
        taken,
    )


def _alias_finding(message: str, places: list[tuple[Where, str]], since: Event | None = None) -> Finding:
    fix = "Make a real copy: `.detach().clone()` for a tensor, and `copy.deepcopy(...)` for a model or its `state_dict()`."
    return finding("copy-keeps-changing", message, fix, "17-evaluating-and-saving", places, since)


def _kept_many_times(evidence: Evidence) -> Finding | None:
    for each in evidence.run.collections.values():
        value = each.repeated
        parameter = value and (value.memory.parameter or value.memory.gradient_of)
        place = adding_to(each.name, evidence.files)
        if (
            value
            and each.repeats >= 3
            and place
            and evidence.is_training
            and ((parameter and parameter.has_moved) or _is_overwritten(value))
        ):
            what = (
                names_of([parameter])
                if value.memory.parameter and parameter
                else "one tensor that is written to in place"
            )
            return _alias_finding(
                f"{each.repeats} or more entries of `{each.name}` share their memory with {what}. They all show its "
                "latest values, so the history is lost.",
                [(place, "stores them"), (value.source, "takes them")],
            )
    return None


def _is_overwritten(value: Value) -> bool:
    """Filling different parts of one tensor, and keeping a view of each, loses nothing."""
    writes = value.memory.writes
    return (
        len(writes) >= 3
        and all(each.inputs[0].size == value.size and each.name != "__setitem__" for each in writes[-3:])
        and writes[-1].inputs[0].shape == writes[-2].inputs[0].shape
        and writes[-1].inputs[0].source
        in (writes[-2], None, *[writes[-1].inputs[0].source] * bool(value.memory.gradient_of))
    )


def _second_model(evidence: Evidence) -> Finding | None:
    """Two parameters on one memory are tied if both learn. If one is only read, it was meant to stay behind."""
    for operation in evidence.operations:
        if operation.name == "set_data" and len(operation.inputs) == 2:
            follower, leader = operation.inputs[0].parameter, operation.inputs[1].memory.parameter
            if (
                follower
                and leader
                and follower is not leader
                and leader in evidence.updated
                and follower not in evidence.updated
                and follower.uses[-1].passes > operation.passes + 1
            ):
                return _alias_finding(
                    f"Assigning to `.data` {on(operation)} makes {names_of([follower])} share its memory with "
                    f"{names_of([leader])}. It then follows every update, and never stays behind as a copy would.",
                    [(operation, "shares the memory"), *((place, "leads there") for place in operation.stack[1:2])],
                    operation,
                )
    return None
