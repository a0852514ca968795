"""The door between the learner's code and ours.

On the way in, NumPy's spellings of arguments become PyTorch's. On the way out, an error loses the frames that
are ours, so its traceback ends at the learner's line. Arguments are checked against their annotations only after
something has failed, which costs correct calls nothing. Set TENSORKIT_FULL_TRACEBACKS=1 to see errors untouched.
"""

from __future__ import annotations

import dis
import functools
import inspect
import math
import numbers
import os
import re
import traceback
from collections.abc import Callable
from types import TracebackType
from typing import Any, TypeVar, cast

import numpy as np

from .core.tensor import Tensor
from .devices import foreign, memory_limit
from .devices.backend import size_in_words
from .errors.lines import PACKAGE_FOLDER, warn
from .errors.missing import suggestion

Function = TypeVar("Function", bound=Callable[..., Any])

_NUMPY_SPELLINGS = {"axis": "dim", "keepdims": "keepdim"}
_MAY_COME_SECOND: dict[Callable[..., Any], str] = {}
_LIBRARY_FOLDERS = (PACKAGE_FOLDER, os.path.dirname(np.__file__) + os.sep)


def public(function: Function) -> Function:
    """Mark a function that learners call."""
    return _guarded(function, is_method=False)


def _guarded(function: Function, is_method: bool) -> Function:
    unusual = frozenset([*_NUMPY_SPELLINGS, *["out"] * is_method])

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            if not kwargs:
                return function(*args)
            return function(*args, **(kwargs if unusual.isdisjoint(kwargs) else _respelled(kwargs, is_method)))
        except Exception as error:
            if not (modern := _old_overload(function, args, kwargs)):
                # Reading a traceback? Your own line is above, and what went wrong is below.
                raise for_learner(error, function, args, kwargs) from error.__cause__
        return call(*modern[0], **modern[1])

    return cast(Function, call)


def may_come_second(keyword: str) -> Callable[[Function], Function]:
    """Old code puts the factor before the tensor, as in `p.add_(-lr, grad)`. PyTorch still runs that, and warns."""

    def mark(function: Function) -> Function:
        _MAY_COME_SECOND[function] = keyword
        return function

    return mark


def _old_overload(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]] | None:
    """The arguments of such a call, as they are written today."""
    if (keyword := _MAY_COME_SECOND.get(function)) is None or keyword in kwargs:
        return None
    if len(args) != function.__code__.co_argcount + 1 or not isinstance(args[2], Tensor) or getattr(args[1], "ndim", 0):
        return None
    warn(f"This overload of {function.__name__} is deprecated: give the number last, as {keyword}=.", once=True)
    return (args[0], *args[2:]), {keyword: args[1], **kwargs}


def refuse_out_in_methods(cls: type) -> None:
    """One function serves as `add(a, b)` and as `a.add(b)`, but in PyTorch only the first takes `out=`."""
    for name, member in list(vars(cls).items()):
        function = getattr(member, "__wrapped__", None)
        if "out" in getattr(function, "__annotations__", ()):
            setattr(cls, name, _guarded(member.__wrapped__, is_method=True))


def _respelled(kwargs: dict[str, Any], is_method: bool) -> dict[str, Any]:
    respelled = {_NUMPY_SPELLINGS.get(name, name): value for name, value in kwargs.items()}
    if is_method and "axis" in kwargs and "out" in kwargs:  # how np.sum(x) and its kin call x.sum()
        raise TypeError(
            "received an invalid combination of arguments from NumPy: got an unexpected keyword argument 'axis'\n"
            "Use the tensor's own method, as in x.mean(), or hand NumPy an array: np.mean(x.numpy())."
        )
    if is_method and "out" in kwargs:
        raise TypeError("a method got an unexpected keyword argument 'out'\nUse the function: torch.add(a, b, out=c).")
    if len(respelled) < len(kwargs):
        raise TypeError("got one argument under two names: axis means dim, and keepdims means keepdim")
    return respelled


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
    if isinstance(error, TypeError | IndexError) and foreign.has_gpu_array([*args, *kwargs.values()]):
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
            if not isinstance(item, types):
                found = "numpy.ndarray" if isinstance(item, np.ndarray) else type(item).__name__
                message = f"{_name(function)}(): argument '{name}' must be {wanted}, not {found}"
                return TypeError(message + _conversion_hint(item, wanted))
    return None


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
