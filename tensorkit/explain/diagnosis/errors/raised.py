"""The finding for a program that raised."""

from ...wording import clipped, full_stopped
from ..evidence import Evidence
from ..findings import Finding, finding
from . import in_place, no_gradient, operands, second_backward


def check(evidence: Evidence) -> Finding | None:
    if not (failure := evidence.run.failure):
        return None
    for explain in in_place.explain, second_backward.explain, no_gradient.explain, operands.explain:
        if found := explain(evidence, failure):
            return found
    words = full_stopped(clipped(failure.message.partition("\n")[0], 200))
    return finding(
        "error",
        f"The program raised {failure.kind}: {words} The recording shows no earlier line that caused it.",
        "Read the traceback from its last line up, to the first line that is yours.",
        "error-clinic",
        [(place, "leads there") for place in failure.stack],
    )
