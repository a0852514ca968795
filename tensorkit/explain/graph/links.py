"""What ties the cards together: links, each with its derivative, and pins, which point at saved values."""

from collections import Counter
from collections.abc import Iterator

from ...core.graph import Node
from ...core.in_place import CopySlices
from ..recording.passes import Operand
from . import formulas, readers
from .cards import MOST_PARALLEL_LINKS, Survey
from .facts import Link, Pin
from .folding import Fold
from .names import label_of
from .origins import quoted
from .readers import AnyNode, End


def links_between(survey: Survey) -> list[Link]:
    links = [link for number, node in survey.drawn.items() for link in _links_of(survey, number, node)]
    return links + _links_of_folds(survey)


def _links_of(survey: Survey, number: int, node: AnyNode) -> Iterator[Link]:
    step = survey.cards[number].step
    uses = Counter(map(survey.card_of.get, readers.inputs_of(node)))
    for position, pair in enumerate(node.next_functions):
        if (source := survey.card_of.get(pair[0])) is None or source not in uses:
            continue
        end = End(*pair)
        if uses[source] > (1 if survey.cards[source].kind == "fold" else MOST_PARALLEL_LINKS):
            yield Link(source, number, end.place, uses.pop(source))
            continue
        has_sent = step is not None and position < len(step.sent)
        sent, fitted = (step.sent[position], step.fitted[position]) if step and has_sent else (None, None)
        joins = isinstance(node, Node) and not node.released_by and bool(end.node.released_by)
        joins = joins and node.sequence_number > end.node.released_by.sequence_number
        yield Link(source, number, end.place, 1, *_formula(survey, number, node, position), sent, fitted, joins)
    for source in dict.fromkeys(card for card, _ in survey.inputs[number].values()):
        if survey.cards[source].kind == "constant":
            yield Link(source, number)


def _formula(survey: Survey, number: int, node: AnyNode, position: int) -> tuple[str, str]:
    """The derivative on one edge with the learner's names, and then with numbers if they are few and known."""
    card = survey.cards[number]
    if not isinstance(node, Node) or card.step is None:
        return "", ""
    grad = f"grad({card.label})"
    if isinstance(node, CopySlices):
        words = f"grad, with the written part sent through {node.write.name()}" if position == 0 else ""
        return words.replace("grad", grad, 1), ""
    if (expression := formulas.formula(node, position)) is None:
        words = formulas.in_words(node) or ""
        return " ".join(grad if word == "grad" else word for word in words.split()), ""
    saved = card.step.saved
    numbers = {each.name: each.reading.first[0] for each in saved if each.tensor is None and each.reading}
    expression = formulas.for_numbers(expression, numbers)
    readings = {"grad": card.step.arrived[0], **{each.name: each.reading for each in saved}}
    needed = {name: readings.get(name) for name in formulas.names_in(expression)}
    named = formulas.filled(expression, {name: label_of(survey, number, name) for name in needed} | {"grad": grad})
    if not all(each and each.is_whole for each in needed.values()):
        return named, ""
    return named, formulas.filled(expression, {name: str(each) for name, each in needed.items()})


def _links_of_folds(survey: Survey) -> list[Link]:
    links = []
    for number, part in enumerate(survey.parts):
        if isinstance(part, Fold):
            card_of = survey.card_of
            uses = Counter(card_of[each] for node in part.operations for each in readers.inputs_of(node))
            for source, count in uses.items():
                if source != number:
                    links.append(Link(source, number, next(iter(survey.cards[source].values), 0), count))
    return links


def pins_of(survey: Survey, number: int) -> list[Pin]:
    """A saved Python number is shown only if the node saved nothing else."""
    tensors = [each for each in survey.saved[number] if each.tensor or not each.reading]
    pins = [_pin(survey, number, each) for each in tensors or survey.saved[number]]
    return list({(pin.label, pin.version): pin for pin in pins}.values())


def _pin(survey: Survey, number: int, saved: Operand) -> Pin:
    card = survey.inputs[number].get(saved.name, (None, 0))[0]
    label = label_of(survey, number, saved.name)
    label = "an input" if label == saved.name and label in ("input", "other", "self") and card is None else label
    return Pin(label, card, saved.reading, saved.version, saved.version_now, quoted(saved.overwritten_by))
