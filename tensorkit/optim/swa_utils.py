"""Averaging a model's weights over training: stochastic weight averaging (SWA), or a moving average (EMA)."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from ..autograd.grad_mode import no_grad
from ..core.tensor import Tensor
from ..devices import DeviceLike
from ..namespaces import attribute_hooks
from ..nn.modules.batchnorm import _BatchNorm
from ..nn.modules.module import Module
from ..ops.creation.from_data import tensor
from .lr_scheduler.base import LRScheduler, per_group
from .optimizer import Optimizer
from .settings import Rate

__all__ = [
    "SWALR",
    "AveragedModel",
    "get_ema_avg_fn",
    "get_ema_multi_avg_fn",
    "get_swa_avg_fn",
    "get_swa_multi_avg_fn",
    "update_bn",
]

# Each takes the average so far, the newest values, and how many have been averaged.
Average: TypeAlias = Callable[[Tensor, Tensor, Any], Tensor]
AverageInPlace: TypeAlias = Callable[[Sequence[Tensor], Sequence[Tensor], Any], None]


def get_swa_avg_fn() -> Average:
    """An `avg_fn` that gives every update the same weight.

    >>> optim.swa_utils.get_swa_avg_fn()(tensor(1.0), tensor(5.0), 3)
    tensor(2.)
    """
    return no_grad()(lambda average, newest, count: average + (newest - average) / (count + 1))


def get_ema_avg_fn(decay: float = 0.999) -> Average:
    """An `avg_fn` that multiplies the weight of the earlier updates by `decay`.

    >>> optim.swa_utils.get_ema_avg_fn(0.75)(tensor(1.0), tensor(5.0), 3)
    tensor(2.)
    """
    if not 0 <= decay <= 1:
        raise ValueError(f"Invalid decay value {decay}. It must be between 0 and 1.")
    return no_grad()(lambda average, newest, count: decay * average + (1 - decay) * newest)


def get_swa_multi_avg_fn() -> AverageInPlace:
    """`get_swa_avg_fn` as a `multi_avg_fn`, which updates a list in place.

    >>> optim.swa_utils.get_swa_multi_avg_fn()(averages := [tensor(1.0)], [tensor(5.0)], 3)
    >>> averages
    [tensor(2.)]
    """
    return _in_place(get_swa_avg_fn())


def get_ema_multi_avg_fn(decay: float = 0.999) -> AverageInPlace:
    """`get_ema_avg_fn` as a `multi_avg_fn`, which updates a list in place.

    >>> optim.swa_utils.get_ema_multi_avg_fn(0.75)(averages := [tensor(1.0)], [tensor(5.0)], 3)
    >>> averages
    [tensor(2.)]
    """
    return _in_place(get_ema_avg_fn(decay))


def _in_place(combine: Average) -> AverageInPlace:
    @no_grad()
    def update(averages: Sequence[Tensor], newest: Sequence[Tensor], count: Any) -> None:
        for average, new in zip(averages, newest, strict=True):
            average.copy_(combine(average, new, count))

    return update


class AveragedModel(Module):
    """A copy of a model, whose parameters are the average of those that `update_parameters` has seen.

    >>> averaged = optim.swa_utils.AveragedModel(model := nn.Linear(1, 1))
    >>> for value in 1.0, 2.0:
    ...     _ = nn.init.constant_(model.bias, value)
    ...     averaged.update_parameters(model)
    >>> averaged.module.bias.item()
    1.5
    """

    n_averaged: Tensor

    def __init__(
        self,
        model: Module,
        device: DeviceLike = None,
        avg_fn: Average | None = None,
        multi_avg_fn: AverageInPlace | None = None,
        use_buffers: bool = False,
    ) -> None:
        super().__init__()
        if avg_fn and multi_avg_fn:
            raise AssertionError("Only one of avg_fn and multi_avg_fn should be provided")
        self.module = copy.deepcopy(model) if device is None else copy.deepcopy(model).to(device)
        self.register_buffer("n_averaged", tensor(0, device=device))
        self.avg_fn, self.multi_avg_fn, self.use_buffers = avg_fn, multi_avg_fn, use_buffers

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)

    def update_parameters(self, model: Module) -> None:
        """Take the model's parameters into the average. Its buffers are copied, unless `use_buffers`."""
        averages: list[Tensor] = list(self.module.parameters())
        newest: list[Tensor] = list(model.parameters())
        if self.use_buffers:
            averages, newest = [*averages, *self.module.buffers()], [*newest, *model.buffers()]
        newest = [new.detach().to(average.device) for average, new in zip(averages, newest, strict=True)]
        replace = _in_place(lambda average, new, count: new)
        update = self.multi_avg_fn or _in_place(self.avg_fn or get_swa_avg_fn())
        (update if self.n_averaged else replace)([each.detach() for each in averages], newest, self.n_averaged)
        if not self.use_buffers:
            replace(list(self.module.buffers()), list(model.buffers()), None)
        self.n_averaged += 1


@no_grad()
def update_bn(loader: Iterable[Any], model: Module, device: DeviceLike = None) -> None:
    """Measure batch normalization's statistics afresh, since no batch has yet met the averaged weights.

    >>> optim.swa_utils.update_bn([tensor([[1.0], [3.0]])], norm := nn.BatchNorm1d(1))
    >>> norm.running_mean
    tensor([2.])
    """
    momenta = {each: each.momentum for each in model.modules() if isinstance(each, _BatchNorm)}
    if not momenta:
        return
    was_training = model.training
    try:
        for layer in momenta:
            layer.reset_running_stats()
            layer.momentum = None  # Every batch then counts equally.
        model.train()
        for batch in loader:
            input = batch[0] if isinstance(batch, list | tuple) else batch
            model(input if device is None else input.to(device))
    finally:
        model.train(was_training)
        for layer, momentum in momenta.items():
            layer.momentum = momentum


class SWALR(LRScheduler):
    """Moves each rate to `swa_lr` over `anneal_epochs`, and then holds it there.

    >>> optim.swa_utils.SWALR(optim.SGD([ones(1)], 1.0), 0.5, anneal_epochs=0).get_last_lr()
    [0.5]
    """

    def __init__(
        self,
        optimizer: Optimizer,
        swa_lr: float | Sequence[float],
        anneal_epochs: int = 10,
        anneal_strategy: str = "cos",
        last_epoch: int = -1,
    ) -> None:
        rates = per_group(swa_lr, optimizer, "swa_lr")
        if anneal_strategy not in ("cos", "linear"):
            raise ValueError(f"anneal_strategy must be 'cos' or 'linear', not {anneal_strategy!r}")
        if not isinstance(anneal_epochs, int) or anneal_epochs < 0:
            raise ValueError(f"anneal_epochs must be an integer of at least 0, not {anneal_epochs}")
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["swa_lr"] = rate
        self._anneal_strategy, self.anneal_epochs = anneal_strategy, anneal_epochs
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Rate]:
        self._warn_outside_step()
        before, now = self._still_to_go(self._step_count - 2), self._still_to_go(self._step_count - 1)
        factor = now / before if now else 0
        return [group["swa_lr"] + (group["lr"] - group["swa_lr"]) * factor for group in self.optimizer.param_groups]

    def _still_to_go(self, epochs: int) -> float:
        """The share of the way that is left after so many epochs."""
        if max(epochs, 0) >= self.anneal_epochs:
            return 0.0
        progress = max(epochs, 0) / self.anneal_epochs
        return 1 - progress if self._anneal_strategy == "linear" else (1 + math.cos(math.pi * progress)) / 2


__getattr__, __dir__ = attribute_hooks(globals())
