"""Calling a module that has hooks: first those before `forward`, then `forward`, then those after it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ....autograd.handles import Hook, RemovableHandle, add
from ....errors.lines import warn
from . import backward_hooks, global_hooks

if TYPE_CHECKING:
    from ....declarations import Module


def register_forward_pre_hook(
    self: Module, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False
) -> RemovableHandle:
    """Call `hook(module, args)` before each `forward`. It may return new arguments.

    With `with_kwargs` it is `hook(module, args, kwargs)`, and may return a new pair of those.
    """
    return add(self._forward_pre_hooks, hook, prepend, (self._forward_pre_hooks_with_kwargs, with_kwargs))


def register_forward_hook(
    self: Module, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False, always_call: bool = False
) -> RemovableHandle:
    """Call `hook(module, args, output)` after each `forward`. It may return a new output.

    With `with_kwargs` it is `hook(module, args, kwargs, output)`. With `always_call` it runs even if the call raises.
    """
    options = (self._forward_hooks_with_kwargs, with_kwargs), (self._forward_hooks_always_called, always_call)
    return add(self._forward_hooks, hook, prepend, *options)


class HookedCall:
    """One call of a module. Each hook sees the arguments and the output as the hooks before it left them."""

    def __init__(self, module: Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.module, self.args, self.kwargs = module, args, kwargs
        self.output: Any = None
        self.called: set[int] = set()

    def run(self) -> Any:
        module = self.module
        gradients = backward_hooks.Watcher(module)
        try:
            # Lists, since a hook may remove itself.
            for id, hook in [*global_hooks._global_forward_pre_hooks.items(), *module._forward_pre_hooks.items()]:
                self.call_before(id, hook)
            self.args = gradients.watch_inputs(self.args)
            self.output = module.forward(*self.args, **self.kwargs)
            for id, hook in self.hooks_after():
                self.call_after(id, hook)
            return gradients.watch_output(self.output)
        except Exception:
            self.call_those_that_always_run()
            raise

    def hooks_after(self) -> list[tuple[int, Hook]]:
        return [*global_hooks._global_forward_hooks.items(), *self.module._forward_hooks.items()]

    def call_before(self, id: int, hook: Hook) -> None:
        if id not in self.module._forward_pre_hooks_with_kwargs:
            if (new := hook(self.module, self.args)) is not None:
                self.args = new if isinstance(new, tuple) else (new,)
        elif (new := hook(self.module, self.args, self.kwargs)) is not None:
            if not isinstance(new, tuple) or len(new) != 2:
                raise RuntimeError(f"forward pre-hook must return None or a tuple of (args, kwargs), not {new!r}")
            self.args, self.kwargs = new

    def call_after(self, id: int, hook: Hook) -> None:
        self.called.add(id)
        takes_kwargs = id in self.module._forward_hooks_with_kwargs or id in global_hooks.taking_kwargs
        if (new := hook(self.module, self.args, *[self.kwargs] * takes_kwargs, self.output)) is not None:
            self.output = new

    def call_those_that_always_run(self) -> None:
        always = {*global_hooks.always_called, *self.module._forward_hooks_always_called}
        for id, hook in self.hooks_after():
            if id in always and id not in self.called:
                try:
                    self.call_after(id, hook)
                except Exception as error:  # It must not hide the error that is on its way out.
                    warn(f"A forward hook with always_call=True failed too, after the call had failed: {error}")
