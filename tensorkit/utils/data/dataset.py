"""A data set has a length and an item for each index, or else is a stream of items."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeVar

from ...boundary import public
from ...core.tensor import Tensor
from ...ops.random.sampling import randperm
from ...random import Generator

Item = TypeVar("Item")


class Dataset(Generic[Item]):
    """Subclass this with `__len__` and `__getitem__`.

    >>> class Squares(utils.data.Dataset):
    ...     def __len__(self):
    ...         return 3
    ...
    ...     def __getitem__(self, index):
    ...         return index**2
    >>> list(utils.data.DataLoader(Squares(), batch_size=3))
    [tensor([0, 1, 4])]
    """

    def __getitem__(self, index: Any) -> Item:
        raise NotImplementedError(
            f"Subclasses of Dataset should implement __getitem__, and {type(self).__name__} does not."
        )

    def __add__(self, other: Dataset[Item]) -> ConcatDataset[Item]:
        return ConcatDataset([self, other])


class IterableDataset(Dataset[Item]):
    """Subclass this with `__iter__`, for data that comes as a stream.

    >>> class Countdown(utils.data.IterableDataset):
    ...     def __iter__(self):
    ...         yield from (3, 2, 1)
    >>> list(utils.data.DataLoader(Countdown(), batch_size=2))
    [tensor([3, 2]), tensor([1])]
    """


class TensorDataset(Dataset[tuple[Tensor, ...]]):
    """Item i is row i of each tensor, as views.

    >>> utils.data.TensorDataset(eye(2), tensor([7, 8]))[1]
    (tensor([0., 1.]), tensor(8))
    """

    def __init__(self, *tensors: Tensor) -> None:
        for each in tensors:
            if not isinstance(each, Tensor):
                raise TypeError(f"TensorDataset takes tensors, not {type(each).__name__}. Convert it with tensor(...).")
        if len(lengths := {len(each) for each in tensors}) != 1:
            raise AssertionError(
                f"Size mismatch between tensors: each needs one row for each item, but they have {sorted(lengths)}"
            )
        self.tensors = tensors

    def __len__(self) -> int:
        return len(self.tensors[0])

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        return tuple(each[index] for each in self.tensors)


class ConcatDataset(Dataset[Item]):
    """Several data sets, one after another.

    >>> utils.data.ConcatDataset(["ab", "cde"])[3]
    'd'
    """

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = list(datasets)
        if not self.datasets:
            raise AssertionError("datasets should not be an empty iterable")
        self.cumulative_sizes = list(itertools.accumulate(map(len, self.datasets)))

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]

    def __getitem__(self, index: Any) -> Any:
        if not -len(self) <= index < len(self):
            raise IndexError(f"index {index} is out of range for a data set of {len(self)}")
        index = int(index) % len(self)
        part = bisect.bisect_right(self.cumulative_sizes, index)
        start = self.cumulative_sizes[part - 1] if part else 0
        return self.datasets[part][index - start]


class Subset(Dataset[Item]):
    """Some of the items of another data set.

    >>> utils.data.Subset("abcde", [4, 0])[0]
    'e'
    """

    def __init__(self, dataset: Dataset[Item], indices: Sequence[int]) -> None:
        self.dataset, self.indices = dataset, indices

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: Any) -> Item:
        if isinstance(index, list):
            return self.dataset[[self.indices[each] for each in index]]
        return self.dataset[self.indices[index]]


@public
def random_split(dataset: Any, lengths: Sequence[float], generator: Generator | None = None) -> list[Subset[Any]]:
    """Shuffle a data set and cut it into parts of the given sizes, or of fractions that add up to 1.

    >>> [len(part) for part in utils.data.random_split(range(10), [0.8, 0.2])]
    [8, 2]
    """
    counts: list[Any] = list(lengths)
    if math.isclose(sum(lengths), 1) and sum(lengths) <= 1:
        counts = [math.floor(len(dataset) * fraction) for fraction in lengths]
        for turn in range(len(dataset) - sum(counts)):  # deal out what the rounding left over
            counts[turn % len(counts)] += 1
    if sum(counts) != len(dataset) or min(counts) < 0:
        raise ValueError(
            f"Sum of input lengths does not equal the length of the input dataset! {counts} against {len(dataset)}."
        )
    order = randperm(len(dataset), generator=generator).tolist()
    cuts = itertools.accumulate(counts, initial=0)
    return [Subset(dataset, order[start:end]) for start, end in itertools.pairwise(cuts)]
