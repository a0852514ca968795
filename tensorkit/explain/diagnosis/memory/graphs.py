"""Something keeps every iteration's graph alive."""

from collections import Counter

from ...recording.dataflow import ancestors
from ...recording.run import Operation
from ..evidence import Evidence
from ..findings import Finding, finding, on
from ..source_lines import adding_to

KIND, LESSON = "graphs-pile-up", "12-controlling-the-graph"
LEAST = 3  # graphs
_HARM = "Memory grows with every iteration."
_FIX = "Keep only the number, with `.item()`, or the values, with `.detach()`."


def check(evidence: Evidence) -> Finding | None:
    if not evidence.updates:  # Differentiating through several steps needs all of their graphs.
        return None
    most = max((each.old_graphs for each in evidence.backwards), default=0)
    return (_across_iterations(evidence, most) if most >= LEAST else None) or _in_evaluation(evidence)


def _across_iterations(evidence: Evidence, most: int) -> Finding | None:
    links = [each for each in evidence.operations if _links_iterations(each)]
    counts = Counter(place for place, _ in {(each.place, each.updates or each.passes) for each in links})
    if link := next((each for each in links if counts[each.place] >= LEAST - 1), None):
        old = next(
            each.source
            for each in link.inputs
            if each.source and each.source.passes < link.passes and each.requires_grad
        )
        is_trained_on = link in evidence.feeding_a_loss
        return finding(
            KIND,
            f"`{link.name.strip('_')}` {on(link)} takes a tensor that still has the graph of an earlier iteration, "
            f"and so keeps it alive. {most} old graphs were alive at once. {_HARM}"
            + " So does the time of each backward pass."
            * is_trained_on,
            "Call `.detach()` on what is carried over from one iteration to the next." if is_trained_on else _FIX,
            LESSON,
            [
                (link.stack[-1] if is_trained_on else link, "carries it over"),
                (
                    next((each for each in evidence.backwards if each.keeps_graph and is_trained_on), None),
                    "keeps the graph",
                ),
                (link, "uses it"),
                (old, "made it"),
            ],
            link,
        )
    holder = next((each for each in evidence.run.collections.values() if each.graphs >= LEAST), None)
    if not holder:
        return None
    return finding(
        KIND,
        f"`{holder.name}` holds tensors from {holder.graphs} or more iterations, each with its graph. {_HARM}",
        _FIX,
        LESSON,
        [
            (adding_to(holder.name, evidence.files), "stores them"),
            (holder.example.source if holder.example else None, "makes them"),
        ],
    )


def _links_iterations(operation: Operation) -> bool:
    if not any(each.requires_grad for each in operation.outputs):
        return False
    old = [each.source for each in operation.inputs if each.requires_grad and each.source and not each.memory.parameter]
    return any(each.passes < operation.passes and each.updates < operation.updates for each in old)


def _in_evaluation(evidence: Evidence) -> Finding | None:
    """A running total of losses that are never differentiated keeps even their saved tensors."""
    totals = [
        each
        for each in evidence.operations
        if each.name in ("add", "add_") and not each.call and each not in evidence.feeding_a_loss
        if len(each.inputs) == 2 and all(value.requires_grad and value.size == 1 for value in each.inputs)
        if each.window not in evidence.run.incomplete_windows and each.inputs[1].source not in evidence.feeding_a_loss
    ]
    trained_lines = {each.stack for each in evidence.training_operations}
    for total in [each for each in totals if each.stack not in trained_lines][LEAST - 2 :][:1]:
        calls = {
            each.call.outermost
            for each in ancestors(total.outputs)
            if each.call and each.call.outermost.layer.kind[-4:] != "Loss"
        }
        if len(calls) >= LEAST:
            return finding(
                KIND,
                f"The total {on(total)} adds up losses that have a graph and are never differentiated. It keeps the "
                "saved activations of every batch alive, so memory grows with the size of the data.",
                "Evaluate under `torch.no_grad()`, and add up `loss.item()`.",
                LESSON,
                [(total, "adds them up"), (min(calls, key=lambda each: each.time), "records the graph")],
                total,
            )
    return None
