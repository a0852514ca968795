"""Running an operation that treats each element on its own: promotion, broadcasting, and the result's strides."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from .. import _tensor, dtypes, layouts, promotion, shapes, strides
from ..autograd.history import is_tracked, record
from ..autograd.node import Node
from ..devices import CPU, Backend, backend_for, carefully
from ..dtypes import Kind, float32, float64
from ..hints import Array, Operand, Shape
from ..state import state
from ..strides import Geometry
from . import checks, writes
from .apply import as_result
from .casts import beside
from .transfers import common_backend

if TYPE_CHECKING:
    from .._tensor import Tensor

_NUMBER = Geometry((), ())


class Pointwise(Node):
    kinds: ClassVar[tuple[Kind, ...]] = tuple(Kind)  # the kinds of dtype that it can compute in
    always_float: ClassVar[bool] = False  # integers become floats first, as for / and sin
    gives_bool: ClassVar[bool] = False
    exact_numbers: ClassVar[bool] = False  # beside a 16-bit float, a Python number is not rounded to 16 bits
    numbers_are_operands: ClassVar[bool] = True  # so they have a say in the strides of axes of size 1
    ufunc: ClassVar[str] = ""  # a function of xp that can write this result straight into existing memory
    plain_dtypes: ClassVar[tuple[dtypes.dtype, ...]]  # those that go in and come out with no conversion

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.plain_dtypes = (float32, float64) if Kind.FLOAT in cls.kinds and not cls.gives_bool else ()

    def dtype_for(self, operands: Sequence[Operand]) -> dtypes.dtype:
        """The dtype that the operands are converted to before anything is computed."""
        dtype = promotion.common_dtype(operands)
        if self.always_float:
            return promotion.floating(dtype)
        if dtype._kind not in self.kinds:
            raise checks.not_implemented(self.name().partition("Backward")[0].lower(), dtype)
        return dtype


def pointwise(node: Pointwise, *operands: Operand, out: Tensor | None = None) -> Tensor:
    call = _Call(node, operands)
    geometries = tuple(each._geometry for each in call.tensors)
    if node.numbers_are_operands and len(call.tensors) < len(call.operands):
        geometries += (_NUMBER,)
    wanted = layouts.for_elementwise(call.shape, geometries)
    if out is not None:
        call.check_result_fits(out)
        if out.shape != call.shape:
            call.run()  # a rehearsal, so that a division by zero does not leave `out` resized
        return writes.into_out(out, call.shape, call.tensors, lambda: call.write_into(out), wanted)
    call.backend.check_room(math.prod(call.shape) * call.result_dtype.itemsize)
    is_row_major = wanted == strides.row_major(call.shape)
    result = as_result(call.run(), call.result_dtype, call.backend, None if is_row_major else wanted)
    if call.result_dtype.is_floating_point and node.derivatives and is_tracked(*call.tensors):
        record(node, call.operands, result)
    return result


def pointwise_(node: Pointwise, target: Tensor, *others: Operand) -> Tensor:
    """The in-place form. Everything is checked before anything is written."""
    checks.tensor(target)
    if node.ufunc and target._plain_dtype in node.plain_dtypes and _is_like(others[0], target):
        ufunc, second = getattr(target._backend.xp, node.ufunc), getattr(others[0], "_array", others[0])
        return writes.write(node, target, others, lambda: state.quietly(ufunc, target._array, second, target._array))
    writes.check_allowed(target, others)
    writes.check_no_overlap(target, [each for each in others if isinstance(each, _tensor.Tensor)])
    call = _Call(node, (target, *others))
    if call.shape != target._array.shape:
        raise RuntimeError(
            f"output with shape {list(target.shape)} doesn't match the broadcast shape {list(call.shape)}\n"
            "An in-place operation cannot make its tensor larger. Use the form that returns a new one: a = a + b."
        )
    call.check_result_fits(target)
    return writes.write(node, target, call.operands[1:], lambda: call.write_into(target))


def _is_like(other: Operand, target: Tensor) -> bool:
    """Whether an operand needs no conversion or broadcasting, and cannot overlap the target."""
    if not isinstance(other, _tensor.Tensor):
        return type(other) is float
    are_apart = other._storage is None or other._storage is not target._storage
    return are_apart and other._plain_dtype is target._plain_dtype and other._array.shape == target._array.shape


class _Call:
    """What is decided about one operation before it runs."""

    def __init__(self, node: Pointwise, operands: Sequence[Operand]) -> None:
        self.node = node
        self.operands = [as_operand(each) for each in operands]
        on_gpu = [each for each in self.operands if isinstance(each, _tensor.Tensor) and each._backend is not CPU]
        if on_gpu:
            self.operands = [
                beside(each, on_gpu[0]) if isinstance(each, _tensor.Tensor) else each for each in self.operands
            ]
        self.dtype = node.dtype_for(self.operands)
        self.result_dtype = dtypes.bool_ if node.gives_bool else self.dtype
        self.tensors = [each for each in self.operands if isinstance(each, _tensor.Tensor)]
        self.backend: Backend = common_backend(self.tensors) if self.tensors else backend_for(None)
        self.shape: Shape = shapes.broadcast(*[each._array.shape for each in self.tensors])

    def arrays(self) -> list[Array]:
        """Every operand in the one dtype, so that NumPy's own rules of promotion never come into it."""
        arrays = []
        for each in self.operands:
            is_scalar = not isinstance(each, _tensor.Tensor) or not each._array.ndim
            dtype = float32 if self.dtype._is_half and self.node.exact_numbers and is_scalar else self.dtype
            if isinstance(each, _tensor.Tensor):
                array = each._array.astype(dtype._numpy, copy=False)
            elif dtype.is_floating_point and not self.node.numbers_are_operands:
                array = dtype._numpy.type(each)  # stays on the host, where the operation can look at it
            else:
                number = dtypes.wrapped(each, dtype) if dtype._kind is Kind.INTEGER else each
                array = self.backend.xp.asarray(number).astype(dtype._numpy)
            arrays.append(array.astype("float32") if dtype._is_half else array)
        return arrays

    def run(self) -> Array:
        xp = self.backend.xp
        return xp.asarray(carefully(self.backend, math.prod(self.shape), lambda: self.node.forward(xp, *self.arrays())))

    def write_into(self, target: Tensor) -> None:
        if self.node.ufunc and target._dtype is self.dtype and not self.dtype._is_half:
            ufunc = getattr(self.backend.xp, self.node.ufunc)
            state.quietly(ufunc, *state.quietly(self.arrays), out=target._array)
        else:
            result = state.quietly(self.run().astype, self.result_dtype._numpy, copy=False)
            state.quietly(target._array.__setitem__, ..., result)

    def check_result_fits(self, target: Tensor) -> None:
        checks.can_store(self.result_dtype, target._dtype)
        common_backend([target, *self.tensors])


def as_operand(value: Any) -> Operand:
    if isinstance(value, _tensor.Tensor):
        return value
    number = value.item() if isinstance(value, np.generic) else value
    if not isinstance(number, int | float):
        raise TypeError(f"expected a tensor or a number, not {type(value).__name__}")
    dtypes.check_int64(number)
    return number
