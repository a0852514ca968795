"""The finding for a program that raised."""

from ...recording.run import Failure
from ..evidence import Evidence
from ..findings import Finding, finding
from ..lessons import ERRORS
from ..phrases import first_line
from . import in_place, no_gradient, operands, second_backward, unwatched


def check(evidence: Evidence) -> Finding | None:
    failure = evidence.run.failure
    if not failure:
        return None
    for explain in in_place.explain, second_backward.explain, no_gradient.explain, operands.explain, unwatched.explain:
        if found := explain(evidence, failure):
            return found
    return _unexplained(failure)


def _unexplained(failure: Failure) -> Finding:
    error = f"{failure.kind}: {first_line(failure.message)}" if failure.message else f"{failure.kind}."
    unknown = "The recording shows no earlier line that caused it."
    if not failure.was_watched:
        unknown = "That step was not watched closely, so whether an earlier line caused it is not known."
    return finding(
        "error",
        f"The program raised {error} {unknown}",
        "Read the traceback from its last line up, to the first line that is yours.",
        ERRORS.as_nearest(),
        [(place, "leads to that line") for place in failure.stack],
    )
