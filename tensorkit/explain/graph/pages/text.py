"""A graph in words: what a card says when it is pointed at, and the text form of the whole picture."""

import re

from ...recording.replay.readings import Reading
from ...wording import listed
from ..facts import Card, Graph, Link, Pin, Value
from .overview import size_of
from .story import CardState, Moment

MOST_VALUES = 3


def value_word(value: Value) -> str:
    return "now" if value.is_overwritten else "recomputed" if value.is_recomputed else "value"


def gradient_of(value: Value) -> Reading | str:
    return value.total or ("None" if value.is_total_known else "?")


def stored_in(graph: Graph, card: Card, state: CardState) -> Reading | str:
    """A card's `.grad` at one moment, or "" if it has none to show."""
    if card.kind == "leaf":
        if card.step and state.has_stored:
            return "?" if card.step.unknown else card.step.grad_after or "None"
        return (card.step.grad_before if card.step else card.values[0].grad) or "None"
    if graph.source == "recording" or card.kind != "operation":
        return ""
    return next((value.grad for value in card.values.values() if value.grad and len(card.values) == 1), "")


def pin_text(pin: Pin, is_freed: bool) -> str:
    if is_freed:
        return f"freed {pin.label}"
    text = f"saved {pin.label}" + ("" if pin.version is None else f" at v{pin.version}")
    return text + (f", now v{pin.version_now}" if pin.is_overwritten else "")


def about_card(graph: Graph, card: Card, state: CardState) -> str:
    values = list(card.values.values())[:MOST_VALUES]
    lines = [" ".join([_what_it_is(card), *map(_about_value, values)])]
    lines += [f"It comes from {card.line}."] * bool(card.line)
    if state.has_gradient:
        lines += [f"The gradient of {value.label} in this pass: {gradient_of(value)}." for value in values]
    if stored := stored_in(graph, card, state):
        is_dry = state.has_stored and graph.source == "dry run"
        lines.append(f"Its .grad{' after such a pass' * is_dry}: {stored}.")
    return "\n".join(lines)


def _what_it_is(card: Card) -> str:
    if card.kind == "group":
        return " ".join(filter(None, [f"{card.title} has {size_of(card)}.", card.about, "Click it to open it."]))
    return {
        "fold": f"{card.name} are folded here. {card.about}",
        "leaf": f"{card.label} is a leaf: it requires grad, and no recorded operation made it.",
        "constant": f"{card.label} does not require grad, so no gradient goes to it.",
        "outside": f"{card.title} is also used outside this group."
        if card.name == "leaf"
        else f"{card.title} came from outside this group.",
        "operation": f"The grad_fn of {listed([value.label for value in card.values.values()], 4)} is {card.name}.",
    }[card.kind]


def _about_value(value: Value) -> str:
    alias = f"{value.label} is also called {listed(value.aliases, 4)}. " if value.aliases else ""
    if value.reading is None:
        return f"{alias}The value of {value.label} was not kept: no variable, node or recording has it."
    if value.is_recomputed:
        return f"{alias}{value.label} was not kept. Computed again from its inputs as drawn, it is {value.reading}."
    held = "now, after an in-place write, holds" if value.is_overwritten else "holds"
    return f"{alias}{value.label} has shape {value.shape} and {held} {value.reading}."


def about_pin(card: Card, pin: Pin, is_freed: bool) -> str:
    if is_freed:
        return f"{card.name} needs {pin.label} for its derivative. A pass frees it, so a second pass stops here."
    sentence = f"{card.name} saved {pin.label} for its derivative"
    if pin.is_overwritten:
        writer = f" Overwritten by {pin.overwritten_by}." if pin.overwritten_by else ""
        return (
            f"{sentence} at version {pin.version}. It is now at version {pin.version_now}, so backward() stops.{writer}"
        )
    if pin.version is None:
        return f"{sentence}."
    return f"{sentence}: {pin.reading}. What it saved must still be at version {pin.version} in backward()."


def about_link(graph: Graph, link: Link) -> str:
    source, user = graph.cards[link.source], graph.cards[link.user]
    times = f" {link.uses:,} times" if link.uses > 1 else ""
    back = "No gradient goes back this way." if source.kind == "constant" else "Gradient goes back the other way."
    return f"{user.title} uses {graph.label(link.source, link.place)}{times}. {back}"


def plain_text(graph: Graph, moments: list[Moment]) -> str:
    """The cards from the root down, then the steps. It names no cell, as a cell's number changes from run to run."""
    lines = ["GraphView"]
    for number, (card, state) in enumerate(zip(graph.cards, moments[0].cards, strict=True)):
        inputs = [graph.label(link.source, link.place) for link in graph.links if link.user == number]
        facts = [{"operation": card.name, "group": card.name, "constant": "no grad"}.get(card.kind, card.kind)]
        facts[0] += f" of {listed(inputs)}" if inputs else ""
        facts += [f"a group of {size_of(card)}"] if card.kind == "group" else []
        for value in list(card.values.values())[:MOST_VALUES]:
            facts += [f"shape {value.shape}"] * bool(value.shape)
            facts.append(f"{value_word(value)} {value.reading or 'not kept'}")
        facts += [pin_text(pin, state.is_freed) for pin in card.pins]
        facts += [f".grad {stored}"] if (stored := stored_in(graph, card, state)) else []
        lines.append(f"  {card.title}: {'; '.join(facts)}")
    for step, moment in enumerate(moments, 1):
        lines.append(f"{step}. " * (len(moments) > 1) + " ".join(moment.sentences))
    return re.sub(r"Cell In\[\d+\], line", "line", "\n".join(lines))
