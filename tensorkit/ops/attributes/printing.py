"""A tensor's printed form. One style is chosen for all its numbers, from the largest and smallest that are shown."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import CPU
from ...hints import Array

__all__ = ["set_printoptions"]

_BYTES_TO_PRINT = 128  # for each number, while its text is put together


@dataclasses.dataclass(frozen=True)
class _Options:
    precision: int = 4
    threshold: float = 1000
    edgeitems: int = 3
    linewidth: int = 80
    sci_mode: bool | None = None


_PROFILES = {"default": _Options(), "short": _Options(precision=2, edgeitems=2), "full": _Options(threshold=math.inf)}
_options = _Options()


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Choose how tensors print. Above `threshold` elements, only `edgeitems` from each end of an axis are shown.

    >>> set_printoptions(precision=2)
    >>> tensor([pi])
    tensor([3.14])
    >>> set_printoptions(profile="default")
    """
    global _options
    if profile is not None and profile not in _PROFILES:
        raise ValueError(f"profile must be one of {', '.join(_PROFILES)}, not {profile!r}")
    given: dict[str, Any] = {
        "precision": precision,
        "threshold": threshold,
        "edgeitems": edgeitems,
        "linewidth": linewidth,
    }
    given = {name: value for name, value in given.items() if value is not None}
    for name, value in given.items():
        if not isinstance(value, int | np.integer | (float if name == "threshold" else int)) or value < 0:
            raise ValueError(f"{name} must be an integer that is not negative, not {value!r}")
    _options = dataclasses.replace(_options if profile is None else _PROFILES[profile], sci_mode=sci_mode, **given)


class _Style:
    """How to write each number, and how wide a column is."""

    def __init__(self, values: Array, is_float: bool) -> None:
        self.pattern, self.point = "{}", ""
        if not is_float:
            self.width = self._widest(values.flat)
            return
        telling = values[np.isfinite(values) & (values != 0)]
        are_whole = bool((telling == np.ceil(telling)).all())
        scientific = False
        if telling.size:
            smallest, largest = float(abs(telling).min()), float(abs(telling).max())
            scientific = largest / smallest > 1000 or largest > 1e8 or smallest < 1e-4
            scientific = scientific if _options.sci_mode is None else _options.sci_mode
        self._choose(scientific, are_whole)
        self.width = self._widest(telling)

    def _choose(self, scientific: bool, are_whole: bool) -> None:
        self.pattern = f"{{:.{_options.precision}{'e' if scientific else 'f'}}}"
        if are_whole and not scientific:
            self.pattern, self.point = "{:.0f}", "."

    def _widest(self, values: Iterable[Any]) -> int:
        return max((len(self._plain(value)) for value in values), default=1)

    def _plain(self, value: Any) -> str:
        return self.pattern.format(value) + (self.point if math.isfinite(value) else "")

    def __call__(self, value: Any) -> str:
        return self._plain(value).rjust(self.width)


def _ends(array: Array, xp: Any) -> Array:
    """Only the first and last few along each axis."""
    edge = _options.edgeitems
    for axis, size in enumerate(array.shape):
        if size > 2 * edge:
            front = (slice(None),) * axis
            array = xp.concatenate([array[(*front, slice(edge))], array[(*front, slice(size - edge, None))]], axis)
    return array


def _nested(values: Array, cut: list[bool], style: _Style, indent: int) -> str:
    """Write out `values`, with "..." in the middle of each axis that `cut` marks."""
    if not values.ndim:
        return style(values[()])
    if values.ndim == 1:
        items = [style(value) for value in values]
        if cut[0]:
            items.insert(len(items) // 2, " ..." if items else "...")
        per_line = max(1, (_options.linewidth - indent) // (style.width + 2))
        lines = [", ".join(items[start : start + per_line]) for start in range(0, len(items), per_line)]
    else:
        lines = [_nested(row, cut[1:], style, indent + 1) for row in values]
        if cut[0]:
            lines.insert(len(lines) // 2, "...")
    separator = "," + "\n" * max(values.ndim - 1, 1) + " " * (indent + 1)
    return f"[{separator.join(lines)}]"


def _elements(tensor: Tensor, indent: int) -> str:
    array, is_float = tensor._array, tensor.dtype.is_floating_point
    if tensor.is_meta:
        return "..."
    if not array.size:
        return "[]"
    is_long = array.size > _options.threshold
    shown = tensor._backend.to_host(_ends(array, tensor._backend.xp) if is_long else array, "print", tensor)
    CPU.check_room(_BYTES_TO_PRINT * shown.size)
    values = shown.astype("float64") if is_float else shown
    cut = [part < whole for part, whole in zip(values.shape, array.shape, strict=True)]
    return _nested(values, cut, _Style(values, is_float), indent)


def _notes(tensor: Tensor) -> list[str]:
    """Whatever the elements alone would not tell."""
    notes, obvious = [], [dtypes.default]
    if tensor.device.type != "cpu":
        notes.append(f"device='{tensor.device}'")
    if tensor.numel() and not tensor.is_meta:
        obvious += [dtypes.int64, dtypes.bool_]
    all_elided = tensor.numel() > _options.threshold and not _options.edgeitems
    if tensor.is_meta or all_elided or (not tensor.numel() and tensor.ndim != 1):
        notes.append(f"size={tuple(tensor.shape)}")
    if tensor.dtype not in obvious:
        notes.append(f"dtype={tensor.dtype}")
    try:
        node = tensor.grad_fn
    except RuntimeError:  # a view whose history cannot be rebuilt
        return [*notes, "grad_fn=<Invalid>"]
    if node is not None:
        notes.append(f"grad_fn=<{type(node).__name__}>")
    elif tensor.requires_grad:
        notes.append("requires_grad=True")
    return notes


def render(tensor: Tensor) -> str:
    name = type(tensor).__name__
    is_parameter = "_is_param" in vars(tensor) or any(kind.__name__ == "Parameter" for kind in type(tensor).__mro__)
    opening = "tensor(" if name in ("Tensor", "Parameter") else f"{name}("
    text = opening + _elements(tensor, len(opening))
    used = len(text.rpartition("\n")[2]) + 2
    for note in _notes(tensor):
        if used + len(note) + 2 > _options.linewidth:
            text, used = f"{text},\n{' ' * len(opening)}{note}", len(opening) + len(note)
        else:
            text, used = f"{text}, {note}", used + len(note) + 2
    return f"Parameter({text}))" if name != "Parameter" and is_parameter else f"{text})"
