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


def _numbers(tensor: Any) -> Any:
    """Its elements with no graph, or None if it has none that can be read."""
    if not tensor.numel() or tensor.is_meta or tensor.is_complex():
        return None
    tensor = tensor.detach()
    return tensor.coalesce().values() if tensor.is_sparse else tensor


def _host_array(tensor: Any) -> Any:
    """The array of one of our own tensors on the CPU, or None. NumPy reads it ten times faster than we do."""
    if isinstance(tensor, Tensor) and tensor._backend is CPU:
        array = tensor._array
        return array if array.size and array.dtype.kind in "fiub" else None
    return None


def extremes(tensor: Any) -> tuple[float, float]:
    if (array := _host_array(tensor)) is not None:
        return float(array.min()), float(array.max())
    try:
        if (numbers := _numbers(tensor)) is None:
            return 0.0, 0.0
        low, high = numbers.aminmax()
        return float(low.item()), float(high.item())
    except (RuntimeError, NotImplementedError):  # Under vmap, or in a layout that has no such operation.
        return 0.0, 0.0


def largest(tensors: Any) -> float:
    """The greatest magnitude among several gradients, some of which may be None. It is nan if any element is."""
    ends = [abs(end) for each in tensors if each is not None for end in extremes(each)]
    return math.nan if any(map(math.isnan, ends)) else max(ends, default=0.0)


def root_mean_square(tensor: Any) -> float | None:
    if tensor is None:
        return None
    if (array := _host_array(tensor)) is not None:
        wide = array.astype(np.float64)
        with np.errstate(all="ignore"):
            return math.sqrt(np.vdot(wide, wide) / wide.size)
    if (numbers := _numbers(tensor)) is None:
        return 0.0
    # In float32 the squares of a vanishing gradient would round to 0, and those of an exploding one overflow.
    numbers = numbers.float() if numbers.device.type == "mps" else numbers.double()
    return math.sqrt(numbers.square().sum().item() / tensor.numel())


def sample(tensor: Any) -> tuple[float, ...]:
    numbers = _host_array(tensor)
    if numbers is None and (numbers := _numbers(tensor)) is None:
        return ()
    step = max(1, tensor.numel() // SAMPLE) | 1  # An even step could stay in one column.
    return tuple(numbers.reshape(-1)[::step].tolist())


def only_element(tensor: Any) -> float | None:
    try:
        return float(tensor.item())
    except (RuntimeError, NotImplementedError, TypeError):  # It has several, or none that can be read.
        return None


def has_equal_units(weight: Any) -> bool:
    """Whether all the rows are alike, or all the columns."""
    if weight.ndim < 2 or (numbers := _numbers(weight)) is None:
        return False
    matrix = numbers.flatten(1)
    rounding = 1e-4 * largest([matrix])
    return any(len(each) > 1 and largest([each - each[0]]) <= rounding for each in (matrix, matrix.t()))


def facts_about(name: str, args: tuple[Any, ...], result: Any, made_by: str) -> dict[str, Any]:
    """What some check will want to know of this kind of operation. `made_by` names what made its first input."""
    numbers = _numbers(result) if hasattr(result, "dtype") else None
    if numbers is None:
        return {}
    if name in RECTIFIERS and result.ndim:
        units = numbers.movedim(1 if result.ndim > 3 or made_by.startswith("conv") else -1, 0)
        is_active = (units.reshape(len(units), -1) > 0).any(1)
        return {"active": np.array(is_active.tolist())}
    if name in SQUASHERS:
        low, high = SQUASHERS[name]
        return {"saturated": ((numbers < low) | (numbers > high)).float().mean().item()}
    if name in CLASS_LOSSES and args:
        scores, dim = args[0].detach().float(), 1 if args[0].ndim > 1 and name != "kl_div" else -1
        sums = {"sums": extremes(scores.sum(dim)), "sums_of_exp": extremes(scores.exp().sum(dim))}
        return sums | ({"tokens": sample(args[1])} if len(args) > 1 else {})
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
