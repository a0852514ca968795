"""Values that the graph did not keep, worked out again where that is simple and all of the inputs are known.

This is mostly for a linear layer: no node saves its output, but learners want to see it.
"""

from collections.abc import Callable

import numpy as np

from ..inspect.footprints import Array
from ..recording.replay.readings import ALWAYS_COPIED, Reading
from .cards import Survey
from .twins import class_of, twin_of

FORWARD: dict[str, Callable[..., Array]] = {
    "TBackward0": np.transpose,
    "MmBackward0": np.matmul,
    "MvBackward0": np.matmul,
    "AddmmBackward0": lambda bias, left, right: left @ right + bias,
    "MulBackward0": np.multiply,
}


def recompute_values(survey: Survey) -> None:
    for number, node in reversed(survey.nodes.items()):
        card = survey.cards[number]
        if card.name not in FORWARD or card.values[0].reading or np.prod(card.values[0].shape or ()) > ALWAYS_COPIED:
            continue
        kind = class_of(node)
        inputs = [_numbers(survey, number, name) for name in kind.input_names if name not in kind.scalars]
        if inputs and all(each is not None for each in inputs) and set(twin_of(node)[1].values()) <= {1}:
            with np.errstate(all="ignore"):
                numbers = np.array(FORWARD[card.name](*inputs), order="C")
            card.values[0].reading, card.values[0].is_recomputed = Reading(numbers.shape, numbers), True


def _numbers(survey: Survey, number: int, parameter: str) -> Array | None:
    if parameter in survey.inputs[number]:
        card, place = survey.inputs[number][parameter]
        value = survey.cards[card].values.get(place)
        return value.reading.numbers if value and value.reading and not value.is_overwritten else None
    saved = next((each.reading for each in survey.saved[number] if each.name == parameter), None)
    return saved.numbers.item() if saved and saved.numbers is not None and not saved.shape else None
