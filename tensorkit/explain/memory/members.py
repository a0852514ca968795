"""The tensors inside what a memory picture is given: a module's parameters and buffers, or the items of a list."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..inspect.footprints import Array, is_array
from ..inspect.naming import is_module


def with_members(objects: Mapping[str, object]) -> dict[str, Array]:
    """Each module, list, tuple or dict gives way to its tensors, named by the code that reaches them."""
    return {path: member for name, value in objects.items() for path, member in _members(name, value)}


def _members(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if is_module(value):
        yield from _tensors_of(name, value)
    elif isinstance(value, list | tuple) and any(map(is_array, value)):
        yield from ((f"{name}[{position}]", item) for position, item in enumerate(value))
    elif isinstance(value, dict) and any(map(is_array, value.values())):
        yield from ((f"{name}[{key!r}]", item) for key, item in value.items())
    else:
        yield name, value


def _tensors_of(name: str, module: Any) -> Iterator[tuple[str, Array]]:
    # A tied weight is one tensor under two names, and both are wanted.
    tensors = [*module.named_parameters(remove_duplicate=False), *module.named_buffers(remove_duplicate=False)]
    if not tensors:
        raise TypeError(f"{name} has no parameters and no buffers to draw. ModelView({name}, x) draws what it does.")
    for path, tensor in tensors:
        if type(tensor).__name__.startswith("Uninitialized"):
            raise TypeError(f"{name} has a lazy layer, whose {path} has no memory until the first forward pass.")
        yield name + "".join(f"[{step}]" if step.isdigit() else f".{step}" for step in path.split(".")), tensor
