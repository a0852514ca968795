"""Schedules that raise the rate and lower it again, while momentum does the opposite. Step them after each batch."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..optimizer import Optimizer
from ..settings import Rate, Settings
from .base import LRScheduler, per_group, set_rate


class _WithMomentum(LRScheduler):
    def _start_momentum(
        self, optimizer: Optimizer, base_momentum: Any, max_momentum: Any, last_epoch: int
    ) -> tuple[list[float], list[float]]:
        """Each group's lowest and highest momentum, which a new schedule also notes in the group."""
        if not {"momentum", "betas"} & optimizer.defaults.keys():
            raise ValueError("optimizer must support momentum or beta1 with `cycle_momentum` option enabled")
        self.use_beta1 = "betas" in optimizer.defaults  # Adam's first beta is its momentum.
        lows = per_group(base_momentum, optimizer, "base_momentum")
        highs = per_group(max_momentum, optimizer, "max_momentum")
        if last_epoch == -1:
            for group, low, high in zip(optimizer.param_groups, lows, highs, strict=True):
                group.update(max_momentum=high, base_momentum=low)
        return lows, highs

    def _set_momentum(self, group: Settings, momentum: float) -> None:
        if "betas" in group:
            group["betas"] = momentum, *group["betas"][1:]
        else:
            group["momentum"] = momentum


class CyclicLR(_WithMomentum):
    """Takes the rate from `base_lr` to `max_lr` and back in straight lines, again and again.

    The peaks stay level in the mode "triangular", halve in "triangular2", and fade by `gamma` a step in "exp_range".
    From Smith, "Cyclical Learning Rates for Training Neural Networks" (2017).

    >>> optim.lr_scheduler.CyclicLR(optim.SGD([zeros(1, requires_grad=True)]), 0.1, 1.0).get_last_lr()
    [0.1]
    """

    _function_attribute = "_scale_fn_custom"

    def __init__(
        self,
        optimizer: Optimizer,
        base_lr: float | list[float],
        max_lr: float | list[float],
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: str = "triangular",
        gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: str = "cycle",
        cycle_momentum: bool = True,
        base_momentum: float | list[float] = 0.8,
        max_momentum: float | list[float] = 0.9,
        last_epoch: int = -1,
    ) -> None:
        if scale_fn is None:
            if mode not in ("triangular", "triangular2", "exp_range"):
                raise ValueError(
                    f"mode is invalid: it must be 'triangular', 'triangular2' or 'exp_range', not {mode!r}"
                )
            scale_mode = "iterations" if mode == "exp_range" else "cycle"
        bases, self.max_lrs = per_group(base_lr, optimizer, "base_lr"), per_group(max_lr, optimizer, "max_lr")
        self.total_size = float(step_size_up + (step_size_up if step_size_down is None else step_size_down))
        self.step_ratio = step_size_up / self.total_size
        self.mode, self.gamma, self._scale_fn_custom, self.scale_mode = mode, gamma, scale_fn, scale_mode
        self.cycle_momentum = cycle_momentum
        if cycle_momentum:
            limits = self._start_momentum(optimizer, base_momentum, max_momentum, last_epoch)
            self.base_momentums, self.max_momentums = limits
        if last_epoch == -1:
            for group, base in zip(optimizer.param_groups, bases, strict=True):
                set_rate(group, base)
        super().__init__(optimizer, last_epoch)
        self.base_lrs = bases

    def scale_fn(self, x: float) -> float:
        """How much of the full height is left at cycle number `x`, or at step `x` if `scale_mode` is "iterations"."""
        if self._scale_fn_custom is not None:
            return self._scale_fn_custom(x)
        if self.mode == "triangular":
            return 1.0
        return math.pow(0.5, x - 1) if self.mode == "triangular2" else math.pow(self.gamma, x)

    def get_lr(self) -> list[Rate]:
        self._warn_outside_step()
        cycle, done = divmod(1 + self.last_epoch / self.total_size, 1)
        height = done / self.step_ratio if done <= self.step_ratio else (1 - done) / (1 - self.step_ratio)
        scale = self.scale_fn(int(cycle) if self.scale_mode == "cycle" else self.last_epoch)
        if self.cycle_momentum:
            for group, low, high in self._by_group(self.base_momentums, self.max_momentums):
                self._set_momentum(group, high - (high - low) * height * scale)
        return [low + (high - low) * height * scale for low, high in zip(self.base_lrs, self.max_lrs, strict=True)]


class OneCycleLR(_WithMomentum):
    """Raises the rate to `max_lr` and then lowers it far. With `three_phase`, it first goes back the way it came.

    From Smith and Topin, "Super-Convergence" (2018).

    >>> optim.lr_scheduler.OneCycleLR(optim.SGD([zeros(1, requires_grad=True)]), 25.0, total_steps=10).get_last_lr()
    [1.0]
    """

    def __init__(
        self,
        optimizer: Optimizer,
        max_lr: float | list[float],
        total_steps: int | None = None,
        epochs: int | None = None,
        steps_per_epoch: int | None = None,
        pct_start: float = 0.3,
        anneal_strategy: str = "cos",
        cycle_momentum: bool = True,
        base_momentum: float | list[float] = 0.85,
        max_momentum: float | list[float] = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 1e4,
        three_phase: bool = False,
        last_epoch: int = -1,
    ) -> None:
        tops = per_group(max_lr, optimizer, "max_lr")
        self.total_steps = (epochs or 0) * (steps_per_epoch or 0) if total_steps is None else total_steps
        if self.total_steps <= 0:
            raise ValueError("You must define a positive total_steps, or epochs and steps_per_epoch")
        if not 0 <= pct_start <= 1 or anneal_strategy not in ("cos", "linear"):
            raise ValueError("pct_start must be from 0 to 1, and anneal_strategy one of 'cos' and 'linear'")
        self._schedule_phases = self._phases(float(pct_start * self.total_steps) - 1, three_phase)
        self._anneal_func_type, self.cycle_momentum = anneal_strategy, cycle_momentum
        if last_epoch == -1:
            for group, top in zip(optimizer.param_groups, tops, strict=True):
                group.update(initial_lr=top / div_factor, max_lr=top, min_lr=top / div_factor / final_div_factor)
        if cycle_momentum:
            self._start_momentum(optimizer, base_momentum, max_momentum, last_epoch)
        super().__init__(optimizer, last_epoch)

    def _phases(self, peak: float, three_phase: bool) -> list[dict[str, Any]]:
        """For each phase, its last step and the names of the group's settings that it goes from and to."""
        last = self.total_steps - 1
        phases: list[tuple[Any, ...]] = [(peak, "initial_lr", "max_lr", "max_momentum", "base_momentum")]
        if three_phase:
            phases.append((2 * peak, "max_lr", "initial_lr", "base_momentum", "max_momentum"))
            phases.append((last, "initial_lr", "min_lr", "max_momentum", "max_momentum"))
        else:
            phases.append((last, "max_lr", "min_lr", "base_momentum", "max_momentum"))
        keys = "end_step", "start_lr", "end_lr", "start_momentum", "end_momentum"
        return [dict(zip(keys, phase, strict=True)) for phase in phases]

    def _present_phase(self) -> tuple[dict[str, Any], float]:
        """The phase, and how much of it is done."""
        start = 0
        for phase in self._schedule_phases:
            if self.last_epoch <= phase["end_step"] or phase is self._schedule_phases[-1]:
                break
            start = phase["end_step"]
        length = phase["end_step"] - start
        return phase, (self.last_epoch - start) / length if length else 1

    def _between(self, start: float, end: float, done: float) -> float:
        if self._anneal_func_type == "linear":
            return (end - start) * done + start
        return end + (start - end) / 2 * (math.cos(math.pi * done) + 1)

    def get_lr(self) -> list[Rate]:
        self._warn_outside_step()
        if self.last_epoch > self.total_steps:
            raise ValueError(f"Tried to step {self.last_epoch} times. The number of total steps is {self.total_steps}")
        phase, done = self._present_phase()
        rates = []
        for group in self.optimizer.param_groups:
            rates.append(self._between(group[phase["start_lr"]], group[phase["end_lr"]], done))
            if self.cycle_momentum:
                momentum = self._between(group[phase["start_momentum"]], group[phase["end_momentum"]], done)
                self._set_momentum(group, momentum)
        return rates

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_peak" in state:  # From 0.1.0.
            self._schedule_phases = self._phases(vars(self).pop("_peak"), three_phase=False)
            self._anneal_func_type = vars(self).pop("_anneal_strategy")
