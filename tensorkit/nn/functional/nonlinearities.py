"""The non-linear functions that are also methods of a tensor, with the arguments that layers give them."""

from __future__ import annotations

from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...errors.lines import warn


@public
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Each element, or 0 where it is negative. A new tensor, unless `inplace`.

    >>> F.relu(tensor([-1.0, 2.0]))
    tensor([0., 2.])
    """
    return input.relu_() if inplace else input.relu()


def _class_dim(name: str, input: Tensor, dim: int | None) -> int:
    if dim is None:
        warn(f"Implicit dimension choice for {name} has been deprecated. Say which axis holds the classes, with dim=.")
        return 0 if input.ndim in (0, 1, 3) else 1
    return dim


@public
def softmax(input: Tensor, dim: int | None = None, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `dim`. A new tensor.

    >>> F.softmax(tensor([1.0, 1.0]), dim=0)
    tensor([0.5000, 0.5000])
    """
    return input.softmax(_class_dim("softmax", input, dim), dtype)


@public
def log_softmax(input: Tensor, dim: int | None = None, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """The logarithm of `softmax`. A new tensor.

    >>> F.log_softmax(tensor([1.0, 1.0]), dim=0)
    tensor([-0.6931, -0.6931])
    """
    return input.log_softmax(_class_dim("log_softmax", input, dim), dtype)
