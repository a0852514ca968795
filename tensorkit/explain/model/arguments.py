"""The tensors that go into a model and come out of it, each under the code that reaches it."""

import dataclasses
import inspect
from collections.abc import Iterator, Mapping
from typing import Any

MOST_DEPTH = 4


def named_inputs(model: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Under the names that `forward` gives them. It raises TypeError if `forward` cannot take them."""
    try:
        signature = inspect.signature(getattr(model, "forward", model))
    except ValueError:  # A compiled function may have none.
        return {f"input{position}": each for position, each in enumerate(args)} | kwargs
    named: dict[str, Any] = {}
    for name, given in signature.bind(*args, **kwargs).arguments.items():
        is_the_rest = signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
        named |= given if is_the_rest else {name: given}
    return named


def tensors_in(name: str, nest: Any, tensor_type: type, depth: int = MOST_DEPTH) -> Iterator[tuple[str, Any]]:
    if isinstance(nest, tensor_type):
        yield name, nest
    elif depth:
        for step, item in _contents(nest):
            yield from tensors_in(name + step, item, tensor_type, depth - 1)


def _contents(nest: Any) -> list[tuple[str, Any]]:
    if isinstance(nest, Mapping):
        return [(f"[{key!r}]", item) for key, item in nest.items()]
    if isinstance(nest, tuple) and hasattr(nest, "_fields"):
        return [(f".{name}", item) for name, item in zip(nest._fields, nest, strict=True)]
    if isinstance(nest, tuple | list):
        return [(f"[{position}]", item) for position, item in enumerate(nest)]
    is_record = dataclasses.is_dataclass(nest) or type(nest).__module__.split(".")[-2:-1] == ["distributions"]
    if is_record or type(nest).__name__ == "SimpleNamespace":
        return [(f".{name}", item) for name, item in getattr(nest, "__dict__", {}).items()]
    return []
