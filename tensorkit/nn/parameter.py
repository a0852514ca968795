"""The tensors that a module keeps: those that it learns, and those that it only saves."""

from __future__ import annotations

from typing import Any, ClassVar, NoReturn

from .. import copying
from ..boundary import public
from ..core import dtypes
from ..core.tensor import Tensor
from ..devices import DeviceLike
from ..hints import Ints
from ..namespaces import attribute_hooks
from ..ops.creation.factories import empty
from ..ops.keywords import or_as_before

__all__ = ["Buffer", "Parameter", "UninitializedBuffer", "UninitializedParameter", "is_lazy"]


class _AlsoByMark(type):
    """A tensor that has to keep its own class gets a mark instead, which `isinstance` then goes by."""

    def __instancecheck__(cls, instance: object) -> bool:
        if type.__instancecheck__(cls, instance):
            return True
        return isinstance(instance, Tensor) and vars(cls).get("_mark") in vars(instance)


def _view_of(data: object) -> Tensor:
    if data is not None and not isinstance(data, Tensor):
        raise TypeError(f"argument 'data' must be Tensor, not {type(data).__name__}")
    return empty(0) if data is None else copying.in_class_of(data, data.detach())


class Parameter(Tensor, metaclass=_AlsoByMark):
    """A leaf that a Module registers when it is assigned as an attribute. It is a view of `data`, with no history.

    >>> nn.Parameter(ones(2))
    Parameter containing:
    tensor([1., 1.], requires_grad=True)
    """

    _mark = "_is_param"

    @public
    def __new__(cls, data: Tensor | None = None, requires_grad: bool = True) -> Any:
        parameter = _view_of(data).requires_grad_(requires_grad)
        if type(parameter) is Tensor:
            parameter.__class__ = cls
        else:  # The learner's own subclass of Tensor stays what it is.
            vars(parameter)[Parameter._mark] = True
        return parameter

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        """As in PyTorch, the copy has a storage of its own, and neither the gradient nor any attributes."""
        return type(self)(self.data.clone(), self.requires_grad)

    def __copy__(self) -> Any:
        twin = Parameter(self.data, self.requires_grad)
        vars(twin).update(copying.own_attributes(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Parameter, (self.data, self.requires_grad), copying.state_of(self)


class Buffer(Tensor, metaclass=_AlsoByMark):
    """Marks a view of `data`, so that assigning it to a Module does what `register_buffer` does.

    >>> layer = nn.Identity()
    >>> layer.count = nn.Buffer(zeros(1))
    >>> list(layer.state_dict())
    ['count']
    """

    _mark = "_is_buffer"

    @public
    def __new__(cls, data: Tensor | None = None, *, persistent: bool = True) -> Any:
        buffer = _view_of(data).requires_grad_(data is not None and data.requires_grad)
        vars(buffer).update(persistent=persistent, _is_buffer=True)
        return buffer


def _too_early(self: Any, *args: Any, **kwargs: Any) -> NoReturn:
    raise ValueError("Attempted to use an uninitialized parameter. Call the lazy layer on some input first.")


class _Uninitialized(Tensor):
    """What a lazy layer holds until it knows its sizes."""

    cls_to_become: ClassVar[type[Tensor]]

    detach = clone = dim = numel = nelement = size = fill_ = zero_ = normal_ = uniform_ = _too_early

    shape = property(_too_early)

    @property
    def data(self) -> Tensor:
        """An empty tensor, so `weight.data.normal_()` is allowed and does nothing."""
        return empty(0, dtype=self.dtype, device=self.device)

    @data.setter
    def data(self, blank: Tensor) -> None:
        self._point_at(blank._get_storage(), blank._metadata, blank._offset)

    def materialize(self, shape: Ints, device: DeviceLike = None, dtype: dtypes.dtype | None = None) -> None:
        """Get uninitialized memory, and become ordinary. It is the same object, so an optimizer still holds it."""
        self.data = empty(shape, dtype=dtype or self.dtype, device=self.device if device is None else device)
        self.__class__ = self.cls_to_become  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return self.__copy__()

    def __copy__(self) -> Any:
        kind, arguments = self.__reduce__()
        return kind(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.requires_grad, self.device, self.dtype)


def _has_data(cls: type, *args: Any, **kwargs: Any) -> bool:
    return "data" in kwargs or any(isinstance(first, Tensor | None) for first in args[:1])


class UninitializedParameter(_Uninitialized, Parameter):
    """A parameter whose shape is not known yet. `materialize` gives it one.

    >>> nn.LazyLinear(2).weight
    <UninitializedParameter>
    """

    cls_to_become = Parameter

    @or_as_before(_has_data, Parameter.__new__)
    def __new__(cls, requires_grad: bool = True, device: DeviceLike = None, dtype: dtypes.dtype | None = None) -> Any:
        return super().__new__(cls, empty(0, device=device, dtype=dtype), requires_grad)


class UninitializedBuffer(_Uninitialized):
    """A buffer whose shape is not known yet. `materialize` gives it one.

    >>> nn.LazyBatchNorm1d().running_mean
    <UninitializedBuffer>
    """

    cls_to_become = Tensor

    def __new__(
        cls,
        requires_grad: bool = False,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
        persistent: bool = True,
    ) -> Any:
        buffer: Tensor = Buffer(
            empty(0, device=device, dtype=dtype, requires_grad=requires_grad), persistent=persistent
        )
        buffer.__class__ = cls
        return buffer


def is_lazy(param: object) -> bool:
    """Whether this is a parameter or buffer whose shape is not known yet.

    >>> nn.parameter.is_lazy(nn.LazyLinear(2).weight)
    True
    """
    return isinstance(param, _Uninitialized)


__getattr__, __dir__ = attribute_hooks(globals())
