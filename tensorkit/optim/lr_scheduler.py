"""Schedules that change an optimiser's learning rate. Call `step()` after the optimiser's, usually once an epoch."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from ..core.tensor import Tensor
from ..namespaces import attribute_hooks
from .optimizer import Optimizer

__all__ = [
    "CosineAnnealingLR",
    "ExponentialLR",
    "LRScheduler",
    "LambdaLR",
    "LinearLR",
    "MultiStepLR",
    "OneCycleLR",
    "ReduceLROnPlateau",
    "StepLR",
]


def _check_is_optimizer(optimizer: object) -> None:
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"{type(optimizer).__name__} is not an Optimizer")


def _per_group(given: Any, optimizer: Optimizer, name: str) -> list[Any]:
    """Read an argument that is one value for all the parameter groups, or a list with one for each."""
    _check_is_optimizer(optimizer)
    count = len(optimizer.param_groups)
    values = list(given) if isinstance(given, list | tuple) else [given] * count
    if len(values) != count:
        raise ValueError(f"{name} needs one value for each of {count} parameter group(s), but has {len(values)}")
    return values


class LRScheduler:
    """The base of every schedule. For one of your own, override `get_lr`.

    >>> issubclass(optim.lr_scheduler.StepLR, optim.lr_scheduler.LRScheduler)
    True
    """

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        _check_is_optimizer(optimizer)
        for group in optimizer.param_groups:
            if last_epoch != -1 and "initial_lr" not in group:
                raise KeyError(
                    "param 'initial_lr' is not specified when resuming. Load the optimizer's state_dict first."
                )
            group.setdefault("initial_lr", group["lr"])
        self.base_lrs = [group["initial_lr"] for group in optimizer.param_groups]
        self.optimizer, self.last_epoch = optimizer, last_epoch
        self._first_epoch = last_epoch + 1
        self.step()

    def get_lr(self) -> list[float]:
        """Each group's rate for the epoch `last_epoch`."""
        raise NotImplementedError(f"{type(self).__name__} must define get_lr()")

    def step(self) -> None:
        self.last_epoch += 1
        self._set(self.get_lr())

    def _set(self, rates: list[float]) -> None:
        self._last_lr = rates
        for group, lr in zip(self.optimizer.param_groups, self._last_lr, strict=True):
            group["lr"] = lr

    def get_last_lr(self) -> list[float]:
        return self._last_lr

    def state_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("optimizer", "_factors")}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)

    def _rates(self) -> list[float]:
        return [group["lr"] for group in self.optimizer.param_groups]

    def _scaled(self, factor: float) -> list[float]:
        """Starting from the present rates lets several schedules act on one optimiser."""
        return self._rates() if factor == 1 else [rate * factor for rate in self._rates()]


class StepLR(LRScheduler):
    """Multiplies the rate by `gamma` every `step_size` epochs.

    >>> optimizer = optim.SGD([zeros(1, requires_grad=True)], lr=1.0)
    >>> schedule = optim.lr_scheduler.StepLR(optimizer, step_size=1, gamma=0.5)
    >>> optimizer.step()
    >>> schedule.step()
    >>> schedule.get_last_lr()
    [0.5]
    """

    def __init__(self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1) -> None:
        if step_size <= 0:
            raise ValueError(f"step_size must be positive, not {step_size}")
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        is_due = self.last_epoch > 0 and self.last_epoch % self.step_size == 0
        return self._scaled(self.gamma if is_due else 1)


class ExponentialLR(LRScheduler):
    """Multiplies the rate by `gamma` every epoch.

    >>> optim.lr_scheduler.ExponentialLR(optim.SGD([zeros(1, requires_grad=True)], lr=1.0), 0.9).get_last_lr()
    [1.0]
    """

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return self._scaled(1 if self.last_epoch == self._first_epoch else self.gamma)


class MultiStepLR(LRScheduler):
    """Multiplies the rate by `gamma` at each of the `milestones`.

    >>> optim.lr_scheduler.MultiStepLR(optim.SGD([zeros(1, requires_grad=True)], lr=1.0), [30, 60]).get_last_lr()
    [1.0]
    """

    def __init__(
        self, optimizer: Optimizer, milestones: Iterable[int], gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones, self.gamma = Counter(milestones), gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return self._scaled(self.gamma ** self.milestones[self.last_epoch])


class LambdaLR(LRScheduler):
    """Sets the rate to the first one times `lr_lambda(epoch)`.

    >>> optim.lr_scheduler.LambdaLR(optim.SGD([zeros(1, requires_grad=True)], lr=1.0), lambda n: 0.1).get_last_lr()
    [0.1]
    """

    def __init__(
        self,
        optimizer: Optimizer,
        lr_lambda: Callable[[int], float] | list[Callable[[int], float]],
        last_epoch: int = -1,
    ) -> None:
        self._factors = _per_group(lr_lambda, optimizer, "lr_lambda")
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return [base * factor(self.last_epoch) for base, factor in zip(self.base_lrs, self._factors, strict=True)]


class CosineAnnealingLR(LRScheduler):
    """Lowers the rate to `eta_min` along half a cosine wave, over `T_max` epochs.

    >>> optim.lr_scheduler.CosineAnnealingLR(optim.SGD([zeros(1, requires_grad=True)], lr=1.0), 10).get_last_lr()
    [1.0]
    """

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def _height(self, epoch: int) -> float:
        """1 at the start, and 0 at `T_max`."""
        return (1 + math.cos(math.pi * epoch / self.T_max)) / 2

    def get_lr(self) -> list[float]:
        if self.last_epoch == self._first_epoch:
            return self._rates()
        now, before = self._height(self.last_epoch), self._height(self.last_epoch - 1)
        if (self.last_epoch - 1) % (2 * self.T_max) == self.T_max:  # at the bottom there is nothing left to scale
            return [rate + (base - self.eta_min) * now for rate, base in zip(self._rates(), self.base_lrs, strict=True)]
        return [self.eta_min + (rate - self.eta_min) * now / before for rate in self._rates()]


class LinearLR(LRScheduler):
    """Scales the rate by a factor that moves evenly from `start_factor` to `end_factor`, as for warming up.

    >>> optim.lr_scheduler.LinearLR(optim.SGD([zeros(1, requires_grad=True)], lr=1.0), 0.25).get_last_lr()
    [0.25]
    """

    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not (0 < start_factor <= 1 and 0 <= end_factor <= 1):
            raise ValueError("start_factor must be above 0, end_factor at least 0, and both at most 1")
        self.start_factor, self.end_factor, self.total_iters = start_factor, end_factor, total_iters
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        if self.last_epoch == 0:
            return self._scaled(self.start_factor)
        if self.last_epoch == self._first_epoch or self.last_epoch > self.total_iters:
            return self._rates()
        rise = self.end_factor - self.start_factor
        return self._scaled(1 + rise / (self.total_iters * self.start_factor + (self.last_epoch - 1) * rise))


class OneCycleLR(LRScheduler):
    """Raises the rate to `max_lr` and then lowers it far, while momentum does the opposite. Step it after each batch.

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
        base_momentum: float = 0.85,
        max_momentum: float = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 1e4,
    ) -> None:
        tops = _per_group(max_lr, optimizer, "max_lr")
        self.total_steps = (epochs or 0) * (steps_per_epoch or 0) if total_steps is None else total_steps
        if self.total_steps <= 0:
            raise ValueError("You must define a positive total_steps, or epochs and steps_per_epoch")
        if not 0 <= pct_start <= 1 or anneal_strategy not in ("cos", "linear"):
            raise ValueError("pct_start must be from 0 to 1, and anneal_strategy one of 'cos' and 'linear'")
        if cycle_momentum and not {"momentum", "betas"} & optimizer.defaults.keys():
            raise ValueError("optimizer must support momentum or beta1 with `cycle_momentum` option enabled")
        self._peak, self._anneal_strategy = pct_start * self.total_steps - 1, anneal_strategy
        self.cycle_momentum = cycle_momentum
        for group, top in zip(optimizer.param_groups, tops, strict=True):
            group.update(initial_lr=top / div_factor, max_lr=top, min_lr=top / div_factor / final_div_factor)
            if cycle_momentum:
                group.update(max_momentum=max_momentum, base_momentum=base_momentum)
        super().__init__(optimizer)

    def _along(self, first: float, at_peak: float, last: float) -> float:
        """The value for this step, on the way from `first` to `at_peak` and then on to `last`."""
        if self.last_epoch <= self._peak:
            start, end = first, at_peak
            done = self.last_epoch / self._peak if self._peak else 1
        else:
            start, end = at_peak, last
            done = (self.last_epoch - self._peak) / (self.total_steps - 1 - self._peak or 1)
        if self._anneal_strategy == "linear":
            return (end - start) * done + start
        return end + (start - end) / 2 * (math.cos(math.pi * done) + 1)

    def get_lr(self) -> list[float]:
        if self.last_epoch > self.total_steps:
            raise ValueError(f"Tried to step {self.last_epoch} times. The number of total steps is {self.total_steps}")
        groups = self.optimizer.param_groups
        if self.cycle_momentum:
            for group in groups:
                self._set_momentum(group)
        return [self._along(group["initial_lr"], group["max_lr"], group["min_lr"]) for group in groups]

    def _set_momentum(self, group: dict[str, Any]) -> None:
        momentum = self._along(group["max_momentum"], group["base_momentum"], group["max_momentum"])
        if "betas" in group:  # Adam's first beta is its momentum
            group["betas"] = momentum, group["betas"][1]
        else:
            group["momentum"] = momentum


class ReduceLROnPlateau(LRScheduler):
    """Multiplies the rate by `factor` when the measure given to `step` has not improved for over `patience` epochs.

    >>> schedule = optim.lr_scheduler.ReduceLROnPlateau(optim.SGD([zeros(1, requires_grad=True)], 1.0), patience=0)
    >>> schedule.step(5.0)
    >>> schedule.step(5.0)
    >>> schedule.get_last_lr()
    [0.1]
    """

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
        self.min_lrs = _per_group(min_lr, optimizer, "min_lr")
        self.optimizer, self.mode, self.factor, self.patience = optimizer, mode, factor, patience
        self.threshold, self.threshold_mode, self.cooldown, self.eps = threshold, threshold_mode, cooldown, eps
        self.best = math.inf if mode == "min" else -math.inf
        self.last_epoch = self.num_bad_epochs = self.cooldown_counter = 0
        self._last_lr = self._rates()

    def _is_better(self, value: float) -> bool:
        margin = -self.threshold if self.mode == "min" else self.threshold
        bar = self.best * (1 + margin) if self.threshold_mode == "rel" else self.best + margin
        return value < bar if self.mode == "min" else value > bar

    def step(self, metrics: Any) -> None:  # type: ignore[override]
        value = float(metrics.detach() if isinstance(metrics, Tensor) else metrics)
        self.last_epoch += 1
        if self._is_better(value):
            self.best = value
            self.num_bad_epochs = 0
        else:
            self.num_bad_epochs += 1
        if self.cooldown_counter:  # bad epochs soon after a change do not count
            self.cooldown_counter -= 1
            self.num_bad_epochs = 0
        rates = self._rates()
        if self.num_bad_epochs > self.patience:
            lower = [max(rate * self.factor, least) for rate, least in zip(rates, self.min_lrs, strict=True)]
            rates = [new if old - new > self.eps else old for old, new in zip(rates, lower, strict=True)]
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
        self._set(rates)


__getattr__, __dir__ = attribute_hooks(globals())
