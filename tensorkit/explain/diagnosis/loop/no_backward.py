"""Losses are computed in a training loop, and `backward()` is not called on them."""

from ...recording.dataflow import LOSSES, ancestors
from ...recording.run import Event, Operation
from ..evidence import Evidence, by_line, first, has_graph, latest, weights_behind
from ..findings import Finding, finding
from ..lessons import THE_LOOP
from ..phrases import ADD_PARENTHESES, on
from ..source_lines import named_but_not_called

KIND = "no-backward"


def check(evidence: Evidence) -> Finding | None:
    losses = [each for each in evidence.operations if has_graph(each) and each.outputs[0].size == 1]
    unused = [each for each in losses if each not in evidence.feeding_a_loss]
    if not unused:  # Scripts that step an optimizer only to move its schedule along have no loss.
        return None
    if not evidence.run.passes:
        return _never_at_all(evidence, unused)
    return _never_for_one_optimizer(evidence, unused) or _only_for_the_last_batch(evidence)


def _never_at_all(evidence: Evidence, losses: list[Operation]) -> Finding | None:
    if evidence.updated:
        return None
    steps = [each for each in evidence.updates if each.optimizer]
    empty_reads = [each for each in evidence.operations if each.name == "grad" and not each.outputs]
    # The signs of a loop that is meant to train.
    for signs in steps, empty_reads, evidence.clearings:
        losses_before = dict.fromkeys(latest(losses, each) for each in signs[:50])
        found = [each for each in losses_before if each]
        if len(found) > 1:
            return _never(evidence, found[0], first(each for each in signs if each.time > found[0].time))
    return _never(evidence, losses[0], first(steps)) if named_but_not_called({"backward"}, evidence.files) else None


def _never_for_one_optimizer(evidence: Evidence, losses: list[Operation]) -> Finding | None:
    for optimizer in evidence.run.optimizers:
        steps = evidence.steps_of(optimizer)
        if len(steps) < 2 or optimizer.parameters & evidence.updated:
            continue
        loss = latest(losses, steps[0])
        if loss and optimizer.parameters.intersection(weights_behind(loss.outputs)):
            return _never(evidence, loss, steps[0])
    return None


def _never(evidence: Evidence, loss: Operation, step: Event | None) -> Finding:
    uncalled = named_but_not_called({"backward"}, evidence.files)
    return finding(
        KIND,
        f"A loss is computed {on(loss)}, but `backward()` is never called on it. The `.grad` of its parameters stays "
        "None, so no update can change them.",
        ADD_PARENTHESES if uncalled else "Call `backward()` on the loss, before the update.",
        THE_LOOP,
        [
            (uncalled, "names `backward` without calling it"),
            (step, "finds no gradients"),
            (loss, "computes the loss"),
            (latest(evidence.run.events, step) if step else None, "runs just before the update"),
        ],
    )


def _only_for_the_last_batch(evidence: Evidence) -> Finding | None:
    """As when `backward()` stands after the loop over batches, and not in it."""
    for passes in by_line(evidence.learning_from):
        loss = passes[0].loss.source
        if not loss or loss.window in evidence.run.incomplete_windows:
            continue
        alike = [each for each in evidence.operations if (each.stack, each.name) == (loss.stack, loss.name)]
        dropped = [each for each in alike if each not in evidence.feeding_a_loss and _is_for_training(each)]
        if len(passes) > 1 and len(dropped) >= 2 * len(passes):
            return finding(
                KIND,
                f"The loss {on(loss)} was computed {len(alike)} times while the run was watched, and only "
                f"{len(alike) - len(dropped)} of those reached `backward()`. The others teach the model nothing.",
                "Indent `backward()` and the update into the loop that computes the loss. Or add the losses up.",
                THE_LOOP,
                [
                    (passes[0], "differentiates only the latest"),
                    (loss, "computes the loss"),
                    (evidence.first_update_from(passes[0]), "updates"),
                ],
            )
    return None


def _is_for_training(loss: Operation) -> bool:
    """A loss that is compared with something was computed to make a choice, as in a line search."""
    if not has_graph(loss) or any(each.name in ("lt", "gt", "le", "ge") for each in loss.outputs[0].uses):
        return False
    return all(each.call.training for each in ancestors(loss.inputs) if each.call and each.name not in LOSSES)
