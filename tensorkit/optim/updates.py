"""The pieces that several optimizers' updates are made of."""

from __future__ import annotations

from typing import Any

from ..core import dtypes
from ..core.tensor import Tensor
from ..data_types.default import get_default_dtype
from ..ops.creation.factories import zeros_like
from ..ops.creation.from_data import tensor
from .settings import Rate, Settings


def scalar(value: float) -> Tensor:
    """A number in the state, such as the count of steps. It is a tensor on the CPU, wherever the parameter is."""
    dtype = dtypes.float64 if get_default_dtype() is dtypes.float64 else dtypes.float32
    return tensor(float(value), dtype=dtype, device="cpu")


def count_step(state: dict[str, Any]) -> float:
    """The number of the step that is starting, from 1."""
    if not isinstance(step := state.get("step", 0), Tensor):  # Old checkpoints have a plain number.
        step = state["step"] = scalar(step)
    count: float = step.add_(1.0).item()
    return count


def start_at_zero(state: dict[str, Any], param: Tensor, *names: str) -> None:
    for name in names:
        if name not in state:
            state[name] = zeros_like(param)


def average_in(average: Tensor, latest: Tensor, keep: float) -> Tensor:
    """Update a running average in place: `keep * average + (1 - keep) * latest`."""
    return average.lerp_(latest, 1 - keep)


def average_in_square(average: Tensor, latest: Tensor, keep: float) -> Tensor:
    """The same for `latest ** 2`."""
    return average.mul_(keep).addcmul_(latest, latest, value=1 - keep)


def with_weight_decay(grad: Tensor, param: Tensor, lr: Rate, group: Settings) -> Tensor:
    """Weight decay adds a pull toward 0 to the gradient. Decoupled, it shrinks the parameter here and now."""
    if not (decay := group["weight_decay"]):
        return grad
    if group.get("decoupled_weight_decay"):
        param.mul_(1 - lr * decay)
        return grad
    return grad.add(param, alpha=decay)


def descend(param: Tensor, lr: Rate, direction: Tensor, size: Tensor | None = None) -> None:
    """`param -= lr * direction / size`, in one operation unless the rate is to get a gradient."""
    if isinstance(lr, Tensor):
        param.sub_(lr.squeeze() * (direction if size is None else direction / size))
    elif size is None:
        param.sub_(direction, alpha=lr)
    else:
        param.addcdiv_(direction, size, value=-lr)
