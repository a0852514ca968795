"""Hooks for every module at once, as debuggers and profilers use. They run before a module's own."""

from __future__ import annotations

from collections import OrderedDict

from ....autograd.handles import Hook, Hooks, RemovableHandle, add

__all__ = [
    "_global_backward_hooks",
    "_global_backward_pre_hooks",
    "_global_forward_hooks",
    "_global_forward_pre_hooks",
    "register_module_backward_hook",
    "register_module_buffer_registration_hook",
    "register_module_forward_hook",
    "register_module_forward_pre_hook",
    "register_module_full_backward_hook",
    "register_module_full_backward_pre_hook",
    "register_module_module_registration_hook",
    "register_module_parameter_registration_hook",
]

_global_forward_pre_hooks: Hooks = OrderedDict()
_global_forward_hooks: Hooks = OrderedDict()
_global_backward_pre_hooks: Hooks = OrderedDict()
_global_backward_hooks: Hooks = OrderedDict()
on_registration: dict[str, Hooks] = {table: OrderedDict() for table in ("_parameters", "_buffers", "_modules")}

# The ids of all the hooks around calls, so that a call need look in one place only, and of those with each option.
in_use: dict[int, bool] = {}
taking_kwargs: dict[int, bool] = {}
always_called: dict[int, bool] = {}
not_full: dict[int, bool] = {}


def _add(hooks: Hooks, hook: Hook, *options: tuple[dict[int, bool], bool]) -> RemovableHandle:
    return add(hooks, hook, False, (in_use, True), *options)


def register_module_forward_pre_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(module, args)` before the `forward` of every module. It may return new arguments."""
    return _add(_global_forward_pre_hooks, hook)


def register_module_forward_hook(
    hook: Hook, *, with_kwargs: bool = False, always_call: bool = False
) -> RemovableHandle:
    """Call `hook(module, args, output)` after the `forward` of every module. It may return a new output."""
    return _add(_global_forward_hooks, hook, (taking_kwargs, with_kwargs), (always_called, always_call))


def register_module_full_backward_pre_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(module, grad_output)` when backward reaches any module. It may return a new `grad_output`."""
    return _add(_global_backward_pre_hooks, hook)


def register_module_full_backward_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(module, grad_input, grad_output)` when backward leaves any module. It may return a `grad_input`."""
    return _add(_global_backward_hooks, hook)


def register_module_backward_hook(hook: Hook) -> RemovableHandle:
    """The old form of `register_module_full_backward_hook`, which sees only each module's last operation."""
    return _add(_global_backward_hooks, hook, (not_full, True))


def register_module_parameter_registration_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(module, name, parameter)` whenever a module gets a parameter. It may return another."""
    return add(on_registration["_parameters"], hook)


def register_module_buffer_registration_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(module, name, buffer)` whenever a module gets a buffer. It may return another."""
    return add(on_registration["_buffers"], hook)


def register_module_module_registration_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(module, name, child)` whenever a module gets a child. It may return another."""
    return add(on_registration["_modules"], hook)
