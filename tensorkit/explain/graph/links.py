"""What ties the cards together: links, each with its derivative, and pins, which point at saved values."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...core.graph import Node
from ...core.in_place import CopySlices
from ...core.pointwise import Pointwise
from ..recording.replay.nodes import AnyNode, Operand, shape_at
from ..recording.replay.readings import Reading, added
from . import formulas
from .cards import Survey
from .facts import Card, Link, Pin, Start
from .folding import Fold
from .names import label_of
from .twins import class_of, input_name, twin_of

MOST_FORMULAS = 8  # For one operation.
LONGEST_WORKING = 80  # Characters.


def links_between(survey: Survey) -> list[Link]:
    links = [link for number, node in survey.nodes.items() for link in _links_of(survey, number, node)]
    return links + _links_of_folds(survey)


def _links_of(survey: Survey, number: int, node: AnyNode) -> Iterator[Link]:
    step = survey.cards[number].step
    for position, (source, place) in enumerate(node.next_functions):
        if source is None:
            continue
        joins = isinstance(node, Node) and not node.released_by and bool(source.released_by)
        joins = joins and node.sequence_number > source.released_by.sequence_number
        link = Link(survey.card_of[source], number, place, is_known=not (step and step.unknown), joins_old_graph=joins)
        if step and position < len(step.sent):
            formula, worked = _formula(survey, number, node, position) if position < MOST_FORMULAS else ("", "")
            link = replace(link, formula=formula, worked=worked, sent=step.sent[position], fitted=step.fitted[position])
        yield link
    for card in dict.fromkeys(card for card, _ in survey.inputs[number].values()):
        if survey.cards[card].kind == "constant":
            yield Link(card, number, is_known=True)


def _formula(survey: Survey, number: int, node: AnyNode, position: int) -> tuple[str, str]:
    """The derivative on one edge with the learner's names, and then with numbers if they are few and known."""
    card = survey.cards[number]
    assert card.step is not None
    is_dry = bool(survey.notes and survey.notes.is_dry)
    if card.step.has_hooks and not is_dry:  # A hook may have replaced what went in or came out.
        return "", ""
    grad = f"grad({card.label})"
    if isinstance(node, CopySlices):
        return f"{grad}, with the written part sent through {node.write.name()}" if position == 0 else "", ""
    op, scalars = twin_of(node)
    if len(card.step.arrived) > 1 or (expression := formulas.formula(op, scalars, position)) is None:
        words = formulas.in_words(op) or ""
        return " ".join(grad if word == "grad" else word for word in words.split()), ""
    saved = {each.name: each for each in survey.saved[number]}
    numbers = {name: each.reading.numbers for name, each in saved.items() if each.tensor is None and each.reading}
    expression = formulas.for_numbers(expression, numbers)
    if not isinstance(node, Node) and not formulas.names_in(expression) <= {"grad", *saved}:
        return "", ""  # PyTorch works this one out in another way.
    plain = formulas.without_expand(expression)
    ending = " for each element" if plain != expression and formulas.names_in(plain) == {"grad"} else ""
    if not is_dry and not isinstance(node, Node) and _was_broadcast(card, node, position):
        ending = f", summed back to shape {shape_at(node, position)}"  # PyTorch does so before a hook sees it.
    readings = {"grad": card.step.arrived[0], **{name: each.reading for name, each in saved.items()}}
    needed = {name: readings.get(name) for name in formulas.names_in(plain)}
    named = formulas.filled(plain, {name: label_of(survey, number, name) for name in needed} | {"grad": grad})
    if ending or formulas.calls_a_method(plain) or not all(each and each.is_whole for each in needed.values()):
        return named + ending, ""
    sent = card.step.sent[position]
    if sent and sent.flaw == "inf" and any(_has_minus_zero(each) for each in needed.values()):
        return named, ""  # It is written as 0, so the sign of the result would look wrong.
    worked = formulas.filled(plain, {name: str(each) for name, each in needed.items()})
    return named, worked if len(worked) <= LONGEST_WORKING else ""


def _has_minus_zero(reading: Reading | None) -> bool:
    numbers = np.asarray(reading and reading.numbers, float)
    return bool((np.signbit(numbers) & (numbers == 0)).any())


def _was_broadcast(card: Card, node: AnyNode, position: int) -> bool:
    is_addend = card.name.startswith(("Add", "Baddbmm")) and input_name(node, position) == "input"
    can_broadcast = is_addend or issubclass(class_of(node), Pointwise)
    return can_broadcast and shape_at(node, position) != card.values[0].shape


def _links_of_folds(survey: Survey) -> list[Link]:
    links = []
    for number, part in enumerate(survey.parts):
        if isinstance(part, Fold):
            ends = (end for node in part.operations for end in node.next_functions if end[0] is not None)
            uses = Counter((survey.card_of[source], place) for source, place in ends)
            links += [Link(source, number, place, count) for (source, place), count in uses.items() if source != number]
    return links


def add_up(cards: Sequence[Card], links: Sequence[Link], starts: Sequence[Start], is_dry: bool) -> None:
    """Note on each value how often it is used, and its whole gradient."""
    terms: dict[tuple[int, int], list[Link]] = {}
    for link in links:
        terms.setdefault((link.source, link.place), []).append(link)
    for start in starts:
        terms.setdefault(start[:2], []).append(Link(start.card, -1, uses=0, fitted=start.seed, is_known=True))
    for number, card in enumerate(cards):
        for place, value in card.values.items():
            arriving = terms.get((number, place), [])
            value.uses = sum(link.uses for link in arriving)
            value.total, value.is_total_known = summed(arriving)
            if not (step := card.step):
                continue
            if not is_dry and _differ(value.total, step.arrived[place], arriving):
                step.has_hooks = True
            if is_dry or not step.has_hooks:  # Then the engine's own sum is the one to show.
                value.total, value.is_total_known = step.arrived[place], not step.unknown or any(step.arrived)


def summed(links: Sequence[Link]) -> tuple[Reading | None, bool]:
    """What some links carry together, and whether that is known."""
    parts = [link.fitted for link in links if link.fitted]
    total = added(parts) if parts and all(link.is_known for link in links) else None
    return total, total is not None or (not parts and all(link.is_known for link in links))


def _differ(total: Reading | None, arrived: Reading | None, links: Sequence[Link]) -> bool:
    """By more than rounding explains. It is the only sign of a hook on a tensor that PyTorch computed."""
    if not total or not arrived or total.numbers is None or arrived.numbers is None or total.shape != arrived.shape:
        return False
    largest = max(max(-link.fitted.extent.low, link.fitted.extent.high) for link in links if link.fitted)
    with np.errstate(all="ignore"):
        return bool((abs(total.numbers - arrived.numbers) > 0.01 * largest * len(links)).any())


def pins_of(survey: Survey, number: int) -> list[Pin]:
    """A saved Python number is shown only if the node saved nothing else."""
    tensors = [each for each in survey.saved[number] if each.tensor or not each.reading]
    pins = [_pin(survey, number, each) for each in tensors or survey.saved[number]]
    return list({(pin.label, pin.version): pin for pin in pins}.values())


def _pin(survey: Survey, number: int, saved: Operand) -> Pin:
    card = survey.inputs[number].get(saved.name, (None, 0))[0]
    label = label_of(survey, number, saved.name)
    label = "an input" if label == saved.name and label in ("input", "other", "self") and card is None else label
    return Pin(label, card, saved.reading, saved.version, saved.version_now, survey.quoted(saved.overwritten_by))
