"""Arithmetic as a small tree. One tree is both evaluated and written out, so what is checked is what is shown."""

import functools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

MOST_TERMS = 12  # Of a longer list, only the ends are written.


@dataclass(frozen=True)
class Element:
    number: int


@dataclass(frozen=True)
class Apply:
    name: str
    parts: tuple["Expression", ...]


Expression: TypeAlias = Element | Apply | float

# The sign, how tightly it binds, and what it does.
OPERATORS: dict[str, tuple[int, Callable[[Any, Any], Any]]] = {
    "or": (0, np.logical_or), "and": (0, np.logical_and), "xor": (0, np.logical_xor),
    "==": (1, operator.eq), "!=": (1, operator.ne), "<": (1, operator.lt), "<=": (1, operator.le),
    ">": (1, operator.gt), ">=": (1, operator.ge),
    "+": (2, np.add), "−": (2, np.subtract),
    "×": (3, np.multiply), "/": (3, np.divide), "//": (3, np.floor_divide), "%": (3, np.mod),
    "**": (4, np.float_power),
}  # fmt: skip
OF_ONE: dict[str, Callable[[Any], Any]] = {
    "exp": np.exp, "log": np.log, "sqrt": np.sqrt, "abs": np.abs, "tanh": np.tanh, "sin": np.sin, "cos": np.cos,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)), "floor": np.floor, "ceil": np.ceil, "round": np.round,
    "sign": np.sign, "not": np.logical_not, "-": np.negative,
}  # fmt: skip
OF_MANY: dict[str, Callable[..., Any]] = {
    "max": np.max, "min": np.min, "argmax": np.argmax, "argmin": np.argmin, "any": np.any, "all": np.all,
    "var": functools.partial(np.var, ddof=1), "std": functools.partial(np.std, ddof=1), "median": np.median,
}  # fmt: skip
# These are written as their values, and named afterward.
STATISTICS: dict[str, Callable[..., Any]] = {"mean": np.mean, "variance": np.var}


def apply(name: str, *parts: Expression) -> Expression:
    """A sum or a product of one thing is that thing."""
    return parts[0] if len(parts) == 1 and name in OPERATORS else Apply(name, parts)


def evaluate(expression: Expression, values: Any) -> Any:
    """`values[n]` is the value of element n, or a row of its values in several examples."""
    if isinstance(expression, Element):
        return values[expression.number]
    if not isinstance(expression, Apply):
        return expression
    parts = [evaluate(part, values) for part in expression.parts]
    if expression.name in OPERATORS:
        result = functools.reduce(OPERATORS[expression.name][1], parts)
    elif expression.name in OF_ONE:
        result = OF_ONE[expression.name](parts[0])
    else:
        result = (OF_MANY.get(expression.name) or STATISTICS[expression.name])(np.broadcast_arrays(*parts), axis=0)
    return result * 1.0  # True + True must be 2.


def substituted(expression: Expression, replace: Callable[[Element], Expression]) -> Expression:
    if isinstance(expression, Apply):
        return Apply(expression.name, tuple(substituted(part, replace) for part in expression.parts))
    return replace(expression) if isinstance(expression, Element) else expression


def shown_parts(expression: Expression) -> Iterator[Expression]:
    """Each number that is written: elements, constants and statistics."""
    if isinstance(expression, Apply) and expression.name not in STATISTICS:
        for part in expression.parts:
            yield from shown_parts(part)
    else:
        yield expression


def written(expression: Expression, word: Callable[[Expression], str], binding: float = -1) -> str:
    """`word` writes one number. `binding` is that of the operator beside it, which decides on parentheses."""
    if not isinstance(expression, Apply) or expression.name in STATISTICS:
        text = word(expression)
        return f"({text})" if text.startswith("-") and binding > 2 else text
    name, parts = expression.name, expression.parts
    if name == "-":
        text = f"-{written(parts[0], word, 3.5)}"
        return f"({text})" if binding > 2 else text
    if name not in OPERATORS:
        return f"{name}({', '.join(_ends([written(part, word) for part in parts]))})"
    own = OPERATORS[name][0]
    first = own if name in ("+", "−", "×", "/") else own + 0.5
    terms = [written(part, word, own + 0.5 if at else first) for at, part in enumerate(parts)]
    is_product_of_numbers = name == "×" and all(term.strip("(-")[:1].isdigit() and " " not in term for term in terms)
    text = (name if is_product_of_numbers else f" {name} ").join(_ends(terms))
    return f"({text})" if own < binding else text


def _ends(terms: list[str]) -> list[str]:
    return terms if len(terms) <= MOST_TERMS else [*terms[:3], f"… {len(terms) - 4} more …", terms[-1]]
