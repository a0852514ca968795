"""The attributes and methods of a tensor that concern autograd."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from ..boundary import public
from ..core import graph
from ..core.grad_mode import state
from ..core.graph import Node, current_edge
from ..core.tensor import Tensor, on_storage
from ..errors import autograd_errors
from ..errors.lines import warn
from .handles import RemovableHandle
from .hooks import TensorHooks
from .node_methods import shown


@public
def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
    """Start or stop recording what is done with this leaf, in place.

    >>> ones(2).requires_grad_()
    tensor([1., 1.], requires_grad=True)
    """
    if not isinstance(requires_grad, bool):
        raise TypeError(f"requires_grad must be a bool, not {type(requires_grad).__name__}")
    if not self.is_leaf and not requires_grad:
        raise _not_a_leaf()
    if requires_grad and not self.dtype.is_floating_point:
        raise autograd_errors.not_floating("only Tensors of floating point", self)
    if requires_grad and self._counter.is_inference and not state.inference:
        raise RuntimeError("Setting requires_grad=True on inference tensor outside InferenceMode is not allowed.")
    self._requires_grad = requires_grad or (False if self._base is None else None)
    return self


def is_leaf(self: Tensor) -> bool:
    """Whether this tensor has no recorded history. Only leaves collect a `.grad`.

    >>> ones(4, requires_grad=True).view(2, 2).is_leaf
    False
    """
    return self.grad_fn is None


def retains_grad(self: Tensor) -> bool:
    """Whether `retain_grad()` has been called on this non-leaf.

    >>> ones(1).retains_grad
    False
    """
    return (
        self._edge is not None
        and (hooks := self._edge.node.tensor_hooks) is not None
        and self._edge.index in hooks.retained
    )


def set_requires_grad(self: Tensor, value: bool) -> None:
    if not isinstance(value, bool):
        raise RuntimeError(f"requires_grad must be a bool, not {type(value).__name__}")
    if not self.is_leaf:
        raise _not_a_leaf()
    if value and not self.dtype.is_floating_point:
        raise autograd_errors.not_floating("only Tensors of floating point and complex", self)
    self.requires_grad_(value)


def _not_a_leaf() -> RuntimeError:
    return RuntimeError(
        "you can only change requires_grad flags of leaf variables.\n"
        "This tensor was computed from one that requires grad. detach() gives its values without that history."
    )


def get_requires_grad(self: Tensor) -> bool:
    """Whether operations on this tensor are recorded.

    >>> (ones(1, requires_grad=True) * 2).requires_grad
    True
    """
    return graph.requires_grad(self)


def grad_fn(self: Tensor) -> Node | None:
    """The recorded operation that made this tensor, or None for a leaf.

    >>> (ones(1, requires_grad=True) * 2).grad_fn.name()
    'MulBackward0'
    """
    edge = current_edge(self)
    return None if edge is None else shown(edge.node)


def version(self: Tensor) -> int:
    """How many in-place writes this tensor, its views and its `detach()`es have had.

    >>> zeros(2).add_(1)._version
    1
    """
    if self._counter.is_inference:
        raise RuntimeError("Inference tensors do not track version counter.")
    return self._counter.value


def get_data(self: Tensor) -> Tensor:
    """A view with no history and a version counter of its own, so autograd misses its writes. Prefer `detach()`.

    >>> ones(2, requires_grad=True).data
    tensor([1., 1.])
    """
    return on_storage(self._get_storage(), self._metadata.dtype, self._geometry)


def delete_grad(self: Tensor) -> None:
    self._grad = None


def get_grad(self: Tensor) -> Any:
    """The sum of the gradients that backward has sent to this leaf, or None. It is no copy: backward adds to it.

    >>> w = tensor(3.0, requires_grad=True)
    >>> (w * w).backward()
    >>> w.grad
    tensor(6.)
    """
    if self._grad is None and (node := self.grad_fn) is not None and not self.retains_grad:
        warn(
            "The .grad attribute of a Tensor that is not a leaf Tensor is being accessed. "
            f"This one was computed ({node.name()}), so backward() passes its gradient on and keeps none. "
            "Call retain_grad() on it first. If it was meant to be a leaf, make requires_grad_() the last step."
        )
    return self._grad


def set_grad(self: Tensor, grad: Tensor | None) -> None:
    if grad is not None:
        if not isinstance(grad, Tensor):
            raise TypeError(
                f"assigned grad expected to be a Tensor or None but got grad of type {type(grad).__name__}\n"
                "To clear a gradient, set it to None or call .grad.zero_()."
            )
        if grad is self:
            raise RuntimeError("can't assign Variable as its own grad")
        for what, ours, theirs in (
            ("dtype", self.dtype, grad.dtype),
            ("device", self.device, grad.device),
            ("size", list(self.shape), list(grad.shape)),
        ):
            if ours != theirs:
                raise RuntimeError(
                    f"attempting to assign a gradient of {what} '{theirs}' to a tensor of {what} '{ours}'"
                )
    self._grad = grad


def set_data(self: Tensor, data: Tensor) -> None:
    """Point the tensor at other memory. It keeps its place in the graph and its version counter."""
    if not isinstance(data, Tensor):
        raise TypeError(f"Variable data has to be a tensor, but got {type(data).__name__}")
    if self.is_meta != data.is_meta:
        raise RuntimeError(
            "`variable` and `tensor` have incompatible tensor type\n"
            "Only one of them is on the meta device. Make a new Parameter, or use model.to_empty(device=...)."
        )
    if self.requires_grad and not data.dtype.is_floating_point:
        raise RuntimeError("data set to a tensor that requires gradients must be floating point")
    if (data.shape, data.dtype, data.device) != (self.shape, self.dtype, self.device):
        self._leaf_edge = None
    self._point_at(data._get_storage(), data._metadata, data._offset)


@public
def detach(input: Tensor) -> Tensor:
    """A view with no history: it shares memory and the version counter, so autograd still notices its writes.

    >>> w = tensor([1.0, 2.0], requires_grad=True)
    >>> (w * 2).detach()
    tensor([2., 4.])
    """
    return input._alias(input._metadata, input._offset)


@public
def detach_(input: Tensor) -> Tensor:
    """Forget this tensor's history, in place.

    >>> (ones(2, requires_grad=True) * 2).detach_()
    tensor([2., 2.])
    """
    if input._base is not None:
        raise RuntimeError("Can't detach views in-place. Use detach() instead.")
    input._edge, input._requires_grad = None, False
    return input


@public
def retain_grad(self: Tensor) -> None:
    """Have backward fill in `.grad` for this tensor although it is not a leaf.

    >>> y = tensor(2.0, requires_grad=True) * 3
    >>> y.retain_grad()
    >>> (y * y).backward()
    >>> y.grad
    tensor(12.)
    """
    if not self.requires_grad:
        raise RuntimeError("can't retain_grad on Tensor that has requires_grad=False")
    if (edge := current_edge(self)) is not None:
        TensorHooks.of(edge.node).retained[edge.index] = weakref.ref(self)


@public
def register_hook(self: Tensor, hook: Callable[[Tensor], Any]) -> RemovableHandle:
    """Call `hook(grad)` whenever the gradient of this tensor's present value is known. It may return a replacement.

    >>> w = tensor(2.0, requires_grad=True)
    >>> handle = w.register_hook(print)
    >>> (w * 5).backward()
    tensor(5.)
    >>> handle.remove()
    """
    if not self.requires_grad:
        raise RuntimeError("cannot register a hook on a tensor that doesn't require gradient")
    if (edge := current_edge(self)) is None:
        self._hooks = self._hooks or TensorHooks()
        return self._hooks.add(0, hook)
    return TensorHooks.of(edge.node).add(edge.index, hook)


def register_post_accumulate_grad_hook(self: Tensor, hook: Callable[[Tensor], None]) -> RemovableHandle:
    """Call `hook(leaf)` each time that a backward pass has added into this leaf's `.grad`.

    >>> w = tensor(2.0, requires_grad=True)
    >>> handle = w.register_post_accumulate_grad_hook(lambda leaf: print(leaf.grad))
    >>> (w * 5).backward()
    tensor(5.)
    """
    if not self.requires_grad:
        raise RuntimeError("cannot register a hook on a tensor that doesn't require gradient")
    if current_edge(self) is not None:
        raise RuntimeError("post accumulate grad hooks cannot be registered on non-leaf tensors")
    self._hooks = self._hooks or TensorHooks()
    return self._hooks.after_accumulation.add(hook)
