"""What autocast does to one call: it converts the arguments as policies.py says, and then lets the call go on."""

from __future__ import annotations

import dataclasses
import functools
import threading
from typing import Any

from ..autograd.grad_mode import enable_grad, is_inference_mode_enabled
from ..core import dtypes
from ..core.tensor import Tensor
from ..overrides import dispatch
from ..overrides.dispatch import Function
from .policies import POLICIES, Policy


@dataclasses.dataclass(frozen=True)
class Setting:
    enabled: bool
    dtype: dtypes.dtype


class _State(threading.local):
    def __init__(self) -> None:
        half = Setting(False, dtypes.float16)
        self.settings = {"cpu": Setting(False, dtypes.bfloat16), "cuda": half, "mps": half, "xpu": half}
        self.cache_enabled = True
        self.cache: dict[int, tuple[Tensor, Tensor]] = {}  # By a weight's id: the weight, and its 16-bit copy.


state = _State()


def casting_form(func: Function) -> Function | None:
    """`func`, but converting its arguments first, if it has a policy on a device where autocast is on."""
    for device_type, policies in POLICIES.items():
        if state.settings[device_type].enabled and _name(func) in policies:
            return functools.partial(_call, func)
    return None


def _name(func: Function) -> str:
    return func.__name__.removeprefix("linalg_")


def _call(func: Function, /, *args: Any, **kwargs: Any) -> Any:
    before, dispatch.state.autocast = dispatch.state.autocast, None  # The calls inside this one are left alone.
    try:
        if not _is_exempt(_name(func), args, kwargs):
            for device_type in POLICIES:
                if dtype := _dtype_for(_name(func), device_type, [*args, *kwargs.values()]):
                    args, kwargs = cast((args, kwargs), device_type, dtype)
        return func(*args, **kwargs)
    finally:
        dispatch.state.autocast = before


def _is_exempt(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """A call that chooses its result's dtype is not cast. Nor are some uses of `einsum` and `pad`."""
    if name == "einsum":
        return not (args and isinstance(args[0], str) and _is_a_product(args[0]))
    if name == "pad":
        return kwargs.get("mode", args[2] if len(args) > 2 else None) not in ("reflect", "replicate")
    return kwargs.get("out") is not None or kwargs.get("dtype") is not None


def _is_a_product(equation: str) -> bool:
    """Whether it sums over an index that two operands share."""
    operands, _, result = equation.partition("->")
    letters = [letter for operand in operands.split(",") for letter in set(operand) if letter.isalpha()]
    return any(letters.count(letter) > 1 and letter not in result for letter in letters)


def _dtype_for(name: str, device_type: str, arguments: list[Any]) -> dtypes.dtype | None:
    policy, setting = POLICIES[device_type].get(name), state.settings[device_type]
    if policy is None or not setting.enabled:
        return None
    items = [item for each in arguments for item in (each if isinstance(each, list | tuple) else [each])]
    given = {each._metadata.dtype for each in items if _is_eligible(each, device_type)}
    if not given:
        return None
    if policy is Policy.REFUSED:
        raise RuntimeError(
            "binary_cross_entropy and BCELoss are unsafe to autocast.\n"
            "Their gradients can overflow float16. Drop the sigmoid and use BCEWithLogitsLoss."
        )
    if policy is Policy.WIDEST:
        return given.pop() if len(given) == 1 else dtypes.float32
    return setting.dtype if policy is Policy.LOWER_PRECISION else dtypes.float32


def _is_eligible(value: object, device_type: str) -> bool:
    """Integers and float64 are never converted."""
    if not isinstance(value, Tensor):
        return False
    dtype, device = value._metadata.dtype, value._backend.device
    return dtype.is_floating_point and dtype is not dtypes.float64 and device.type == device_type


def cast(value: Any, device_type: str, dtype: dtypes.dtype) -> Any:
    """Convert the eligible tensors, in lists, tuples and dicts too."""
    if type(value) in (list, tuple):
        return type(value)([cast(each, device_type, dtype) for each in value])
    if isinstance(value, dict):
        return {key: cast(each, device_type, dtype) for key, each in value.items()}
    if not _is_eligible(value, device_type) or value._metadata.dtype is dtype:
        return value
    is_weight = value.requires_grad and value.is_leaf and value._base is None and value.dtype is dtypes.float32
    if not (is_weight and state.cache_enabled and dtype._is_half) or is_inference_mode_enabled():
        return value.to(dtype)
    # As in PyTorch, a weight is converted once for the outermost block. A change to it inside the block is missed.
    if id(value) not in state.cache or state.cache[id(value)][1].dtype is not dtype:
        with enable_grad():
            state.cache[id(value)] = value, value.to(dtype)
    return state.cache[id(value)][1]
