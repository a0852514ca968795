"""Functions that the learner asks to have called around an optimizer's methods."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from ..autograd.handles import RemovableHandle
from ..autograd.hooks import Hooks

Hook = Callable[..., Any]
Step = TypeVar("Step", bound=Callable[..., Any])

_before_every_step, _after_every_step = Hooks(), Hooks()


def register_optimizer_step_pre_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(optimizer, args, kwargs)` before each step of every optimizer."""
    return _before_every_step.add(hook)


def register_optimizer_step_post_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(optimizer, args, kwargs)` after each step of every optimizer."""
    return _after_every_step.add(hook)


class OptimizerHooks:
    """Those of one optimizer."""

    def __init__(self) -> None:
        self.before_step, self.after_step = Hooks(), Hooks()
        self.before_state_dict, self.after_state_dict = Hooks(), Hooks()
        self.before_load, self.after_load = Hooks(), Hooks()
        self.is_stepping = False  # So that a subclass's `super().step()` does not count as a second step.

    def around(self, step: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        optimizer = args[0]
        for hook in _before_every_step.snapshot() + self.before_step.snapshot():
            if (replacement := hook(optimizer, args, kwargs)) is not None:
                if not isinstance(replacement, tuple) or len(replacement) != 2:
                    raise RuntimeError(
                        f"A step's pre-hook must return None or a tuple of (new_args, new_kwargs), not {replacement}"
                    )
                args, kwargs = replacement
        try:
            self.is_stepping = True
            loss = step(*args, **kwargs)
        finally:
            self.is_stepping = False
        for hook in self.after_step.snapshot() + _after_every_step.snapshot():
            hook(optimizer, args, kwargs)
        return loss


def with_hooks(step: Step) -> Step:
    """Make a `step` method call the hooks, and note that it ran."""

    @functools.wraps(step)
    def hooked(self: Any, *args: Any, **kwargs: Any) -> Any:
        self._has_stepped = True
        own = self._optimizer_hooks
        if (own.before_step or own.after_step or _before_every_step or _after_every_step) and not own.is_stepping:
            return own.around(step, (self, *args), kwargs)
        return step(self, *args, **kwargs)

    vars(hooked)["calls_hooks"] = True
    return cast(Step, hooked)
