"""Copying a saved state into a module. Each module takes its own entries, and says which are missing or left over."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ....autograd.grad_mode import no_grad
from ....autograd.handles import Hook, RemovableHandle, add
from ....boundary import public
from ....core.tensor import Tensor
from ....errors.lines import warn
from ...parameter import Parameter, is_lazy
from .saving import EXTRA_STATE, saved_tensors

if TYPE_CHECKING:
    from ....declarations import Module

# Settings that reach each module in its `local_metadata`. The first has PyTorch's name, which subclasses read.
ASSIGN, CHECK_ONLY = "assign_to_params_buffers", "check_only"


class IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not self.missing_keys and not self.unexpected_keys:
            return "<All keys matched successfully>"
        return f"_IncompatibleKeys(missing_keys={self.missing_keys}, unexpected_keys={self.unexpected_keys})"


@public
def load_state_dict(
    self: Module, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
) -> IncompatibleKeys:
    """Copy values into the parameters and buffers, in place. With `assign`, the saved tensors take their places.

    If any does not fit, none is changed, unless some module has hooks or a way of loading of its own.
    """
    if not isinstance(state_dict, Mapping):
        raise TypeError(
            f"Expected state_dict to be dict-like, got {type(state_dict)}.\nRead a file with torch.load(path) first."
        )
    if _loads_in_the_usual_way(self):  # The learner's own code must run just once.
        _load_tree(self, state_dict, strict, {CHECK_ONLY: True})
    return _load_tree(self, state_dict, strict, {ASSIGN: True} if assign else {})


def _loads_in_the_usual_way(module: Module) -> bool:
    kind = type(module)
    return (
        not (module._load_state_dict_pre_hooks or module._load_state_dict_post_hooks)
        and kind.set_extra_state is set_extra_state
        and getattr(module._load_from_state_dict, "__module__", "").startswith("tensorkit.")
        and all(child is None or _loads_in_the_usual_way(child) for child in module._modules.values())
    )


def _load_tree(
    root: Module, state_dict: Mapping[str, Any], strict: bool, settings: dict[str, bool]
) -> IncompatibleKeys:
    keys, errors = IncompatibleKeys([], []), list[str]()
    metadata = getattr(state_dict, "_metadata", None) or {}

    def visit(module: Module, entries: dict[str, Any], prefix: str) -> None:
        module._load_from_state_dict(
            entries, prefix, {**metadata.get(prefix[:-1], {}), **settings}, True, *keys, errors
        )
        for name, child in module._modules.items():
            if child is not None:
                inner = f"{prefix}{name}."
                visit(child, {key: each for key, each in entries.items() if key.startswith(inner)}, inner)
        for hook in list(module._load_state_dict_post_hooks.values()):
            if hook(module, keys) is not None:
                raise AssertionError("A load_state_dict post-hook must return None. Change the two lists in place.")

    entries: Any = OrderedDict(state_dict)  # Modules may add and rename keys, but not in the caller's dict.
    entries._metadata = metadata
    visit(root, entries, "")
    if strict:
        for kind, names in ("Unexpected", keys.unexpected_keys), ("Missing", keys.missing_keys):
            if names:
                quoted = ", ".join(f'"{name}"' for name in names)
                errors.insert(0, f"{kind} key(s) in state_dict: {quoted}. ")
    if errors:
        lines = "".join(f"\n\t{error}" for error in errors)
        raise RuntimeError(
            f"Error(s) in loading state_dict for {type(root).__name__}:{lines}\n"
            "Build the model just as it was when it was saved."
        )
    return keys


def load_own_state(
    self: Module,
    state_dict: dict[str, Any],
    prefix: str,
    local_metadata: dict[str, Any],
    strict: bool,
    missing_keys: list[str],
    unexpected_keys: list[str],
    error_msgs: list[str],
) -> None:
    """Take this module's entries, and not its children's. Override it to read the states of an older layout."""
    for hook in list(self._load_state_dict_pre_hooks.values()):
        hook(self, state_dict, prefix, local_metadata, strict, missing_keys, unexpected_keys, error_msgs)
    own = saved_tensors(self)
    expected = [*own, *[EXTRA_STATE] * (type(self).set_extra_state is not set_extra_state)]
    for name in expected:
        if (key := prefix + name) not in state_dict:
            missing_keys += [key] if strict else []
        elif name not in own:
            self.set_extra_state(state_dict[key])
        elif problem := _misfit(key, own[name], state_dict[key]):
            error_msgs.append(problem)
        elif not local_metadata.get(CHECK_ONLY):
            try:
                _load_tensor(self, name, own[name], state_dict[key], local_metadata.get(ASSIGN, False))
            except RuntimeError as error:
                error_msgs.append(f'While copying the parameter named "{key}": {error}')
    for key in state_dict if strict else ():
        first, is_nested, _ = key.removeprefix(prefix).partition(".")
        if key.startswith(prefix) and first not in (self._modules if is_nested else expected):
            unexpected_keys.append(key)


def _misfit(key: str, own: Tensor, saved: object) -> str | None:
    if not isinstance(saved, Tensor):
        return f'"{key}": expected torch.Tensor from checkpoint but received {type(saved)}'
    if is_lazy(own) and is_lazy(saved):
        return None
    if is_lazy(own) or is_lazy(saved):
        return (
            f'"{key}" is uninitialized in the {"model" if is_lazy(own) else "checkpoint"}. Call the lazy layer first.'
        )
    if saved.shape == own.shape or (own.shape, saved.shape) == ((), (1,)):  # Early PyTorch had no 0-d tensors.
        return None
    return (
        f"size mismatch for {key}: copying a param with shape {saved.shape} from checkpoint, "
        f"the shape in current model is {own.shape}."
    )


def _load_tensor(module: Module, name: str, own: Tensor, saved: Tensor, assign: bool) -> None:
    if is_lazy(own):
        return
    if saved.ndim > own.ndim:
        saved = saved[0]
    if assign:
        if isinstance(own, Parameter):
            saved = (saved if isinstance(saved, Parameter) else Parameter(saved, False)).requires_grad_(
                own.requires_grad
            )
        setattr(module, name, saved)
        return
    if own.device.type == "meta" and saved.device.type != "meta":
        warn(f"for {name}: copying from a non-meta parameter to a meta parameter does nothing. Pass assign=True.")
    with no_grad():
        own.copy_(saved)


def set_extra_state(self: Module, state: Any) -> None:
    """Override this to take back what `get_extra_state` returned."""
    raise RuntimeError(f"{type(self).__name__} has no extra state: it does not override set_extra_state().")


def register_load_state_dict_pre_hook(self: Module, hook: Hook) -> RemovableHandle:
    """Call `hook` before this module takes its entries, with it and the arguments of `_load_from_state_dict`."""
    return add(self._load_state_dict_pre_hooks, hook)


def register_older_pre_hook(self: Module, hook: Hook, with_module: bool = False) -> RemovableHandle:
    """The older form of `register_load_state_dict_pre_hook`, whose hook need not take the module."""
    return add(self._load_state_dict_pre_hooks, hook if with_module else _WithoutModule(hook))


def register_load_state_dict_post_hook(self: Module, hook: Hook) -> RemovableHandle:
    """Call `hook(module, incompatible_keys)` once this module and its children have loaded. It may edit the keys."""
    return add(self._load_state_dict_post_hooks, hook)


class _WithoutModule:
    def __init__(self, hook: Hook) -> None:
        self.hook = hook

    def __call__(self, module: Module, *args: Any) -> None:
        self.hook(*args)
