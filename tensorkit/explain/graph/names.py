"""A label for each value of a graph, and a title for each card, in the learner's own words."""

from collections.abc import Iterator, Mapping

from ...core.graph import Node
from ...core.in_place import CopySlices
from . import readers
from .cards import Survey, learn
from .facts import Value
from .folding import Fold
from .origins import Origin, origin_of
from .readers import AnyNode, End

LONGEST_NAME = 60
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def name_values(survey: Survey) -> None:
    for name, tensor in survey.names:
        for card, place in survey.find(tensor):
            if survey.cards[card].kind != "fold":
                value = survey.cards[card].values.setdefault(place, Value())
                learn(value, tensor)
                if not value.label:
                    value.label = _clipped(name)
                elif _clipped(name) not in (value.label, *value.aliases):
                    value.aliases.append(_clipped(name))
    origins = {number: _origin(survey, node) for number, node in survey.drawn.items()}
    _label_the_rest(survey, origins)
    for number, each in enumerate(survey.cards):
        each.title = _title(each.label, origins.get(number, Origin()))


def _origin(survey: Survey, node: AnyNode) -> Origin:
    """One call can make several nodes, as `2 / w` does. Its code and its variable belong to the last."""
    if not isinstance(node, Node) or node.line is None:
        return Origin()
    origin = origin_of(node.line)
    if isinstance(node, CopySlices):
        return Origin(origin.code)
    for user in _users(survey, node):
        is_next_turn = origin.is_operator and user.name() == node.name()
        if user.line == node.line and not is_next_turn:
            return Origin()
    return origin if node.result_count == 1 else origin._replace(assigned_to="")


def _users(survey: Survey, node: Node) -> Iterator[Node]:
    for part in survey.parts:
        for user in part.operations[-8:] if isinstance(part, Fold) else [part]:
            if node in readers.inputs_of(user):
                yield user


def _label_the_rest(survey: Survey, origins: Mapping[int, Origin]) -> None:
    """A variable's earlier values become y₁, y₂ and so on. A value that never had a name gets a number."""
    oldest_first = [*range(len(survey.parts), len(survey.cards)), *reversed(range(len(survey.parts)))]
    by_name: dict[str, list[Value]] = {}
    for number in oldest_first:
        card = survey.cards[number]
        if card.kind == "operation" and not card.values:  # Only a fold uses it.
            survey.value_at(End(survey.drawn[number], 0))
        card.values = dict(sorted(card.values.items()))
        for value in card.values.values():
            by_name.setdefault(value.label or origins.get(number, Origin()).assigned_to, []).append(value)
    for count, value in enumerate(by_name.pop("", []), 1):
        value.label = f"#{count}"
    for name, values in by_name.items():
        holder = next((value for value in reversed(values) if value.label), values[0] if len(values) == 1 else None)
        for count, value in enumerate(values, 1):
            value.label = name if value is holder else name + str(count).translate(_SUBSCRIPTS)


def label_of(survey: Survey, number: int, parameter: str) -> str:
    card, place = survey.inputs[number].get(parameter, (None, 0))
    if card is not None and place in survey.cards[card].values:
        return survey.cards[card].values[place].label
    saved = next((each for each in survey.saved[number] if each.name == parameter), None)
    if saved and saved.tensor is None and saved.reading:
        return str(saved.reading)
    tensor = saved and saved.tensor and saved.tensor()
    return next((name for name, each in survey.names if each is tensor), parameter)


def _title(label: str, origin: Origin) -> str:
    """Such as "h = w * x", "total₂ += loss" or "base after row.sin_()"."""
    code, target = _clipped(origin.code), origin.assigned_to
    if origin.is_expression or not code:
        return f"{label} = {code}" if code else label
    if target and code.startswith(target) and label.startswith(target):
        return label + code.removeprefix(target)
    return f"{label} after {code}"


def _clipped(words: str) -> str:
    return words if len(words) <= LONGEST_NAME else f"{words[: LONGEST_NAME - 13]}…{words[-12:]}"
