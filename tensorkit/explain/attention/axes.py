"""Which of the axes before the queries and keys are for the batch, and which for the heads."""

import numpy as np

from ..inspect.footprints import Index
from ..wording import counted


class NoSuchItemError(IndexError):
    """`batch_index` is beyond the batch."""


def item_of(batch: int, batch_index: int) -> int:
    if not -batch <= batch_index < batch:
        raise NoSuchItemError(f"batch_index={batch_index} is out of range: the batch has {counted(batch, 'item')}.")
    return batch_index % batch


def item_sentence(batch: int, batch_index: int) -> str:
    if batch == 1:
        return ""
    return f" This is item {batch_index % batch} of a batch of {batch}; batch_index= chooses another."


def batch_size(input_shape: Index, has_features: bool, length: int) -> int | None:
    """A guess from the shape of a model's input: its first axis that is neither the sequence nor the features."""
    sizes = list(input_shape[:-1] if has_features else input_shape)
    if length not in sizes:
        return sizes[0] if sizes else None
    if len(sizes) > 2:
        return sizes[0]
    sizes.remove(length)
    return sizes[0] if sizes else 1


def heads_of_item(shape: Index, batch: int | None, batch_index: int) -> tuple[list[Index], str]:
    """For weights with these leading axes: the index of each head of one item, and a sentence that says so."""
    indices = list(np.ndindex(shape))
    if batch in shape or (shape and batch is None) or (len(shape) > 1 and batch != 1):
        axis = shape.index(batch) if batch in shape else 0
        item = item_of(shape[axis], batch_index)
        heads = [index for index in indices if index[axis] == item]
        return heads, _taken_as(shape[axis], len(heads), item)
    if batch and shape and shape[0] % batch == 0:  # One axis may hold both, as it must for bmm.
        item, count = item_of(batch, batch_index), len(indices) // batch
        order = " The heads of an item were taken to be next to each other." * (batch > 1)
        return indices[item * count : (item + 1) * count], _taken_as(batch, count, item) + order
    return indices, _taken_as(1, len(indices), item_of(1, batch_index))


def _taken_as(batch: int, heads: int, item: int) -> str:
    if batch == 1:
        return f"The weights were taken as {heads} heads for one sequence." if heads > 1 else ""
    each = f", with {heads} heads each" if heads > 1 else ""
    return f"The weights were taken as a batch of {batch}{each}. This is item {item}; batch_index= chooses another."
