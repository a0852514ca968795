"""A layer's weights start out equal, so its units get equal gradients and stay copies of each other."""

from ...recording.run import Parameter
from ..evidence import Evidence, initialized_at, weights_behind
from ..findings import Finding, finding
from ..lessons import SYMMETRY
from ..phrases import names_of, on


def check(evidence: Evidence) -> Finding | None:
    if len(evidence.learning_from) < 3:
        return None
    backward = next(iter(evidence.learning_from))
    weights = [each for each in weights_behind([backward.loss]) if _is_a_weight(each)]
    # The last layer's units have targets of their own, and may start equal.
    alike = [each for each in weights[:-1] if each.has_equal_units and each in evidence.updated]
    if not alike:
        return None
    weight, following = alike[0], weights[weights.index(alike[0]) + 1]
    if not _starts_equal(following):  # Random weights after a layer give its units different gradients.
        return None
    start = f"{names_of([weight])} started with the same weights for every unit"
    if len(set(weight.first_values)) == 1:
        start = f"Every element of {names_of([weight])} started at {weight.first_values[0]:.3g}"
    return finding(
        "identical-units",
        f"{start}, {on(initialized_at(weight))}, "
        f"and after {evidence.run.passes:,} backward passes its units are still all alike. Equal units get equal "
        "gradients, so the layer can do no more than a single unit.",
        "Start the weights at random, as the layers do by default. Only biases may start equal.",
        SYMMETRY,
        [(initialized_at(each), "sets equal weights") for each in filter(_starts_equal, weights)],
    )


def _is_a_weight(parameter: Parameter) -> bool:
    """Not a bias. A last layer with one output may have a vector for its weights."""
    return len(parameter.shape) > 1 or any(each.name in ("matmul", "mv", "dot", "einsum") for each in parameter.uses)


def _starts_equal(weight: Parameter) -> bool:
    return weight.has_equal_units or len(set(weight.first_values)) == 1
