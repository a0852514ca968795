"""The learner's tokens, and which axis of which layer they belong on."""

from collections.abc import Sequence
from typing import Any

from ..inspect.footprints import is_array
from ..wording import clipped, counted, kind_of, listed
from .facts import Layer

Tokens = tuple[str, ...]
Axes = tuple[Tokens | None, Tokens | None]  # For the queries and the keys. An axis with None is numbered.

LONGEST_TOKEN = 24
WHITE_SPACE = str.maketrans(" \n\t", "␣↵⇥")


def visible(token: object) -> str:
    r"""A token as it is drawn, with nothing in it that cannot be seen.

    >>> print(*map(visible, [" the", "\n", "", 7]))
    ␣the ↵ "" 7
    """
    written = str(token)[: LONGEST_TOKEN + 1].translate(WHITE_SPACE)
    letters = [letter if letter.isprintable() else repr(letter)[1:-1] for letter in written]
    return clipped("".join(letters), LONGEST_TOKEN) or '""'


def readings(tokens: Any, name: str, batch_index: int) -> list[Tokens]:
    """The ways to understand an argument. A string may be words or characters, and the lengths will decide."""
    if tokens is None:
        return []
    if isinstance(tokens, str):
        return [tuple(map(visible, each)) for each in (tokens.split(), tokens)]
    items = tokens.tolist() if is_array(tokens) else tokens
    if not isinstance(items, Sequence):
        raise TypeError(f"{name} must be a list or a string, but it is {kind_of(tokens)}.")
    if items and all(isinstance(item, list) for item in items):  # A list for each batch item.
        if not -len(items) <= batch_index < len(items):
            raise IndexError(f"batch_index={batch_index} is out of range: {name} has {counted(len(items), 'list')}.")
        items = items[batch_index]
    return [tuple(visible(item.item() if is_array(item) and not item.shape else item) for item in items)]


def tokens_by_layer(layers: Sequence[Layer], tokens: list[Tokens], key_tokens: list[Tokens]) -> list[Axes]:
    """`key_tokens` are those of the sequence that cross-attention reads, which in a transformer is the encoder's."""
    sources = {layer.key_input for layer in layers if layer.is_cross}
    has_two_sequences = bool(sources) and (bool(key_tokens) or not all(layer.is_cross for layer in layers))

    def for_axis(layer: Layer, axis: int) -> Tokens | None:
        if has_two_sequences:
            candidates = key_tokens if (layer.query_input, layer.key_input)[axis] in sources else tokens
        else:
            is_self = layer.shape[0] == layer.shape[1] and len({each.shape for each in layers}) > 1
            candidates = key_tokens + tokens if axis and not is_self else tokens + key_tokens
        return next((each for each in candidates if len(each) == layer.shape[axis]), None)

    found = [(for_axis(layer, 0), for_axis(layer, 1)) for layer in layers]
    for name, given in ("tokens", tokens), ("key_tokens", key_tokens):
        if given and not any(each in given for pair in found for each in pair):
            raise ValueError(_misfit(name, given, layers, has_two_sequences))
    return found


def _misfit(name: str, given: list[Tokens], layers: Sequence[Layer], has_two_sequences: bool) -> str:
    count = counted(len(given[0]), "item")
    if len(given) > 1:
        count = f"{counted(len(given[0]), 'word')} or {counted(len(given[1]), 'character')}"
    shapes = dict.fromkeys(layer.shape for layer in layers)
    sizes = listed([f"{counted(rows, 'query', 'queries')} by {counted(columns, 'key')}" for rows, columns in shapes])
    message = f"{name} has {count}, but the attention has {sizes}."
    if has_two_sequences or any(rows != columns for rows, columns in shapes):
        message += " In cross-attention, tokens= is for the queries and key_tokens= is for the keys."
    return message
