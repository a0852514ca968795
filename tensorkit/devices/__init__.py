"""Where tensors live. Operations reach memory only through a `Backend`, so they are written once for all devices."""

from .backend import Backend, on_two_devices
from .cpu import CPU
from .meta import META
from .naming import device
from .registry import DeviceLike, backend_for
from .running import quiet

__all__ = ["CPU", "META", "Backend", "DeviceLike", "backend_for", "device", "on_two_devices", "quiet"]
