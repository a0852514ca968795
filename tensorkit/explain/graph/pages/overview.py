"""What is said of a pass as a whole: before it, after it, and where it goes wrong."""

from collections.abc import Sequence

from ...recording.replay.readings import Reading
from ...wording import counted, listed
from ..facts import Card, Graph

RECORD_IT = "Run backward() under `with explain.record():` to see it."


def shown(reading: Reading | None) -> str:
    if reading is None:
        return "None"
    return str(reading) if reading.is_whole else f"{reading}, shape {reading.shape}"


def size_of(group: Card) -> str:
    """Such as "2 operations"."""
    operations = sum(card.kind == "operation" for card in group.inside)
    size = counted(operations, "operation") if operations else counted(len(group.inside), "input")
    return size + "".join(f" and {card.name} more" for card in group.inside if card.kind == "fold" and operations)


def opening(graph: Graph) -> list[str]:
    if graph.within:
        return [f"This is the inside of {graph.within.title}: {size_of(graph.within)}. {graph.within.about}".strip()]
    root = listed(list(dict.fromkeys(graph.label(start.card, start.place) for start in graph.starts)))
    if graph.source == "no graph":
        return [
            f"{root} has no graph, so backward() would raise. Either no input requires grad, or the graph was "
            "cut by no_grad(), detach(), item() or an integer result.",
            *graph.notices,
        ]
    cards, leaves = graph.all_cards(), counted(graph.leaf_count, "leaf", "leaves")
    size = f"The graph of {root} has {counted(graph.operation_count, 'operation')} and {leaves}."
    folds = [card.name for card in cards if card.kind == "fold"]
    sentences = [f"{size} Folded away: {listed(folds)}." if folds else size, _what_is_shown(graph)]
    sentences += [sentence for card in cards for sentence in overwriting(card)][:2]
    if graph.source == "dry run" and (hooked := [card.label for card in cards if card.step and card.step.has_hooks]):
        sentences.append(f"It skips the hooks on {listed(hooked)}, so the real gradients may differ.")
    return [*sentences, *graph.notices]


def _what_is_shown(graph: Graph) -> str:
    if graph.source == "dry run":
        hooks = ", calls no hook" if graph.may_hide_hooks else ""
        return f"The steps are a dry run of backward(), which frees nothing{hooks} and changes no .grad."
    if graph.source == "recording":
        return "The steps replay the backward pass that was recorded."
    if graph.source == "no room":
        return "The GPU has no room for a dry run, so there are no steps."
    has_freed = any(card.is_freed for card in graph.all_cards())
    left = "it frees saved values, not nodes" if has_freed else "it freed nothing that is drawn here"
    return (
        f"A backward pass has been through it: {left}. The values are as they are now. "
        "To step through a pass, run it under `with explain.record():`."
    )


def overwriting(card: Card) -> list[str]:
    return [
        f"{card.name} saved {pin.label} at version {pin.version}, and it is now at version {pin.version_now}."
        + (f" It was overwritten by {pin.overwritten_by}." if pin.overwritten_by else "")
        for pin in card.pins
        if pin.is_overwritten
    ]


def ending(graph: Graph) -> list[str]:
    if graph.is_cut_short:
        return ["The recording filled up here, so the rest of the pass is not known."]
    cards = graph.all_cards()
    leaves = [card for card in cards if card.kind == "leaf"]
    if graph.within:
        return [f"That is all of {graph.within.title}.", *leaving(graph, leaves)]
    over = "The dry run is over, and nothing has changed." if graph.source == "dry run" else "The pass is over."
    sentences = [" ".join([over, *leaving(graph, leaves)])]
    if passed_over := [card.label for card in leaves if not card.has_run]:
        sentences.append(
            f"It did not touch the .grad of {listed(passed_over)}: autograd.grad() returns gradients instead, "
            "backward(inputs=...) fills only some, and an error ends a pass early."
        )
    else:
        sentences.append("Only leaves keep their gradient, unless retain_grad() is called.")
    for card in cards:
        if card.sends_first_nan:
            sentences.append(
                f"The first operation to send back a nan was {card.title}. {_reach_of_nan(leaves)}".strip()
            )
    return sentences


def leaving(graph: Graph, leaves: Sequence[Card]) -> list[str]:
    """What becomes of some leaves' `.grad`."""
    steps = [(card.label, card.step) for card in leaves if card.step and card.step.finished]
    filled = listed([f"{name}.grad = {step.grad_after}" for name, step in steps if not step.unknown], 4)
    unknown = listed([f"{name}.grad" for name, step in steps if step.unknown], 4)
    verb = "It left" if graph.source == "recording" else f"{unless_hooks(graph, leaves)}backward() would leave"
    return [f"{verb} {filled}."] * bool(filled) + [f"It is not known what would go into {unknown}."] * bool(unknown)


def unless_hooks(graph: Graph, leaves: Sequence[Card]) -> str:
    """The condition on what a dry run says of these leaves."""
    if graph.source != "dry run":
        return ""
    if any(card.step and (card.step.has_hooks or card.step.follows_hook) for card in leaves):
        return "Without its hooks, "
    return "If no hook changes a gradient, " if graph.may_hide_hooks else ""


def _reach_of_nan(leaves: Sequence[Card]) -> str:
    values = [card.values[0] for card in leaves]
    if reached := [value.label for value in values if value.total and value.total.flaw == "nan"]:
        return f"A nan reaches the gradient of {listed(reached, 4)}."
    return "No nan reaches a leaf that is drawn." if all(value.is_total_known for value in values) else ""


def first_nan(graph: Graph, card: Card) -> str:
    """`card` is the operation, which may be inside a group."""
    assert card.step is not None
    subject = "This" if any(each.step is card.step for each in graph.cards) else f"Inside it, {card.title}"
    has_gaps = any(each.step and each.step.unknown for each in graph.all_cards())
    sentence = f"{subject} is the first operation {'known ' * has_gaps}to send back a nan."
    if not has_gaps:
        sentence += " detect_anomaly() would raise there."
    if spoiled := [pin.label for pin in card.pins if pin.reading and pin.reading.flaw == "nan"]:
        return f"{sentence} The forward pass had a nan already, in {listed(spoiled)}."
    if any(each and each.flaw == "nan" for each in card.step.arrived):
        return f"{sentence} The gradient that came to it had a nan already."
    return sentence
