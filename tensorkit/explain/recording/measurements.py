"""The few numbers that are read from a tensor. They use its own library, so they work on any device."""

import math
from typing import Any

import numpy as np

from ...core.tensor import Tensor
from ...devices import CPU

SAMPLE = 64  # elements

RECTIFIERS = {"relu", "relu_", "relu6"}
SQUASHERS = {"tanh": (-0.99, 0.99), "sigmoid": (0.005, 0.995)}  # Beyond these the derivative is under 2% of its peak.
CLASS_LOSSES = {"cross_entropy", "nll_loss", "kl_div"}
_SOURCE_POSITIONS = {
    "__setitem__": 2, "copy_": 1, "fill_": 1, "full": 1, "full_like": 1, "new_full": 2, "new_tensor": 1, "tensor": 0,
    "as_tensor": 0, "masked_fill": 2, "masked_fill_": 2, "long": 0, "int": 0, "short": 0, "byte": 0, "to": 0, "type": 0,
    "type_as": 0,
}  # fmt: skip
_WITH_FACTS = {*RECTIFIERS, *SQUASHERS, *CLASS_LOSSES, *_SOURCE_POSITIONS, "embedding", "one_hot"}


def _numbers(tensor: Any) -> Any:
    """Its elements with no graph, or None if it has none that can be read."""
    if not tensor.numel() or tensor.is_meta or tensor.is_complex():
        return None
    if tensor.requires_grad:
        tensor = tensor.detach()
    return tensor.coalesce().values() if tensor.is_sparse else tensor


def host_array(tensor: Any) -> Any:
    """The array of one of our own tensors on the CPU, or None. NumPy reads it ten times faster than we do."""
    if isinstance(tensor, Tensor) and tensor._backend is CPU:
        array = tensor._array
        return array if array.size and array.dtype.kind in "fiub" else None
    return None


def _elements(tensor: Any) -> Any:
    """Its array if it has one, or else its numbers. So use only what arrays and tensors both offer."""
    array = host_array(tensor)
    return _numbers(tensor) if array is None else array


def extremes(tensor: Any) -> tuple[float, float]:
    try:
        if (numbers := _elements(tensor)) is None:
            return 0.0, 0.0
        if not numbers.ndim:
            return (float(numbers.item()),) * 2
        if isinstance(numbers, np.ndarray):  # A position is found sooner than a value, and a nan wins both.
            return float(numbers.item(numbers.argmin())), float(numbers.item(numbers.argmax()))
        low, high = numbers.aminmax()
        return float(low.item()), float(high.item())
    except (RuntimeError, NotImplementedError):  # Under vmap, or in a layout that has no such operation.
        return 0.0, 0.0


def largest(tensors: Any) -> float:
    """The greatest magnitude among several gradients, some of which may be None. It is nan if any element is."""
    greatest = 0.0
    for each in tensors:
        if each is not None:
            low, high = extremes(each)
            if math.isnan(high):
                return math.nan
            greatest = max(greatest, -low, high)
    return greatest


def root_mean_square(tensor: Any) -> float | None:
    """In float32 the squares of a vanishing gradient would round to 0, and those of an exploding one overflow."""
    if tensor is None:
        return None
    if (numbers := _elements(tensor)) is None:
        return 0.0
    if isinstance(numbers, np.ndarray):
        wide = numbers.astype(np.float64)
        return math.sqrt(np.vdot(wide, wide) / wide.size)
    flat = (numbers.float() if numbers.device.type == "mps" else numbers.double()).reshape(-1)
    return math.sqrt(flat.dot(flat).item() / tensor.numel())


def sample(tensor: Any) -> tuple[float, ...]:
    if (numbers := _elements(tensor)) is None:
        return ()
    step = max(1, tensor.numel() // SAMPLE) | 1  # An even step could stay in one column.
    return tuple(numbers.reshape(-1)[::step].tolist())


def has_equal_units(weight: Any) -> bool:
    """Whether all the rows are alike, or all the columns."""
    if weight.ndim < 2 or (numbers := _numbers(weight)) is None:
        return False
    matrix = numbers.flatten(1)
    rounding = 1e-4 * largest([matrix])
    return any(len(each) > 1 and largest([each - each[0]]) <= rounding for each in (matrix, matrix.t()))


def facts_about(name: str, args: tuple[Any, ...], result: Any, made_by: str) -> dict[str, Any]:
    """What some check will want to know of this kind of operation. `made_by` names what made its first input."""
    if name not in _WITH_FACTS or (numbers := _elements(result)) is None:
        return {}
    if name in RECTIFIERS and numbers.ndim:
        units = (numbers > 0).swapaxes(1 if numbers.ndim > 3 or made_by.startswith("conv") else -1, 0)
        counts = np.array(units.reshape(len(units), -1).sum(1).tolist())
        return {"active": counts > 0, "positive": counts.sum() / result.numel()}
    if name in SQUASHERS:
        low, high = SQUASHERS[name]
        return {"saturated": ((numbers < low) | (numbers > high)).sum().item() / result.numel()}
    if name in CLASS_LOSSES and args:
        tokens = {"tokens": sample(args[1])} if len(args) > 1 else {}
        scores, dim = args[0].detach(), 1 if args[0].ndim > 1 and name != "kl_div" else -1
        low, high = extremes(scores)
        if low >= 0:  # They may be probabilities,
            return tokens | {"sums": extremes(scores.float().sum(dim))}
        if high <= 0.01:  # or their logarithms.
            return tokens | {"sums_of_exp": extremes(scores.float().exp().sum(dim))}
        return tokens
    if name in ("embedding", "one_hot") and args:
        return {"tokens": sample(args[0])}
    position = _SOURCE_POSITIONS.get(name, len(args))
    lost = _a_fraction_in(args[position]) if position < len(args) and "int" in str(result.dtype) else None
    return {"lost": lost} if lost else {}


def _a_fraction_in(source: Any) -> float | None:
    if hasattr(source, "detach"):
        numbers = np.array(sample(source) if source.is_floating_point() else ())
    else:
        numbers = np.asarray(source).ravel()
    if numbers.dtype.kind != "f":
        return None
    numbers = numbers[np.isfinite(numbers)]
    return next(map(float, numbers[numbers != np.trunc(numbers)]), None)
