"""Loshchilov and Hutter, "SGDR: Stochastic Gradient Descent with Warm Restarts" (2017)."""

from __future__ import annotations

import math

from ..optimizer import Optimizer
from ..settings import Rate
from .base import LRScheduler


def _height(epoch: float, length: float) -> float:
    """Half a cosine wave: 1 at the start, and 0 at `length`."""
    return (1 + math.cos(math.pi * epoch / length)) / 2


class CosineAnnealingLR(LRScheduler):
    """Lowers the rate to `eta_min` along half a cosine wave, over `T_max` epochs.

    >>> optim.lr_scheduler.CosineAnnealingLR(optim.SGD([zeros(1, requires_grad=True)], lr=1.0), 10).get_last_lr()
    [1.0]
    """

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Rate]:
        self._warn_outside_step()
        if self._is_initial:
            return self._rates()
        if (self.last_epoch - 1) % (2 * self.T_max) == self.T_max:  # At the bottom there is nothing left to scale.
            rise = 1 - _height(1, self.T_max)
            return [group["lr"] + (base - self.eta_min) * rise for group, base in self._by_group(self.base_lrs)]
        factor = _height(self.last_epoch, self.T_max) / _height(self.last_epoch - 1, self.T_max)
        return [self.eta_min + (rate - self.eta_min) * factor for rate in self._rates()]

    def _get_closed_form_lr(self) -> list[Rate]:
        return [self.eta_min + (base - self.eta_min) * _height(self.last_epoch, self.T_max) for base in self.base_lrs]


class CosineAnnealingWarmRestarts(LRScheduler):
    """Lowers the rate along half a cosine wave over `T_0` epochs, and starts again. Each run is `T_mult` times longer.

    >>> optimizer = optim.SGD([zeros(1, requires_grad=True)], lr=1.0)
    >>> schedule = optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, T_0=5)
    >>> schedule.step(7.5)
    >>> schedule.get_last_lr()
    [0.5]
    """

    def __init__(
        self, optimizer: Optimizer, T_0: int, T_mult: int = 1, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        for name, value in ("T_0", T_0), ("T_mult", T_mult):
            if not isinstance(value, int) or value < 1:
                raise ValueError(f"Expected positive integer {name}, but got {value}")
        if not isinstance(eta_min, int | float):
            raise ValueError(f"eta_min must be a number, not {type(eta_min).__name__}")
        self.T_0, self.T_i, self.T_mult, self.eta_min = T_0, T_0, T_mult, eta_min  # T_i is the length of this run,
        self.T_cur: float = last_epoch  # and T_cur how much of it has passed.
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Rate]:
        self._warn_outside_step()
        return [self.eta_min + (base - self.eta_min) * _height(self.T_cur, self.T_i) for base in self.base_lrs]

    def step(self, epoch: float | None = None) -> None:
        """Move on by one epoch, or to `epoch`. That may be a fraction, so as to step after every batch."""
        if epoch is None and self.last_epoch >= 0:
            epoch, self.T_cur = self.last_epoch + 1, self.T_cur + 1
        elif (epoch := epoch or 0) < 0:
            raise ValueError(f"Expected non-negative epoch, but got {epoch}")
        else:
            self.T_i, self.T_cur = self.T_0, epoch % self.T_0 if self.T_mult == 1 else epoch
        while self.T_cur >= self.T_i:
            self.T_cur -= self.T_i
            self.T_i *= self.T_mult
        self._update_lr(math.floor(epoch))
