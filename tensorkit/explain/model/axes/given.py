"""What a rule is given: an operation's arguments, with the facts of each tensor in its place."""

from dataclasses import dataclass
from typing import Any

from ....hints import Shape
from ..facts import Step, TensorFacts
from .factors import Axis, Dim, Dims, resized, whole


@dataclass
class Given:
    step: Step
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    batch_first: bool = False  # Of a recurrent or attention layer.
    shape: Shape = ()  # Of the result that is asked about,
    output: int = 0  # which is this one among several.

    @property
    def name(self) -> str:
        """`add_` and `__add__` follow the rule of `add`."""
        return self.step.name.strip("_")

    def argument(self, position: int, *names: str, default: Any = None) -> Any:
        if position < len(self.args):
            return self.args[position]
        return next((self.kwargs[name] for name in names if name in self.kwargs), default)

    def tensor(self, position: int, *names: str) -> TensorFacts:
        if not isinstance(found := self.argument(position, *names), TensorFacts):
            raise TypeError(f"Argument {position} of {self.name} is not a tensor.")
        return found

    def numbers_from(self, position: int, *names: str) -> list[Any]:
        """For `permute(0, 2, 1)` and `permute((0, 2, 1))` alike."""
        first = self.argument(position, *names)
        return list(first if isinstance(first, tuple | list) else self.args[position:] or [first])

    @property
    def first(self) -> TensorFacts:
        return self.tensor(0, "input", "query", "tensor")

    @property
    def dims(self) -> Dims:
        return self.first.dims

    def new(self, dim: int, meaning: str = "") -> Dim:
        """An axis of the result that this operation makes."""
        maker = self.step.label
        return whole(Axis(self.shape[dim], self.step.number, meaning and f"{meaning} from {maker}"))

    def resized(self, dims: Dims) -> Dims:
        return tuple(resized(dim, size, self.step.number) for dim, size in zip(dims, self.shape, strict=True))
