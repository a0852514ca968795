"""Messages about dtypes. Each starts with the phrase that PyTorch uses, then says what happened and what to do."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..hints import Number

if TYPE_CHECKING:
    from ..declarations import dtype


def not_offered(numpy_dtype: Any, offered: Iterable[str]) -> TypeError:
    fix = "Convert it first, as in array.astype('float32')."
    if numpy_dtype.kind == "c":
        fix = "tensorkit does not offer complex numbers."
    scalar = numpy_dtype.type.__name__
    return TypeError(
        f"can't convert np.ndarray of type numpy.{scalar}.\nA tensor holds one of {', '.join(offered)}.\n{fix}"
    )


def not_a_dtype(given: object) -> TypeError:
    return TypeError(
        f"argument 'dtype' must be torch.dtype, not {type(given).__name__}\n"
        f"You passed {given!r}. Write it like dtype=torch.float32."
    )


def check_int64(number: Number) -> None:
    if isinstance(number, int) and not -(2**63) <= number < 2**64:
        raise OverflowError("int too big to convert\nA tensor's integers have at most 64 bits. Write it as a float.")


def cast_to(target: dtype) -> str:
    """The method call that converts to a dtype, such as ".float()"."""
    return f".{target._old_name.lower()}()"


def not_implemented(name: str, given: dtype) -> NotImplementedError:
    fix = ".long() or .bool()" if given.is_floating_point else ".float()"
    if given._name == "bool":
        fix = ".long() or .float()"
    elif given._is_half:
        fix = ".float()"
    return NotImplementedError(
        f"\"{name}\" not implemented for '{given._old_name}'\n"
        f"{name} does not work on {given._name}. Convert the tensor first, with {fix}."
    )


def cannot_store(result: dtype, target: dtype) -> RuntimeError:
    return RuntimeError(
        f"result type {result._old_name} can't be cast to the desired output type {target._old_name}\n"
        f"The result is {result._name}, and the tensor that should hold it is {target._name}, which cannot change.\n"
        f"Make a new tensor (a = a / 2 for a /= 2), or convert first with {cast_to(result)}."
    )
