"""A graph in words: what a card says when it is pointed at, and the text form of the whole picture."""

import re

from ..wording import listed
from .facts import Card, Graph, Link, Pin
from .story import CardState, Moment, pin_text


def about_card(card: Card) -> str:
    if card.kind == "fold":
        return f"{card.name} are folded here" + (f": {card.contents}." if card.contents else ".")
    sentences = [
        {
            "leaf": f"{card.label} is a leaf: it requires grad, and no recorded operation made it.",
            "constant": f"{card.label} does not require grad, so no gradient goes to it.",
            "operation": f"The grad_fn of {card.label} is {card.name}.",
        }[card.kind]
    ]
    for value in list(card.values.values())[:3]:
        subject = "It" if len(card.values) == 1 else value.label
        if value.aliases:
            sentences.append(f"{subject} is also called {listed(value.aliases, 4)}.")
        if value.reading is None:
            sentences.append("Its value is not known: it was not recorded, and no variable or drawn node holds it.")
        else:
            held = "now, after in-place writes, holds" if value.may_differ else "holds"
            sentences.append(f"{subject} has shape {value.shape} and {held} {value.reading}.")
    return " ".join(sentences) + (f"\nIt comes from {card.line}." if card.line else "")


def about_state(card: Card, state: CardState) -> str:
    flowing = f"\nIts gradient in this pass: {state.flowing}." if state.flowing else ""
    return about_card(card) + flowing + (f"\nIts .grad: {state.stored}." if state.stored else "")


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
    return f"{sentence}: {pin.reading}. That is no copy, so it must still be at version {pin.version} in backward()."


def about_link(graph: Graph, link: Link) -> str:
    source, user = graph.cards[link.source], graph.cards[link.user]
    times = f" {link.uses:,} times" if link.uses > 1 else ""
    back = "No gradient goes back this way." if source.kind == "constant" else "Gradient goes back the other way."
    return f"{source.label} goes into {user.title}{times}. {back}"


def plain_text(graph: Graph, moments: list[Moment]) -> str:
    """The cards from the root down, then the steps. It names no cell, as a cell's number changes from run to run."""
    lines = ["GraphView"]
    for number, (card, state) in enumerate(zip(graph.cards, moments[0].cards, strict=True)):
        inputs = [graph.cards[link.source].label for link in graph.links if link.user == number]
        facts = [{"operation": card.name, "constant": "no grad"}.get(card.kind, card.kind)]
        facts[0] += f" of {listed(inputs)}" if inputs else ""
        for value in list(card.values.values())[:3]:
            facts += [f"shape {value.shape}"] * bool(value.shape)
            facts.append(f"{'now' if value.may_differ else 'value'} {value.reading or 'unknown'}")
        facts += [pin_text(pin, state.is_freed) for pin in card.pins]
        facts += [f".grad {state.stored}"] * bool(state.stored)
        lines.append(f"  {card.title}: {'; '.join(facts)}")
    for step, moment in enumerate(moments, 1):
        lines.append(f"{step}. " * (len(moments) > 1) + " ".join(moment.sentences))
    return re.sub(r"Cell In\[\d+\], line", "line", "\n".join(lines))
