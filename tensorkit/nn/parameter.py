"""The tensors that a module learns."""

from __future__ import annotations

from typing import Any, NoReturn

from ..boundary import public
from ..core.tensor import Tensor
from ..namespaces import attribute_hooks

__all__ = ["Parameter", "UninitializedParameter"]


class Parameter(Tensor):
    """A leaf that a Module registers when it is assigned as an attribute. It is a view of `data`, with no history.

    >>> nn.Parameter(ones(2))
    Parameter containing:
    tensor([1., 1.], requires_grad=True)
    """

    @public
    def __new__(cls, data: Tensor | None = None, requires_grad: bool = True) -> Any:
        if data is not None and not isinstance(data, Tensor):
            raise TypeError(f"argument 'data' must be Tensor, not {type(data).__name__}")
        parameter = (Tensor() if data is None else data.detach()).requires_grad_(requires_grad)
        parameter.__class__ = cls
        return parameter

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return type(self)(self.detach().clone(), self.requires_grad)

    def __reduce__(self) -> tuple[Any, ...]:
        return Parameter, (self.data, self.requires_grad)


def _too_early(self: Tensor, *args: Any, **kwargs: Any) -> NoReturn:
    raise ValueError("Attempted to use an uninitialized parameter. Call the lazy layer on some input first.")


class UninitializedParameter(Parameter):
    """What a lazy layer holds until it knows its sizes."""

    detach = numel = size = fill_ = zero_ = normal_ = uniform_ = _too_early

    shape = property(_too_early)

    @property
    def data(self) -> Tensor:
        """An empty tensor, so `weight.data.normal_()` is allowed and does nothing."""
        return self.new_empty(0)

    @data.setter
    def data(self, blank: Tensor) -> None:
        self._point_at(blank._get_storage(), blank._metadata, blank._offset)

    def __repr__(self) -> str:
        return "<UninitializedParameter>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return type(self)(self.new_empty(0), self.requires_grad)


__getattr__, __dir__ = attribute_hooks(globals())
