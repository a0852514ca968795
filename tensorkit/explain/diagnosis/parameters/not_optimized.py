"""Parameters get gradients, and no optimizer holds them.

Leaving a network out of the optimizer is also a way to freeze it. So each case here needs a sign of an accident.
"""

from collections import Counter

from ...recording.dataflow import LOSSES, ancestors
from ...recording.run import Backward, ModuleCall, Optimizer, Parameter
from ..evidence import Evidence, is_under, names_of, outermost_apart, weights_of
from ..findings import Finding, Where, finding, on

KIND, LESSON = "parameters-not-optimized", "16-training-a-network"


def check(evidence: Evidence) -> Finding | None:
    if not evidence.is_training:
        return None
    left_out = [
        parameter
        for parameter, passes in evidence.passes_reaching.items()
        if parameter not in evidence.optimizer_of and parameter not in evidence.updated and not parameter.has_moved
        if any(each.gradients[parameter].after for each in passes)
    ]
    lasting = [each for each in left_out if len(evidence.passes_reaching[each]) > 1]
    return (
        unregistered(evidence, [each for each in lasting if each.hidden_in and _beside_trained_ones(evidence, each)])
        or _made_at_every_step(evidence, [each for each in left_out if each not in lasting])
        or _replaced(evidence, lasting)
        or _forgotten(evidence, lasting)
    )


def _beside_trained_ones(evidence: Evidence, parameter: Parameter) -> bool:
    assert parameter.hidden_in
    root = parameter.hidden_in.layer.lineage[-1]
    return any(is_under(each, root) for each in evidence.updated)


def unregistered(evidence: Evidence, hidden: list[Parameter]) -> Finding | None:
    if not hidden or not (hiding := hidden[0].hidden_in):
        return None
    attribute = f"`{hiding.layer.path}.{hiding.attribute}`"
    if hiding.container == "Tensor":
        what = f"{attribute} is a plain tensor, not an `nn.Parameter`"
        fix = "Wrap it in `nn.Parameter(...)` as the very last step, after any scaling or conversion."
    else:
        what = f"{attribute} is a plain {hiding.container}"
        kind = ("Module" if hidden[0].layer else "Parameter") + (
            "Dict" if "dict" in hiding.container.lower() else "List"
        )
        fix = f"Use `nn.{kind}` in its place."
    return finding(
        KIND,
        f"{what}, so `parameters()` leaves out what is in it, and so does `state_dict()`. "
        "No optimizer updates those weights: they keep their first values.",
        fix,
        LESSON,
        [(hiding.layer.attributes.get(hiding.attribute), "assigns the attribute"), (hidden[0].made_at, "makes them")],
    )


def _made_at_every_step(evidence: Evidence, passing: list[Parameter]) -> Finding | None:
    made = [
        (each, each.made) for each in passing if each.made and (each.layer or (each.is_nn_parameter and each.made.call))
    ]
    counts = Counter(place for place, _ in {(operation.place, operation.passes) for _, operation in made})
    for parameter, operation in made:
        if counts[operation.place] >= 3 and not parameter.was_loaded and (operation.call or not evidence.updated):
            return finding(
                KIND,
                f"New weights are made {on(operation)} at every iteration ({counts[operation.place]} were watched). "
                "No optimizer holds them, and each is thrown away after one use, so that part of the model stays "
                "random.",
                "Make the layer once, in `__init__`, and only call it in `forward`."
                if operation.call
                else "Make the model once, before the loop and before its optimizer.",
                LESSON,
                [(operation, "makes them"), *((place, "leads there") for place in operation.stack[::-1])],
            )
    return _restarted_at_every_step(evidence)


def _restarted_at_every_step(evidence: Evidence) -> Finding | None:
    brief = [each for each in evidence.run.optimizers if each.made and each.steps == 1]
    fresh = [
        parameter
        for optimizer in brief
        for parameter in list(optimizer.parameters)[:1]
        if parameter.layer and parameter.layer.made_at and parameter.made and not parameter.was_loaded
    ]
    if len(set(fresh)) < 5 or len(brief) < len(evidence.run.optimizers) - 1:
        return None
    made, optimizer = fresh[0].made, brief[0].made
    assert made and optimizer
    return finding(
        KIND,
        f"The model and its optimizer are made anew for each update: {len(brief)} were watched, and each took one "
        "step. Whatever a step learns is thrown away.",
        "Make both once, before the loop.",
        LESSON,
        [
            (outermost_apart(made.stack, optimizer.stack), "makes the model"),
            (optimizer, "makes the optimizer"),
            (made, "makes a layer"),
        ],
    )


def _replaced(evidence: Evidence, lasting: list[Parameter]) -> Finding | None:
    for optimizer in evidence.run.optimizers:
        steps = [each.time for each in evidence.updates if each.optimizer is optimizer]
        for parameter in lasting:
            first, *_, last = evidence.passes_reaching[parameter]
            if not any(first.time < each < last.time for each in steps):
                continue
            reached = {
                each for backward in evidence.backwards if backward.time >= first.time for each in backward.gradients
            }
            unreached = [each for each in optimizer.parameters if each.requires_grad and each not in reached]
            made, built = parameter.made, optimizer.made
            is_newer = bool(made and (not built or made.time > built.time))
            root = parameter.layer.lineage[-1] if parameter.layer else None
            joined_its_model = root and any(is_under(each, root) for each in optimizer.parameters)
            has_a_twin = any(each.shape == parameter.shape and _is_idle_from(each, first) for each in unreached)
            if (is_newer and joined_its_model) or has_a_twin:
                return _replacement(parameter, optimizer, lasting, is_newer, bool(unreached))
    return None


def _is_idle_from(parameter: Parameter, backward: Backward) -> bool:
    return not any(
        use.time > backward.time and use.outputs and use.name not in ("grad", "data", "detach")
        for use in parameter.uses
    )


def _replacement(
    parameter: Parameter, optimizer: Optimizer, lasting: list[Parameter], is_newer: bool, holds_others: bool
) -> Finding:
    made, built, layer = parameter.made, optimizer.made, parameter.layer
    places: list[tuple[Where, str]] = [(built, "makes the optimizer")]
    if is_newer and made:
        attached = layer.parent.attributes.get(layer.name) if layer and layer.parent else None
        places.insert(
            0, (made.place if made.call else outermost_apart(made.stack, built.stack if built else ()), "makes them")
        )
        places += [(attached, "puts them in the model"), (made, "makes them")]
    else:
        places.append((parameter.made_at, "makes the parameters that are used"))
    cause = "They were made after the optimizer" if is_newer else "The optimizer was given other parameters"
    return finding(
        KIND,
        f"Gradients reach {names_of(lasting)}, but the {optimizer.kind} optimizer does not hold them. {cause}"
        + (", and it holds some that the loss never reaches" if holds_others else "")
        + ". They keep their first values.",
        "Make the optimizer last, from the model as it is finally used.",
        LESSON,
        places,
    )


def _forgotten(evidence: Evidence, lasting: list[Parameter]) -> Finding | None:
    calls = evidence.run.all(ModuleCall)
    data = {value.parameter for call in calls if not call.parent for value in call.inputs}
    in_evaluation = {call.layer for call in calls if not call.training}
    forgotten = [
        each
        for each in lasting
        if each.made and not each.was_loaded and each not in data and each.layer not in in_evaluation
        if (_follows_a_trained_layer(evidence, each) if each.layer else _is_a_weight(each))
    ]
    if not forgotten:
        return None
    update = next((each for each in evidence.updates), None)
    by_hand = not (update and update.optimizer)
    return finding(
        KIND,
        f"Gradients reach {names_of(forgotten)} at every pass, but no update changes them while other parameters "
        "learn. They keep their first values.",
        f"Add them to the {'update' if by_hand else 'optimizer'}. If they are meant to stay fixed, say so with "
        "`requires_grad_(False)`.",
        LESSON,
        [
            (update.optimizer.made if update and update.optimizer else update, "leaves them out"),
            (forgotten[0].made_at, "makes them"),
            (update, "updates the others"),
        ],
    )


def _follows_a_trained_layer(evidence: Evidence, parameter: Parameter) -> bool:
    """Early layers are often left as they are. A random layer after one that learns is seldom meant to be."""
    use = next((each for each in parameter.uses if each in evidence.feeding_a_loss), None)
    before = ancestors(use.inputs, lambda value: value.requires_grad) if use else []
    return any(each.layer and each in evidence.updated for operation in before for each in weights_of(operation))


def _is_a_weight(parameter: Parameter) -> bool:
    """Data can require grad too: for a saliency map, a penalty on the gradient, or for no reason."""
    if parameter.is_differentiated:
        return False
    for use in parameter.uses:
        is_first = use.inputs[0].parameter is parameter
        is_read = use.name == "grad" and any(not each.is_write for value in use.outputs for each in value.uses)
        is_batch = (
            use.name in ("matmul", "mm", "linear", "__getitem__", "split") and is_first and len(parameter.shape) > 1
        )
        if not parameter.is_nn_parameter and (is_read or is_batch or use.name in LOSSES):
            return False
    return True
