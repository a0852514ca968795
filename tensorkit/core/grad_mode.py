"""Whether operations are being recorded. Each thread decides for itself."""

import threading
from typing import Any


class GradMode(threading.local):
    def __init__(self) -> None:
        self.grad_enabled = True
        self.inference = False  # A stricter no_grad: tensors made now can never be saved for a backward pass.
        self.pack: Any = None  # Under `saved_tensors_hooks`, a function from a node and a tensor to what it keeps.


state = GradMode()
# Asking a thread for its own state is slow. These two rare modes are not asked about until some thread has used them.
inference_was_used = pack_was_used = False
