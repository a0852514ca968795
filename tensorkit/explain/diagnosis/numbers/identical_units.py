"""A layer's weights start out equal, so its units get equal gradients and stay copies of each other."""

from ...recording.dataflow import ancestors
from ..evidence import Evidence, initialized_at, names_of, weights_of
from ..findings import Finding, finding, on


def check(evidence: Evidence) -> Finding | None:
    if len(evidence.learning_from) < 3:
        return None
    steps = ancestors([next(iter(evidence.learning_from)).loss])
    weights = list(dict.fromkeys(each for step in steps for each in weights_of(step) if len(each.shape) > 1))
    # The last layer's units have targets of their own, and may start equal.
    alike = [
        each
        for each in weights[:-1]
        if each.has_equal_units and each in evidence.updated and _has_several_units(each.shape)
    ]
    if not alike or len(set(weights[weights.index(alike[0]) + 1].first_values)) > 1:
        return None
    first = alike[0]
    return finding(
        "identical-units",
        f"Every element of {names_of(alike)} started at {first.first_values[0]:.3g}, {on(initialized_at(first))}, and "
        f"after {evidence.run.passes} backward passes the units are still all alike. Equal units get equal gradients, "
        "so the layer can do no more than a single unit.",
        "Start the weights at random, as the layers do by default. Only biases may start equal.",
        "16-training-a-network",
        [(initialized_at(each), "sets them all to one value") for each in weights if len(set(each.first_values)) == 1],
    )


def _has_several_units(shape: tuple[int, ...]) -> bool:
    return max(shape[:2]) > 1
