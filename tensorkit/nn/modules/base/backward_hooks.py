"""A module's backward hooks. Its inputs and outputs each pass through a node that sees their gradients."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ....autograd.function import Function
from ....autograd.handles import Hook, RemovableHandle, add
from ....core.grad_mode import state
from ....core.tensor import Tensor
from ....errors.lines import warn
from . import global_hooks

if TYPE_CHECKING:
    from ....declarations import Module

Values = tuple[Any, ...]


def register_full_backward_pre_hook(self: Module, hook: Hook, prepend: bool = False) -> RemovableHandle:
    """Call `hook(module, grad_output)` when backward reaches this module. It may return a new `grad_output`."""
    return add(self._backward_pre_hooks, hook, prepend)


def register_full_backward_hook(self: Module, hook: Hook, prepend: bool = False) -> RemovableHandle:
    """Call `hook(module, grad_input, grad_output)` when backward leaves this module. It may return a `grad_input`."""
    _choose_kind(self, full=True)
    return add(self._backward_hooks, hook, prepend)


def register_backward_hook(self: Module, hook: Hook) -> RemovableHandle:
    """The old form of `register_full_backward_hook`. Its `grad_input` is that of the module's last operation."""
    _choose_kind(self, full=False)
    return add(self._backward_hooks, hook)


def _choose_kind(module: Module, full: bool) -> None:
    if module._is_full_backward_hook not in (None, full):
        raise RuntimeError(
            "Cannot use both regular backward hooks and full backward hooks on one module\n"
            "Use register_full_backward_hook for all of them."
        )
    module._is_full_backward_hook = full


class BackwardHookFunction(Function):
    @staticmethod
    def forward(ctx: Any, hook: Callable[..., Any], *values: Any) -> Any:
        ctx.hook = hook
        ctx.mark_non_differentiable(*[each for each in values if isinstance(each, Tensor) and not each.requires_grad])
        return values

    @staticmethod
    def backward(ctx: Any, *grads: Any) -> Any:
        return None, *ctx.hook(grads)


class Watcher:
    """The backward hooks of one call."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.pre_hooks = [*global_hooks._global_backward_pre_hooks.values(), *module._backward_pre_hooks.values()]
        self.full_hooks: list[Hook] = []
        self.old_hooks: list[Hook] = []
        for id, hook in global_hooks._global_backward_hooks.items():
            (self.old_hooks if id in global_hooks.not_full else self.full_hooks).append(hook)
        (self.old_hooks if module._is_full_backward_hook is False else self.full_hooks).extend(
            module._backward_hooks.values()
        )
        self.grad_output: Values | None = None

    def watch_inputs(self, args: Values) -> Values:
        self.input_count, self.inputs_are_recorded = len(args), _is_recorded(args)
        self.input_nodes = {each.grad_fn for each in args if isinstance(each, Tensor)} if self.old_hooks else set()
        if self.inputs_are_recorded and (self.pre_hooks or self.full_hooks):
            return tuple(BackwardHookFunction.apply(self.at_inputs, *args))
        return args

    def watch_output(self, output: Any) -> Any:
        if self.pre_hooks or self.full_hooks:
            output = self.through_a_node(output)
        if self.old_hooks:
            self.hook_last_operation(output)
        return output

    def through_a_node(self, output: Any) -> Any:
        if not isinstance(output, Tensor | tuple):
            warn(f"For backward hooks to be called, a module must return a tensor or a tuple, not {type(output)}.")
        values = output if isinstance(output, tuple) else (output,)
        if not _is_recorded(values):
            return output
        values = BackwardHookFunction.apply(tuple, *values)
        node = next(each.grad_fn for each in values if isinstance(each, Tensor) and each.grad_fn)
        node.register_prehook(self.at_outputs)  # There, the gradient of an unused output is still None and not zeros.
        if isinstance(output, Tensor):
            return values[0]
        return type(output)(*values) if hasattr(output, "_fields") else values

    def at_outputs(self, grads: Values) -> Values:
        for hook in self.pre_hooks:
            grads = _replaced(grads, hook(self.module, grads), "Backward pre hook", "grad_output")
        self.grad_output = grads
        if self.full_hooks and not self.inputs_are_recorded:  # There is no node at the inputs to wait for.
            warn(
                "Full backward hook is firing when gradients are computed with respect to module outputs, "
                "because no input requires grad. So its grad_input holds only None."
            )
            if any(each is not None for each in self.at_inputs((None,) * self.input_count)):
                raise RuntimeError("Backward hook for Modules where no input requires gradient must return None.")
        return grads

    def at_inputs(self, grads: Values) -> Values:
        grad_output, self.grad_output = self.grad_output, None
        if grad_output is not None:  # A second derivative can get here without passing the outputs.
            for hook in self.full_hooks:
                grads = _replaced(grads, hook(self.module, grads, grad_output), "Backward hook", "grad_input")
        return grads

    def hook_last_operation(self, output: Any) -> None:
        first = output
        while not isinstance(first, Tensor):
            first = (list(first.values()) if isinstance(first, dict) else first)[0]
        if (node := first.grad_fn) is None:
            return
        for hook in self.old_hooks:
            node.register_hook(functools.partial(hook, self.module))
        if {each for each, _ in node.next_functions} != self.input_nodes - {None}:
            warnings.warn(
                "Using a non-full backward hook when the forward contains multiple autograd Nodes: "
                "its grad_input is that of the last one only. Use register_full_backward_hook.",
                FutureWarning,
                stacklevel=5,
            )


def _is_recorded(values: Values) -> bool:
    return state.grad_enabled and any(isinstance(each, Tensor) and each.requires_grad for each in values)


def _replaced(old: Values, new: Any, who: str, what: str) -> Values:
    if new is None:
        return old
    if len(new) != len(old):
        raise RuntimeError(f"{who} returned an invalid number of {what}: {len(new)}, where {len(old)} are needed")
    return tuple(new)
