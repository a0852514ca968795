"""A loader's workers. In PyTorch each is a process. Here they take turns in this one, and give the same batches."""

from __future__ import annotations

import contextlib
import contextvars
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...autograd.grad_mode import is_grad_enabled, set_grad_enabled
from ...errors.lines import warn
from ...random import default_generator, gpu_generator, manual_seed
from .collate import default_collate
from .fetching import Fetcher
from .forking import Fork


@dataclass(frozen=True)
class WorkerInfo:
    id: int
    num_workers: int
    seed: int
    dataset: Any  # This worker's copy.


_working: contextvars.ContextVar[WorkerInfo | None] = contextvars.ContextVar("worker", default=None)


def get_worker_info() -> WorkerInfo | None:
    """Inside a loader's worker: its `id`, `num_workers`, `seed` and `dataset`. Anywhere else, None.

    >>> utils.data.get_worker_info() is None
    True
    """
    return _working.get()


class RandomStreams:
    """A spare set of the global streams: ours, Python's and NumPy's."""

    def __init__(self) -> None:
        self.generators = [(each, each.clone_state()) for each in (default_generator, gpu_generator)]
        self.python, self.numpy = random.getstate(), np.random.get_state(legacy=False)

    def swap(self) -> None:
        """Put these in use, and keep those that were."""
        for in_use, spare in self.generators:
            in_use.__dict__, spare.__dict__ = spare.__dict__, in_use.__dict__
        python, numpy = random.getstate(), np.random.get_state(legacy=False)
        random.setstate(self.python)
        np.random.set_state(self.numpy)
        self.python, self.numpy = python, numpy


class Worker:
    """It has its own random streams and its own copy of the data set, as they were when it started."""

    def __init__(
        self,
        id: int,
        num_workers: int,
        base_seed: int,
        dataset: Any,
        collate_fn: Callable[[Any], Any],
        init_fn: Callable[[int], Any] | None,
    ) -> None:
        fork = Fork()
        self.info = WorkerInfo(id, num_workers, base_seed + id, fork(dataset))
        self.collate_fn, init_fn = fork(collate_fn), fork(init_fn)
        self.shared_tensors = fork.shared_tensors
        self.streams, self.grad_enabled = RandomStreams(), is_grad_enabled()
        with self.at_work():
            manual_seed(self.info.seed)
            random.seed(self.info.seed)
            high, low = divmod(base_seed, 2**32)
            np.random.seed(np.random.SeedSequence([id, low, high, 0]).generate_state(4))
            if init_fn is not None:
                init_fn(id)

    @contextlib.contextmanager
    def at_work(self) -> Iterator[None]:
        token = _working.set(self.info)
        self.streams.swap()
        try:
            with set_grad_enabled(self.grad_enabled):
                yield
        except Exception as error:
            error.add_note(f"Caught {type(error).__name__} in DataLoader worker process {self.info.id}.")
            raise
        finally:
            self.streams.swap()
            _working.reset(token)

    def start_pass(self, is_batched: bool, drop_last: bool) -> None:
        with self.at_work():
            self.fetcher = Fetcher(self.info.dataset, self.collate_fn, is_batched, drop_last)

    def fetch(self, indices: Any) -> Any:
        versions = [each._version for each in self.shared_tensors]
        with self.at_work():
            batch = self.fetcher(indices)
        if versions != [each._version for each in self.shared_tensors]:
            warn(
                "A DataLoader's worker wrote in place into a large tensor of the data set. Here that changes the "
                "original, while in PyTorch it changes only the worker's copy. Clone an item before you change it.",
                once=True,
            )
        # A batch that has come from another process is never a view of the data set. A stacked one is new already.
        return batch if self.collate_fn is default_collate else Fork(room=math.inf)(batch)
