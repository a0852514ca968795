"""Giving a module's tensors another dtype or device. Unlike a tensor's `to`, these change the module itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ....autograd.grad_mode import no_grad
from ....boundary import public
from ....copying import in_class_of
from ....core.tensor import Tensor
from ....devices import DeviceLike
from ....ops.creation.factories import empty, empty_like
from ...parameter import Parameter, is_lazy

if TYPE_CHECKING:
    from ....declarations import Module

Self = TypeVar("Self", bound="Module")
Conversion = Callable[[Tensor], Tensor]


def apply_to_tensors(self: Self, fn: Conversion, recurse: bool = True) -> Self:
    """Replace each parameter, gradient and buffer by `fn` of it. Every conversion below comes through here."""
    for child in self.children() if recurse else ():
        child._apply(fn)
    for name, parameter in self._parameters.items():
        if parameter is not None:
            self._parameters[name] = _converted_parameter(parameter, fn)
    for name, buffer in self._buffers.items():
        if buffer is not None:
            self._buffers[name] = (
                _converted_placeholder(buffer, fn) if is_lazy(buffer) else in_class_of(buffer, fn(buffer))
            )
    return self


def _converted_parameter(parameter: Any, fn: Conversion) -> Any:
    if is_lazy(parameter):
        return _converted_placeholder(parameter, fn)
    with no_grad():
        values, grad = fn(parameter), parameter.grad
        new_grad = None if grad is None else fn(grad)
    if (values.device.type == "meta") != (parameter.device.type == "meta"):
        parameter, grad = Parameter(values, parameter.requires_grad), new_grad  # As in PyTorch, this unties weights.
        parameter.grad = grad
    else:
        parameter.data = values  # It is the same object, so an optimizer that holds it still does.
        if grad is not None:
            grad.data = new_grad
    return parameter


def _converted_placeholder(placeholder: Tensor, fn: Conversion) -> Tensor:
    placeholder.data = fn(placeholder.data)
    return placeholder


@public
def to(self: Self, *args: Any, memory_format: Any = None, **kwargs: Any) -> Self:
    """Move or convert every parameter and buffer. Integers keep their dtype, and only filters get `memory_format`."""
    if "copy" in kwargs:
        raise RuntimeError(".to() does not accept copy argument on a module. Use copy.deepcopy(module).")
    if not (dtype := empty(0, device="cpu").to(*args, **kwargs).dtype).is_floating_point:
        raise TypeError(f"nn.Module.to only accepts floating point dtypes, not {dtype}")

    def converted(tensor: Tensor) -> Tensor:
        layout = memory_format if tensor.ndim in (4, 5) else None
        if tensor.is_floating_point():
            return tensor.to(*args, **kwargs, memory_format=layout)
        return tensor.to(tensor.new_empty(0).to(*args, **kwargs).device, memory_format=layout)

    return self._apply(converted)


@public
def to_empty(self: Self, *, device: DeviceLike, recurse: bool = True) -> Self:
    """Give every parameter and buffer uninitialized memory on `device`. This is the way off the meta device."""
    return self._apply(lambda tensor: empty_like(tensor, device=device), recurse=recurse)


@public
def type_(self: Self, dst_type: Any) -> Self:
    """Convert every parameter and buffer, even those that hold integers."""
    return self._apply(lambda tensor: tensor.type(dst_type))


def cpu(self: Self) -> Self:
    return self._apply(lambda tensor: tensor.cpu())


@public
def cuda(self: Self, device: DeviceLike = None) -> Self:
    return self._apply(lambda tensor: tensor.cuda(device))


def float_(self: Self) -> Self:
    return self._apply(_for_floats(Tensor.float))


def double(self: Self) -> Self:
    return self._apply(_for_floats(Tensor.double))


def half(self: Self) -> Self:
    return self._apply(_for_floats(Tensor.half))


def bfloat16(self: Self) -> Self:
    return self._apply(_for_floats(Tensor.bfloat16))


def _for_floats(convert: Conversion) -> Conversion:
    return lambda tensor: convert(tensor) if tensor.is_floating_point() else tensor
