"""A sampler gives the order in which a data set's indices are visited."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence, Sized
from typing import Any, Generic, TypeVar

from ...core import dtypes
from ...ops.creation.factories import empty
from ...ops.creation.from_data import as_tensor
from ...ops.random.sampling import randint, randperm
from ...random import Generator

Index = TypeVar("Index")


def draw_seed(generator: Generator | None = None) -> int:
    return int(empty((), dtype=dtypes.int64).random_(generator=generator))


def check_positive(name: str, count: object) -> None:
    if type(count) is not int or count <= 0:
        raise ValueError(f"{name} should be a positive integer value, but got {name}={count}")


def check_flag(name: str, flag: object, error: type[Exception] = ValueError) -> None:
    if flag not in (True, False, None):
        raise error(f"{name} should be a boolean value, but got {name}={flag}")


class Sampler(Generic[Index]):
    """Subclass this with `__iter__` and `__len__`.

    >>> issubclass(utils.data.RandomSampler, utils.data.Sampler)
    True
    """

    def __iter__(self) -> Iterator[Index]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__()")


class SequentialSampler(Sampler[int]):
    """Each index in order.

    >>> list(utils.data.SequentialSampler("abc"))
    [0, 1, 2]
    """

    def __init__(self, data_source: Sized) -> None:
        self.data_source = data_source

    def __len__(self) -> int:
        return len(self.data_source)

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self.data_source)))


class RandomSampler(Sampler[int]):
    """Each index once, in a new order every time. With `replacement`, each draw is independent of the others.

    >>> list(utils.data.RandomSampler("abcde", generator=manual_seed(0)))
    [4, 0, 1, 3, 2]
    """

    def __init__(
        self,
        data_source: Sized,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: Generator | None = None,
    ) -> None:
        check_flag("replacement", replacement, TypeError)
        self.data_source, self.generator = data_source, generator
        self.replacement, self._num_samples = replacement, num_samples
        if num_samples is None and not self.num_samples:
            raise ValueError(
                "num_samples should be a positive integer value, but got num_samples=0\nThe data set is empty."
            )
        check_positive("num_samples", self.num_samples)

    @property
    def num_samples(self) -> int:
        """How many indices one pass gives."""
        return len(self.data_source) if self._num_samples is None else self._num_samples

    def __len__(self) -> int:
        return self.num_samples

    def __iter__(self) -> Iterator[int]:
        generator = self.generator or Generator().manual_seed(draw_seed())
        size = len(self.data_source)
        if self.replacement:
            for done in range(0, self.num_samples, 32):  # 32 at a time, like PyTorch: others may use this generator
                yield from randint(size, (min(32, self.num_samples - done),), generator=generator).tolist()
            return
        rounds, rest = divmod(self.num_samples, size)
        for _ in range(rounds):
            yield from randperm(size, generator=generator).tolist()
        if self.generator or rest:  # PyTorch draws this one even for no items, which moves the stream on
            yield from randperm(size, generator=generator)[:rest].tolist()


class SubsetRandomSampler(Sampler[int]):
    """The given indices, in a new order every time.

    >>> list(utils.data.SubsetRandomSampler([10, 20, 30], manual_seed(0)))
    [30, 10, 20]
    """

    def __init__(self, indices: Sequence[int], generator: Generator | None = None) -> None:
        self.indices, self.generator = indices, generator

    def __len__(self) -> int:
        return len(self.indices)

    def __iter__(self) -> Iterator[int]:
        yield from (self.indices[each] for each in randperm(len(self.indices), generator=self.generator).tolist())


class WeightedRandomSampler(Sampler[int]):
    """Indices drawn in proportion to their weights.

    >>> list(utils.data.WeightedRandomSampler([0.1, 0.0, 0.9], 4, generator=manual_seed(0)))
    [2, 2, 2, 2]
    """

    def __init__(
        self, weights: Sequence[float], num_samples: int, replacement: bool = True, generator: Generator | None = None
    ) -> None:
        check_positive("num_samples", num_samples)
        check_flag("replacement", replacement)
        self.weights, self.num_samples = as_tensor(weights, dtypes.float64), num_samples
        if self.weights.ndim != 1:
            raise ValueError(f"weights should be a 1d sequence, one for each item, not {list(self.weights.shape)}")
        self.replacement, self.generator = replacement, generator

    def __len__(self) -> int:
        return self.num_samples

    def __iter__(self) -> Iterator[int]:
        yield from self.weights.multinomial(self.num_samples, self.replacement, generator=self.generator).tolist()


class BatchSampler(Sampler[list[Any]]):
    """What another sampler gives, in lists of `batch_size`.

    >>> list(utils.data.BatchSampler(range(5), 2, drop_last=False))
    [[0, 1], [2, 3], [4]]
    """

    def __init__(self, sampler: Any, batch_size: int, drop_last: bool) -> None:
        check_positive("batch_size", batch_size)
        check_flag("drop_last", drop_last)
        self.sampler, self.batch_size, self.drop_last = sampler, batch_size, drop_last

    def __len__(self) -> int:
        full, left_over = divmod(len(self.sampler), self.batch_size)
        return full + 1 if left_over and not self.drop_last else full

    def __iter__(self) -> Iterator[list[Any]]:
        remaining = iter(self.sampler)
        while batch := list(itertools.islice(remaining, self.batch_size)):
            if len(batch) == self.batch_size or not self.drop_last:
                yield batch
