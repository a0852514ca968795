"""`torch.nn.modules.utils`, from which hand-written layers import."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

__all__ = ["consume_prefix_in_state_dict_if_present"]


def _ntuple(n: int, name: str = "parse") -> Callable[[Any], tuple[Any, ...]]:
    """A function that repeats one number for each of `n` axes, and makes a tuple of several."""

    def per_axis(x: Any) -> tuple[Any, ...]:
        return tuple(x) if isinstance(x, Iterable) else (x,) * n

    per_axis.__name__ = name
    return per_axis


_single, _pair = _ntuple(1, "_single"), _ntuple(2, "_pair")
_triple, _quadruple = _ntuple(3, "_triple"), _ntuple(4, "_quadruple")


def consume_prefix_in_state_dict_if_present(state_dict: dict[str, Any], prefix: str) -> None:
    """Take a wrapper's prefix, such as "_orig_mod.", off the keys that have it, in place."""
    for key in [each for each in state_dict if each.startswith(prefix)]:
        state_dict[key.removeprefix(prefix)] = state_dict.pop(key)
    versions = getattr(state_dict, "_metadata", {})
    for path in [each for each in versions if each and f"{each}.".startswith(prefix)]:
        versions[path[len(prefix) :]] = versions.pop(path)
