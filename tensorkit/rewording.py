"""Putting an error that escaped from tensorkit into the terms of the call that the learner made.

It loses the frames that are ours, so its traceback ends at the learner's line. Arguments are checked against their
annotations only now that something has failed, which costs correct calls nothing.
Set TENSORKIT_FULL_TRACEBACKS=1 to see errors untouched.
"""

from __future__ import annotations

import dis
import inspect
import math
import numbers
import os
import re
import traceback
from collections.abc import Callable
from types import TracebackType
from typing import Any

import numpy as np

from .core.tensor import Tensor
from .devices import foreign, memory_limit
from .devices.backend import size_in_words
from .errors.lines import PACKAGE_FOLDER
from .errors.missing import suggestion

# NumPy's compiled files, such as those that draw random numbers, have relative paths.
_LIBRARY_FOLDERS = (PACKAGE_FOLDER, os.path.dirname(np.__file__) + os.sep, "numpy/")


def for_learner(error: Exception, function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Exception:
    """The error to raise in place of one that escaped from `function(*args, **kwargs)`."""
    if os.environ.get("TENSORKIT_FULL_TRACEBACKS") == "1":
        return error
    entry = last = error.__traceback__
    while entry is not None and entry.tb_frame.f_code.co_filename.startswith(_LIBRARY_FOLDERS):
        last, entry = entry, entry.tb_next
    if entry is not None:  # it came from the learner's own hook or Function
        return error.with_traceback(entry)
    if isinstance(error, TypeError) or not _raised_on_purpose(last):
        error = _wrong_argument(function, args, kwargs) or (
            error if _raised_on_purpose(last) else _reworded(error, function)
        )
    if isinstance(error, TypeError) and str(error).startswith("argument '"):
        error = TypeError(f"{_name(function)}(): {error}")
    if foreign.has_pytorch_tensor([*args, *kwargs.values()]):
        error = type(error)(f"tensorkit's {_name(function)} was given a PyTorch tensor.\n{foreign.CANNOT_MIX}")
    elif isinstance(error, TypeError | IndexError) and foreign.has_gpu_array([*args, *kwargs.values()]):
        error = type(error)(f"{str(error).splitlines()[0]}\n{foreign.FROM_DLPACK}")
    return error.with_traceback(None)


def _name(function: Callable[..., Any]) -> str:
    return function.__name__.removesuffix("_method")


def _raised_on_purpose(entry: TracebackType | None) -> bool:
    if entry is None or not entry.tb_frame.f_code.co_filename.startswith(PACKAGE_FOLDER):
        return False
    return dis.opname[entry.tb_frame.f_code.co_code[entry.tb_lasti]] in ("RAISE_VARARGS", "RERAISE")


def _reworded(error: Exception, function: Callable[..., Any]) -> Exception:
    """Put an error from Python or NumPy into the terms of the call that the learner made."""
    name = _name(function)
    if isinstance(error, MemoryError):
        return _out_of_memory(error, name)
    if isinstance(error, Warning | OSError):  # the learner asked for warnings to be raised, or named a missing file
        return error
    if keyword := re.search(r"unexpected keyword argument '(\w+)'", str(error)):
        known = [*inspect.signature(function).parameters, "dtype", "device", "requires_grad"]
        return TypeError(f"{name}() got an unexpected keyword argument '{keyword[1]}'.{suggestion(keyword[1], known)}")
    if isinstance(error, TypeError) and str(error).startswith(f"{function.__qualname__}()"):
        takes_list = next(iter(function.__annotations__.values()), None) == "Sequence[Tensor]"
        return TypeError(f"{error}{_conversion_hint(None, 'tuple of Tensors')}") if takes_list else error
    kind = TypeError if isinstance(error, TypeError | AttributeError) else RuntimeError
    return kind(f"{name}() cannot work with these arguments: {error}")


def _out_of_memory(error: Any, name: str) -> RuntimeError:
    wanted = "its result"
    if hasattr(error, "shape"):  # NumPy's says what it was asked for
        wanted = f"{size_in_words(math.prod(error.shape) * error.dtype.itemsize)} of shape {list(error.shape)}"
    traceback.clear_frames(error.__traceback__)  # lets go of the working arrays, or they would count as in use
    limit = f"\n{allowed}" if (allowed := memory_limit.tightest()) else ""
    return RuntimeError(f"can't allocate memory: {name}() has no room for {wanted}{limit}")


def _wrong_argument(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> TypeError | None:
    tensor, real = Tensor, (numbers.Real, np.bool_)
    accepted: dict[str, tuple[str, Any]] = {
        "Tensor": ("Tensor", tensor),
        "Operand": ("Tensor or Number", (tensor, *real)),
        "Number": ("Number", (tensor, *real)),
        "float": ("Number", (tensor, *real)),
        "int": ("int", (tensor, numbers.Integral)),
        "Sequence[Tensor]": ("tuple of Tensors", (list, tuple)),
    }
    signature = inspect.signature(function)
    try:
        arguments = signature.bind(*args, **kwargs).arguments
    except TypeError:
        return None
    for name, value in arguments.items():
        parameter = signature.parameters[name]
        annotation = str(parameter.annotation).removesuffix(" | None") if value is not None else parameter.annotation
        if annotation not in accepted or parameter.kind is parameter.VAR_KEYWORD:
            continue
        wanted, types = accepted[annotation]
        for item in value if parameter.kind is parameter.VAR_POSITIONAL else [value]:
            if not isinstance(item, types) and not _has_own_handler(item):
                found = "numpy.ndarray" if isinstance(item, np.ndarray) else type(item).__name__
                message = f"{_name(function)}(): argument '{name}' must be {wanted}, not {found}"
                return TypeError(message + _conversion_hint(item, wanted))
    return None


def _has_own_handler(value: object) -> bool:
    return not isinstance(value, Tensor) and hasattr(type(value), "__torch_function__")


def _conversion_hint(value: object, wanted: str) -> str:
    if isinstance(value, complex):
        return "\ntensorkit does not offer complex numbers."
    if wanted == "tuple of Tensors":
        return "\nPut the tensors in one list, as in cat([a, b])."
    if wanted.startswith("Tensor") and isinstance(value, np.ndarray):
        return "\nConvert the array first: from_numpy(array) shares its memory, and tensor(array) copies it."
    if wanted.startswith("Tensor") and isinstance(value, list | tuple | numbers.Real):
        return "\nMake a tensor of it first, with tensor(...)."
    return ""


def declines(symbol: str, other: Any) -> bool:
    """Whether a failed operator should let the other operand try."""
    is_sequence = isinstance(other, list | tuple) and symbol not in ("==", "!=", "*")
    return not (is_operand(symbol, other) or is_sequence or isinstance(other, complex) or foreign.is_gpu_array(other))


def is_operand(symbol: str, other: Any) -> bool:
    is_number = isinstance(other, int | float | np.integer | np.floating | np.bool_)
    return isinstance(other, Tensor) or (is_number and symbol != "@")


def for_operator(error: Exception, operator: Callable[..., Any], other: Any) -> Exception:
    symbol = operator.__name__
    if is_operand(symbol, other):
        return for_learner(error, operator, (), {})
    if foreign.is_gpu_array(other):
        return TypeError(f"unsupported operand type(s) for {symbol}: a Tensor and an array\n{foreign.FROM_DLPACK}")
    return unsupported_operand(symbol, other, f"'Tensor' and '{type(other).__name__}'")


def unsupported_operand(symbol: str, other: object, types: str) -> TypeError:
    fix = "Make a tensor of it first, with tensor(...)."
    if isinstance(other, np.ndarray):
        fix = "Convert the array first, with from_numpy(array)."
    elif isinstance(other, complex):
        fix = "tensorkit does not offer complex numbers."
    return TypeError(f"unsupported operand type(s) for {symbol}: {types}\n{fix}")
