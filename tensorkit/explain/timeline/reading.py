"""What the timeline asks of a library. No answer may run an operation, or call any code of the learner's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from ...hints import Shape
from .blocks import Memory


class Outline(NamedTuple):
    shape: Shape
    dtype: str
    nbytes: int  # Of its elements, which may be only a part of its storage.


class Reader(Protocol):
    library: Any

    def memory(self, tensor: Any) -> Memory | None:
        """None if it has no storage that can be seen."""

    def outline(self, tensor: Any) -> Outline: ...

    def requires_grad(self, tensor: Any) -> bool: ...

    def is_parameter(self, tensor: Any) -> bool:
        """An nn.Parameter, or any other leaf that requires grad."""

    def grad(self, parameter: Any) -> Any: ...

    def node(self, tensor: Any) -> Any:
        """Its grad_fn, or None."""

    def earlier_nodes(self, node: Any) -> list[Any]:
        """Those at the ends of its edges, without the leaves."""

    def saved(self, node: Any) -> Iterable[Any]:
        """The tensors that it keeps now. Nothing is unpacked."""

    def checkpoints(self, node: Any) -> Iterable[tuple[Any, list[Any]]]:
        """For what it would compute again: the object that keeps the checkpoint's inputs, and those inputs."""
