"""A prediction is made by comparing logits with 0.5, which is for probabilities, or probabilities with 0."""

from ...recording.dataflow import origin
from ...recording.run import Operation, Parameter, Value
from ..evidence import Evidence, by_line, weights_of
from ..findings import Finding, caller_of, finding
from ..lessons import LOGITS
from ..phrases import on, range_of


def check(evidence: Evidence) -> Finding | None:
    losses = [each for each in evidence.training_operations if each.name == "binary_cross_entropy_with_logits"]
    giving_logits = {weight: each for each in losses[:4] for weight in _last_weights(each.inputs[0])}
    comparisons = [each for each in evidence.operations if each.name in ("gt", "ge") and len(each.inputs) == 1]
    for comparison, *_ in by_line(comparisons):
        given, threshold = comparison.inputs[0], comparison.argument(1, "other")
        loss = next(filter(None, map(giving_logits.get, _last_weights(given))), None)
        if threshold == 0.5 and loss:
            what = (
                f"Logits are compared with 0.5 {on(comparison)}, as if they were probabilities. The loss {on(loss)} "
                "trains them as logits, and a logit of 0.5 is a probability of 62%. So a sample that gets between "
                "50% and 62% counts as negative."
            )
            return _finding(comparison, what, "Compare logits with 0, or apply `sigmoid` first.")
        if threshold == 0 and given.is_learned and origin(given).made_with == "sigmoid" and given.low > 0:
            what = f"Probabilities {range_of(given)} are compared with 0 {on(comparison)}, so all count as positive."
            return _finding(comparison, what, "Compare probabilities with 0.5.")
    return None


def _last_weights(scores: Value) -> list[Parameter]:
    source = origin(scores).source
    return weights_of(source) if source and source.name in ("linear", "matmul", "add", "conv1d", "conv2d") else []


def _finding(comparison: Operation, what: str, fix: str) -> Finding:
    places = [(comparison, "compares them"), *caller_of(comparison)]
    return finding("wrong-kind-of-scores", what, fix, LOGITS, places, comparison)
