"""Whether operations are being recorded. Each thread decides for itself."""

import threading


class GradMode(threading.local):
    def __init__(self) -> None:
        self.grad_enabled = True
        self.inference = False  # A stricter no_grad: tensors made now can never be saved for a backward pass.


state = GradMode()
