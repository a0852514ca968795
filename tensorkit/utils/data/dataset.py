"""A data set has a length and an item for each index, or else is a stream of items."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from ...boundary import public
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...ops.random.sampling import randperm
from ...random import Generator, default_generator

Item = TypeVar("Item")


def fetch_items(dataset: Any, indices: Any) -> Any:
    """The items of one batch."""
    if fetch_all := getattr(dataset, "__getitems__", None):
        return fetch_all(indices)
    return [dataset[index] for index in indices]


class Dataset(Generic[Item]):
    """Subclass this with `__len__` and `__getitem__`. A loader prefers `__getitems__(indices)`, if you add that too.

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


class IterableDataset(Dataset[Item], Iterable[Item]):
    """Subclass this with `__iter__`, for data that comes as a stream.

    >>> class Countdown(utils.data.IterableDataset):
    ...     def __iter__(self):
    ...         yield from (3, 2, 1)
    >>> list(utils.data.DataLoader(Countdown(), batch_size=2))
    [tensor([3, 2]), tensor([1])]
    """

    def __add__(self, other: Any) -> Any:
        return ChainDataset([self, other])


class TensorDataset(Dataset[tuple[Tensor, ...]]):
    """Item i is row i of each tensor, as views.

    >>> utils.data.TensorDataset(eye(2), tensor([7, 8]))[1]
    (tensor([0., 1.]), tensor(8))
    """

    def __init__(self, *tensors: Tensor) -> None:
        for each in tensors:
            if not isinstance(each, Tensor):
                raise TypeError(f"TensorDataset takes tensors, not {type(each).__name__}. Convert it with tensor(...).")
        if len(lengths := {len(each) for each in tensors}) > 1:
            raise AssertionError(
                f"Size mismatch between tensors: each needs one row for each item, but they have {sorted(lengths)}"
            )
        self.tensors = tensors

    def __len__(self) -> int:
        return len(self.tensors[0])

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        return tuple(each[index] for each in self.tensors)


class StackDataset(Dataset[Any]):
    """Data sets side by side. Item i is a tuple of item i of each, or a dict if they are given by name.

    >>> utils.data.StackDataset(letter="abc", number=[1, 2, 3])[0]
    {'letter': 'a', 'number': 1}
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if bool(args) == bool(kwargs):
            raise ValueError("StackDataset takes one or more data sets, either all by position or all by name")
        self.datasets = args or kwargs
        if len(lengths := {len(each) for each in self._parts()}) > 1:
            raise ValueError(f"Size mismatch between datasets: their lengths are {sorted(lengths)}")

    def _parts(self) -> list[Any]:
        return list(self.datasets.values() if isinstance(self.datasets, dict) else self.datasets)

    def _joined(self, items: Iterable[Any]) -> Any:
        return dict(zip(self.datasets, items, strict=True)) if isinstance(self.datasets, dict) else tuple(items)

    def __len__(self) -> int:
        return len(self._parts()[0])

    def __getitem__(self, index: Any) -> Any:
        return self._joined(each[index] for each in self._parts())

    def __getitems__(self, indices: list[int]) -> list[Any]:
        columns = [fetch_items(each, indices) for each in self._parts()]
        if any(len(each) != len(indices) for each in columns):
            raise ValueError(f"Nested dataset's output size mismatch: __getitems__ should give {len(indices)} items")
        return [self._joined(row) for row in zip(*columns, strict=True)]


class ConcatDataset(Dataset[Item]):
    """Several data sets, one after another.

    >>> utils.data.ConcatDataset(["ab", "cde"])[3]
    'd'
    """

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = list(datasets)
        if not self.datasets:
            raise AssertionError("datasets should not be an empty iterable")
        if any(isinstance(each, IterableDataset) for each in self.datasets):
            raise AssertionError("ConcatDataset does not support IterableDataset. Use ChainDataset.")
        self.cumulative_sizes = self.cumsum(self.datasets)

    @staticmethod
    def cumsum(sequence: Iterable[Any]) -> list[int]:
        """The running total of the lengths."""
        return list(itertools.accumulate(map(len, sequence)))

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]

    def __getitem__(self, index: Any) -> Any:
        if not -len(self) <= index < len(self):
            error = ValueError if index < 0 else IndexError
            raise error(f"index {index} is out of range for a data set of {len(self)}")
        index = int(index) % len(self)
        part = bisect.bisect_right(self.cumulative_sizes, index)
        start = self.cumulative_sizes[part - 1] if part else 0
        return self.datasets[part][index - start]


class ChainDataset(IterableDataset[Any]):
    """Several streams, one after another.

    >>> class Countdown(utils.data.IterableDataset):
    ...     def __iter__(self):
    ...         yield from (2, 1)
    >>> [each for each in utils.data.ChainDataset([Countdown(), Countdown()])]
    [2, 1, 2, 1]
    """

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = datasets

    def _streams(self) -> Iterator[Any]:
        for each in self.datasets:
            if not isinstance(each, IterableDataset):
                raise AssertionError("ChainDataset only supports IterableDataset. Use ConcatDataset.")
            yield each

    def __len__(self) -> int:
        return sum(map(len, self._streams()))

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(self._streams())


class Subset(Dataset[Item]):
    """Some of the items of another data set.

    >>> utils.data.Subset("abcde", [4, 0])[0]
    'e'
    """

    def __init__(self, dataset: Dataset[Item], indices: Sequence[int]) -> None:
        self.dataset, self.indices = dataset, indices
        if self._overrides_only_getitem():
            warn(f"{type(self).__name__} overrides __getitem__ but not __getitems__. PyTorch refuses that.")

    def _overrides_only_getitem(self) -> bool:
        return type(self).__getitem__ is not Subset.__getitem__ and type(self).__getitems__ is Subset.__getitems__

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: Any) -> Item:
        if isinstance(index, list):
            return self.dataset[[self.indices[each] for each in index]]
        return self.dataset[self.indices[index]]

    def __getitems__(self, indices: list[int]) -> Any:
        if self._overrides_only_getitem():
            return [self[index] for index in indices]
        return fetch_items(self.dataset, [self.indices[index] for index in indices])


@public
def random_split(
    dataset: Any, lengths: Sequence[float], generator: Generator | None = default_generator
) -> list[Subset[Any]]:
    """Shuffle a data set and cut it into parts of the given sizes, or of fractions that add up to 1.

    >>> [len(part) for part in utils.data.random_split(range(10), [0.8, 0.2])]
    [8, 2]
    """
    counts: list[Any] = list(lengths)
    if math.isclose(sum(lengths), 1) and sum(lengths) <= 1:
        if not all(0 <= fraction <= 1 for fraction in lengths):
            raise ValueError(f"Each fraction must be between 0 and 1, unlike those in {list(lengths)}")
        counts = [math.floor(len(dataset) * fraction) for fraction in lengths]
        for turn in range(len(dataset) - sum(counts)):  # deal out what the rounding left over
            counts[turn % len(counts)] += 1
        for position in (position for position, count in enumerate(counts) if not count):
            warn(f"Length of split at index {position} is 0, so that data set is empty.")
    if sum(counts) != len(dataset) or min(counts) < 0:
        raise ValueError(
            f"Sum of input lengths does not equal the length of the input dataset! {counts} against {len(dataset)}."
        )
    order = randperm(len(dataset), generator=generator, device=generator.device if generator else None).tolist()
    cuts = itertools.accumulate(counts, initial=0)
    return [Subset(dataset, order[start:end]) for start, end in itertools.pairwise(cuts)]
