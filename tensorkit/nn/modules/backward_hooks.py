"""A module's backward hooks. Its inputs and outputs each pass through a node that sees their gradients."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...autograd.function import Function
from ...core.tensor import Tensor

if TYPE_CHECKING:
    from ...declarations import Module


class BackwardHookFunction(Function):
    @staticmethod
    def forward(ctx: Any, hook: Callable[..., Any], *values: Any) -> Any:
        ctx.hook = hook
        ctx.set_materialize_grads(False)
        ctx.mark_non_differentiable(*[each for each in values if isinstance(each, Tensor) and not each.requires_grad])
        return values

    @staticmethod
    def backward(ctx: Any, *grads: Any) -> Any:
        return None, *ctx.hook(grads)


def around_forward(module: Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    grad_output: tuple[Any, ...] = ()
    inputs_want_gradients = any(isinstance(each, Tensor) and each.requires_grad for each in args)

    def at_inputs(grads: tuple[Any, ...]) -> tuple[Any, ...]:
        for hook in module._backward_hooks.snapshot():
            if (replacement := hook(module, grads, grad_output)) is not None:
                grads = replacement
        return grads

    def at_outputs(grads: tuple[Any, ...]) -> tuple[Any, ...]:
        nonlocal grad_output
        grad_output = grads
        if not inputs_want_gradients:  # the inputs' node will never be reached
            at_inputs((None,) * len(args))
        return grads

    result = module.forward(*BackwardHookFunction.apply(at_inputs, *args), **kwargs)
    if isinstance(result, tuple):
        return BackwardHookFunction.apply(at_outputs, *result)
    return BackwardHookFunction.apply(at_outputs, result)[0]
