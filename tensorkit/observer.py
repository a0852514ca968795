"""How `explain/` hears what autograd and the devices do. When nobody listens, it costs one check."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .devices import CPU, device
from .lines import PACKAGE_FOLDER

if TYPE_CHECKING:
    from ._tensor import Tensor
    from .autograd.node import Edge, Gradients, Node

# The files that a reading passes through, on its way from the learner's line.
_READERS = ("observer.py", "scalars.py", "printing.py", "parameter.py", "return_types.py", "boundary.py")


class Listener:
    """Subclass this and put an instance in `listeners`. It hears every thread, and must change nothing."""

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

    def transfer(self, tensor: Tensor | None, target: device, nbytes: int, cause: str) -> None:
        """Data is about to cross between the host and a GPU. `tensor` is None for data from a list or an array.

        The cause is "to", "copy_", "tensor", "index" or "backward", or else one of the hidden ones: "item", "tolist",
        "print", "if", "number" or "numpy".
        """


listeners: list[Listener] = []


def tell(event: Callable[..., None], *facts: Any) -> None:
    for listener in tuple(listeners):
        getattr(listener, event.__name__)(*facts)


def note_reading(tensor: Tensor, cause: str, nbytes: int | None = None) -> None:
    """Python is about to look at a tensor's values. On a GPU that is a transfer, although no `to` is in sight."""
    if listeners and tensor._backend is not CPU and _asked_by_learner():
        tell(Listener.transfer, tensor, CPU.device, tensor.nbytes if nbytes is None else nbytes, cause)


def _asked_by_learner() -> bool:
    """Our own checks look at values too. PyTorch would not, so those do not count."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.endswith(_READERS):
        frame = frame.f_back
    return not frame.f_code.co_filename.startswith(PACKAGE_FOLDER)
