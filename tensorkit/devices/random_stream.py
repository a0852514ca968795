"""A generator's 32-bit words, in order.

NumPy takes little longer over a thousand words than over ten. So short draws share a batch of words that is fetched
and transformed ahead. Each still uses up just the words that it would have drawn by itself.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from ..hints import Array

Transform = Callable[[Array], Array]

SHORT, _BATCH, _CHECKPOINT_EVERY = 512, 4096, 2**17  # words
_lock = threading.Lock()  # No two threads may get the same words.


class Stream:
    def __init__(self, twister: np.random.RandomState) -> None:
        self._twister, self._bits = twister, twister._bit_generator
        self._batch: Array = np.empty(0, np.uint64)
        self._position = 0  # of the batch's first unread word
        self._transformed: dict[tuple[Transform, int], Array] = {}
        self._since_checkpoint = _CHECKPOINT_EVERY  # How many words have been fetched. At first one is due.

    def read(self, count: int, transform: Transform, width: int = 1) -> Array:
        """The next `count` values, which `transform` makes of `width` words each. They are for reading only."""
        length = count * width
        with _lock:
            if length > SHORT:
                return transform(self._next_words(length))
            if self._position + length > len(self._batch):
                self._fetch_batch()
            first, skipped = divmod(self._position, width)
            self._position += length
            if (values := self._transformed.get((transform, skipped))) is None:
                values = self._transformed[transform, skipped] = transform(self._batch[skipped:])
        return values[first : first + count]

    def _next_words(self, length: int) -> Array:
        unread = self._batch[self._position : self._position + length]
        self._position += len(unread)
        fresh = self._fetch(length - len(unread))
        return np.concatenate((unread, fresh)) if len(unread) else fresh

    def _fetch(self, length: int) -> Array:
        self._since_checkpoint += length
        return self._bits.random_raw(length)

    def _fetch_batch(self) -> None:
        if self._since_checkpoint >= _CHECKPOINT_EVERY:  # Copying the state takes as long as several batches do.
            self._checkpoint, self._since_checkpoint = self._bits.state, 0
        batch = np.concatenate((self._batch[self._position :], self._fetch(_BATCH)))
        self._batch, self._position, self._transformed = batch, 0, {}

    def rewound(self) -> np.random.RandomState:
        """The Mersenne Twister as it would be if nothing had been fetched ahead."""
        with _lock:
            if unread := len(self._batch) - self._position:
                self._bits.state = self._checkpoint
                self._bits.random_raw(self._since_checkpoint - unread)
            # The caller may move the twister, so the batch and the checkpoint are of no more use.
            self._position, self._since_checkpoint = len(self._batch), _CHECKPOINT_EVERY
        return self._twister

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, (self.rewound(),)
