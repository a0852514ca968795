"""Operations that treat each element on its own. They share one rule: broadcasting and type promotion."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import ClassVar

from .. import memory_order
from ..devices import Backend
from ..devices.operands import cast_of_zero_dim, shared_backend
from ..errors import dtype_errors
from ..hints import Cast
from . import dtypes
from .dtypes import Kind, dtype
from .metadata import Metadata, describe
from .op import Op
from .strides import broadcast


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

    def prepare(self) -> None:
        self.is_predictable = self.numbers_are_arrays and not self.scalars
        self.promoted: dtype | None = None
        super().prepare()

    def rule(self, *inputs: Metadata) -> Metadata:
        operands = self.operands
        if len(operands) == 1 and operands[0].is_number:
            raise TypeError("expected a Tensor, not a number")
        dtype = self.compute_dtype()
        tensors = [each for each in operands if not each.is_number]
        numbers = [each for each in operands if each.is_number and self.numbers_are_arrays]
        shape = broadcast(*[each.shape for each in tensors])
        strides = memory_order.for_elementwise(shape, tensors + numbers)
        return describe(dtypes.bool_ if self.gives_bool else dtype, shape, self.backend, strides)

    def dtype_for(self, operands: Sequence[Metadata]) -> dtype:
        dtype = common_dtype(operands)
        if self.always_float:
            return dtypes.floating(dtype)
        if dtype._kind not in self.kinds:
            raise dtype_errors.not_implemented(self.node_name.partition("Backward")[0].lower(), dtype)
        return dtype

    def compute_dtype(self) -> dtype:
        """Every operand gets the one dtype, so that NumPy's own rules of promotion never come into it."""
        self.promoted = self.promoted or self.dtype_for(self.operands)
        return self.promoted

    def choose_backend(self) -> Backend:
        return shared_backend(self.operands, zero_dim_may_move=True)

    def cast_for(self, position: int) -> Cast | None:
        input, dtype = self.inputs[position], self.compute_dtype()
        if input.ndim or position >= len(self.operands):
            return super().cast_for(position)
        wanted = dtypes.float32 if dtype._is_half and self.exact_numbers else dtype
        return cast_of_zero_dim(input, wanted, self.backend, self.numbers_are_arrays)
