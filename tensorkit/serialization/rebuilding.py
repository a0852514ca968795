"""Making tensors from what a file says about them, after checking that it makes sense."""

from __future__ import annotations

from typing import Any

from .. import copying, devices, shapes
from ..core import dtypes, strides
from ..core.strides import Geometry
from ..core.tensor import Tensor, on_storage
from ..nn.parameter import Parameter
from ..overrides.subclasses import become
from ..storage import TypedStorage


class Damaged(Exception):
    """Its message finishes the sentence "The file cannot be loaded: ..."."""


def _geometry(size: Any, stride: Any, offset: int) -> Geometry:
    geometry = Geometry(
        shapes.check_sizes(shapes.sequence(size)), shapes.sequence(stride), shapes.whole(offset, "offset")
    )
    if len(size) != len(stride) or min((offset, *stride)) < 0:
        raise Damaged(f"a tensor has the impossible {geometry}")
    return geometry


def tensor(
    stored: TypedStorage, offset: int, size: Any, stride: Any, requires_grad: bool, *hooks_and_notes: Any
) -> Tensor:
    geometry = _geometry(size, stride, offset)
    if (length := strides.span(geometry)) and offset + length > stored.size():
        raise Damaged(f"a tensor with {geometry} reaches outside its storage of {stored.size()} elements")
    if len(hooks_and_notes) > 1 and hooks_and_notes[1]:
        raise Damaged("it holds a lazily negated or conjugated tensor, which tensorkit does not offer")
    return on_storage(stored.untyped(), stored.dtype, geometry).requires_grad_(requires_grad)


def meta_tensor(dtype: dtypes.dtype, size: Any, stride: Any, requires_grad: bool) -> Tensor:
    geometry = _geometry(size, stride, 0)
    storage = copying.blank_storage(strides.span(geometry) * dtype.itemsize, devices.META)
    return on_storage(storage, dtype, geometry).requires_grad_(requires_grad)


def parameter(data: Tensor, requires_grad: bool, hooks: Any, attributes: Any = None) -> Tensor:
    return _with_attributes(Parameter(data, requires_grad), attributes)


def of_class(build: Any, cls: type[Tensor], args: tuple[Any, ...], state: Any) -> Tensor:
    """A tensor that has attributes, or a class of the learner's."""
    if build not in (tensor, meta_tensor):
        raise Damaged("it builds a tensor in an unknown way")
    made = become(build(*args), cls)
    if not hasattr(cls, "__setstate__"):
        return _with_attributes(made, state)
    made.__setstate__(state)  # type: ignore[attr-defined]
    return made


def _with_attributes(made: Tensor, attributes: Any) -> Tensor:
    for name in attributes or ():
        if name in Tensor.__annotations__ or (name.startswith("_") and hasattr(Tensor, name)):
            raise Damaged(f"it sets a tensor's private attribute {name}")
    vars(made).update(attributes or {})
    return made
