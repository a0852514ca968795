"""Weights that the learner already has: one tensor or array, or a list of them by layer."""

import math
from typing import Any

import numpy as np

from ..inspect.footprints import Array, is_array
from ..inspect.values import require_readable
from ..wording import kind_of, listed
from .axes import item_of, item_sentence
from .facts import Layer, floats_of
from .summaries import head_from_weights

USUAL_AXES = ("layer", "batch", "head", "query", "key")
MOST_MAPS = 4096
MOST_WEIGHTS = 2**28


def layers_from_weights(weights: Any, axes: str | None, batch_index: int, query: int | None) -> list[Layer]:
    if is_array(weights):
        return _layers(weights, "weights", axes, batch_index, query)
    if not isinstance(weights, list | tuple):
        raise TypeError(
            "AttentionView takes a tensor or array of weights, a list of them by layer, or a model and its input, "
            f"but it was given {kind_of(weights)}."
        )
    if not weights:
        raise ValueError("The list of weights is empty. It needs a tensor or an array for each layer.")
    for number, each in enumerate(weights):
        if not is_array(each):
            advice = " A layer that is called with need_weights=False returns none: pass the model and its input."
            raise TypeError(f"weights[{number}] is {kind_of(each)}, not a tensor or an array.{advice * (each is None)}")
        if "layer" in _names(each, f"weights[{number}]", axes):
            raise ValueError(f"weights[{number}] has an axis for the layers, but in a list each item is one layer.")
    _require_size([_sizes(each, _names(each, "weights", axes)) for each in weights])
    layers = [_layers(each, f"weights[{i}]", axes, batch_index, query)[0] for i, each in enumerate(weights)]
    if isinstance(weights, tuple) and [layer.heads[0].is_distribution for layer in layers] == [False, True]:
        raise ValueError("This looks like the pair (output, weights) that a layer returns. Pass only its second item.")
    return layers


def _layers(weights: Array, name: str, axes: str | None, batch_index: int, query: int | None) -> list[Layer]:
    names = _names(weights, name, axes)
    sizes = _sizes(weights, names)
    _require_size([sizes])
    item = item_of(sizes["batch"], batch_index)
    sentence = f"The axes of shape {tuple(weights.shape)} were taken as ({', '.join(names)})."
    if axes is None and len(names) == 3 and sizes["head"] > 1:
        sentence += ' If the first is the batch, pass axes="batch query key".'
    sentence += item_sentence(sizes["batch"], item)
    layers = []
    for layer in range(sizes["layer"]):
        heads = []
        for head in range(sizes["head"]):
            index = {"layer": layer, "batch": item, "head": head}
            matrix = floats_of(weights, tuple(index.get(axis, slice(None)) for axis in names), name)
            with np.errstate(all="ignore"):
                heads.append(
                    head_from_weights(matrix if names.index("query") < names.index("key") else matrix.T, query)
                )
        layers.append(Layer("", tuple(heads), sentence))
    return layers


def _names(weights: Array, name: str, axes: str | None) -> tuple[str, ...]:
    shape = require_readable(weights, name).shape
    if not 2 <= len(shape) <= 5:
        raise ValueError(
            f"{name} has shape {shape}, but attention weights have 2 to 5 dimensions, the last for queries and keys."
        )
    if 0 in shape:
        raise ValueError(f"{name} has shape {shape}, so there are no weights to show.")
    if axes is None:
        return USUAL_AXES[-len(shape) :]
    names = tuple(axes.replace(",", " ").split())
    if not {"query", "key"} <= set(names) <= set(USUAL_AXES) or len(set(names)) < len(names):
        raise ValueError(f"axes={axes!r} must name query and key, and may name {listed(USUAL_AXES[:3])}, each once.")
    if len(names) != len(shape):
        raise ValueError(f"axes={axes!r} names {len(names)} axes, but {name} has shape {shape}.")
    return names


def _sizes(weights: Array, names: tuple[str, ...]) -> dict[str, int]:
    return dict.fromkeys(USUAL_AXES, 1) | dict(zip(names, weights.shape, strict=True))


def _require_size(arrays: list[dict[str, int]]) -> None:
    maps = sum(sizes["layer"] * sizes["head"] for sizes in arrays)
    count = sum(math.prod(sizes.values()) // sizes["batch"] for sizes in arrays)
    if maps > MOST_MAPS or count > MOST_WEIGHTS:
        raise ValueError(
            f"One batch item has {count:,} weights in {maps:,} maps, and AttentionView reads at most {MOST_WEIGHTS:,} "
            f"in {MOST_MAPS:,}. Pass a slice, or name the batch axis with axes=."
        )
