"""A second model, such as a target network or the best so far, is the first one under another name."""

import ast

from ...recording.places import Place
from ...recording.run import Operation, Parameter, Restoring
from ..evidence import Evidence, by_line, first
from ..findings import Finding, caller_of, finding
from ..lessons import NAMES, SNAPSHOTS
from ..phrases import names_of, on
from ..source_lines import assignments, enclosing, is_inside, names_on, second_namings
from .aliases import KIND

_FIX = "Make a real copy: `copy.deepcopy(...)` of a model, or `.detach().clone()` of a tensor."


def check(evidence: Evidence) -> Finding | None:
    if not evidence.updated:
        return None
    found = _data_assigned(evidence) or _loaded_into_itself(evidence)
    return found or _copied_onto_itself(evidence) or _named_during_training(evidence)


def _data_assigned(evidence: Evidence) -> Finding | None:
    """Two parameters on one memory are tied if both learn. If one is only read, it was meant to stay behind."""
    for operation in evidence.operations:
        if operation.name not in ("set_data", "Parameter") or not operation.inputs:
            continue
        follower, leader = _follower(evidence, operation), operation.inputs[-1].memory.parameter
        if not (follower and leader) or leader not in evidence.updated or follower in evidence.updated:
            continue
        if follower.uses and follower.uses[-1].passes > operation.passes + 1:
            how = "Assigning to `.data`" if operation.name == "set_data" else "The `nn.Parameter(...)`"
            return finding(
                KIND,
                f"{'`assign=True`' if follower.was_assigned else how} {on(operation)} makes {names_of([follower])} "
                f"share its memory with {names_of([leader])}. It then follows every update, and never stays behind as "
                "a copy would.",
                "Copy the values instead, with `copy_` under `torch.no_grad()`, or with a plain `load_state_dict`.",
                SNAPSHOTS,
                [(operation, "shares the memory"), *caller_of(operation)],
                operation,
            )
    return None


def _follower(evidence: Evidence, sharing: Operation) -> Parameter | None:
    if sharing.name == "set_data":
        return sharing.inputs[0].parameter
    return first(each for each in evidence.run.parameters if each.made is sharing and not each.has_had_gradient)


def _loaded_into_itself(evidence: Evidence) -> Finding | None:
    for load, *_ in by_line(each for each in evidence.run.all(Restoring) if each.is_into_itself):
        names = names_on(load.place)
        naming = first(each for each in second_namings(names, evidence.files) if each.old in names - {each.new})
        if naming:
            return finding(
                KIND,
                f"`load_state_dict` {on(load)} copies {names_of([load.shares_with])} onto itself: `{naming.new}` and "
                f"`{naming.old}` have the same parameters. So the second model follows every update, and never stays "
                "behind as a copy would.",
                _FIX,
                NAMES,
                [(naming.place, "makes no copy of the parameters"), (load, "copies nothing")],
                load,
            )
    return None


def _copied_onto_itself(evidence: Evidence) -> Finding | None:
    """As when `best = list(model.parameters())` is put back."""
    for write in evidence.operations:
        if write.name != "copy_" or not write.passes or len(write.inputs) < 2:
            continue
        parameter = write.inputs[1].memory.parameter
        if parameter and parameter is write.inputs[0].memory.parameter and write.inputs[0].shape == parameter.shape:
            names = names_on(enclosing(write.place, ast.For) or write.place)
            keeping = first(
                each for each in assignments(names, evidence.files) if _is_in_training_of(evidence, each, parameter)
            )
            if keeping:
                return finding(
                    KIND,
                    f"`copy_` {on(write)} copies {names_of([parameter])} onto itself. What was kept {on(keeping)} is "
                    "the parameter and no copy, so its earlier values are lost.",
                    _FIX,
                    SNAPSHOTS,
                    [(keeping, "keeps it"), (write, "copies nothing")],
                    write,
                )
    return None


def _named_during_training(evidence: Evidence) -> Finding | None:
    """As by `if loss < lowest: best = model`."""
    for names, parameter in evidence.run.second_names.items():
        for place, new, old in second_namings(names, evidence.files):
            if old in names and parameter in evidence.updated and _is_in_training_of(evidence, place, parameter):
                return finding(
                    KIND,
                    f"`{new} = {old}` {on(place)} makes no copy: both are names for one object. Training goes on to "
                    f"change it, so `{new}` always has the latest values, and the earlier ones are lost.",
                    _FIX,
                    NAMES,
                    [(place, "gives it a second name")],
                )
    return None


def _is_in_training_of(evidence: Evidence, place: Place, parameter: Parameter) -> bool:
    """Whether it is under an `if`, in a loop that goes on with one model. A search makes a new one each time."""
    loop, condition = enclosing(place, ast.For, ast.While), enclosing(place, ast.If)
    if not (loop and condition and is_inside(condition, loop)):
        return False
    updates = [each for each in evidence.updates if parameter in each.gradients]
    trains = any(is_inside(line, loop) for line in {line for each in updates for line in each.stack})
    made_by = parameter.made.stack if parameter.made else ()
    return trains and not any(is_inside(line, loop) for line in made_by)
