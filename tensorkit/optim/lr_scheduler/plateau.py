"""A schedule that watches how the training goes."""

from __future__ import annotations

import math
from typing import Any

from ..optimizer import Optimizer
from .base import LRScheduler, per_group, set_rate, warn_if_given


class ReduceLROnPlateau(LRScheduler):
    """Multiplies the rate by `factor` when the measure given to `step` has not improved for over `patience` epochs.

    >>> schedule = optim.lr_scheduler.ReduceLROnPlateau(optim.SGD([zeros(1, requires_grad=True)], 1.0), patience=0)
    >>> schedule.step(5.0)
    >>> schedule.step(5.0)
    >>> schedule.get_last_lr()
    [0.1]
    """

    default_min_lr: float | None = None  # For groups that are added later.

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float | list[float] = 0,
        eps: float = 1e-8,
    ) -> None:
        if factor >= 1 or mode not in ("min", "max") or threshold_mode not in ("rel", "abs"):
            raise ValueError("factor should be < 1.0, mode 'min' or 'max', and threshold_mode 'rel' or 'abs'")
        self.optimizer, self.factor = optimizer, factor
        self.default_min_lr = None if isinstance(min_lr, list | tuple) else min_lr
        self.min_lrs = per_group(min_lr, optimizer, "min_lr")
        self.patience, self.cooldown, self.eps, self.last_epoch = patience, cooldown, eps, 0
        self._last_lr = self._rates()
        self.mode_worse = math.inf if mode == "min" else -math.inf
        self.mode, self.threshold, self.threshold_mode = mode, threshold, threshold_mode
        self._reset()

    def _reset(self) -> None:
        self.best, self.cooldown_counter, self.num_bad_epochs = self.mode_worse, 0, 0

    @property
    def in_cooldown(self) -> bool:
        """Whether the rate was lowered so lately that bad epochs do not count."""
        return self.cooldown_counter > 0

    def step(self, metrics: Any, epoch: int | None = None) -> None:  # type: ignore[override]
        """Take note of this epoch's measure, such as the validation loss."""
        value = float(metrics)
        warn_if_given(epoch)
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        if self._is_better(value, self.best):
            self.best, self.num_bad_epochs = value, 0
        else:
            self.num_bad_epochs += 1
        if self.in_cooldown:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown_counter - 1, 0
        if self.num_bad_epochs > self.patience:
            self._reduce_lr(self.last_epoch)
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
        self._last_lr = self._rates()

    def _is_better(self, value: float, best: float) -> bool:
        margin = -self.threshold if self.mode == "min" else self.threshold
        bar = best * (1 + margin) if self.threshold_mode == "rel" else best + margin
        return value < bar if self.mode == "min" else value > bar

    def _reduce_lr(self, epoch: int) -> None:
        """Subclasses that report each reduction override this, and expect the epoch."""
        if len(self.min_lrs) != len(self.optimizer.param_groups):
            if self.default_min_lr is None:
                raise RuntimeError("The number of param groups has changed. Give each new one an entry in `min_lrs`.")
            self.min_lrs = per_group(self.default_min_lr, self.optimizer, "min_lr")
        for group, least in self._by_group(self.min_lrs):
            old = float(group["lr"])
            if old - (new := max(old * self.factor, least)) > self.eps:
                set_rate(group, new)
