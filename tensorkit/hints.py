"""Names for the types that recur in signatures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

if TYPE_CHECKING:
    from .declarations import Tensor


Array: TypeAlias = Any  # a device's own array: NumPy's on the CPU
Namespace: TypeAlias = Any  # the module that computes on such arrays, always called `xp`
Cast: TypeAlias = Callable[[Any], Array]  # converts an array or a number for an operation
Shape: TypeAlias = tuple[int, ...]
Number: TypeAlias = bool | int | float
Ints: TypeAlias = int | Sequence[int]
Operand: TypeAlias = "Tensor | Number"

Value = TypeVar("Value")


def typed_property(getter: Callable[[Tensor], Value], *setter_and_deleter: Callable[..., None]) -> Value:
    """`property(getter)`, which type checkers would otherwise read as Any."""
    return cast(Value, property(getter, *setter_and_deleter))  # type: ignore[arg-type]
