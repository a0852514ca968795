"""Which calls reach a `__torch_function__`, and under which names.

PyTorch's operations and derivatives are C++, so the calls inside them are not heard. Its layers and optimizers are
Python, like the learner's code, so they are not heard themselves but the calls inside them are. We draw the same line.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

_PYTHON_IN_PYTORCH = (
    "autograd.checking", "autograd.functional", "compiler", "course", "distributions", "func", "nn.init",
    "nn.modules", "nn.utils", "optim", "utils",
    "explain.recording.forward.running",  # It calls the learner's model, which may itself be one of our functions.
)  # fmt: skip
_HEARD_INITIALIZERS = {"constant_", "kaiming_uniform_", "normal_", "uniform_"}
_NEVER_HEARD = {
    "__call__", "__copy__", "__delitem__", "__getattr__", "__new__", "__reduce__", "broadcast_shapes", "from_dlpack",
    "from_numpy", "load", "save", "set_default_tensor_type", "set_num_threads",
}  # fmt: skip

# These operators are heard as a method. The others keep their own names.
OPERATORS = {
    "__add__": "add", "__radd__": "add", "__iadd__": "add_", "__sub__": "sub", "__isub__": "sub_",
    "__mul__": "mul", "__rmul__": "mul", "__imul__": "mul_", "__truediv__": "div", "__itruediv__": "div_",
    "__mod__": "remainder", "__imod__": "remainder_", "__pow__": "pow", "__ipow__": "pow_", "__matmul__": "matmul",
    "__ne__": "ne", "__lt__": "lt", "__le__": "le", "__gt__": "gt", "__ge__": "ge",
    "__ifloordiv__": "floor_divide_", "__rand__": "bitwise_and", "__ror__": "bitwise_or", "__rxor__": "bitwise_xor",
}  # fmt: skip
RENAMED = {"__neg__": "neg", "__abs__": "abs", "__pos__": "positive", "__rtruediv__": "__rdiv__"}
RENAMED |= {"logsigmoid": "log_sigmoid", "ndimension": "dim", "nelement": "numel"}


@functools.lru_cache(maxsize=1024)
def is_internal(module: str | None) -> bool:
    """Whether the calls that this module makes go unheard."""
    is_ours = str(module).startswith(("tensorkit.", "tensorkit_widgets."))
    return is_ours and not f"{module}.".startswith(tuple(f"tensorkit.{each}." for each in _PYTHON_IN_PYTORCH))


def is_heard(module: str, name: str) -> bool:
    """Whether calls of this public function are heard."""
    if module == "tensorkit.nn.init":
        return name in _HEARD_INITIALIZERS
    return is_internal(module) and name not in _NEVER_HEARD


def full_name(func: Callable[..., Any]) -> str:
    name = getattr(func, "__qualname__", str(func))
    is_functional = str(getattr(func, "__module__", "")).startswith("tensorkit.nn.functional")
    return f"torch.nn.functional.{name}" if is_functional else f"torch.{name}"
