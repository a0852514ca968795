"""Reading and writing through index tensors and masks. A key has one entry for each axis it indexes; None is `:`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ...boundary import public
from ...core import dtypes, strides
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...devices import CPU, carefully
from ...errors import dtype_errors
from ...errors.lines import warn
from ...hints import Array, Namespace, Shape
from .. import checks
from ..creation.casts import beside, moved
from ..out import deliver
from ..unported import writes
from ..unported.apply import apply, as_result
from ..unported.node import Node
from ..unported.writes import Overwrite, overwrite, overwrite_copy

__all__ = ["index_put", "index_put_", "masked_select", "nonzero", "take"]

MASKS = (dtypes.bool_, dtypes.uint8)

Key = Sequence["Tensor | None"]


def checked_dtype(index: Tensor) -> Tensor:
    if index.dtype is dtypes.uint8:
        warn("indexing with dtype uint8 is now deprecated, please use a dtype bool instead.")
        return index.bool()
    if index.dtype not in (dtypes.int64, dtypes.int32, dtypes.bool_):
        raise IndexError(
            "tensors used as indices must be long, int, byte or bool tensors\n"
            f"This one is {index.dtype._name}. Convert it with .long()."
        )
    return index


class Selection:
    """A checked key, and the shape of what it picks."""

    def __init__(self, input: Tensor, key: Key, counts_masks: bool = True) -> None:
        _check_devices(input, key)
        shape, dim = input._array.shape, 0
        self.whole_dims: list[int] = []
        self.indices: dict[int, Tensor] = {}
        places = []
        for index in key:
            if index is None:
                self.whole_dims.append(dim)
            else:
                self.indices[dim] = index
                places.append(len(self.whole_dims))
            dim += index.ndim if index is not None and index.dtype is dtypes.bool_ else 1
        if dim > len(shape):
            raise IndexError(f"too many indices for tensor of dimension {len(shape)}")
        self.whole_dims += range(dim, len(shape))
        index_shapes = [_checked_shape(index, shape, dim, counts_masks) for dim, index in self.indices.items()]
        self.counts, self.picked = [math.prod(each) for each in index_shapes], _paired(index_shapes)
        for dim, index in self.indices.items():
            if index.dtype is not dtypes.bool_ and 0 not in self.picked:
                checks.indices_within(index, shape[dim], dim, IndexError, allow_negative=True)
        # The picked axes stay where they were if the index tensors are neighbours, and otherwise go first.
        self.place = places[0] if len(set(places)) == 1 else 0
        self.shape = self._merged([shape[dim] for dim in self.whole_dims], self.picked)

    def indices_beside(self, input: Tensor) -> list[Tensor]:
        """Indices from the CPU cross only now, so that counting and checking them needed no transfer."""
        return [moved(each, input._backend, "index") for each in self.indices.values()]

    def _merged(self, whole: Sequence[int], picked: Sequence[int]) -> Shape:
        return (*whole[: self.place], *picked, *whole[self.place :])

    def result_strides(self, input: Tensor) -> Shape | None:
        """As for an element-wise operation between the input and the indices."""
        if input.is_contiguous() and all(each.is_contiguous() for each in self.indices.values()):
            return None
        source = Geometry(
            self.shape, self._merged([input.stride(dim) for dim in self.whole_dims], [0] * len(self.picked))
        )
        operands, padded = [source], self._merged([1] * len(self.whole_dims), self.picked)
        for each in self.indices.values():
            index = Geometry(self.picked[-1:], (1,)) if each.dtype is dtypes.bool_ else each._geometry
            operands.append(strides.view(strides.expand(index, self.picked), padded) or source)
        return strides.for_elementwise(self.shape, tuple(operands))


def _check_devices(input: Tensor, key: Key) -> None:
    """Indices on the CPU follow the tensor to a GPU, but not the other way round."""
    if input._backend is CPU and any(each is not None and each._backend is not CPU for each in key):
        raise RuntimeError(
            "indices should be either on cpu or on the same device as the indexed tensor (cpu)\n"
            "The index is on the GPU. Use index.cpu(), or move the tensor there too."
        )


def _paired(index_shapes: list[Shape]) -> Shape:
    try:
        return strides.broadcast(*index_shapes)
    except RuntimeError:
        raise IndexError(
            f"shape mismatch: indexing tensors could not be broadcast together with shapes "
            f"{', '.join(str(list(each)) for each in index_shapes)}\n"
            "Index tensors are read in pairs: x[[0, 1], [2, 3]] is x[0, 2] and x[1, 3]. For a block, index twice."
        ) from None


def _checked_shape(index: Tensor, shape: Shape, dim: int, counts_masks: bool) -> Shape:
    if index.dtype is not dtypes.bool_:
        return index.shape
    for axis, (ours, theirs) in enumerate(zip(index.shape, shape[dim:], strict=False)):
        if ours != theirs:
            raise IndexError(
                f"The shape of the mask {list(index.shape)} at index {axis} does not match the shape of the indexed "
                f"tensor {list(shape)} at index {dim + axis}\n"
                "A mask is not broadcast: it needs one bool for each position."
            )
    return (index._backend.xp.read(index._array.sum(), "size") if counts_masks else 1,)


class Keyed(Node):
    """A node that takes any number of index tensors after its other inputs, and saves them all."""

    is_indexed: Sequence[bool]
    counts: Sequence[int]  # how many places each index tensor picks
    saves_inputs = True

    def key(self, xp: Namespace, indices: Sequence[Array]) -> tuple[Any, ...]:
        key: list[Any] = []
        remaining = zip(indices, self.counts, strict=True)
        for is_indexed in self.is_indexed:
            if is_indexed:
                index, count = next(remaining)
                key += xp.mask_as_key(index, count) if index.dtype.kind == "b" else [index]
            else:
                key.append(slice(None))
        return tuple(key)

    def backward(self, grads, wanted, values):
        self.values = values
        try:
            return super().backward(grads, wanted, values)
        finally:
            del self.values

    def saved_key(self) -> Key:
        remaining = iter(self.values.values())
        return [next(remaining) if each else None for each in self.is_indexed]


class IndexBackward0(Keyed):
    """An element that was picked several times gets the sum of their gradients."""

    def forward(self, xp: Namespace, input: Array, *indices: Array) -> Array:
        return input[self.key(xp, indices)]

    def grad_input(self, grad: Tensor) -> Tensor:
        return index_put_(grad.new_zeros(self.input_shape), self.saved_key(), grad, accumulate=True)


def pick(input: Tensor, key: Key) -> Tensor:
    selection = Selection(input, key)
    input._backend.check_room(math.prod(selection.shape) * input.element_size())
    node = IndexBackward0([each is not None for each in key], selection.counts)
    return apply(node, input, *selection.indices_beside(input), strides=selection.result_strides(input))


class IndexPutBackward0(Keyed, Overwrite):
    accumulate: bool
    keeps_layout = True

    def forward(self, xp: Namespace, input: Array, values: Array, *indices: Array) -> Array:
        if self.accumulate:
            xp.add.at(input, self.key(xp, indices), values)
        elif values.size == 1 == len(indices) and (mask := indices[0]).dtype.kind == "b":  # no need to find the places
            later_axes = input.ndim - self.is_indexed.index(True) - mask.ndim
            xp.copyto(input, values.reshape(()), "unsafe", mask.reshape(mask.shape + (1,) * later_axes))
        else:
            input[self.key(xp, indices)] = values

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad if self.accumulate else index_put(grad, self.saved_key(), grad.new_zeros(()))

    def grad_values(self, grad: Tensor) -> Tensor:
        return pick(grad, self.saved_key())


def _putting(input: Tensor, indices: Key, values: Tensor, accumulate: bool) -> tuple[IndexPutBackward0, list[Tensor]]:
    if not isinstance(indices, tuple | list) or all(each is None for each in indices):
        raise TypeError("argument 'indices' must be a tuple of Tensors, one for each axis")
    key = [None if each is None else checked_dtype(checks.tensor(each)) for each in indices]
    is_masked_fill = (
        not accumulate and values.numel() == 1 and [each.dtype for each in key if each is not None] == [dtypes.bool_]
    )
    selection = Selection(input, key, counts_masks=not is_masked_fill or values.ndim > 1)
    if not strides.fits_into(values._array.shape, shape := selection.shape):
        raise RuntimeError(
            f"shape mismatch: value tensor of shape {list(values.shape)} cannot be broadcast to indexing result "
            f"of shape {list(shape)}"
        )
    if values.dtype is not input.dtype and not is_masked_fill:
        raise RuntimeError(
            f"Index put requires the source and destination dtypes match, got {input.dtype._old_name} for the "
            f"destination and {values.dtype._old_name} for the source.\n"
            f"Convert the value with {dtype_errors.cast_to(input.dtype)}."
        )
    node = IndexPutBackward0([each is not None for each in key], selection.counts, accumulate)
    return node, [beside(values, input), *selection.indices_beside(input)]


@public
def index_put(input: Tensor, indices: Key, values: Tensor, accumulate: bool = False) -> Tensor:
    """A copy with `[indices] = values` done to it, or `+=` with `accumulate`.

    >>> index_put(zeros(3), (tensor([0, 0, 2]),), tensor(1.0), accumulate=True)
    tensor([2., 0., 1.])
    """
    node, others = _putting(input, indices, values, accumulate)
    return overwrite_copy(node, input, *others)


@public
def index_put_(input: Tensor, indices: Key, values: Tensor, accumulate: bool = False) -> Tensor:
    """`index_put`, in place.

    >>> zeros(3).index_put_((tensor([0, 2]),), tensor([5.0, 7.0]))
    tensor([5., 0., 7.])
    """
    node, others = _putting(input, indices, values, accumulate)
    writes.warn_if_expanded("index_put_", input)
    if values.numel() > 1 or accumulate or others[1].dtype is not dtypes.bool_ or len(others) > 2:
        writes.check_not_read_from(input, others, same_is_safe=False)
    return overwrite(node, input, *others)


class MaskedSelectBackward0(Node):
    def forward(self, xp: Namespace, input: Array, mask: Array) -> Array:
        input, mask = xp.broadcast_arrays(input, mask)
        return input[xp.mask_as_key(mask)]

    def grad_input(self, grad: Tensor, input: Tensor, mask: Tensor) -> Tensor:
        shape = strides.broadcast(input.shape, mask.shape)
        putting, flat_mask = IndexPutBackward0([True], [len(grad)], False), mask.expand(shape).reshape(-1)
        return overwrite_copy(putting, grad.new_zeros(flat_mask.shape), grad, flat_mask).view(shape)


@public
def masked_select(input: Tensor, mask: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A copy of the elements where the mask is true, as one row. The mask is broadcast.

    >>> x = tensor([[1, 5], [7, 2]])
    >>> masked_select(x, x > 3)
    tensor([5, 7])
    """
    if mask.dtype is not dtypes.bool_:
        raise RuntimeError(f"masked_select: expected BoolTensor for mask, not {mask.dtype}. Make it with a comparison.")
    strides.broadcast(mask.shape, input._array.shape)
    return deliver(apply(MaskedSelectBackward0(), input, mask), out)


class TakeBackward0(Node):
    def forward(self, xp: Namespace, input: Array, index: Array) -> Array:
        return input.reshape(-1)[index]

    def grad_input(self, grad: Tensor, input: Tensor, index: Tensor) -> Tensor:
        return index_put(grad.new_zeros(input.numel()), (index,), grad, accumulate=True).view(input.shape)


@public
def take(input: Tensor, index: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A copy of the elements at these positions of the flattened tensor, in the shape of `index`.

    >>> take(tensor([[1, 2], [3, 4]]), tensor([3, 0]))
    tensor([4, 1])
    """
    if index.dtype is not dtypes.int64:
        raise RuntimeError(f"take(): Expected a long tensor for index, but got {index.dtype._old_name}")
    checks.indices_within(index, input._array.size, 0, IndexError, allow_negative=True)
    return deliver(apply(TakeBackward0(), input, index), out)


@public
def nonzero(input: Tensor, *, as_tuple: bool = False, out: Tensor | None = None) -> Any:
    """The indices of the elements that are not 0: a row for each element, or a tensor for each axis. New tensors.

    >>> nonzero(tensor([[0, 5], [7, 0]]))
    tensor([[0, 1],
            [1, 0]])
    """
    if as_tuple and out is not None:
        raise TypeError("nonzero does not support the out kwarg when as_tuple is True")
    source = input.view(1) if as_tuple and not input.ndim else input
    backend, mask = input._backend, (source != 0)._array
    places = carefully(backend, mask.size, backend.xp.argwhere, mask)
    found = as_result(places, dtypes.int64, backend, strides=(1, max(len(places), 1)))
    return found.unbind(1) if as_tuple else deliver(found, out)
