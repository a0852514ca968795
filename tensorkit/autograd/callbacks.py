"""Calling the learner's hooks during backward, and checking what they return."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .. import _tensor
from .leaves import AccumulateGrad
from .node import Gradients, Node

if TYPE_CHECKING:
    from .._tensor import Tensor


def on_arrival(node: Node, grads: list[Tensor | None]) -> None:
    """The gradients of a node's results are complete. Let `register_hook` replace them and `retain_grad` keep them."""
    hooks = node.variable._hooks if type(node) is AccumulateGrad else node.result_hooks
    if hooks:
        for index in hooks:
            for hook in hooks[index]:
                if (replacement := hook(grads[index])) is not None:
                    grads[index] = _checked(replacement, grads[index], hook)
    if node.retainers:
        for index, reference in node.retainers.items():
            tensor, grad = reference(), grads[index]
            if tensor is not None and grad is not None:
                tensor._grad = grad.contiguous().clone() if tensor._grad is None else tensor._grad + grad


def run_with_hooks(node: Node, grads: Gradients, wanted: Sequence[object]) -> Gradients:
    for hook in node.hooks_before or ():
        grads = _replaced(grads, hook(tuple(grads)), hook)
    results = node.backward(grads, wanted)
    for hook in node.hooks_after or ():
        # The hook sees the gradients as the inputs will get them.
        results = [
            None if edge is None or grad is None else edge.fit(grad, node)
            for edge, grad in zip(node.edges, results, strict=True)
        ]
        results = _replaced(results, hook(tuple(results), tuple(grads)), hook)
    return results


def _replaced(old: Gradients, new: Any, hook: Callable[..., Any]) -> Gradients:
    if new is None:
        return old
    if not isinstance(new, tuple) or len(new) != len(old):
        raise RuntimeError(f"hook '{_name(hook)}' has returned an incorrect number of values: it needs {len(old)}")
    return [None if each is None else _checked(each, was, hook) for each, was in zip(new, old, strict=True)]


def _checked(new: object, old: Tensor | None, hook: Callable[..., Any]) -> Tensor:
    if not isinstance(new, _tensor.Tensor):
        raise TypeError(f"expected Variable, but hook returned '{type(new).__name__}'\nReturn a tensor, or None.")
    if old is None:
        raise RuntimeError("can't replace a None gradient with a non-None value")
    for what, was, now in ("type", old.dtype, new.dtype), ("size", list(old.shape), list(new.shape)):
        if was != now:
            raise RuntimeError(f"hook '{_name(hook)}' has changed the {what} of value, from {was} to {now}")
    return new


def _name(hook: Callable[..., Any]) -> str:
    return str(getattr(hook, "__name__", type(hook).__name__))
