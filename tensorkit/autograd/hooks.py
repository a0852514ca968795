"""Functions that the learner asks to have called during backward."""

from __future__ import annotations

import weakref
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from ..core.backward import match_input
from ..core.graph import Gradients, Node
from ..core.tensor import Tensor
from . import handles
from .handles import RemovableHandle


class Hooks(OrderedDict[int, Callable[..., Any]]):
    """Hooks in the order in which they are called, each under the id of its handle."""

    def add(self, hook: Callable[..., Any], prepend: bool = False) -> RemovableHandle:
        return handles.add(self, hook, prepend)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.update(state["_by_token"])  # Where a pickle from 0.1.0 has them.

    def snapshot(self) -> list[Callable[..., Any]]:
        """A list to loop over, since a hook may remove itself."""
        return list(self.values())


class TensorHooks:
    """What `register_hook` and `retain_grad` have asked for, for each result of one node."""

    def __init__(self) -> None:
        self.hooks: dict[int, Hooks] = {}
        self.retained: dict[int, weakref.ref[Tensor]] = {}
        self.after_accumulation = Hooks()  # Only a leaf has these.

    @staticmethod
    def of(node: Node) -> TensorHooks:
        node.tensor_hooks = node.tensor_hooks or TensorHooks()
        return node.tensor_hooks

    def add(self, index: int, hook: Callable[..., Any]) -> RemovableHandle:
        return self.hooks.setdefault(index, Hooks()).add(hook)

    def move_retained(self, index: int, tensor: Tensor) -> None:
        if self.retained.pop(index, None) and tensor._edge:
            TensorHooks.of(tensor._edge.node).retained[tensor._edge.index] = weakref.ref(tensor)

    def call(self, grads: Gradients) -> None:
        """The gradients are complete. Let the hooks replace them, and `retain_grad` keep them."""
        for index, hooks in self.hooks.items():
            for hook in hooks.snapshot():
                if (replacement := hook(grads[index])) is not None:
                    grads[index] = _checked(replacement, grads[index], hook)
        for index, reference in self.retained.items():
            tensor, grad = reference(), grads[index]
            if tensor is not None and grad is not None:
                tensor._grad = grad.contiguous().clone() if tensor._grad is None else tensor._grad + grad

    def accumulated(self, leaf: Tensor) -> None:
        for hook in self.after_accumulation.snapshot():
            hook(leaf)


class NodeHooks:
    """What `grad_fn.register_prehook` and `grad_fn.register_hook` have asked for."""

    def __init__(self) -> None:
        self.prehooks, self.posthooks = Hooks(), Hooks()

    def before(self, grads: Gradients) -> Gradients:
        for hook in self.prehooks.snapshot():
            grads = _replaced(grads, hook(tuple(grads)), hook)
        return grads

    def after(self, node: Node, results: Gradients, grads: Gradients) -> Gradients:
        for hook in self.posthooks.snapshot():
            # The hook sees the gradients as the inputs will get them.
            results = [
                None if edge is None or grad is None else match_input(grad, edge, node)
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
    if not isinstance(new, Tensor):
        raise TypeError(f"expected Variable, but hook returned '{type(new).__name__}'\nReturn a tensor, or None.")
    if old is None:
        raise RuntimeError("can't replace a None gradient with a non-None value")
    for what, was, now in ("type", old.dtype, new.dtype), ("size", list(old.shape), list(new.shape)):
        if was != now:
            raise RuntimeError(f"hook '{_name(hook)}' has changed the {what} of value, from {was} to {now}")
    return new


def _name(hook: Callable[..., Any]) -> str:
    return str(getattr(hook, "__name__", type(hook).__name__))
