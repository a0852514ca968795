"""Finding the tensors among the learner's variables, each under the code that reaches it."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeAlias

from .autograd_state import grad_of
from .footprints import Array, is_array, is_tensor

MOST_ITEMS = 50  # How far to look into one list, dict or object.
MOST_DEPTH = 8
MOST_LOOKS = 1_000_000  # At items, in all.
FURTHEST_ITEM = 1000  # That `look_up` finds in one list, dict or object.

MISSING = object()
STEP = re.compile(r"\.\w+|\[(?:\d+|'[^']*')\]")  # .weight, [0] or ['bias']
PATH = re.compile(rf"(?<![\w.'])(\w+)((?:{STEP.pattern})*)")

Names: TypeAlias = list[tuple[str, Array]]


def named_tensors(scope: Mapping[str, object], most_items: int = MOST_ITEMS) -> Names:
    """The variables that hold tensors, then those inside lists, dicts and objects, such as `model.fc.weight`.

    Only plain attributes are read, so no property or other code of the learner's runs.
    """
    return named_objects(scope, is_tensor, most_items)


def named_objects(
    scope: Mapping[str, object], is_wanted: Callable[[object], bool], most_items: int = MOST_ITEMS
) -> list[tuple[str, Any]]:
    level = [(name, value) for name, value in scope.items() if not name.startswith("_") and name not in ("In", "Out")]
    found = []
    seen: set[int] = set()
    for _ in range(MOST_DEPTH):
        inner: list[tuple[str, object]] = []
        for name, value in level:
            if issubclass(type(value), int | float | str):
                continue
            if is_wanted(value):
                found.append((name, value))
            elif id(value) not in seen and len(seen) * most_items < MOST_LOOKS:
                seen.add(id(value))
                inner += islice(_contents(name, value), most_items)
        level = inner
    return found


def look_up(code: str, scope: Mapping[str, object]) -> object:
    """What code such as `x`, `params[0]` or `model.fc.weight.grad` holds now, or MISSING. It is not run."""
    path = PATH.fullmatch(code)
    return dict(_along(path, scope)).get(code, MISSING) if path else MISSING


def variables_in(code: str, scope: Mapping[str, object]) -> dict[str, Array]:
    """The tensors and arrays that an expression mentions, such as the `x` of `x[:, 1]`."""
    return {name: value for path in PATH.finditer(code) for name, value in _along(path, scope) if is_array(value)}


def _along(path: re.Match[str], scope: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """`model`, then `model.fc`, then `model.fc.weight`, each with what it holds."""
    name, value = path[1], scope.get(path[1], MISSING)
    yield name, value
    for step in STEP.findall(path[2]):
        inside = [(f"{name}.grad", grad_of(value))] if is_tensor(value) else _contents(name, value)
        name += step
        value = next((item for code, item in islice(inside, FURTHEST_ITEM) if code == name), MISSING)
        yield name, value


def _contents(name: str, holder: object) -> Iterator[tuple[str, object]]:
    if type(holder) in (list, tuple) and isinstance(holder, list | tuple):
        yield from ((f"{name}[{position}]", item) for position, item in enumerate(holder))
    elif type(holder) is dict:
        yield from ((f"{name}[{key!r}]", item) for key, item in holder.items() if type(key) in (str, int))
    elif type(holder).__module__ == "__main__" or is_module(holder):
        yield from named_attributes(name, holder)


def is_module(value: object) -> bool:
    """Whether it is an `nn.Module`, of either library."""
    return any(each.__name__ == "Module" and hasattr(each, "named_parameters") for each in type(value).__mro__)


def attributes(value: object) -> dict[str, object]:
    """The public attributes that an object stores, and a module's parameters, buffers and layers."""
    try:
        stored = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    registries = [stored.get(key) for key in ("_parameters", "_buffers", "_modules")]
    tables = [table for table in (*registries, stored) if isinstance(table, dict)]
    return {key: item for table in tables for key, item in table.items() if isinstance(key, str) and key[:1] != "_"}


def named_attributes(name: str, holder: object) -> Iterator[tuple[str, object]]:
    """Each under the code that reaches it: `model.fc`, or `model[0]` in a Sequential."""
    for key, item in attributes(holder).items():
        yield f"{name}[{key}]" if key.isdigit() else f"{name}.{key}", item
