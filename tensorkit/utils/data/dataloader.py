"""Serving a data set in batches."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic

from ...random import Generator
from .collate import default_collate, default_convert
from .dataset import Dataset, Item, IterableDataset
from .iterators import _BaseDataLoaderIter, _MultiProcessingDataLoaderIter, _SingleProcessDataLoaderIter
from .sampler import BatchSampler, RandomSampler, Sampler, SequentialSampler, check_positive
from .worker import get_worker_info

# Programs import all of these from here, as PyTorch lets them.
__all__ = ["DataLoader", "Dataset", "Sampler", "default_collate", "default_convert", "get_worker_info"]

# The samplers and workers are made from these, so a later change would have no effect.
_READ_ONLY = ("dataset", "batch_size", "drop_last", "sampler", "batch_sampler", "persistent_workers")


class DataLoader(Generic[Item]):
    """Loop over it to get batches, which are copies. With `shuffle`, each loop has a new order.

    `num_workers` can change the batches: each worker has its own random streams and its own copy of the data set, and
    reads all of an `IterableDataset`. Here the workers take turns in one process, so they make nothing faster.

    >>> list(utils.data.DataLoader(arange(5), batch_size=2))
    [tensor([0, 1]), tensor([2, 3]), tensor([4])]
    """

    __initialized = False
    _iterator: _MultiProcessingDataLoaderIter | None = None  # It holds the persistent workers.
    _reported_length: int | None = None  # What a stream said when it was asked.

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
        timeout: float = 0,
        worker_init_fn: Callable[[int], Any] | None = None,
        multiprocessing_context: Any = None,
        generator: Generator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
    ) -> None:
        if batch_size is not None:
            check_positive("batch_size", batch_size)
        elif drop_last:
            raise ValueError("batch_size=None option disables auto-batching and is mutually exclusive with drop_last")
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
        self.drop_last, self.pin_memory, self.pin_memory_device = drop_last, pin_memory, pin_memory_device
        default = default_convert if batch_sampler is None else default_collate
        self.collate_fn = default if collate_fn is None else collate_fn

        self.num_workers, self.worker_init_fn, self.persistent_workers = num_workers, worker_init_fn, persistent_workers
        self.prefetch_factor = 2 if num_workers and prefetch_factor is None else prefetch_factor
        self.timeout, self.multiprocessing_context, self.in_order = timeout, multiprocessing_context, in_order
        self._check_worker_options()
        self.__initialized = True

    def _check_worker_options(self) -> None:
        for name in ("num_workers", "timeout", "prefetch_factor"):
            if (getattr(self, name) or 0) < 0:
                raise ValueError(f"{name} option should be non-negative")
        for name in ("prefetch_factor", "persistent_workers", "multiprocessing_context"):
            if not self.num_workers and getattr(self, name):
                raise ValueError(f"{name} option needs num_workers > 0")
        context = self.multiprocessing_context
        if isinstance(context, str):
            if context not in ("fork", "spawn", "forkserver"):
                raise ValueError(f"multiprocessing_context must be 'fork', 'spawn' or 'forkserver', not {context!r}")
        elif context is not None and not hasattr(context, "Process"):
            raise TypeError(f"multiprocessing_context must be a context or its name, not {type(context).__name__}")

    def __setattr__(self, name: str, value: Any) -> None:
        if self.__initialized and name in _READ_ONLY:
            raise ValueError(f"{name} attribute should not be set after DataLoader is initialized. Make a new one.")
        super().__setattr__(name, value)

    def __len__(self) -> int:
        if isinstance(self.dataset, IterableDataset):
            self._reported_length = len(self.sampler)
        return len(self.sampler if self.batch_sampler is None else self.batch_sampler)

    def __iter__(self) -> _BaseDataLoaderIter:
        if not self.num_workers:
            return _SingleProcessDataLoaderIter(self)
        if not self.persistent_workers:
            return _MultiProcessingDataLoaderIter(self)
        if self._iterator is None:
            self._iterator = _MultiProcessingDataLoaderIter(self)
        else:
            self._iterator._reset(self)
        return self._iterator

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle starts workers of its own."""
        return {name: value for name, value in vars(self).items() if name != "_iterator"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(DataLoader(())) | state)  # A pickle from 0.1.0 lacks the newer options.
