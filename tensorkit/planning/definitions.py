"""Reading an operation's class: its settings, its inputs, and what each derivative needs."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, ClassVar


def _parameters(method: Callable[..., Any]) -> tuple[str, ...]:
    """A method's parameters after the first two, which are `self` and either `xp` or `grad`."""
    return method.__code__.co_varnames[2 : method.__code__.co_argcount]


@functools.lru_cache(maxsize=4096, typed=True)
def _with_settings(cls: type[Definition], *values: Any, **named: Any) -> Definition:
    op = object.__new__(cls)
    for name, value in (*zip(cls.settings, values, strict=False), *named.items()):
        if any(isinstance(each, float) for each in (value if isinstance(value, tuple) else [value])):
            raise TypeError(f"argument '{name}' must be int, not float")  # As keys, 0.0 and -0.0 are one.
        setattr(op, name, value)
    return op


class Definition:
    """The base of `Op`. It reads these facts from a subclass's annotations and from its methods' parameters."""

    scalars: ClassVar[tuple[str, ...]] = ()
    node_name: ClassVar[str] = ""  # PyTorch's name for its node, which by default is that of the class.
    settings: ClassVar[tuple[str, ...]] = ()
    input_names: ClassVar[tuple[str, ...]] = ()
    derivatives: ClassVar[tuple[tuple[Callable[..., Any], tuple[str, ...]], ...]] = ()  # A formula and what it needs.
    differentiable: Sequence[int] = ()  # The positions of the inputs that get an edge.
    needed_inputs: Sequence[tuple[int, str, int]] = ()  # For which edge, under which name, from which position.
    scalar_positions: ClassVar[tuple[tuple[str, int], ...]] = ()  # Counted from the end, so they are negative.
    needs_result = False

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def __init_subclass__(cls) -> None:
        if Definition in cls.__bases__:  # `Op` itself, whose annotations are no settings.
            return
        annotations = inspect.get_annotations(cls)
        cls.settings += tuple(name for name, hint in annotations.items() if "ClassVar" not in str(hint))
        named = _parameters(cls.forward) or _parameters(getattr(cls, "forward_", cls.forward))
        cls.input_names = vars(cls).get("input_names") or named or cls.input_names
        formulas = {position: getattr(cls, f"grad_{name}", None) for position, name in enumerate(cls.input_names)}
        cls.differentiable = tuple(position for position, formula in formulas.items() if formula)
        cls.derivatives = tuple((formula, _parameters(formula)) for formula in formulas.values() if formula)
        needs = [(number, name) for number, (_, names) in enumerate(cls.derivatives) for name in names]
        cls.needs_result = any(name == "result" for _, name in needs)
        cls.needed_inputs = tuple(
            (number, name, cls.input_names.index(name))
            for number, name in needs
            if name not in ("result", *cls.scalars)
        )
        cls.scalar_positions = tuple(zip(cls.scalars, range(-len(cls.scalars), 0), strict=True))
        cls.node_name = vars(cls).get("node_name", cls.__name__)
        # Equal settings give the very same object, which makes it a quick key. With none, a class has just one.
        construct = _with_settings if cls.settings else {cls: object.__new__(cls)}.__getitem__
        setattr(cls, "__new__", staticmethod(construct))  # noqa: B010
