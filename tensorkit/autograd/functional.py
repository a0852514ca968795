"""Whole matrices of derivatives, built one row at a time with one backward pass for each row."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..boundary import public
from ..core.tensor import Tensor
from ..namespaces import attribute_hooks
from .grad_mode import enable_grad
from .gradients import Seeds, as_tuple, grad

__all__ = ["hessian", "jacobian", "vjp"]


@public
def jacobian(
    func: Callable[..., Any],
    inputs: Tensor | tuple[Tensor, ...],
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    strategy: str = "reverse-mode",
) -> Any:
    """The derivative of each element of `func(*inputs)` with respect to each element of each input. New tensors.

    `vectorize=True`, which in PyTorch changes only the speed, gives the same numbers.

    >>> autograd.functional.jacobian(lambda v: v * v[0], tensor([2.0, 3.0]))
    tensor([[4., 0.],
            [3., 2.]])
    """
    if strategy != "reverse-mode":
        raise NotImplementedError(f"tensorkit does not offer the strategy {strategy!r}, only 'reverse-mode'")
    if strict and vectorize:
        raise RuntimeError("`strict=True` and `vectorized=True` cannot be used together")
    with enable_grad():
        fresh = _tracked(inputs, create_graph)
        returned = func(*fresh)
        blocks = [jacobian_blocks(each, fresh, create_graph, strict) for each in as_tuple(returned, "outputs")]
    return _shaped_like(returned, [_shaped_like(inputs, each) for each in blocks])


def _shaped_like(given: object, results: Sequence[Any]) -> Any:
    """One result for a bare tensor, and a tuple of them for a tuple."""
    return results[0] if isinstance(given, Tensor) else tuple(results)


def _tracked(inputs: Tensor | tuple[Tensor, ...], create_graph: bool) -> list[Tensor]:
    """Stand-ins for the inputs that require grad, so that the caller's own tensors are left as they are."""
    return [
        each.view_as(each) if create_graph and each.requires_grad else each.detach().requires_grad_()
        for each in as_tuple(inputs, "inputs")
    ]


@public
def vjp(
    func: Callable[..., Any],
    inputs: Tensor | tuple[Tensor, ...],
    v: Seeds = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Any, Any]:
    """The result of `func(*inputs)`, and the weights `v` times its Jacobian, from one backward pass. New tensors.

    >>> autograd.functional.vjp(lambda p: p**3, tensor([1.0, 2.0]), ones(2))
    (tensor([1., 8.]), tensor([ 3., 12.]))
    """
    with enable_grad():
        returned = func(*(fresh := _tracked(inputs, create_graph)))
        grads = grad(returned, fresh, v, create_graph=create_graph, materialize_grads=not strict)
    outputs = tuple(each if create_graph else each.detach() for each in as_tuple(returned, "outputs"))
    return _shaped_like(returned, outputs), _shaped_like(inputs, grads)


def jacobian_blocks(
    output: Tensor, inputs: Sequence[Tensor], create_graph: bool = False, strict: bool = False
) -> tuple[Tensor, ...]:
    """For each input, a tensor whose shape is the output's followed by the input's."""
    blocks = [input.new_zeros(output.numel(), *input.shape) for input in inputs]
    for row, element in enumerate(output.flatten()[index] for index in range(output.numel())):
        grads: Sequence[Tensor | None] = [None] * len(inputs)
        if element.requires_grad:
            grads = grad(element, inputs, retain_graph=True, create_graph=create_graph, allow_unused=True)
        for position, (block, each) in enumerate(zip(blocks, grads, strict=True)):
            if each is not None:
                block[row] = each
            elif strict:
                raise RuntimeError(
                    f"The output is independent of input {position}, which is not allowed in strict mode."
                )
    return tuple(block.view((*output.shape, *input.shape)) for block, input in zip(blocks, inputs, strict=True))


@public
def hessian(
    func: Callable[..., Tensor],
    inputs: Tensor | tuple[Tensor, ...],
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    outer_jacobian_strategy: str = "reverse-mode",
) -> Any:
    """All second derivatives of a function that gives one number: the Jacobian of its gradient. New tensors.

    >>> autograd.functional.hessian(lambda v: (v**3).sum(), tensor([1.0, 2.0]))
    tensor([[ 6.,  0.],
            [ 0., 12.]])
    """

    def gradient(*args: Tensor) -> Any:
        value = func(*args)
        if not isinstance(value, Tensor) or value.numel() != 1:
            raise RuntimeError("What the function returns to hessian should contain a single element")
        blocks = jacobian_blocks(value.reshape(()), args, create_graph=True, strict=strict)
        return _shaped_like(inputs, blocks)

    return jacobian(gradient, inputs, create_graph, strict, vectorize, outer_jacobian_strategy)


__getattr__, __dir__ = attribute_hooks(globals())
