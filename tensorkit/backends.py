"""The switches that training scripts ask about or set."""

from types import SimpleNamespace

from .namespaces import attribute_hooks

__all__ = ["cudnn", "mps"]

# tensorkit has no back end for Apple's GPUs.
mps = SimpleNamespace(is_available=lambda: False, is_built=lambda: False)

# tensorkit does not use cuDNN, so these can be set and make no difference.
cudnn = SimpleNamespace(is_available=lambda: False, enabled=True, benchmark=False, deterministic=False)

__getattr__, __dir__ = attribute_hooks(globals())
