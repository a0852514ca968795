"""What a run did and did not give the checks to look at."""

from ..wording import counted
from .evidence import Evidence
from .loop.no_update import LEAST_PASSES
from .loop.schedule import LEAST_UPDATES
from .modes.layers import switchables
from .phrases import by_number, names_of


def checked(evidence: Evidence) -> list[str]:
    run = evidence.run
    has_loop = evidence.is_training and run.passes >= LEAST_PASSES
    topics = {
        "the order of `zero_grad`, `backward` and `step`": has_loop,
        "parameters that get no gradient or no update": has_loop,
        "logits and probabilities": run.passes > 0,
        "broadcasts in losses and metrics": run.passes > 0,
        "reshapes in place of transposes": run.passes > 0 and evidence.is_training,
        "samples that mix through a wrong `dim`, a reshape or `batch_first`": bool(run.mixings),
        "positions that read ahead": bool(run.lookaheads),
        "the modes of dropout and batch norm": run.passes > 0 and bool(switchables(evidence.operations)),
        "values that are nan or inf": run.passes > 0 and evidence.is_training,
        "a loss that diverges, gradients that vanish and units that are stuck": has_loop,
        "a learning rate that falls to nothing": any(each.steps >= LEAST_UPDATES for each in run.optimizers),
        "graphs that accumulate, copies that change and results that are dropped": has_loop,
    }
    return [topic for topic, was_checked in topics.items() if was_checked]


def unchecked(evidence: Evidence, has_findings: bool) -> list[str]:
    run, notes = evidence.run, []
    if not run.libraries:
        return ["Everything: no tensor was used.", *run.gaps]
    if not evidence.is_training:
        notes.append("The training loop and what it learns: no update of a parameter was seen.")
    elif run.passes < LEAST_PASSES:
        notes.append(f"The training loop and what it learns: that takes at least {LEAST_PASSES} backward passes.")
    if has_findings:
        notes.append("Further cases and symptoms of these faults. Fix them, and run it again.")
    elif evidence.left_out:
        gets = by_number(evidence.left_out, "gets gradients and is", "get gradients and are")
        notes.append(f"Whether it is on purpose that {names_of(evidence.left_out)} {gets} never updated.")
    if run.passes and not run.mixings:
        notes.append("Whether samples mix: no batch could be followed from its input to the loss.")
    if len(evidence.backwards) < run.passes:
        unwatched = counted(run.passes - len(evidence.backwards), "backward pass", "backward passes")
        notes.append(f"Single operations in {unwatched}. Only losses and optimizers' rates were followed there.")
    if run.incomplete_windows:
        notes.append("The later part of a stretch that had too many operations between two backward passes.")
    if run.was_cut_short or run.failure:
        notes.append("Whatever the program would have done later, such as its evaluation.")
    return [*notes, *run.gaps, "Whether the data, the model and the loss suit your task."]
