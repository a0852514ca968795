"""What all losses share: each element has a loss, and these are averaged, summed or left apart."""

from __future__ import annotations

from typing import ClassVar

from .... import memory_order
from ....core import dtypes
from ....core.metadata import Metadata
from ....core.op import Op
from ....core.pointwise import common_dtype
from ....core.tensor import Tensor
from ....errors import dtype_errors
from ....errors.lines import warn
from ....hints import Array, Namespace, Shape


class Loss(Op):
    reduction: str
    function: ClassVar[str]  # its name in messages
    is_predictable = True

    def compute_dtype(self) -> dtypes.dtype:
        if not (dtype := common_dtype(self.inputs[:2])).is_floating_point:
            raise dtype_errors.not_implemented(self.function, dtype)
        return dtype

    def rule(self, input: Metadata, target: Metadata, *others: Metadata) -> Metadata:
        if self.reduction != "none":
            return input.new((), self.compute_dtype())
        return input.new(input.shape, self.compute_dtype(), self.result_strides(input, target))

    def result_strides(self, input: Metadata, target: Metadata) -> Shape | None:
        return memory_order.for_elementwise(input.shape, [input, target])

    def reduced(self, xp: Namespace, losses: Array) -> Array:
        if self.reduction == "none":
            return losses
        total = xp.total(losses, tuple(range(losses.ndim)))
        return xp.asarray(total / losses.size if self.reduction == "mean" else total)

    def share(self, grad: Tensor) -> Tensor:
        """The gradient of each element's own loss."""
        return grad / self.inputs[0].numel if self.reduction == "mean" else grad


def chosen_reduction(reduction: str, size_average: bool | None = None, reduce: bool | None = None) -> str:
    """`size_average` and `reduce` are the old way to say it, and they win."""
    if size_average is not None or reduce is not None:
        reduction = "sum" if size_average is False else "mean"
        if reduce is False:
            reduction = "none"
        warn(f"size_average and reduce args will be deprecated, please use reduction='{reduction}' instead.")
    if reduction not in ("none", "mean", "sum"):
        raise ValueError(f"{reduction} is not a valid value for reduction. Use 'mean', 'sum' or 'none'.")
    return reduction


def reduce_losses(losses: Tensor, reduction: str) -> Tensor:
    if reduction == "none":
        return losses
    return losses.mean() if reduction == "mean" else losses.sum()
