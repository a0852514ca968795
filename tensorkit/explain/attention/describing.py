"""From AttentionView's arguments to all that it shows."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from ..inspect.footprints import is_array
from ..wording import counted, kind_of, listed
from .facts import Head, Layer, Place
from .finding import layers_from_model
from .given import layers_from_weights
from .map_text import map_fields, map_notes, size_of
from .sheets import Fields, Sheets, literal
from .step_text import ONLY_STEP, STEPS, field_name, query_fields
from .summaries import MOST_HEADS, MOST_LAYERS, position_in, window, within_budget
from .tokens import Axes, readings, tokens_by_layer


@dataclass(frozen=True)
class Options:
    """The keyword arguments of AttentionView."""

    tokens: Any = None
    key_tokens: Any = None
    axes: str | None = None
    batch_index: int = 0
    layer: int = 0
    head: int = 0
    query: int | None = None
    step: str | None = None

    def __post_init__(self) -> None:
        for name in "batch_index", "layer", "head", "query":
            value = getattr(self, name)
            if (isinstance(value, bool) or not isinstance(value, Integral)) and (name != "query" or value is not None):
                raise TypeError(f"{name}= takes a position, as an int, but it is {kind_of(value)}.")
        if not isinstance(self.axes, str | None):
            raise TypeError(f'axes= takes a string such as "batch head query key", but it is {kind_of(self.axes)}.')


@dataclass(frozen=True)
class Attention:
    layers: dict[int, Layer]  # Those that are shown, by their numbers.
    heads: dict[Place, Head]
    tokens: dict[int, Axes]
    notes: list[str]  # On what is left out.
    steps: tuple[str, ...]
    opened: Place
    query: int

    def name_of(self, place: Place) -> str:
        layer = self.layers[place[0]]
        path = f" ({layer.name})" if layer.name else ""
        parts = [f"layer {place[0]}{path}"] * (len(self.layers) > 1 or bool(path))
        parts += [f"head {place[1]}"] * (len(layer.heads) > 1)
        return ", ".join(parts) or "attention weights"

    def fields_of(self, place: Place) -> Fields:
        head, tokens, name = self.heads[place], self.tokens[place[0]], self.name_of(place)
        with np.errstate(all="ignore"):
            return {"name": literal(name), **map_fields(head, tokens), **query_fields(head, tokens)}


def describe_attention(
    subject: Any, inputs: tuple[Any, ...], keywords: Mapping[str, Any], options: Options
) -> Attention:
    inputs, options = _with_tokens_moved(inputs, options, callable(subject))
    tokens = readings(options.tokens, "tokens", options.batch_index)
    key_tokens = readings(options.key_tokens, "key_tokens", options.batch_index)
    steps = STEPS if callable(subject) else (ONLY_STEP,)
    if options.step is not None and options.step not in steps:
        advice = "" if callable(subject) else " For the other steps, pass the model and its input."
        raise ValueError(
            f"step={options.step!r} is not a step here. There is {listed(list(map(repr, steps)))}.{advice}"
        )
    layers, notes = _read(subject, inputs, keywords, options)
    labels = tokens_by_layer(layers, tokens, key_tokens)
    layer = _checked("layer", options.layer, len(layers))
    head = _checked("head", options.head, len(layers[layer].heads))
    queries = layers[layer].shape[0]
    query = position_in(queries, None) if options.query is None else _checked("query", options.query, queries)

    numbers = window(len(layers), MOST_LAYERS, layer)
    heads = {}
    for number in numbers:
        for position in window(len(layers[number].heads), MOST_HEADS, head):
            heads[number, position] = layers[number].heads[position]
    if len(numbers) < len(layers):
        notes.append(f"Of {len(layers)} layers, {numbers[0]} to {numbers[-1]} are shown; layer= moves that range.")
    if any(len(layers[number].heads) > MOST_HEADS for number in numbers):
        notes.append(f"At most {MOST_HEADS} heads of a layer are shown; head= moves that range.")
    with np.errstate(all="ignore"):
        heads = within_budget(heads, (layer, head), options.query)
    shown = {number: layers[number] for number in numbers}
    return Attention(shown, heads, dict(enumerate(labels)), notes, steps, (layer, head), query)


def _with_tokens_moved(inputs: tuple[Any, ...], options: Options, is_model: bool) -> tuple[tuple[Any, ...], Options]:
    """The tokens may be given by position: after weights, or as strings after a model's input tensors."""
    if not inputs:
        return inputs, options
    last = inputs[-1]
    is_words = isinstance(last, str) or (isinstance(last, list | tuple) and last and isinstance(last[0], str))
    if is_model and not (is_words and options.tokens is None and any(map(is_array, inputs))):
        return inputs, options
    if options.tokens is not None:
        raise TypeError("The tokens were given twice: after the weights, and as tokens=.")
    return inputs[:-1], replace(options, tokens=last)


def _read(
    subject: Any, inputs: tuple[Any, ...], keywords: Mapping[str, Any], options: Options
) -> tuple[list[Layer], list[str]]:
    if not callable(subject):
        if inputs:
            raise TypeError("Only the tokens may follow the weights. Give those of the keys as key_tokens=.")
        if keywords:
            raise TypeError(f"AttentionView has no option {next(iter(keywords))}=, and no model to pass it on to.")
        return layers_from_weights(subject, options.axes, options.batch_index, options.query), []
    if isinstance(subject, type):
        raise TypeError(
            f"{subject.__name__} is a class. Make a model of it first: AttentionView({subject.__name__}(...), x)."
        )
    if options.axes is not None:
        raise TypeError(
            "axes= is for weights that you already have. In a model, the axes are read from its operations."
        )
    if not inputs and not keywords and not _takes(subject, ()):
        raise TypeError("A model needs an input, so that it can be run: AttentionView(model, x, tokens=...).")
    if len(inputs) == 1 and isinstance(inputs[0], tuple) and not _takes(subject, inputs, keywords):
        inputs = inputs[0]
    return layers_from_model(subject, inputs, dict(keywords), options.batch_index, options.query)


def _takes(model: Any, inputs: tuple[Any, ...], keywords: Mapping[str, Any] | None = None) -> bool:
    try:
        inspect.signature(getattr(model, "forward", model)).bind(*inputs, **(keywords or {}))
    except (TypeError, ValueError):  # A built-in function may have no signature.
        return False
    return True


def _checked(name: str, position: int, count: int) -> int:
    if not -count <= position < count:
        there = f"there {'is' if count == 1 else 'are'} {counted(count, name, 'queries' if name == 'query' else '')}"
        raise IndexError(f"{name}={position} is out of range: {there}.")
    return int(position) % count


def plain_text(attention: Attention, sheets: Sheets, step: str | None) -> str:
    """The text form: what was found, and what the picture opens on."""
    lines = []
    for number, layer in attention.layers.items():
        name = f"layer {number} ({layer.name})" if layer.name else f"layer {number}"
        lines.append(f"{name}: {counted(len(layer.heads), 'head')}, {size_of(layer.heads[0])}")
    place, head = attention.opened, attention.heads[attention.opened]
    row = head.kept.index(attention.query)
    lines += [*attention.notes, attention.layers[place[0]].axes, *map_notes(head)]
    lines.append(sheets.fill("{name}: {summary}", place, row))
    if step:
        lines.append(sheets.fill(f"{{say-{field_name(step)}}}", place, row))
    entry = "key {key}: weight {weight}"
    if head.steps:
        entry = "key {key}: score {score}, scaled {scaled}, after the mask {input}, weight {weight}"
    lines += [sheets.fill(f"  {entry}", place, row, column) for column in range(head.listed.shape[1])]
    return "\n".join(filter(None, lines))
