"""Operations that treat each element on its own. They share one rule: broadcasting and type promotion."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, ClassVar

from ..devices import Backend, backend_for, on_two_devices
from ..errors import dtype_errors
from . import dtypes, strides
from .dtypes import Kind, dtype
from .metadata import Metadata, describe
from .op import Cast, Op


def common_dtype(operands: Sequence[Metadata]) -> dtype:
    """Kind decides first: float beats integer, which beats bool. Within the winning kind, tensors with dimensions
    beat 0-d tensors, which beat Python numbers. Among equals, the result is wide enough for all of them."""

    def priority(operand: Metadata) -> tuple[Kind, bool, bool]:
        return operand.dtype._kind, operand.ndim > 0, not operand.is_number

    best = max(map(priority, operands))
    return functools.reduce(dtypes.promote, [each.dtype for each in operands if priority(each) == best])


class Pointwise(Op):
    kinds: ClassVar[tuple[Kind, ...]] = tuple(Kind)  # The kinds of dtype that it can compute in.
    always_float: ClassVar[bool] = False  # Integers become floats first, as for / and sin.
    gives_bool: ClassVar[bool] = False
    exact_numbers: ClassVar[bool] = False  # Beside a 16-bit float, a number is not rounded to 16 bits.
    numbers_are_arrays: ClassVar[bool] = True  # Or else they stay on the host, where `forward` can look at them.

    @property
    def operands(self) -> Sequence[Metadata]:
        return self.inputs[: len(self.inputs) - len(self.scalars)]

    def rule(self, *args: Any, **kwargs: Any) -> Metadata:
        if len(self.operands) == 1 and self.operands[0].is_number:
            raise TypeError("expected a Tensor, not a number")
        dtype = self.dtype_for(self.operands)
        geometries = [each.geometry for each in self.operands if not each.is_number]
        shape = strides.broadcast(*[each.shape for each in geometries])
        if self.numbers_are_arrays:
            geometries += [each.geometry for each in self.operands if each.is_number]
        self.is_predictable = self.numbers_are_arrays and not self.scalars
        layout = strides.for_elementwise(shape, geometries)
        return describe(dtypes.bool_ if self.gives_bool else dtype, shape, self.backend, layout)

    def dtype_for(self, operands: Sequence[Metadata]) -> dtype:
        dtype = common_dtype(operands)
        if self.always_float:
            return dtypes.floating(dtype)
        if dtype._kind not in self.kinds:
            raise dtype_errors.not_implemented(self.node_name.partition("Backward")[0].lower(), dtype)
        return dtype

    def compute_dtype(self) -> dtype:
        """Every operand gets the one dtype, so that NumPy's own rules of promotion never come into it."""
        return self.dtype_for(self.operands)

    def choose_backend(self) -> Backend:
        """A 0-d tensor on the CPU is as good as a number: it goes to a GPU along with the instruction."""
        tensors = [each for each in self.operands if not each.is_number]
        backends = {each.backend for each in tensors if each.ndim or each.backend.device.type != "cpu"}
        if len(backends) > 1:
            raise on_two_devices(tensors)
        return backends.pop() if backends else tensors[0].backend if tensors else backend_for(None)

    def cast_for(self, position: int) -> Cast | None:
        input, dtype, xp = self.inputs[position], self.compute_dtype(), self.backend.xp
        if position >= len(self.operands) or input.ndim:
            return super().cast_for(position)
        if dtype._is_half and self.exact_numbers:
            dtype = dtypes.float32
        convert: Cast = functools.partial(xp.scalar, dtype._numpy)
        if input.is_number and dtype.is_floating_point and not self.numbers_are_arrays:
            convert = dtype._numpy.type
        elif not input.is_number and input.backend is self.backend:
            if input.dtype is dtype and not dtype._is_half:
                return None
            convert = lambda array: array.astype(dtype._numpy)
        return (lambda value: convert(value).astype("float32")) if dtype._is_half else convert
