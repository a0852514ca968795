"""What ModelView refuses, and how it says so."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from tensorkit.explain.model.arguments import named_inputs, tensors_in
from tensorkit.explain.model.axes.factors import InputAxis
from tensorkit.explain.model.facts import TensorFacts
from tensorkit.explain.recording.forward.running import library_of
from tensorkit.explain.wording import counted, kind_of, listed

USAGE = "ModelView(model, x)"


def check_call(model: Any, inputs: tuple[Any, ...], keyword_inputs: dict[str, Any]) -> None:
    if isinstance(model, type):
        raise TypeError(f"ModelView takes a model, not its class. Make one first: ModelView({model.__name__}(...), x).")
    if not callable(model):
        raise TypeError(f"ModelView takes a module and its inputs, as in {USAGE}, but got {kind_of(model)}.")
    try:
        named = named_inputs(model, inputs, keyword_inputs)
    except TypeError as error:
        hint = ' To name the axes, write ModelView(model, x).name_axes("batch time").' * ("axes" in keyword_inputs)
        raise TypeError(f"ModelView passes its other arguments to the model, as in {USAGE}: {error}.{hint}") from None
    if (library := library_of(model, (inputs, keyword_inputs))) is None:
        raise TypeError(f"ModelView takes a module, or a function and the tensors to call it with, as in {USAGE}.")
    for other in {sys.modules.get("tensorkit"), sys.modules.get("torch")} - {library, None}:
        if next(tensors_in("", named, getattr(other, "Tensor")), None):  # noqa: B009
            raise TypeError("ModelView draws one library at a time, but got both tensorkit's objects and PyTorch's.")


def axis_names(
    inputs: Sequence[TensorFacts], in_order: Sequence[str], by_input: Mapping[str, str]
) -> dict[InputAxis, str]:
    shapes = {each.name: each.shape for each in inputs}
    if len(in_order) > len(shapes) or not (in_order or by_input):
        raise TypeError(
            f"name_axes() takes one string for each input tensor, such as 'batch time'. The model has "
            f"{counted(len(shapes), 'input tensor')}, and got {counted(len(in_order), 'string')}."
        )
    given = dict(zip(shapes, in_order, strict=False))
    if twice := given.keys() & by_input.keys():
        raise TypeError(f"name_axes() got two strings for {listed(sorted(twice))}.")
    found: dict[InputAxis, str] = {}
    for input_name, words in (given | dict(by_input)).items():
        if input_name not in shapes:
            raise TypeError(
                f"The model has no input tensor named {input_name}. It has {listed(list(shapes)) or 'none'}."
            )
        if not isinstance(words, str):
            raise TypeError(f"name_axes() takes a string such as 'batch time' for {input_name}, not {kind_of(words)}.")
        names, shape = [each.strip() for each in words.split("," if "," in words else None)], shapes[input_name]
        if len(names) != len(shape) or not all(names):
            raise ValueError(
                f"{input_name} has shape {shape}, so it needs {counted(len(shape), 'name')}, but got {words!r}."
            )
        found |= {InputAxis(input_name, dim): name for dim, name in enumerate(names)}
    return found
