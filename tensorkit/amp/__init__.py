"""Automatic mixed precision: most of the work in 16 bits, and the delicate parts in float32."""

from ..namespaces import attribute_hooks
from .autocast_mode import autocast, custom_bwd, custom_fwd, is_autocast_available
from .autocast_mode import get_autocast_dtype as get_autocast_dtype  # These two are public as torch's own.
from .autocast_mode import is_autocast_enabled as is_autocast_enabled
from .grad_scaler import GradScaler

__all__ = ["GradScaler", "autocast", "custom_bwd", "custom_fwd", "is_autocast_available"]

__getattr__, __dir__ = attribute_hooks(globals())
