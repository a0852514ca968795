"""What a mixture of dtypes gives, in any release of PyTorch since 1.0, and why."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core import dtypes, strides
from ...core.dtypes import Kind, dtype
from ...data_types.parsing import dtype_of_numpy
from ..inspect.footprints import Array, is_tensor
from ..inspect.operands import Numbers, as_operand, copy_into, devices_of, library_of, numbers_of
from ..wording import listed
from . import rules
from .rules import LATEST, NUMBER, RECORDED, WITH_DIMS, ZERO_DIM, Operand, Release, Ruling

SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "lt": "<", "add_": "+="}
FUNCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "lt": operator.lt,
}


@dataclass(frozen=True)
class Promotion:
    """The tensor that a release gave, or None where it raised, and the rule behind that."""

    result: Array | None
    reason: str


def promotion(op: str, a: Any, b: Any, release: str = "2.13", *, out: Any = None) -> Promotion:
    """What `a op b` gave on the CPU in a release of PyTorch. The operands are tensors, or one is a Python number.

    `op` is "add", "sub", "mul", "div" or "lt". For a sum that is written into existing memory, use "add_", or "add"
    with the dtype of the target as `out`. Either way the result is a new tensor, and the operands are left alone.

    >>> import tensorkit
    >>> t = tensorkit.tensor(3)
    >>> promotion("sub", 3.14, t, release="1.2").result, promotion("sub", 3.14, t, release="1.3").result
    (tensor(0), tensor(0.1400))
    """
    mixture, version = Mixture(op, a, b, out), rules.parse_release(release)
    if not mixture.is_known(version):
        raise ValueError(f"What release {release} did with bfloat16 was not recorded. Only 2.13 is known.")
    numbers, reason = mixture.outcome(version, *map(np.asarray, mixture.values))
    return Promotion(None if numbers is None else copy_into(mixture.library, numbers), reason)


class Mixture:
    """One operation on two operands, checked and ready to be tried in any release."""

    def __init__(self, op: str, a: Any, b: Any, out: Any = None) -> None:
        self.op = _operation_named(op)
        a, b = as_operand(a, "the first operand"), as_operand(b, "the second operand")
        if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
            raise TypeError("These are PyTorch's rules for tensors and numbers. Convert the array with from_numpy().")
        if not is_tensor(a) and (self.op == "add_" or not is_tensor(b)):
            which = "The first operand of add_" if self.op == "add_" else "At least one operand"
            raise TypeError(f"{which} must be a tensor.")
        if out is not None and self.op != "add":
            raise ValueError(f'out= is known only for "add", not for "{self.op}".')
        if len(places := devices_of(a, b)) > 1:
            raise ValueError(f"The operands are on two devices, {listed(places)}. Move one with .to() first.")
        self.library = library_of(a, b)
        self.default = _dtype_like(self.library.get_default_dtype())
        self.operands = self._describe(a), self._describe(b)
        self.target = self.operands[0].dtype if self.op == "add_" else None if out is None else _dtype_like(out)
        self.values = numbers_of(a), numbers_of(b)
        try:
            self.shape = strides.broadcast(*(each.shape for each in self.values))
        except RuntimeError:
            first, second = (each.shape for each in self.values)
            raise ValueError(f"The shapes {first} and {second} do not broadcast. BroadcastView shows why.") from None

    def _describe(self, operand: Any) -> Operand:
        if is_tensor(operand):
            return Operand(WITH_DIMS if operand.ndim else ZERO_DIM, _dtype_like(operand.dtype))
        return Operand(NUMBER, self.default if isinstance(operand, float) else dtype_of_numpy(np.array(operand).dtype))

    def is_known(self, release: Release) -> bool:
        return rules.is_known(release, self.target, *(each.dtype for each in self.operands))

    def ruling(self, release: Release) -> Ruling:
        if self.op == "add_" and self.shape != self.values[0].shape:
            return Ruling(None, None, f"The result has shape {self.shape}, which does not fit into the first operand.")
        ruling = rules.rule(self.op.rstrip("_"), *self.operands, release, self.default, self.target)
        return ruling if release in RECORDED else ruling.then("This release was not recorded, but 1.13 and 2.13 agree.")

    def outcome(self, release: Release, x: Numbers, y: Numbers) -> tuple[Numbers | None, str]:
        """The result for these values, which are those of the operands or a part of them, and the reason for it."""
        ruling = self.ruling(release)
        if ruling.working is None or ruling.result is None:
            return None, ruling.reason
        with np.errstate(all="ignore"):
            if self.op == "div" and ruling.working._kind < Kind.FLOAT and not converted(y, ruling.working).all():
                return None, f"{ruling.reason} But the divisor is then 0, and integers have no inf to give."
            numbers = self._today(x, y) if release == LATEST else self._in_the_past(x, y, ruling.working)
            floats = (each for each in (x, y) if each.dtype.kind == "f" and ruling.working._kind is Kind.INTEGER)
            if not all(np.array_equal(converted(each, ruling.working), np.trunc(each)) for each in floats):
                doubt = f"A float here does not fit in {ruling.working._name}, so the value is a guess."
                return converted(numbers, ruling.result), f"{ruling.reason} {doubt}"
            return converted(numbers, ruling.result), ruling.reason

    def _today(self, x: Numbers, y: Numbers) -> Numbers:
        a, b = self._restored(self.library, x, y)
        return numbers_of(FUNCTIONS[self.op.rstrip("_")](a, b))

    def _in_the_past(self, x: Numbers, y: Numbers, working: dtype) -> Numbers:
        if rules.divides_through_reciprocal(self.op, self.operands[0]):
            precision = working if working.is_floating_point else dtypes.float64
            return np.asarray(np.reciprocal(converted(y, precision)) * converted(x, precision))
        x, y = converted(x, working), converted(y, working)
        if self.op == "div" and not working.is_floating_point:
            return np.asarray((x - np.fmod(x, y)) // y)  # Toward zero, as in C.
        return np.asarray(FUNCTIONS[self.op.rstrip("_")](x, y))

    def in_numpy(self, x: Numbers, y: Numbers) -> tuple[Numbers | None, str]:
        """What NumPy gives for these values or, with None, why it gives nothing."""
        if not self.is_known(RECORDED[0]):
            return None, "has no bfloat16"
        a, b = self._restored(np, x, y)
        try:
            with np.errstate(all="ignore"):
                if self.target is None:
                    return np.asarray(FUNCTIONS[self.op](a, b)), ""
                return np.add(a, b, out=np.empty(np.broadcast_shapes(x.shape, y.shape), self.target._numpy)), ""
        except (TypeError, OverflowError) as error:
            return None, f"raises {'TypeError' if isinstance(error, TypeError) else 'OverflowError'}"

    def _restored(self, library: Any, *values: Numbers) -> list[Any]:
        pairs = zip(self.operands, values, strict=True)
        return [numbers.item() if each.rank == NUMBER else copy_into(library, numbers) for each, numbers in pairs]


def converted(numbers: Numbers, target: dtype) -> Numbers:
    """The numbers in another dtype. On the way to an integer they drop their fraction, and then wrap around."""
    with np.errstate(all="ignore"):
        if target._kind is Kind.INTEGER and numbers.dtype.kind == "f":
            numbers = numbers.astype("int64")
        return numbers.astype(target._numpy, copy=False)


def _operation_named(op: object) -> str:
    for name, symbol in SYMBOLS.items():
        if isinstance(op, str) and op in (name, symbol):
            return name
    given = repr(op) if isinstance(op, str) else f"a value of type {type(op).__name__}"
    raise ValueError(f"The operation comes first, and is one of {listed(list(map(repr, SYMBOLS)))}. Got {given}.")


def _dtype_like(given: object) -> dtype:
    """tensorkit's dtype for one of its own or of PyTorch's."""
    for each in dtypes.ALL:
        if type(given).__name__ == "dtype" and repr(given) == repr(each):
            return each
    shown = given if type(given).__name__ == "dtype" else f"a value of type {type(given).__name__}"
    raise TypeError(f"Expected a dtype that tensorkit has, such as torch.float32, but got {shown}.")
