"""Recognizing another library's tensor or GPU array, without importing that library."""

import sys
from collections.abc import Callable, Iterable

FROM_DLPACK = "That array is on a GPU. Make a tensor of it first: from_dlpack(array) shares its memory."
CANNOT_MIX = (
    "The two libraries cannot be mixed. Import torch, nn and F from the same one, and restart the kernel if you have "
    "changed those imports.\nTo carry values across, go through NumPy: torch.from_numpy(x.detach().numpy())."
)


def is_gpu_array(value: object) -> bool:
    return hasattr(type(value), "__cuda_array_interface__") and hasattr(value, "__cuda_array_interface__")


def is_from_pytorch(thing: object) -> bool:
    """Whether PyTorch defines this class or function."""
    if getattr(sys.modules.get("torch"), "__name__", "") != "torch":  # After as_torch, our classes bear that name.
        return False
    owner = getattr(thing, "__objclass__", thing)  # A built-in method has no module, but its class has.
    return str(getattr(owner, "__module__", "")).partition(".")[0] == "torch"


def has_gpu_array(arguments: Iterable[object]) -> bool:
    return _has(is_gpu_array, arguments)


def has_pytorch_tensor(arguments: Iterable[object]) -> bool:
    return _has(lambda value: is_from_pytorch(type(value)) and hasattr(value, "grad_fn"), arguments)


def _has(is_wanted: Callable[[object], bool], arguments: Iterable[object]) -> bool:
    """Looks inside lists and tuples too, one level deep."""
    return any(any(map(is_wanted, each if isinstance(each, list | tuple) else [each])) for each in arguments)
