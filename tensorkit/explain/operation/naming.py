"""What to call the function, the tensors that it was given or found, and its results."""

import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any, TypeAlias

from ..inspect.footprints import is_tensor
from ..inspect.naming import is_module
from ..inspect.operands import library_of
from ..wording import clipped

Named: TypeAlias = list[tuple[str, Any]]

LONGEST_MODULE = 76  # Characters. Beyond that, its class stands for it.


def named_in(name: str, value: Any, depth: int = 3) -> Iterator[tuple[str, Any]]:
    """The tensors and modules in a value, each with the code that would fetch it."""
    if is_tensor(value) or is_module(value):
        yield name, value
    elif depth and isinstance(value, dict) and len(value) < 1000:
        for key, each in value.items():
            yield from named_in(f"{name}[{key!r}]", each, depth - 1)
    elif depth and isinstance(value, list | tuple) and len(value) < 1000:
        fields = getattr(value, "_fields", None) or getattr(value, "__match_args__", None)
        for at, each in enumerate(value):
            yield from named_in(f"{name}.{fields[at]}" if fields else f"{name}[{at}]", each, depth - 1)


def surroundings(function: Any) -> dict[str, Any]:
    """What the function can reach without being given it, by name. A module's own name is empty."""
    if isinstance(function, partial):
        return {**surroundings(function.func), **function.keywords}
    owner = getattr(function, "__self__", function)
    if is_module(owner):
        return {"": owner}
    if is_tensor(owner):
        return {"input": owner}
    if inspect.ismethod(function) or not inspect.isroutine(function):
        return dict(getattr(owner, "__dict__", {}))
    if not inspect.isfunction(function) or _is_the_librarys(function):
        return {}
    try:
        found = inspect.getclosurevars(function)
    except ValueError:  # One of its variables has no value yet, as the call will say.
        return {}
    return {**found.globals, **found.nonlocals}


def _is_the_librarys(function: Any) -> bool:
    if not inspect.isfunction(getattr(function, "__func__", function)):
        return True  # It is compiled.
    return str(function.__module__).partition(".")[0] in ("tensorkit", "torch")


def argument_labels(function: Any, args: Sequence[Any]) -> list[str]:
    """Names for positional arguments: those of the function's parameters, or else input, input2 and so on."""
    own = _parameter_names(function.forward if is_module(function) else function)
    rest = [at for at in range(len(own), len(args)) if any(named_in("", args[at]))]
    spare = {at: f"input{count}" if count > 1 else "input" for count, at in enumerate(rest, 1 + ("input" in own))}
    return [own[at] if at < len(own) else spare.get(at, "") for at in range(len(args))]


def _parameter_names(function: Any) -> list[str]:
    name, is_method = getattr(function, "__name__", ""), is_tensor(getattr(function, "__self__", None))
    if inspect.isroutine(function) and _is_the_librarys(function) and name != "forward":
        # PyTorch's functions have no signatures, but ours have the same parameters.
        ours = sys.modules["tensorkit"]
        function = getattr(ours.nn.functional, name, None) or getattr(ours, name, None)
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    names = [each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    return names[is_method:]


def tensors_in(named: Named) -> Named:
    """These tensors, and the parameters, buffers and other tensors of these modules."""
    found = []
    for name, value in named:
        if is_tensor(value):
            found.append((name, value))
        for path, module in value.named_modules() if is_module(value) else ():
            for attribute, each in (module._parameters | module._buffers | vars(module)).items():
                if is_tensor(each):
                    found.append((".".join(filter(None, (name, path, attribute))), each))
    return found


def library_for(function: Any, tensors: Named, around: Mapping[str, Any]) -> Any:
    if tensors:
        return library_of(tensors[0][1])
    homes = [each.__name__ for each in around.values() if isinstance(each, ModuleType)]
    homes.append(str(getattr(function, "__module__", "")))
    is_pytorch = any(home.partition(".")[0] == "torch" for home in homes)
    return sys.modules["torch" if is_pytorch else "tensorkit"]


def distinct(names: Sequence[str]) -> list[str]:
    """The same names, with a prime on each that was used before."""
    found: list[str] = []
    for name in names:
        while name in found:
            name += "'"
        found.append(name)
    return found


def call_text(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any], names: Mapping[int, str]) -> str:
    """Such as `sum(x, dim=1)`. `names` are those of the tensors, by id."""

    def code(value: Any) -> str:
        if is_tensor(value):
            return names.get(id(value), "tensor")
        if type(value) in (list, tuple):
            inside = ", ".join([*map(code, value[:6]), *["…"] * (len(value) > 6)])
            return f"[{inside}]" if isinstance(value, list) else f"({inside}{',' * (len(value) == 1)})"
        if value is None or isinstance(value, int | float | str | slice) or type(value).__name__ == "dtype":
            return clipped(repr(value), 40)
        return type(value).__name__

    if isinstance(function, partial):
        return call_text(function.func, [*function.args, *args], {**function.keywords, **kwargs}, names)
    name = getattr(function, "__name__", type(function).__name__).replace("<lambda>", "function")
    if is_module(function) and not list(function.children()):
        name = description if len(description := " ".join(repr(function).split())) <= LONGEST_MODULE else name
    elif is_tensor(owner := getattr(function, "__self__", None)):
        name = f"{code(owner)}.{name}"
    return f"{name}({', '.join([*map(code, args), *(f'{key}={code(value)}' for key, value in kwargs.items())])})"
