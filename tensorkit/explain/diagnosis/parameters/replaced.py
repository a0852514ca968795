"""An optimizer holds one set of parameters, and the loss is computed from another."""

import itertools

from ...recording.dataflow import ancestors
from ...recording.run import Backward, Optimizer, Parameter
from ..evidence import Evidence, first, is_under, outermost_apart, weights_of
from ..findings import Finding, Places, caller_of, finding
from ..lessons import OPTIMIZERS, UNMOVED_WEIGHTS, UPDATING
from ..phrases import by_number, names_of, on

KIND = "parameters-not-optimized"


def check(evidence: Evidence) -> Finding | None:
    for optimizer in evidence.run.optimizers:
        steps = [each.time for each in evidence.steps_of(optimizer)]
        for parameter in evidence.left_out:
            earliest, *_, latest = evidence.passes_reaching[parameter]
            is_stepping_meanwhile = any(earliest.time < each < latest.time for each in steps)
            if is_stepping_meanwhile and _should_hold(evidence, optimizer, parameter):
                return _finding(evidence, optimizer, parameter)
    return _replaced_at_every_step(evidence) or _held_twice(evidence)


def _should_hold(evidence: Evidence, optimizer: Optimizer, parameter: Parameter) -> bool:
    """Whether it has joined that optimizer's model since, or has taken the place of one of its parameters."""
    if parameter.layer and _is_newer(parameter, optimizer):
        model = parameter.layer.lineage[-1]
        if any(is_under(each, model) for each in optimizer.parameters):
            return True
    since = evidence.passes_reaching[parameter][0]
    unreached = _unreached(evidence, optimizer, since)
    twins = [each for each in unreached if each.shape == parameter.shape]
    return any(len(unreached) == len(optimizer.parameters) or _is_idle(each, since) for each in twins)


def _is_newer(parameter: Parameter, optimizer: Optimizer) -> bool:
    if not parameter.made:
        return False
    return not optimizer.made or parameter.made.time > optimizer.made.time


def _unreached(evidence: Evidence, optimizer: Optimizer, since: Backward) -> list[Parameter]:
    reached = {each for each, passes in evidence.passes_reaching.items() if passes[-1].time >= since.time}
    return [each for each in optimizer.parameters if each.requires_grad and each not in reached]


def _is_idle(parameter: Parameter, since: Backward) -> bool:
    later = [each for each in parameter.uses if each.time > since.time and each.outputs]
    return all(each.name in ("grad", "data", "detach") for each in later)


def _finding(evidence: Evidence, optimizer: Optimizer, parameter: Parameter) -> Finding:
    left_out, made, layer = evidence.left_out, parameter.made, parameter.layer
    them = by_number(left_out, "it", "them")
    building: Places = [(optimizer.made, "makes the optimizer"), *caller_of(optimizer.made)]
    fix = "Make the optimizer last, from the parameters of the model that is trained."
    places: Places
    if made and _is_newer(parameter, optimizer):
        cause = f"{by_number(left_out, 'It was', 'They were')} made after the optimizer"
        if parameter.was_assigned:
            cause = f"`load_state_dict` with `assign=True` {on(made)} made new parameters, after the optimizer"
            fix = "Leave out `assign=True`, so that the values are copied. Or make the optimizer after loading."
        apart = outermost_apart(made.stack, optimizer.made.stack if optimizer.made else ())
        where = made.place if made.call or parameter.was_assigned else apart
        attached = layer.parent.attributes.get(layer.name) if layer and layer.parent else None
        places = [
            (where, f"makes {them}"),
            building[0],
            (attached, f"puts {them} in the model"),
            (made, f"makes {them}"),
        ]
    else:
        cause = "It was given other parameters, which the loss does not reach"
        places = [*building, (parameter.made_at, "makes the parameters that are used")]
    return finding(
        KIND,
        f"Gradients reach {names_of(left_out)}, but the {optimizer.kind} optimizer does not hold {them}. {cause}. "
        "An optimizer updates only the tensors that it was given, so this part never learns.",
        fix,
        UNMOVED_WEIGHTS,
        places,
    )


def _replaced_at_every_step(evidence: Evidence) -> Finding | None:
    """As by `w = w.detach().clamp(0, 1).requires_grad_()` after each step."""
    for new in evidence.never_updated:
        if not new.made or not new.made.updates:
            continue
        old = first(
            each for step in ancestors(new.made.outputs) for each in weights_of(step) if each.shape == new.shape
        )
        if old is None or old not in evidence.updated or old not in evidence.optimizer_of:
            continue
        later_steps = [each for each in evidence.steps_of(evidence.optimizer_of[old]) if each.time > new.made.time]
        if len(later_steps) > 1 and not any(each.gradients.get(old) for each in later_steps):
            return finding(
                KIND,
                f"A new tensor takes the place of a parameter of shape {new.shape} {on(new.made)}. The gradients go to "
                f"the new one, and the optimizer still holds the old: it had no gradient at the next "
                f"{len(later_steps)} watched steps, so learning stops there.",
                "Change the parameter in place, under `torch.no_grad()`, as with `clamp_` or `copy_`.",
                UPDATING,
                [(new.made, "replaces it"), (evidence.optimizer_of[old].made, "makes the optimizer")],
                new.made,
            )
    return None


def _held_twice(evidence: Evidence) -> Finding | None:
    """Two optimizers take turns on one network, and another network has none."""
    if not evidence.left_out:
        return None
    for one, other in itertools.combinations(evidence.run.optimizers, 2):
        ones, others = evidence.steps_of(one), evidence.steps_of(other)
        take_turns = ones and others and others[0].time < ones[-1].time and ones[0].time < others[-1].time
        if take_turns and one.parameters == other.parameters:
            return finding(
                KIND,
                f"Two optimizers hold the same parameters, and neither holds {names_of(evidence.left_out)}, which the "
                "gradients also reach. So one network is updated twice, and the other never learns.",
                "Give each optimizer the parameters of its own network.",
                OPTIMIZERS,
                [(other.made, "makes the second optimizer"), *caller_of(other.made), (one.made, "makes the first")],
            )
    return None
