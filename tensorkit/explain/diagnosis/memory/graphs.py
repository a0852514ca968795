"""Something keeps every iteration's graph alive."""

from ...recording.dataflow import ancestors
from ...recording.run import ModuleCall, Operation
from ..evidence import Evidence, first, grouped, has_graph, weights_behind
from ..findings import Finding, caller_of, finding
from ..lessons import RUNNING_TOTAL
from ..phrases import described
from ..source_lines import adding_to, gathered_from

KIND = "graphs-pile-up"
LEAST = 3  # graphs
_HARM = "Memory grows with every iteration."
_FIX = "Keep only the number, with `.item()`, or the values, with `.detach()`."


def check(evidence: Evidence) -> Finding | None:
    if not evidence.updates:  # Differentiating through several steps needs all of their graphs.
        return None
    most = max((each.old_graphs for each in evidence.backwards), default=0)
    is_growing = most >= LEAST and _keeps_growing(evidence)
    chain = _chained(evidence, most) if is_growing else None
    return chain or _collected(evidence, is_growing) or _in_evaluation(evidence)


def _keeps_growing(evidence: Evidence) -> bool:
    """An iteration with several backward passes always has a few graphs alive, and no more as it goes on."""
    for passes in grouped(evidence.backwards, lambda each: each.stack):
        counts = [each.old_graphs for each in passes[1:]]
        if counts and max(counts) - counts[0] >= LEAST - 1:
            return True
    return False


def _chained(evidence: Evidence, most: int) -> Finding | None:
    links = [each for each in evidence.operations if has_graph(each) and _from_an_earlier_iteration(evidence, each)]
    for repeats in grouped(links, lambda each: each.place):
        if len({each.passes for each in repeats}) >= LEAST - 1 and _outlives_its_update(evidence, repeats[0]):
            return _chain_finding(evidence, repeats[0], most)
    return None


def _from_an_earlier_iteration(evidence: Evidence, operation: Operation) -> Operation | None:
    """What made an input whose graph is older than a backward pass and an update."""
    for value in operation.inputs:
        maker = value.source
        if maker and value.requires_grad and not value.memory.parameter and maker.passes < operation.passes:
            next_update = first(each for each in evidence.updates if each.time > maker.time)
            if next_update and next_update.time < operation.time:
                return maker
    return None


def _outlives_its_update(evidence: Evidence, link: Operation) -> bool:
    """A generator's samples wait while the discriminator is updated, and that is still the same iteration."""
    maker = _from_an_earlier_iteration(evidence, link) or link
    weights = set(weights_behind(maker.outputs))
    return any(weights & each.gradients.keys() for each in evidence.updates if maker.time < each.time < link.time)


def _chain_finding(evidence: Evidence, link: Operation, most: int) -> Finding:
    message = (
        f"{described(link)} takes a tensor that still has the graph of an earlier iteration, and so keeps it alive. "
        f"{most} old graphs were alive at once. {_HARM}"
    )
    maker = (_from_an_earlier_iteration(evidence, link), "made that tensor")
    if link not in evidence.feeding_a_loss:
        return finding(KIND, message, _FIX, RUNNING_TOTAL, [(link, "carries it over"), *caller_of(link), maker], link)
    keeping = first(each for each in evidence.backwards if each.keeps_graph)
    return finding(
        KIND,
        f"{message} So does the time of each backward pass.",
        "Call `.detach()` on what is carried over from one iteration to the next.",
        RUNNING_TOTAL,
        [(link.stack[-1], "carries it over"), (keeping, "keeps the graph"), (link, "uses it"), maker],
        link,
    )


def _collected(evidence: Evidence, is_growing: bool) -> Finding | None:
    holders = list(evidence.run.collections.values())
    holder = first(each for each in holders if is_growing and each.graphs >= LEAST)
    if not holder and len(evidence.backwards) < evidence.run.passes:
        holder = first(each for each in holders if each.losses >= LEAST)
    if not holder:
        return None
    return finding(
        KIND,
        f"`{holder.name}` holds tensors from {max(holder.graphs, holder.losses)} or more iterations, each with its "
        "graph. Each one that is added keeps another graph in memory.",
        _FIX,
        RUNNING_TOTAL,
        [
            (adding_to(holder.name, evidence.files), "stores them"),
            (holder.example.source if holder.example else None, "makes them"),
        ],
    )


def _in_evaluation(evidence: Evidence) -> Finding | None:
    """Results that are never differentiated keep even their saved tensors."""
    trained_lines = {each.stack for each in evidence.training_operations}
    gatherings = [each for each in evidence.operations if _gathers_graphs(each) and each.stack not in trained_lines]
    for repeats in grouped(gatherings, lambda each: each.stack):
        gathering = repeats[: LEAST - 1][-1]
        is_differentiated = evidence.feeding_a_loss.intersection(each.source for each in gathering.inputs)
        if is_differentiated or gathering.window in evidence.run.incomplete_windows:
            continue
        calls = _repeated_calls(gathering)
        if len(calls) >= LEAST:
            storing = None if gathering.name.startswith("add") else gathered_from(gathering.place, evidence.files)
            return finding(
                KIND,
                f"{described(gathering)} gathers results from {len(calls)} or more calls of `{calls[0].layer.path}`, "
                "which have a graph and are never differentiated. That keeps the saved activations of every batch "
                "alive, so memory grows with the size of the data.",
                "Evaluate under `torch.no_grad()`.",
                RUNNING_TOTAL,
                [(storing, "stores them"), (gathering, "gathers them"), (calls[0], "records the graph")],
                gathering,
            )
    return None


def _gathers_graphs(operation: Operation) -> bool:
    inputs = operation.inputs
    if operation.call or len(inputs) < 2 or not all(each.requires_grad for each in inputs):
        return False
    is_a_total = operation.name in ("add", "add_") and all(each.size == 1 for each in inputs)
    return is_a_total or operation.name in ("cat", "stack")


def _repeated_calls(gathering: Operation) -> list[ModuleCall]:
    """The calls behind it of the model that was called most, each with a batch of its own."""
    behind = ancestors(gathering.outputs, lambda value: value.requires_grad)
    calls = dict.fromkeys(each.call.outermost for each in behind if each.call)
    batches = [each for each in calls if not any(value.requires_grad for value in each.inputs)]
    return max(grouped(batches, lambda each: each.layer), key=len, default=[])
