"""Comparing results in tests."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .boundary import public
from .core import dtypes
from .core.tensor import Tensor
from .data_types import promotion
from .devices.transfers import value_of
from .namespaces import attribute_hooks
from .ops.creation.from_data import as_tensor

__all__ = ["assert_close"]

# (rtol, atol). Integers and bools must be equal.
_TOLERANCES = {
    dtypes.float16: (1e-3, 1e-5),
    dtypes.bfloat16: (1.6e-2, 1e-5),
    dtypes.float32: (1.3e-6, 1e-5),
    dtypes.float64: (1e-7, 1e-7),
}


@public
def assert_close(
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: str | Callable[[str], str] | None = None,
) -> None:
    """Raise AssertionError unless shape, dtype and values agree. It takes tensors, arrays, numbers, lists and dicts.

    >>> testing.assert_close(tensor([0.1]) * 3, tensor([0.3]))
    """
    if (rtol is None) != (atol is None):
        raise ValueError("Both 'rtol' and 'atol' must be either specified or omitted")
    tolerances = None if rtol is None or atol is None else (rtol, atol)
    wanted = {
        "shape": True,
        "device": check_device,
        "dtype": check_dtype,
        "layout": check_layout,
        "stride()": check_stride,
    }
    try:
        for place, left, right in _pairs(actual, expected, ""):
            if not allow_subclasses and type(left) is not type(right):
                raise TypeError(f"With allow_subclasses=False a {type(left)} is unlike a {type(right)}")
            are_numbers = not isinstance(left, Tensor | np.ndarray)
            if are_numbers and not check_dtype:
                left, right = float(left), float(right)
            left, right = _as_tensor(left), _as_tensor(right)
            _compare_attributes(left, right, [name for name in wanted if wanted[name]], place)
            if left.device != right.device:
                left, right = left.cpu(), right.cpu()
            _compare_values(left, right, tolerances, equal_nan, place)
    except AssertionError as error:
        raise AssertionError(msg(str(error)) if callable(msg) else msg or str(error)) from None


def _pairs(actual: Any, expected: Any, place: str) -> list[tuple[str, Any, Any]]:
    if isinstance(actual, Mapping) and isinstance(expected, Mapping):
        if actual.keys() != expected.keys():
            raise AssertionError(
                f"The keys of the mappings do not match: {list(actual)} != {list(expected)}{_at(place)}"
            )
        return [pair for key in actual for pair in _pairs(actual[key], expected[key], f"{place}[{key!r}]")]
    if all(isinstance(each, Sequence) and not isinstance(each, str) for each in (actual, expected)):
        if len(actual) != len(expected):
            raise AssertionError(f"The length of the sequences mismatch: {len(actual)} != {len(expected)}{_at(place)}")
        return _pairs(dict(enumerate(actual)), dict(enumerate(expected)), place)
    if actual is None and expected is None:
        return []
    if not any(
        isinstance(actual, kind) and isinstance(expected, kind)
        for kind in (Tensor, np.ndarray, int | float | np.generic)
    ):
        raise TypeError(f"No comparison pair was able to handle inputs of type {type(actual)} and {type(expected)}.")
    return [(place, actual, expected)]


def _as_tensor(value: Any) -> Tensor:
    """A tensor stays on its device, whatever the default is."""
    return value.detach() if isinstance(value, Tensor) else as_tensor(value, float if type(value) is float else None)


def _at(place: str) -> str:
    return f"\n\nThe failure occurred for item {place}" if place else ""


def _compare_attributes(actual: Tensor, expected: Tensor, names: list[str], place: str) -> None:
    for name in names:
        ours, theirs = (each.stride() if name == "stride()" else getattr(each, name) for each in (actual, expected))
        if ours != theirs:
            raise AssertionError(f"The values for attribute '{name}' do not match: {ours} != {theirs}.{_at(place)}")


def _compare_values(
    actual: Tensor, expected: Tensor, tolerances: tuple[float, float] | None, equal_nan: bool, place: str
) -> None:
    rtol, atol = tolerances or max(_TOLERANCES.get(each.dtype, (0.0, 0.0)) for each in (actual, expected))
    dtype = promotion.promote_types(actual.dtype, expected.dtype)
    actual, expected = actual.to(dtype), expected.to(dtype)
    close = actual.double().isclose(expected.double(), rtol, atol, equal_nan)
    wrong = ~close if rtol or atol or dtype.is_floating_point else actual != expected
    if wrong.is_meta or not value_of(wrong.any(), "compare"):
        return
    count, gaps = int(wrong.sum()), (actual.double() - expected.double()).abs().where(wrong, 0)
    index = tuple(int(each) for each in np.unravel_index(int(gaps.argmax()), gaps.shape))
    raise AssertionError(
        f"{'Tensor-likes' if actual.ndim else 'Scalars'} are not {'close' if rtol or atol else 'equal'}!\n\n"
        f"Mismatched elements: {count} / {wrong.numel()} ({count / wrong.numel():.1%})\n"
        f"Greatest absolute difference: {gaps[index].item()} at index {index}, where {actual[index].item()} "
        f"should be {expected[index].item()} (atol={atol}, rtol={rtol}){_at(place)}"
    )


__getattr__, __dir__ = attribute_hooks(globals())
