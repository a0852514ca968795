"""Which elements a key selects. A key has an index tensor or a mask for each axis that it indexes, and None for `:`."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ... import memory_order
from ...core import dtypes, strides
from ...core.basic_ops import moved
from ...core.metadata import Metadata, describe
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...devices import CPU, META, meta
from ...devices.cpu import IN_A_BROWSER
from ...hints import Array, Namespace, Shape
from .. import checks

Key: TypeAlias = Sequence[Tensor | None]


def read_key(input: Metadata, key: Key, count_masks: bool = True) -> tuple[Selection, list[Tensor]]:
    """Check a key. Returns what it selects, and its tensors on the input's device."""
    described: list[Metadata | None] = []
    indices, counts = [], []
    for index in key:
        if index is None:
            described.append(None)
            continue
        described.append(metadata := index._metadata)
        indices.append(index)
        if input.backend is CPU and metadata.backend is not CPU:
            raise RuntimeError(
                "indices should be either on cpu or on the same device as the indexed tensor (cpu)\n"
                f"The index is on {metadata.backend.device}. Use index.cpu(), or move the tensor there too."
            )
        if metadata.dtype is dtypes.bool_:
            counts.append(count_true(index) if count_masks else 1)
    selection = selection_for(input, tuple(described), tuple(counts))
    # On the CPU, NumPy notices by itself, before it writes anything. But in a browser it cuts an index to 32 bits.
    if input.backend is not CPU or not input.numel or IN_A_BROWSER:
        selection.check_bounds(indices)
    if input.backend is not CPU:  # Indices from the CPU cross only now, so counting and checking needed no transfer.
        indices = [moved(each, input.backend, "index") for each in indices]
    return selection, indices


def count_true(mask: Tensor) -> int:
    if (backend := mask._metadata.backend) is META:
        raise meta.shape_depends_on_values()
    if backend is CPU:
        return int(np.count_nonzero(mask._array))
    return int(backend.xp.read(mask._array.sum(dtype=np.int64), "size"))


class Selection:
    """The part of indexing that needs no values, but for `counts`: how many places each mask selects."""

    def __init__(self, input: Metadata, key: tuple[Metadata | None, ...], counts: Shape) -> None:
        self.input, self.key, self.counts = input, key, counts
        self.indices: list[tuple[int, Metadata]] = []  # Each with the first axis that it indexes.
        self.whole_dims: list[int] = []
        dim, places = 0, set()
        for index in key:
            if index is None:
                self.whole_dims.append(dim)
            else:
                self.indices.append((dim, index))
                places.add(len(self.whole_dims))
            dim += index.ndim if index is not None and _is_mask(index) else 1
        if dim > input.ndim:
            raise IndexError(f"too many indices for tensor of dimension {input.ndim}")
        self.whole_dims += range(dim, input.ndim)

        # The indices are broadcast together. Their axes stay in place if they are neighbors, and otherwise go first.
        self.index_shape = self._broadcast_indices()
        self.place = places.pop() if len(places) == 1 else 0
        shape = self._merged([input.shape[dim] for dim in self.whole_dims], self.index_shape)
        self.result = input.new(shape, strides=self._strides(shape))
        self.is_one_mask = len(self.indices) == len(counts) == 1

    def _broadcast_indices(self) -> Shape:
        index_shapes, counts = [], iter(self.counts)
        for dim, index in self.indices:
            if _is_mask(index):
                _check_mask(index.shape, self.input.shape, dim)
            index_shapes.append((next(counts),) if _is_mask(index) else index.shape)
        try:
            return strides.broadcast(*index_shapes)
        except RuntimeError:
            raise IndexError(
                f"shape mismatch: indexing tensors could not be broadcast together with shapes "
                f"{', '.join(str(list(each)) for each in index_shapes)}\n"
                "Index tensors are read in pairs: x[[0, 1], [2, 3]] is x[0, 2] and x[1, 3]. For a block, index twice."
            ) from None

    def _merged(self, whole: Sequence[int], indexed: Sequence[int]) -> Shape:
        return (*whole[: self.place], *indexed, *whole[self.place :])

    def _strides(self, shape: Shape) -> Shape | None:
        """As for an element-wise operation between the input and the indices."""
        if self.input.is_contiguous and all(index.is_contiguous for _, index in self.indices):
            return None
        whole_strides = [self.input.strides[dim] for dim in self.whole_dims]
        source = Geometry(shape, self._merged(whole_strides, [0] * len(self.index_shape)))
        operands, padded = [source], self._merged([1] * len(self.whole_dims), self.index_shape)
        for _, index in self.indices:
            geometry = Geometry(self.index_shape[-1:], (1,)) if _is_mask(index) else index.geometry
            operands.append(strides.view(strides.expand(geometry, self.index_shape), padded) or source)
        return memory_order.for_elementwise(
            shape, [describe(dtypes.int64, each.shape, CPU, each.strides) for each in operands]
        )

    def check_bounds(self, indices: Sequence[Tensor]) -> None:
        for (dim, described), index in zip(self.indices, indices, strict=True):
            if not _is_mask(described) and 0 not in self.index_shape:
                checks.indices_within(index, self.input.shape[dim], dim, IndexError, allow_negative=True)

    def subscript(self, xp: Namespace, indices: tuple[Array, ...]) -> tuple[Any, ...]:
        """What goes between the brackets of the device's array."""
        if not self.counts and len(indices) == len(self.key):
            return indices
        items: list[Any] = []
        remaining, counts = iter(indices), iter(self.counts)
        for index in self.key:
            if index is None:
                items.append(slice(None))
            elif _is_mask(index):
                items += xp.mask_as_key(next(remaining), next(counts))
            else:
                items.append(next(remaining))
        return tuple(items)


selection_for = functools.lru_cache(maxsize=1024)(Selection)


def _is_mask(index: Metadata) -> bool:
    return index.dtype is dtypes.bool_


def _check_mask(mask: Shape, shape: Shape, dim: int) -> None:
    for axis, (ours, theirs) in enumerate(zip(mask, shape[dim:], strict=False)):
        if ours != theirs:
            raise IndexError(
                f"The shape of the mask {list(mask)} at index {axis} does not match the shape of the indexed "
                f"tensor {list(shape)} at index {dim + axis}\n"
                "A mask is not broadcast: it needs one bool for each position."
            )


def add_at(xp: Namespace, array: Array, subscript: tuple[Any, ...], values: Array) -> None:
    """`array[subscript] += values`, where a place that is named several times gets each of its values.

    NumPy does this ten times as fast along one axis. If there are many values, that pays for numbering the places.
    """
    if xp is CPU.xp and values.size > max(256, array.size // 8) and array.flags.c_contiguous:
        places = np.arange(array.size).reshape(array.shape)[subscript]
        np.add.at(array.reshape(-1), places.reshape(-1), np.broadcast_to(values, places.shape).reshape(-1))
    else:
        xp.add.at(array, subscript, values)
