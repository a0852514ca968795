"""Serving a data set in batches."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Generic

from ... import cuda
from ...errors.lines import warn
from ...random import Generator
from .collate import converted, default_collate, pinned
from .dataset import Item, IterableDataset, TensorDataset
from .sampler import BatchSampler, RandomSampler, SequentialSampler, check_positive, draw_seed

# The samplers are made from these at the start, so a later change would have no effect.
_READ_ONLY = ("dataset", "batch_size", "drop_last", "sampler", "batch_sampler")


class DataLoader(Generic[Item]):
    """Loop over it to get batches, which are copies. With `shuffle`, each loop has a new order.

    Items are always loaded in this process. `num_workers` changes only the speed in PyTorch, not the batches.

    >>> list(utils.data.DataLoader(arange(5), batch_size=2))
    [tensor([0, 1]), tensor([2, 3]), tensor([4])]
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        batch_sampler: Any = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        *,
        generator: Generator | None = None,
    ) -> None:
        if batch_size is not None:
            check_positive("batch_size", batch_size)
        elif drop_last:
            raise ValueError("batch_size=None option disables auto-batching and is mutually exclusive with drop_last")
        if num_workers < 0:
            raise ValueError("num_workers option should be non-negative")
        if sampler is not None and shuffle:
            raise ValueError("sampler option is mutually exclusive with shuffle")
        if batch_sampler is not None and (batch_size != 1 or shuffle or sampler is not None or drop_last):
            raise ValueError(
                "batch_sampler option is mutually exclusive with batch_size, shuffle, sampler, and drop_last"
            )
        if isinstance(dataset, IterableDataset) and (shuffle or sampler is not None or batch_sampler is not None):
            raise ValueError("DataLoader with IterableDataset: a stream has no indices to shuffle or sample")
        if sampler is None:
            sampler = RandomSampler(dataset, generator=generator) if shuffle else SequentialSampler(dataset)
        self.batch_size = batch_size if batch_sampler is None else None
        if self.batch_size is not None:
            batch_sampler = BatchSampler(sampler, self.batch_size, drop_last)
        self.dataset, self.sampler, self.batch_sampler, self.generator = dataset, sampler, batch_sampler, generator
        self.drop_last, self.num_workers, self.pin_memory = drop_last, num_workers, pin_memory
        self.collate_fn = collate_fn or (converted if batch_size is None else default_collate)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _READ_ONLY and name in vars(self):
            raise ValueError(f"{name} attribute should not be set after DataLoader is initialized. Make a new one.")
        super().__setattr__(name, value)

    def __len__(self) -> int:
        return len(self.sampler if self.batch_sampler is None else self.batch_sampler)

    def __iter__(self) -> Iterator[Any]:
        draw_seed(self.generator)  # PyTorch draws one for its workers, even if there are none
        if self.pin_memory and cuda.is_available():
            return map(pinned, self._batches())
        if self.pin_memory:
            warn("'pin_memory' argument is set as true but no accelerator is found, so memory won't be pinned.")
        return self._batches()

    def _batches(self) -> Iterator[Any]:
        if isinstance(self.dataset, IterableDataset):  # it has no indices, so its items are grouped as they come
            stream: Any = self.dataset
            if self.batch_size is not None:
                stream = BatchSampler(stream, self.batch_size, self.drop_last)
            return map(self.collate_fn, stream)
        if self.batch_sampler is None:  # the items, one by one
            return (self.collate_fn(self.dataset[index]) for index in self.sampler)
        return map(self._fetch, self.batch_sampler)

    def _fetch(self, indices: list[int]) -> Any:
        if type(self.dataset) is TensorDataset and self.collate_fn is default_collate:  # the same batch, in one step
            return [each.contiguous() for each in self.dataset[list(map(int, indices))]]
        return self.collate_fn([self.dataset[index] for index in indices])
