"""Weights are made at every iteration, so whatever they might learn is thrown away."""

from ...recording.run import Operation, Parameter
from ..evidence import Evidence, by_line, first, outermost_apart
from ..findings import Finding, finding
from ..lessons import OPTIMIZERS, OWN_MODULE
from ..phrases import on

KIND = "parameters-not-optimized"
LEAST_LAYERS, LEAST_MODELS = 3, 5


def check(evidence: Evidence) -> Finding | None:
    return _without_an_optimizer(evidence) or _with_its_optimizer(evidence)


def _without_an_optimizer(evidence: Evidence) -> Finding | None:
    brief = [each for each in evidence.never_updated if len(evidence.passes_reaching[each]) == 1]
    makers = [each.made for each in brief if each.made and _is_a_new_weight(each, each.made)]
    for repeats in by_line(makers):
        maker, iterations = repeats[0], len({each.passes for each in repeats})
        if iterations >= LEAST_LAYERS and (maker.call or not evidence.updated):
            return finding(
                KIND,
                f"New weights are made {on(maker)} at every iteration ({iterations} were watched). No optimizer holds "
                "them, and each is thrown away after one use, so they never learn.",
                "Make the layer once, in `__init__`, and only call it in `forward`."
                if maker.call
                else "Make the model once, before the loop and before its optimizer.",
                OWN_MODULE if maker.call else OPTIMIZERS,
                [(maker, "makes them"), *((place, "leads to that line") for place in reversed(maker.stack))],
            )
    return None


def _is_a_new_weight(parameter: Parameter, maker: Operation) -> bool:
    is_random = maker.name in ("randn", "rand", "normal") and len(parameter.shape) > 1
    is_a_bare_weight = is_random and any(_takes_as_a_weight(each, parameter) for each in parameter.uses)
    is_in_a_model = parameter.layer or (maker.call and (parameter.is_nn_parameter or is_a_bare_weight))
    return bool(is_in_a_model) and not parameter.was_loaded


def _takes_as_a_weight(use: Operation, parameter: Parameter) -> bool:
    return use.name.startswith(("matmul", "mm", "linear", "conv")) and use.inputs[1].parameter is parameter


def _with_its_optimizer(evidence: Evidence) -> Finding | None:
    brief = [each for each in evidence.run.optimizers if each.made and each.steps == 1]
    if len(brief) < len(evidence.run.optimizers) - 1:
        return None
    fresh = [set(filter(_is_fresh, each.parameters)) for each in brief]
    if len({frozenset(each) for each in fresh if each}) < LEAST_MODELS:
        return None
    layer = first(each.made for each in evidence.run.parameters if each in fresh[-1])
    optimizer = brief[-1].made
    if not (layer and optimizer):
        return None
    return finding(
        KIND,
        f"The model and its optimizer are made anew for each update: {len(brief)} were watched, and each took one "
        "step. Whatever a step learns is thrown away.",
        "Make both once, before the loop.",
        OPTIMIZERS,
        [
            (outermost_apart(layer.stack, optimizer.stack), "makes the model"),
            (optimizer, "makes the optimizer"),
            (layer, "makes a layer"),
        ],
    )


def _is_fresh(parameter: Parameter) -> bool:
    """A copy of a model, or one that is loaded, carries on from what was learned."""
    layer = parameter.layer
    return bool(layer and layer.made_at and not layer.is_copy and parameter.made and not parameter.was_loaded)
