"""A GPU works through a queue while Python runs on, so timing it means waiting for it."""

from __future__ import annotations

from typing import Any

from ..boundary import public
from ..devices import DeviceLike, registry
from ..devices.gpu.nvidia import CupyBackend
from .device_info import named_gpu


@public
def synchronize(device: DeviceLike = None) -> None:
    """Wait until the GPU has done everything that it was given.

    >>> cuda.synchronize()
    """
    named_gpu(device).synchronize()


class Event:
    """A mark in the GPU's queue. Two of them time the work in between, on a real GPU.

    >>> mark = cuda.Event()
    >>> mark.record()
    >>> mark.query()
    True
    """

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False, external: bool = False
    ) -> None:
        if interprocess or external:
            raise NotImplementedError("tensorkit does not offer an Event with interprocess=True or external=True")
        gpu = registry.gpu()
        self._can_time, self._is_recorded = enable_timing, False
        self._cupy: Any = gpu.cupy if isinstance(gpu, CupyBackend) else None
        self._event: Any = (
            self._cupy.cuda.Event(block=blocking, disable_timing=not enable_timing) if self._cupy else None
        )

    def record(self, stream: None = None) -> None:
        if stream is not None:
            raise NotImplementedError("tensorkit does not offer a choice of stream. There is only one.")
        self._is_recorded = True
        if self._event:
            self._event.record()

    def query(self) -> bool:
        """Whether the GPU has got this far. The simulated one has no queue, so it always has."""
        return not self._event or bool(self._event.done)

    def synchronize(self) -> None:
        if self._event:
            self._event.synchronize()

    @public
    def elapsed_time(self, end_event: Event) -> float:
        """The milliseconds from this mark to a later one."""
        if not (self._can_time and end_event._can_time):
            raise ValueError("Both events must be created with argument 'enable_timing=True'.")
        if not (self._is_recorded and end_event._is_recorded):
            raise ValueError("Both events must be recorded before calculating elapsed time.")
        if not self._event:
            raise RuntimeError(
                "The GPU is simulated, so it has no timings. Any figure would say nothing of a real one."
            )
        return float(self._cupy.cuda.get_elapsed_time(self._event, end_event._event))
