"""A label for each value of a graph, and a title for each card, in the learner's own words."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from ...core.in_place import CopySlices
from ..recording.replay.nodes import End, inputs_of
from .cards import Survey, line_of
from .facts import Card, Value
from .formulas import bracketed
from .origins import Origin, origin_of

LONGEST_NAME = 60
LONGEST_CODE = 24  # That stands in for a name.
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def name_values(survey: Survey) -> None:
    for name, tensor in survey.names:
        for card, place in survey.find(tensor):
            if survey.cards[card].kind != "fold":
                value = survey.cards[card].values.setdefault(place, Value())
                survey.learn(value, tensor)
                if not value.label:
                    value.label = _clipped(name)
                elif _clipped(name) not in (value.label, *value.aliases):
                    value.aliases.append(_clipped(name))
    origins = _origins(survey)
    _label_the_rest(survey, origins)
    for number, each in enumerate(survey.cards):
        each.title = _title(each, origins.get(number, Origin()))


def function_name(node_name: str) -> str:
    """
    >>> function_name("LogSoftmaxBackward0"), function_name("torch::autograd::CopySlices")
    ('log_softmax', 'copy_slices')
    """
    words = re.sub(r"^.*::|^Native|^Unsafe|Backward\d*$", "", node_name)
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", words).lower()


def _origins(survey: Survey) -> dict[int, Origin]:
    """One call can make several nodes, as `2 / w` does. Its code and its variable belong to the last."""
    read_origin = cache(origin_of)
    origins = {number: read_origin(line) for number, node in survey.nodes.items() if (line := line_of(node))}
    for user in survey.nodes.values():
        for node in inputs_of(user):
            if (number := survey.card_of[node]) in origins and line_of(user) == line_of(node):
                is_next_iteration = origins[number].is_operator and user.name() == node.name()
                if not is_next_iteration:
                    del origins[number]
    for number, origin in origins.items():
        if isinstance(survey.nodes[number], CopySlices):
            origins[number] = Origin(origin.code)
        elif len(survey.cards[number].values) > 1:
            origins[number] = origin._replace(assigned_to="")
    return origins


def _label_the_rest(survey: Survey, origins: Mapping[int, Origin]) -> None:
    """A variable's earlier values become y₁, y₂ and so on."""
    oldest_first = [*range(len(survey.parts), len(survey.cards)), *reversed(range(len(survey.parts)))]
    by_name: dict[str, list[Value]] = {}
    for number in oldest_first:
        card = survey.cards[number]
        if card.kind == "operation" and not card.values:  # Only a fold uses it.
            survey.value_at(End(survey.nodes[number], 0))
        card.values = dict(sorted(card.values.items()))
        card.is_minor = not any(value.label for value in card.values.values())
        for place, value in card.values.items():
            candidates = _candidates(survey, number, place, origins.get(number, Origin()))
            by_name.setdefault(value.label or next(filter(None, candidates)), []).append(value)
    for name, values in by_name.items():
        holder = next((value for value in reversed(values) if value.label), values[0] if len(values) == 1 else None)
        for count, value in enumerate(values, 1):
            value.label = name if value is holder else bracketed(name) + str(count).translate(_SUBSCRIPTS)


def _candidates(survey: Survey, number: int, place: int, origin: Origin) -> Iterator[str]:
    """For a value that no variable holds: the one that did, or the layer, the code or the function that made it."""
    card = survey.cards[number]
    if card.kind != "operation":
        base = getattr(survey.tensors.get(number), "_base", None)
        yield from (f"view of {name}" for name, each in survey.names if each is base)
        is_telling = card.name in ("target", "mask", "condition", "index", "indices")
        yield card.name if is_telling else f"(unnamed {card.kind})"
    yield origin.assigned_to
    yield from (_clipped(f"{scope.name}(…)") for scope in card.scopes[::-1] if (number, place) in scope.outputs)
    index = f"[{place}]" if len(card.values) > 1 or place else ""
    if origin.is_expression and len(origin.code) <= LONGEST_CODE:
        yield bracketed(origin.code) + index if index else origin.code
    for source, _ in survey.inputs[number].values():
        if card.name == "TBackward0" and survey.cards[source].kind == "leaf" and survey.cards[source].label:
            yield f"{survey.cards[source].label}.t()"
    yield f"{function_name(card.name)}(…){index}"


def label_of(survey: Survey, number: int, parameter: str) -> str:
    card, place = survey.inputs[number].get(parameter, (None, 0))
    if card is not None and place in survey.cards[card].values:
        return survey.cards[card].values[place].label
    saved = next((each for each in survey.saved[number] if each.name == parameter), None)
    if saved and saved.tensor is None and saved.reading:
        return str(saved.reading)
    tensor = saved and saved.tensor and saved.tensor()
    return next(name for name, each in survey.names if each is tensor) if id(tensor) in survey.named else parameter


def _title(card: Card, origin: Origin) -> str:
    """Such as "h = w * x", "total₂ += loss" or "base after row.sin_()"."""
    labels = [value.label for value in card.values.values()] or [card.name]
    label = ", ".join(labels) if len(labels) <= 3 else f"{labels[0]}, …, {labels[-1]}"
    code, target = _clipped(origin.code), origin.assigned_to
    is_a_layer = any(label.startswith(f"{scope.name}(…)") for scope in card.scopes)
    if not code or is_a_layer or (origin.is_expression and label.startswith((code, f"({code})"))):
        return label
    if origin.is_expression:
        return f"{label} = {code}"
    if target and code.startswith(target) and label.startswith(target):
        return label + code.removeprefix(target)
    return f"{label} after {code}"


def _clipped(words: str) -> str:
    return words if len(words) <= LONGEST_NAME else f"{words[: LONGEST_NAME - 13]}…{words[-12:]}"
