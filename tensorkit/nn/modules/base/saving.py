"""Collecting a module's state. Each module adds its own entries, and then asks its children to add theirs."""

from __future__ import annotations

import warnings
from collections import OrderedDict
from typing import TYPE_CHECKING, Any

from ....autograd.handles import Hook, RemovableHandle, add
from ....copying import in_class_of
from ...parameter import is_lazy

if TYPE_CHECKING:
    from ....declarations import Module

EXTRA_STATE = "_extra_state"


def state_dict(self: Module, *args: Any, destination: Any = None, prefix: str = "", keep_vars: bool = False) -> Any:
    """The parameters and buffers by name. They share memory with the module, so deep-copy it for a snapshot."""
    if args:
        warnings.warn("Positional args are being deprecated: name state_dict's arguments.", FutureWarning, stacklevel=2)
        destination, prefix, keep_vars = args + (destination, prefix, keep_vars)[len(args) :]
    if destination is None:
        destination = OrderedDict()
        destination._metadata = OrderedDict()
    metadata = {"version": self._version}  # It lets a later release of a layer read what an earlier one saved.
    if hasattr(destination, "_metadata"):
        destination._metadata[prefix[:-1]] = metadata
    for hook in list(self._state_dict_pre_hooks.values()):
        hook(self, prefix, keep_vars)
    self._save_to_state_dict(destination, prefix, keep_vars)
    for name, child in self._modules.items():
        if child is not None:
            child.state_dict(destination=destination, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
    for hook in list(self._state_dict_hooks.values()):
        if (replacement := hook(self, destination, prefix, metadata)) is not None:
            destination = replacement
    return destination


def save_own_state(self: Module, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
    """Add this module's entries, and not its children's."""
    for name, tensor in saved_tensors(self).items():
        destination[prefix + name] = tensor if keep_vars or is_lazy(tensor) else in_class_of(tensor, tensor.detach())
    if type(self).get_extra_state is not get_extra_state:
        destination[prefix + EXTRA_STATE] = self.get_extra_state()


def saved_tensors(module: Module) -> dict[str, Any]:
    buffers = {name: each for name, each in module._buffers.items() if name not in module._non_persistent_buffers_set}
    return {name: each for name, each in {**module._parameters, **buffers}.items() if each is not None}


def get_extra_state(self: Module) -> Any:
    """Override this, and `set_extra_state`, to keep something other than tensors in the `state_dict`."""
    raise RuntimeError(f"{type(self).__name__} has no extra state: it does not override get_extra_state().")


def register_state_dict_pre_hook(self: Module, hook: Hook) -> RemovableHandle:
    """Call `hook(module, prefix, keep_vars)` before this module adds its entries."""
    return add(self._state_dict_pre_hooks, hook)


def register_state_dict_post_hook(self: Module, hook: Hook) -> RemovableHandle:
    """Call `hook(module, state_dict, prefix, local_metadata)` afterward. It may change `state_dict` in place."""
    return add(self._state_dict_hooks, _ReturningNothing(hook))


def register_replacing_hook(self: Module, hook: Hook) -> RemovableHandle:
    """The older form of `register_state_dict_post_hook`, whose hook may return another dict."""
    return add(self._state_dict_hooks, hook)


class _ReturningNothing:
    """A class, since a closure would keep its module from being pickled."""

    def __init__(self, hook: Hook) -> None:
        self.hook = hook

    def __call__(self, *args: Any) -> None:
        if self.hook(*args) is not None:
            raise RuntimeError("state_dict post-hook must return None. Change the dict in place.")
