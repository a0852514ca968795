"""Names for the types that recur in signatures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from ._tensor import Tensor

Array: TypeAlias = Any  # a device's own array: NumPy's on the CPU
Namespace: TypeAlias = Any  # the module that computes on such arrays, always called `xp`
Shape: TypeAlias = tuple[int, ...]
Number: TypeAlias = bool | int | float
Ints: TypeAlias = int | Sequence[int]
Operand: TypeAlias = "Tensor | Number"
