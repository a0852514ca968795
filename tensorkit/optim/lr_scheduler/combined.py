"""Schedules that are made of others."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from typing import Any

from ..optimizer import Optimizer
from .base import LRScheduler, set_rate
from .plateau import ReduceLROnPlateau


class _Combined(LRScheduler):
    def _adopt(self, schedulers: Sequence[LRScheduler], optimizer: Optimizer | None) -> None:
        name = type(self).__name__
        if not schedulers:
            raise ValueError(f"{name} expects at least one scheduler")
        for each in schedulers:
            if not hasattr(each, "optimizer"):
                raise TypeError(f"{name} takes schedulers, not {type(each).__name__}")
            if isinstance(each, ReduceLROnPlateau):
                raise ValueError(f"{name} does not support `ReduceLROnPlateau`, whose step needs a measure")
            if each.optimizer is not (optimizer or schedulers[0].optimizer):
                raise ValueError(f"{name} expects all schedulers to belong to the same optimizer")
        self._schedulers, self.optimizer = schedulers, schedulers[0].optimizer

    def state_dict(self) -> dict[str, Any]:
        """Where this schedule, and each one in it, has got to."""
        state = super().state_dict()
        state["_schedulers"] = [each.state_dict() for each in state.pop("_schedulers")]
        return state

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Carry on from a `state_dict`. This does not set the optimizer's rates."""
        super().load_state_dict({**state_dict, "_schedulers": self._schedulers})
        for each, state in zip(self._schedulers, state_dict["_schedulers"], strict=False):
            each.load_state_dict(state)


class SequentialLR(_Combined):
    """One schedule after another. At each of the `milestones` the next starts, from its own epoch 0.

    >>> optimizer = optim.SGD([zeros(1, requires_grad=True)], lr=1.0)
    >>> warm_up = optim.lr_scheduler.LinearLR(optimizer, 0.1, total_iters=5)
    >>> decay = optim.lr_scheduler.CosineAnnealingLR(optimizer, 95)
    >>> optim.lr_scheduler.SequentialLR(optimizer, [warm_up, decay], milestones=[5]).get_last_lr()
    [0.1]
    """

    def __init__(
        self, optimizer: Optimizer, schedulers: list[LRScheduler], milestones: list[int], last_epoch: int = -1
    ) -> None:
        self._adopt(schedulers, optimizer)
        if len(milestones) != len(schedulers) - 1:
            raise ValueError(f"{len(schedulers)} schedulers need {len(schedulers) - 1} milestone(s), not {milestones}")
        self._milestones, self.last_epoch = milestones, last_epoch + 1
        # Each schedule took a step when it was made, but only the first one's should count.
        for group in optimizer.param_groups:
            set_rate(group, group["initial_lr"])
        self.recursive_undo()
        schedulers[0]._initial_step()
        self._last_lr = schedulers[0].get_last_lr()

    def recursive_undo(self, sched: LRScheduler | None = None) -> None:
        """Take a schedule, or each one in it, back by one epoch."""
        sched = self if sched is None else sched
        if isinstance(sched, _Combined):
            for each in sched._schedulers:
                self.recursive_undo(each)
        else:
            sched.last_epoch -= 1

    def step(self) -> None:  # type: ignore[override]
        """Step the schedule whose turn it is."""
        self.last_epoch += 1
        present = self._schedulers[bisect.bisect_right(self._milestones, self.last_epoch)]
        if self.last_epoch in self._milestones:
            present._update_lr(0)
        else:
            present.step()
        self._last_lr = present.get_last_lr()


class ChainedScheduler(_Combined):
    """Several schedules at once, so that their factors multiply.

    >>> optimizer = optim.SGD([zeros(1, requires_grad=True)], lr=1.0)
    >>> halves = [optim.lr_scheduler.ConstantLR(optimizer, 0.5), optim.lr_scheduler.LinearLR(optimizer, 0.5)]
    >>> optim.lr_scheduler.ChainedScheduler(halves).get_last_lr()
    [0.25]
    """

    def __init__(self, schedulers: Sequence[LRScheduler], optimizer: Optimizer | None = None) -> None:
        self._adopt(schedulers, optimizer)
        self._last_lr = self._rates()

    def step(self) -> None:  # type: ignore[override]
        """Step each schedule in turn."""
        for each in self._schedulers:
            each.step()
        self._last_lr = self._rates()
