"""What all schedules share. Their attributes have PyTorch's names, because those are the keys of a `state_dict`."""

from __future__ import annotations

from collections.abc import Sequence
from types import FunctionType
from typing import Any, ClassVar

from ...core.tensor import Tensor
from ...errors.lines import warn
from ..optimizer import Optimizer
from ..settings import Rate, Settings


class LRScheduler:
    """The base of every schedule. For one of your own, override `get_lr`.

    >>> issubclass(optim.lr_scheduler.StepLR, optim.lr_scheduler.LRScheduler)
    True
    """

    _function_attribute: ClassVar[str] = ""  # The one that holds the learner's functions, which cannot be saved.
    _step_count = 0
    _is_initial = False  # Whether this is the step that the constructor takes.
    _get_lr_called_within_step = False

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        check_is_optimizer(optimizer)
        self.optimizer = optimizer
        optimizer._hook_step()
        for group in optimizer.param_groups:
            if "initial_lr" not in group:
                if last_epoch != -1:
                    raise KeyError(
                        "param 'initial_lr' is not specified when resuming. Load the optimizer's state_dict first."
                    )
                group["initial_lr"], optimizer._has_stepped = _copied(group["lr"]), False
        self.base_lrs = [_copied(group["initial_lr"]) for group in optimizer.param_groups]
        self.last_epoch: Any = last_epoch
        self._initial_step()

    def _initial_step(self) -> None:
        self._step_count, self._is_initial = 0, True
        self.step()
        self._is_initial = False

    def get_lr(self) -> list[Rate]:
        """Each group's rate for the epoch `last_epoch`. It is for `step` to call."""
        raise NotImplementedError(f"{type(self).__name__} must define get_lr()")

    def get_last_lr(self) -> list[Rate]:
        """Each group's rate, as the last step left it."""
        return self._last_lr

    def step(self, epoch: int | None = None) -> None:
        """Move on to the next epoch, and set the optimizer's rates."""
        if self._step_count == 1 and not self.optimizer._has_stepped:
            warn(
                "Detected call of `lr_scheduler.step()` before `optimizer.step()`. "
                "Step the optimizer first, or the schedule's first rate is never used."
            )
        self._step_count += 1
        warn_if_given(epoch)
        self._update_lr(epoch)

    def _update_lr(self, epoch: int | None = None) -> None:
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        # Most schedules scale the present rates, so that several can act together. A jump needs a formula instead.
        compute = self.get_lr if epoch is None else getattr(self, "_get_closed_form_lr", self.get_lr)
        self._get_lr_called_within_step = True
        try:
            rates = compute()
        finally:
            self._get_lr_called_within_step = False
        for group, rate in self._by_group(list(rates)):
            set_rate(group, rate)
        self._last_lr = self._rates()

    def _by_group(self, *lists: Sequence[Any]) -> list[tuple[Any, ...]]:
        """Each group, with its item from each list."""
        groups = self.optimizer.param_groups
        if any(len(each) != len(groups) for each in lists):
            raise ValueError(
                f"{type(self).__name__} has {len(lists[0])} rate(s) for {len(groups)} parameter group(s).\n"
                "After add_param_group, make a new scheduler."
            )
        return list(zip(groups, *lists, strict=True))

    def _rates(self) -> list[Rate]:
        return [_copied(group["lr"]) for group in self.optimizer.param_groups]

    def _scaled(self, factor: float) -> list[Rate]:
        return self._rates() if factor == 1 else [rate * factor for rate in self._rates()]

    def _warn_outside_step(self) -> None:
        if not self._get_lr_called_within_step:
            warn("To get the last learning rate, use `get_last_lr()`. Outside a step, `get_lr()` can give another.")

    # Saving and loading

    def state_dict(self) -> dict[str, Any]:
        """Where the schedule has got to. The present rates are in the optimizer's state, so save that too."""
        state = {name: value for name, value in vars(self).items() if name != "optimizer"}
        if name := self._function_attribute:
            state[name] = _attributes_of(state.pop(name))
        return state

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Carry on from a `state_dict`. This does not set the optimizer's rates."""
        state = dict(state_dict)
        if name := self._function_attribute:
            _restore_attributes(getattr(self, name), state.pop(name, None))
        self.__setstate__(state)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_first_epoch" in state:  # From 0.1.0.
            self._step_count = self.last_epoch - vars(self).pop("_first_epoch") + 1


class _LRScheduler(LRScheduler):
    """The name that older code subclasses."""


def check_is_optimizer(optimizer: object) -> None:
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"{type(optimizer).__name__} is not an Optimizer")


def per_group(given: Any, optimizer: Optimizer, name: str) -> list[Any]:
    """Read an argument that is one value for all the parameter groups, or a list with one for each."""
    check_is_optimizer(optimizer)
    count = len(optimizer.param_groups)
    values = given if isinstance(given, list | tuple) else [given] * count
    if len(values) != count:
        raise ValueError(f"{name} needs one value for each of {count} parameter group(s), but has {len(values)}")
    return [_copied(each) for each in values]


def set_rate(group: Settings, rate: Rate) -> None:
    """A rate that is a tensor stays the same tensor."""
    if isinstance(group["lr"], Tensor):
        group["lr"].fill_(float(rate))
    else:
        group["lr"] = rate


def warn_if_given(epoch: int | None) -> None:
    if epoch is not None:
        warn("The epoch parameter in `scheduler.step()` is deprecated. A schedule counts the epochs by itself.")


def _copied(rate: Rate) -> Rate:
    return rate.clone() if isinstance(rate, Tensor) else rate


def _attributes_of(function: Any) -> Any:
    """What can be saved of a function, or a list of them: a callable object's attributes, and otherwise None."""
    if isinstance(function, list):
        return [_attributes_of(each) for each in function]
    return dict(vars(function)) if hasattr(function, "__dict__") and not isinstance(function, FunctionType) else None


def _restore_attributes(function: Any, saved: Any) -> None:
    if isinstance(saved, list):
        for each, attributes in zip(function, saved, strict=False):
            _restore_attributes(each, attributes)
    elif saved:
        vars(function).update(saved)
