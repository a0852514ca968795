"""Where PyTorch keeps the handle that registering a hook returns."""

from ..nn.modules.base.handles import RemovableHandle

__all__ = ["RemovableHandle"]
