"""`Variable`, which old code wraps its tensors in. Since PyTorch 0.4 a Tensor does the job itself."""

from __future__ import annotations

from typing import Any

from ..core.tensor import Tensor
from ..errors.lines import warn


class _EveryTensorIsOne(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor)


class Variable(metaclass=_EveryTensorIsOne):
    """Gives a plain Tensor: a view of `data` with no history.

    >>> autograd.Variable(ones(2), requires_grad=True)
    tensor([1., 1.], requires_grad=True)
    """

    def __new__(cls, data: Tensor | None = None, requires_grad: bool = False, volatile: bool = False) -> Any:
        if volatile:
            warn_of_volatile()
            if requires_grad:
                raise ValueError("Variable can't be volatile and require_grad at the same time!")
        if data is None:
            data = Tensor()
        if not isinstance(data, Tensor):
            raise TypeError(f"Variable data has to be a tensor, but got {type(data).__name__}")
        return data.detach().requires_grad_(requires_grad)


def warn_of_volatile() -> None:
    warn("volatile was removed and now has no effect. Use `with torch.no_grad():` instead.")


def get_volatile(self: Tensor) -> bool:
    """Removed in PyTorch 0.4. It warns, and is always False."""
    warn_of_volatile()
    return False


def set_volatile(self: Tensor, value: bool) -> None:
    warn_of_volatile()
