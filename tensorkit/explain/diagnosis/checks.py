"""Every check, the likeliest causes first, and which of them are only symptoms of others."""

from collections.abc import Callable
from typing import NamedTuple

from .errors import raised
from .evidence import Evidence
from .findings import Finding
from .loop import crossed, discarded, no_backward, no_update, schedule, uncleared
from .losses import by_hand, inputs, thresholds
from .memory import aliases, dropped, graphs, second_model
from .modes import evaluating, ignored, training
from .numbers import dead_units, divergence, exploding, identical_units, lost_fractions, non_finite, vanishing
from .parameters import (
    constant_term,
    cut,
    forgotten,
    gradient_as_constant,
    made_anew,
    not_a_leaf,
    replaced,
    unregistered,
    unused,
    zero_derivative,
)
from .shapes import broadcast, lookahead, mixing, reshape


class Check(NamedTuple):
    run: Callable[[Evidence], Finding | None]
    explained_by: str = ""  # It is left out once there is a finding of one of these kinds.


_LEFT_OUT = "result-dropped parameters-not-optimized"
_BLOWING_UP = "gradients-not-cleared wrong-kind-of-scores gradients-explode"
_STUCK = f"{_BLOWING_UP} loss-diverges nan-or-inf identical-units graph-cut result-dropped"

CHECKS = [
    Check(dropped.check),
    Check(inputs.check),
    Check(by_hand.check),
    Check(unregistered.check, "result-dropped"),
    Check(replaced.check, _LEFT_OUT),
    Check(cut.check, "parameters-not-optimized"),
    Check(discarded.check),
    Check(not_a_leaf.check, f"{_LEFT_OUT} graph-cut"),
    Check(no_backward.check, f"{_LEFT_OUT} graph-cut gradients-discarded not-a-leaf"),
    Check(made_anew.check, _LEFT_OUT),
    Check(forgotten.check, f"{_LEFT_OUT} not-a-leaf"),
    Check(no_update.check, "result-dropped gradients-discarded not-a-leaf"),
    Check(uncleared.check, "result-dropped"),
    Check(crossed.check, "gradients-not-cleared no-step"),
    Check(unused.check, f"{_LEFT_OUT} graph-cut gradients-discarded no-step no-backward"),
    Check(constant_term.check, "graph-cut"),
    Check(gradient_as_constant.check, "graph-cut"),
    Check(lost_fractions.check),
    Check(broadcast.check, "result-dropped"),
    Check(reshape.check),
    Check(mixing.check, "reshape-for-transpose accidental-broadcast wrong-kind-of-scores"),
    Check(lookahead.check, "result-dropped reshape-for-transpose samples-mix"),
    Check(identical_units.check),
    Check(exploding.check, "identical-units"),
    Check(divergence.check, f"{_BLOWING_UP} result-dropped"),
    Check(non_finite.check, f"{_BLOWING_UP} loss-diverges result-dropped"),
    Check(dead_units.check, _STUCK),
    Check(zero_derivative.check, f"{_STUCK} dead-units saturated-units"),
    Check(vanishing.check, f"{_STUCK} dead-units saturated-units zero-derivative"),
    Check(schedule.check, "no-backward"),
    Check(ignored.check, "parameters-not-optimized"),
    Check(training.check),
    Check(evaluating.check),
    Check(thresholds.check, "wrong-kind-of-scores"),
    Check(aliases.check),
    Check(second_model.check, "copy-keeps-changing"),
    Check(graphs.check, "result-dropped"),
]

# An error that one of these led to needs no finding of its own.
_LEAD_TO_ERRORS = {
    "result-dropped",
    "wrong-kind-of-scores",
    "graph-cut",
    "gradients-discarded",
    "no-backward",
    "not-a-leaf",
    "nan-or-inf",
    "loss-diverges",
    "gradients-explode",
}


def findings_in(evidence: Evidence) -> list[Finding]:
    found: list[Finding] = []
    for check in CHECKS:
        if any(each.kind in check.explained_by.split() for each in found):
            continue
        new = _attempt(check.run, evidence)
        if new and not any(_on_one_line(each, new) for each in found):
            found.append(new)
    error = _attempt(raised.check, evidence)
    return _with_error(found, error) if error else found


def _with_error(found: list[Finding], error: Finding) -> list[Finding]:
    """An error comes after whatever may have led to it, and before everything else."""
    causes = [each for each in found if each.kind in _LEAD_TO_ERRORS]
    others = [each for each in found if each not in causes and not _on_one_line(each, error)]
    if any(each.kind == error.kind or _on_one_line(each, error) for each in causes):
        return [*causes, *others]
    return [*causes, error, *others]


def _on_one_line(one: Finding, other: Finding) -> bool:
    return (one.file, one.line) == (other.file, other.line)


def _attempt(check: Callable[[Evidence], Finding | None], evidence: Evidence) -> Finding | None:
    """A program may do what no check has foreseen. That must not cost the learner the other findings."""
    try:
        return check(evidence)
    except Exception as error:
        name = check.__module__.rpartition(".")[2].replace("_", " ")
        evidence.run.note_gap(f"The check '{name}' failed on this run, with {type(error).__name__}: {error}")
        return None
