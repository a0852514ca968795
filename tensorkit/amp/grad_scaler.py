"""Small gradients round to zero in float16. Multiplying the loss by a large number, the scale, lifts them into range.

The gradients are divided by it again before the step. If one overflowed, the step is skipped and the scale shrinks.
After many steps without that, it grows.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

from ..autograd.grad_mode import no_grad
from ..core import dtypes
from ..core.tensor import Tensor
from ..devices import registry
from ..errors.lines import warn
from ..ops.creation.factories import full
from ..optim.optimizer import Optimizer


@dataclasses.dataclass
class _Unscaled:
    """What is known of one optimizer between `unscale_` and `update`."""

    has_gradients: bool
    overflowed: bool
    has_stepped: bool = False


def _as_float32(number: float) -> float:
    return float(full((), number, dtype=dtypes.float64, device="cpu").float())


class GradScaler:
    """Scales the loss, and skips the steps whose gradients overflow.

    >>> w = ones(1, requires_grad=True)
    >>> optimizer, scaler = optim.SGD([w], lr=0.1), amp.GradScaler("cpu", init_scale=8)
    >>> scaler.scale((w * 2).sum()).backward()
    >>> w.grad
    tensor([16.])
    >>> scaler.step(optimizer)
    >>> scaler.update()
    >>> w
    tensor([0.8000], requires_grad=True)
    """

    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 65536.0,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        if enabled and device == "cuda" and isinstance(registry.find_gpu(), str):
            warn("GradScaler is enabled, but CUDA is not available.  Disabling. For the CPU, use GradScaler('cpu').")
            enabled = False
        if enabled and growth_factor <= 1:
            raise AssertionError(f"The growth factor must be > 1.0, not {growth_factor}")
        if enabled and backoff_factor >= 1:
            raise AssertionError(f"The backoff factor must be < 1.0, not {backoff_factor}")
        self._enabled, self._current_scale, self._has_scaled = enabled, init_scale, False
        self._growth_factor, self._backoff_factor = growth_factor, backoff_factor
        self._growth_interval, self._good_steps = growth_interval, 0
        self._unscaled: dict[int, _Unscaled] = {}  # By the optimizer's id.

    def scale(self, outputs: Any) -> Any:
        """A loss times the scale, or the same for each of several."""
        if not self._enabled:
            return outputs
        if isinstance(outputs, Tensor):
            if not self._has_scaled:
                self._current_scale, self._has_scaled = _as_float32(self._current_scale), True
            return outputs * full((), self._current_scale, dtype=dtypes.float32, device=outputs.device)
        if isinstance(outputs, str) or not isinstance(outputs, Iterable):
            raise ValueError(f"outputs must be a Tensor or an iterable of Tensors, not {type(outputs).__name__}")
        scaled = map(self.scale, outputs)
        return type(outputs)(scaled) if isinstance(outputs, list | tuple) else scaled

    def unscale_(self, optimizer: Optimizer) -> None:
        """Divide the optimizer's gradients by the scale, in place. Call it yourself to clip them before `step`."""
        if not self._enabled:
            return
        self._check_has_scaled("unscale_")
        if known := self._unscaled.get(id(optimizer)):
            raise RuntimeError(
                "unscale_() is being called after step().\nCall it before step(), or call update() first."
                if known.has_stepped
                else "unscale_() has already been called on this optimizer since the last update()."
            )
        grads = [each.grad for group in optimizer.param_groups for each in group["params"] if each.grad is not None]
        if any(grad.dtype is dtypes.float16 for grad in grads):
            raise ValueError(
                "Attempting to unscale FP16 gradients.\n"
                "They would round to zero again. Keep the model in float32, and let autocast do the converting."
            )
        with no_grad():
            overflowed = not all(grad.isfinite().all() for grad in grads)
            inverse = _as_float32(1 / self._current_scale) if self._current_scale else math.inf
            for grad in grads:
                grad.mul_(inverse)
        self._unscaled[id(optimizer)] = _Unscaled(bool(grads), overflowed)

    def step(self, optimizer: Optimizer, *args: Any, **kwargs: Any) -> Any:
        """Unscale, if that is still to do. Then call `optimizer.step`, unless a gradient is inf or nan."""
        if not self._enabled:
            return optimizer.step(*args, **kwargs)
        if "closure" in kwargs:
            raise RuntimeError("Closure use is not currently supported if GradScaler is enabled.")
        self._check_has_scaled("step")
        if id(optimizer) not in self._unscaled:
            self.unscale_(optimizer)
        known = self._unscaled[id(optimizer)]
        if known.has_stepped:
            raise RuntimeError("step() has already been called since the last update().")
        if not known.has_gradients:
            raise AssertionError(
                "No inf checks were recorded for this optimizer.\nNone of its parameters has a gradient."
            )
        result = None if known.overflowed else optimizer.step(*args, **kwargs)
        known.has_stepped = True
        return result

    def update(self, new_scale: float | Tensor | None = None) -> None:
        """Choose the next iteration's scale. Call it once, after every optimizer has had its step."""
        if not self._enabled:
            return
        self._check_has_scaled("update")
        if new_scale is not None:
            is_tensor = isinstance(new_scale, Tensor) and new_scale.numel() == 1 and not new_scale.requires_grad
            if not (is_tensor or isinstance(new_scale, float)):
                raise AssertionError("new_scale should be a float, or a one-element tensor that does not require grad")
            self._current_scale = _as_float32(float(new_scale))
        elif not any(each.has_gradients for each in self._unscaled.values()):
            raise AssertionError("No inf checks were recorded prior to update.\nCall scaler.step(optimizer) first.")
        elif any(each.overflowed for each in self._unscaled.values()):
            self._current_scale, self._good_steps = _as_float32(self._current_scale * self._backoff_factor), 0
        else:
            self._good_steps += 1
            if self._good_steps == self._growth_interval:
                grown = _as_float32(self._current_scale * self._growth_factor)
                self._current_scale, self._good_steps = grown if math.isfinite(grown) else self._current_scale, 0
        self._unscaled.clear()

    def _check_has_scaled(self, action: str) -> None:
        if not self._has_scaled:
            raise AssertionError(
                f"Attempted {action} but _scale is None.\nCall scaler.scale(loss).backward(), not loss.backward()."
            )

    def is_enabled(self) -> bool:
        return self._enabled

    def get_scale(self) -> float:
        return self._current_scale if self._enabled else 1.0

    def get_growth_factor(self) -> float:
        return self._growth_factor

    def set_growth_factor(self, new_factor: float) -> None:
        self._growth_factor = new_factor

    def get_backoff_factor(self) -> float:
        return self._backoff_factor

    def set_backoff_factor(self, new_factor: float) -> None:
        self._backoff_factor = new_factor

    def get_growth_interval(self) -> int:
        return self._growth_interval

    def set_growth_interval(self, new_interval: int) -> None:
        self._growth_interval = new_interval

    def state_dict(self) -> dict[str, Any]:
        """What a checkpoint needs. A scaler that is not enabled has nothing."""
        if not self._enabled:
            return {}
        return {
            "scale": self.get_scale(),
            "growth_factor": self._growth_factor,
            "backoff_factor": self._backoff_factor,
            "growth_interval": self._growth_interval,
            "_growth_tracker": self._good_steps,
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if not self._enabled:
            return
        if not state_dict:
            raise RuntimeError("The source state dict is empty\nIt may come from a GradScaler that was not enabled.")
        self._current_scale, self._good_steps = state_dict["scale"], state_dict["_growth_tracker"]
        self._growth_factor, self._backoff_factor = state_dict["growth_factor"], state_dict["backoff_factor"]
        self._growth_interval = state_dict["growth_interval"]
