"""Every check, the likeliest causes first, and which of them are only symptoms of others."""

from collections.abc import Callable
from typing import NamedTuple

from ..recording.run import Run
from . import loss_inputs
from .errors import raised
from .evidence import Evidence
from .findings import Finding
from .loop import crossed, discarded, no_backward, no_update, schedule, uncleared
from .memory import aliases, dropped, graphs
from .modes import evaluating, ignored, training
from .numbers import dead_units, divergence, identical_units, lost_fractions, non_finite, vanishing
from .parameters import constant_term, cut, gradient_as_constant, not_optimized, unused, zero_derivative
from .shapes import broadcast, lookahead, mixing, reshape


class Check(NamedTuple):
    run: Callable[[Evidence], Finding | None]
    explained_by: str = ""  # It is left out once there is a finding of one of these kinds.


_BLOWING_UP = "gradients-not-cleared wrong-kind-of-scores"
_STUCK = f"{_BLOWING_UP} loss-diverges nan-or-inf identical-units graph-cut result-dropped"

CHECKS = [
    Check(dropped.check),
    Check(loss_inputs.check),
    Check(cut.check),
    Check(discarded.check),
    Check(no_backward.check),
    Check(not_optimized.check, "result-dropped"),
    Check(no_update.check, "result-dropped gradients-discarded"),
    Check(uncleared.check, "result-dropped"),
    Check(crossed.check, "gradients-not-cleared no-step"),
    Check(unused.check, "result-dropped graph-cut parameters-not-optimized gradients-discarded no-step"),
    Check(constant_term.check, "graph-cut"),
    Check(gradient_as_constant.check, "graph-cut"),
    Check(lost_fractions.check),
    Check(broadcast.check, "result-dropped"),
    Check(reshape.check),
    Check(mixing.check, "reshape-for-transpose accidental-broadcast wrong-kind-of-scores"),
    Check(lookahead.check, "result-dropped reshape-for-transpose samples-mix"),
    Check(identical_units.check),
    Check(divergence.check, f"{_BLOWING_UP} result-dropped"),
    Check(non_finite.check, f"{_BLOWING_UP} loss-diverges result-dropped"),
    Check(dead_units.check, _STUCK),
    Check(zero_derivative.check, f"{_STUCK} dead-units saturated-units"),
    Check(vanishing.check, f"{_STUCK} dead-units saturated-units zero-derivative"),
    Check(schedule.check, "no-backward"),
    Check(ignored.check, "parameters-not-optimized"),
    Check(training.check),
    Check(evaluating.check),
    Check(aliases.check),
    Check(graphs.check, "result-dropped"),
]

# An error that one of these led to needs no finding of its own.
_LEAD_TO_ERRORS = {
    "result-dropped",
    "wrong-kind-of-scores",
    "graph-cut",
    "gradients-discarded",
    "no-backward",
    "nan-or-inf",
    "loss-diverges",
}


def findings_in(run: Run) -> list[Finding]:
    evidence = Evidence(run)
    found: list[Finding] = []
    for check in CHECKS:
        if not any(each.kind in check.explained_by.split() for each in found):
            new = _attempt(check.run, evidence)
            if new and not any((each.file, each.line) == (new.file, new.line) for each in found):
                found.append(new)
    error = _attempt(raised.check, evidence)
    if not error:
        return found
    causes = [each for each in found if each.kind in _LEAD_TO_ERRORS]
    others = [each for each in found if each not in causes and (each.file, each.line) != (error.file, error.line)]
    is_explained = any(each.kind == error.kind or (each.file, each.line) == (error.file, error.line) for each in causes)
    return [*causes, *[error] * (not is_explained), *others]


def _attempt(check: Callable[[Evidence], Finding | None], evidence: Evidence) -> Finding | None:
    """A program may do what no check has foreseen. That must not cost the learner the other findings."""
    try:
        return check(evidence)
    except Exception as error:
        name = check.__module__.rpartition(".")[2].replace("_", " ")
        evidence.run.note_gap(f"The check '{name}' failed on this run, with {type(error).__name__}: {error}")
        return None
