"""What a run did and did not give the checks to look at."""

from .evidence import Evidence
from .loop.no_update import LEAST_PASSES
from .loop.schedule import LEAST_UPDATES
from .modes.layers import switchables
from .phrases import by_number, names_of


def checked(evidence: Evidence) -> str:
    run = evidence.run
    has_loop = evidence.is_training and run.passes >= LEAST_PASSES
    topics = {
        "the order of the loop": has_loop,
        "parameters that never learn": has_loop,
        "the learning rate's decay": any(each.steps >= LEAST_UPDATES for each in run.optimizers),
        "logits and probabilities": run.passes > 0,
        "broadcasts": run.passes > 0,
        "reshapes": run.passes > 0 and evidence.is_training,
        "samples that mix": bool(run.mixings),
        "positions that read ahead": bool(run.lookaheads),
        "training and evaluation mode": run.passes > 0 and bool(switchables(evidence.operations)),
        "nan and inf": run.passes > 0 and evidence.is_training,
        "divergence": has_loop,
        "gradients that vanish or explode": has_loop,
        "dead units": has_loop,
        "memory": has_loop,
    }
    return ", ".join(topic for topic, was_checked in topics.items() if was_checked)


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
        unwatched = run.passes - len(evidence.backwards)
        notes.append(f"Each operation in {unwatched:,} of the {run.passes:,} backward passes: a long run is sampled.")
    if run.incomplete_windows:
        notes.append("The later part of a stretch that had too many operations between two backward passes.")
    if run.was_cut_short or run.failure:
        notes.append("Whatever the program would have done later, such as its evaluation.")
    return [*notes, *run.gaps, "Whether the data, the model and the loss suit your task."]
