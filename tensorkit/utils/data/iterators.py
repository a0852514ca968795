"""One pass over a loader: `iter(loader)`. The sampler says which indices are next, and a fetcher makes the batch."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from ... import cuda
from ...errors.lines import warn
from .collate import pinned
from .dataset import IterableDataset
from .fetching import Fetcher
from .sampler import draw_seed
from .worker import Worker


class _BaseDataLoaderIter:
    def __init__(self, loader: Any) -> None:
        self._dataset, self._is_batched = loader.dataset, loader.batch_sampler is not None
        self._sampler = loader.batch_sampler if self._is_batched else loader.sampler
        self._is_stream = isinstance(loader.dataset, IterableDataset)
        self._batch_size, self._drop_last = loader.batch_size, loader.drop_last
        self._pins = loader.pin_memory and cuda.is_available()
        if loader.pin_memory and loader.pin_memory_device:
            warn("pin_memory_device is deprecated, and has no effect.")
        if loader.pin_memory and not self._pins:
            warn("'pin_memory' argument is set as true but no accelerator is found, so memory won't be pinned.")
        self._start_sampling(loader)
        self._base_seed = draw_seed(loader.generator)  # PyTorch draws one for its workers, even if there are none.

    def _start_sampling(self, loader: Any) -> None:
        self._served, self._reported_length = 0, loader._reported_length
        self._indices: Iterator[Any]
        if self._is_stream:  # It has no indices, so all that matters is how many items make a batch.
            self._indices = itertools.repeat([None] * (self._batch_size or 1))
        else:
            self._indices = iter(self._sampler)

    def __len__(self) -> int:
        return len(self._sampler)

    def __iter__(self) -> _BaseDataLoaderIter:
        return self

    def __next__(self) -> Any:
        batch = self._next_batch()
        self._served += 1
        if self._reported_length is not None and self._served > self._reported_length:
            warn(
                f"Length of IterableDataset {type(self._dataset).__name__} was reported to be {self._reported_length}, "
                "but it has given more. Each worker reads all of a stream, unless get_worker_info() splits it."
            )
        return pinned(batch) if self._pins else batch

    def _next_batch(self) -> Any:
        raise NotImplementedError


class _SingleProcessDataLoaderIter(_BaseDataLoaderIter):
    def __init__(self, loader: Any) -> None:
        super().__init__(loader)
        if loader.timeout:
            raise AssertionError("A timeout needs num_workers > 0. With no workers, it must be 0.")
        self._fetcher = Fetcher(loader.dataset, loader.collate_fn, self._is_batched, self._drop_last)

    def _next_batch(self) -> Any:
        return self._fetcher(next(self._indices))


class _MultiProcessingDataLoaderIter(_BaseDataLoaderIter):
    """Deals the batches out to the workers in turn, `prefetch_factor` ahead for each. One is made when it is wanted."""

    def __init__(self, loader: Any) -> None:
        super().__init__(loader)
        count, self._timeout = loader.num_workers, loader.timeout
        self._ahead = count * (2 if loader.prefetch_factor is None else loader.prefetch_factor)
        if not self._ahead:
            raise AssertionError("prefetch_factor must be greater than 0")
        self._workers = [
            Worker(id, count, self._base_seed, loader.dataset, loader.collate_fn, loader.worker_init_fn)
            for id in range(count)
        ]
        self._tasks: deque[tuple[Worker, Any]] = deque()
        self._reset(loader)

    def _reset(self, loader: Any) -> None:
        """Start a pass. Persistent workers do so again and again."""
        while self._tasks:  # A process would have made these batches by now, and used up random numbers on them.
            worker, indices = self._tasks.popleft()
            with contextlib.suppress(Exception):
                worker.fetch(indices)
        self._start_sampling(loader)
        for worker in self._workers:
            worker.start_pass(self._is_batched, self._drop_last)
        self._turns = deque(self._workers)
        for _ in range(self._ahead):
            self._deal()

    def _deal(self) -> None:
        if self._turns:
            for indices in itertools.islice(self._indices, 1):
                self._tasks.append((self._turns[0], indices))
                self._turns.rotate(-1)

    def _next_batch(self) -> Any:
        while self._tasks:
            worker, indices = self._tasks.popleft()
            self._deal()
            if worker not in self._turns:
                continue
            started = time.monotonic()
            try:
                batch = worker.fetch(indices)
            except StopIteration:  # Its stream has ended. The others carry on.
                self._turns.remove(worker)
                continue
            if self._timeout and time.monotonic() - started > self._timeout:
                raise RuntimeError(f"DataLoader timed out after {self._timeout} seconds")
            return batch
        raise StopIteration
