"""The switches that training scripts ask about or set."""

from types import SimpleNamespace

from .missing import module_getattr

# tensorkit has no back end for Apple's GPUs.
mps = SimpleNamespace(is_available=lambda: False, is_built=lambda: False)

# tensorkit does not use cuDNN, so these can be set and make no difference.
cudnn = SimpleNamespace(is_available=lambda: False, enabled=True, benchmark=False, deterministic=False)

__getattr__ = module_getattr(globals())
