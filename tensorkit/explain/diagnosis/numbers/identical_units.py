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
    weights = [each for each in weights_behind([backward.loss]) if len(each.shape) > 1]
    # The last layer's units have targets of their own, and may start equal.
    alike = [each for each in weights[:-1] if each.has_equal_units and each in evidence.updated]
    if not alike:
        return None
    weight, following = alike[0], weights[weights.index(alike[0]) + 1]
    if not _starts_equal(following):  # Random weights after a layer give its units different gradients.
        return None
    return finding(
        "identical-units",
        f"Every element of {names_of([weight])} started at {weight.first_values[0]:.3g}, {on(initialized_at(weight))}, "
        f"and after {evidence.run.passes:,} backward passes its units are still all alike. Equal units get equal "
        "gradients, so the layer can do no more than a single unit.",
        "Start the weights at random, as the layers do by default. Only biases may start equal.",
        SYMMETRY,
        [(initialized_at(each), "sets weights to one value") for each in filter(_starts_equal, weights)],
    )


def _starts_equal(weight: Parameter) -> bool:
    return len(set(weight.first_values)) == 1
