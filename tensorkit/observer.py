"""How `explain/` hears what autograd and the devices do. When nobody listens, it costs one check."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from .declarations import Edge, Gradients, Node, Tensor, device


# Why data crosses between the host and a GPU. PyTorch makes the first two kinds of transfer too.
MoveCause: TypeAlias = Literal["to", "copy_", "tensor", "index", "backward"]
HiddenCause: TypeAlias = Literal["item", "tolist", "print", "if", "number", "numpy", "compare", "size", "save", "load"]
OwnCause: TypeAlias = Literal["check", "random", "detour"]
Cause: TypeAlias = MoveCause | HiddenCause | OwnCause


class Listener:
    """Subclass this and put an instance in `listeners`. It hears every thread, and must change nothing."""

    def made(self, tensor: Tensor) -> None:
        """A tensor has been put on data from Python, NumPy, a file or another device, or is an alias."""

    def operation(self, node: Node, inputs: Sequence[Any]) -> None:
        """An operation is being recorded. If it works in place, it has not written yet."""

    def result(self, edge: Edge, tensor: Tensor) -> None:
        """From now on `edge` stands for this tensor's present value: a node's result, or a leaf."""

    def pass_begins(self, roots: Sequence[Edge], seeds: Gradients) -> None:
        """A real backward pass is about to start."""

    def before_step(self, node: Node, grads: Gradients) -> None:
        """A node is about to run, after its hooks. If no `after_step` follows, this is where the pass failed."""

    def after_step(self, node: Node, outgoing: Gradients, frees: bool) -> None:
        """A node has given one gradient for each edge, not yet fitted to it. It still holds its saved values."""

    def transfer(self, tensor: Tensor | None, target: device, nbytes: int, cause: Cause) -> None:
        """Data is about to cross between the host and a GPU. `tensor` is what it comes from, if that is a tensor."""


listeners: list[Listener] = []


def tell(event: Callable[..., None], *facts: Any) -> None:
    for listener in tuple(listeners):
        getattr(listener, event.__name__)(*facts)
