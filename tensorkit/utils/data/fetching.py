"""Getting one batch out of a data set."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .collate import default_collate
from .dataset import IterableDataset, TensorDataset, fetch_items


class Fetcher:
    """It lasts for one pass. Called with a list of indices, or with one index if not `is_batched`, it gives a batch."""

    def __init__(self, dataset: Any, collate_fn: Callable[[Any], Any], is_batched: bool, drop_last: bool) -> None:
        self.dataset, self.collate_fn, self.is_batched, self.drop_last = dataset, collate_fn, is_batched, drop_last
        self.stream = iter(dataset) if isinstance(dataset, IterableDataset) else None

    def __call__(self, indices: Any) -> Any:
        if self.stream is not None:
            return self.collate_fn(self._read(self.stream, len(indices)) if self.is_batched else next(self.stream))
        if not self.is_batched:
            return self.collate_fn(self.dataset[indices])
        if self._can_index_at_once(indices):
            return [each.contiguous() for each in self.dataset[list(map(int, indices))]]
        return self.collate_fn(fetch_items(self.dataset, indices))

    def _read(self, stream: Iterator[Any], count: int) -> list[Any]:
        items = list(itertools.islice(stream, count))
        if len(items) < count:
            self.stream = iter(())  # It has ended, even if it would start again when asked.
            if self.drop_last or not items:
                raise StopIteration
        return items

    def _can_index_at_once(self, indices: Any) -> bool:
        """Whether indexing with a list gives just what stacking the rows would. That is much quicker.

        Stacking has a grad_fn of its own, and keeps 4-d items channels-last.
        """
        return (
            type(self.dataset) is TensorDataset
            and self.collate_fn is default_collate
            and not any(each.requires_grad or each.ndim > 4 for each in self.dataset.tensors)
            and isinstance(indices, list)
            and all(isinstance(each, int | np.integer) or getattr(each, "ndim", 1) == 0 for each in indices)
        )
