"""The switches that each thread has for itself."""

from __future__ import annotations

import contextvars
import threading

import numpy as np


class ThreadState(threading.local):
    def __init__(self) -> None:
        self.grad_enabled = True
        self.inference = False
        # NumPy warns of 1/0 and overflow, and PyTorch does not. `quietly(f, *args)` calls f in a context where the
        # warnings are off for good, which is much cheaper than turning them off for each operation.
        context = contextvars.Context()
        context.run(np.seterr, all="ignore")
        self.quietly = context.run


state = ThreadState()
