"""Special functions that statistics needs. NumPy has none of them, so they are worked out here, in float64."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.in_place import apply_
from ...core.op import apply
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Operand
from .. import checks
from ..out import apply_into

__all__ = ["digamma", "erfc", "erfinv", "lgamma", "sinc", "xlogy"]

_ROOT_PI = math.sqrt(math.pi)
_BERNOULLI = {2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730, 14: 7 / 6}
_SHIFT = 12  # Stirling's series is exact to the last digit from here on, so smaller arguments are moved up first.


def _erfc(xp: Namespace, x: Array) -> Array:
    """Far out, `1 - erf(x)` would have no digits left. There a continued fraction converges quickly."""
    fraction = x
    for depth in range(60, 0, -1):
        fraction = x + depth / 2 / fraction
    return xp.where(x < 2, 1 - xp.erf(x), xp.exp(-x * x) / _ROOT_PI / fraction)


class ErfcBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return _erfc(xp, input.astype("float64"))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return -2 / _ROOT_PI * (-(input**2)).exp() * grad


@public
def erfc(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`1 - erf(input)`, with all of its digits even where that is tiny. A new tensor.

    >>> erfc(tensor([0.0, 1.0]))
    tensor([1.0000, 0.1573])
    """
    return apply_into(out, ErfcBackward0(), input)


class ErfinvBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        """Winitzki's approximation is right to three digits, and each step of Halley's method triples those."""
        size = abs(input.astype("float64"))
        log = xp.log1p(-size * size)
        middle = 2 / math.pi / 0.147 + log / 2
        x = xp.sqrt(xp.sqrt(middle * middle - log / 0.147) - middle)
        for _ in range(2):
            error = xp.where(size < 0.5, xp.erf(x) - size, 1 - size - _erfc(xp, x))
            x = x - error / (2 / _ROOT_PI * xp.exp(-x * x) + x * error)
        x = xp.where(size == 1, math.inf, x)
        return xp.where(input < 0, -x, x)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return _ROOT_PI / 2 * (result**2).exp() * grad


@public
def erfinv(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The inverse of `erf`, which turns uniform numbers into normal ones. A new tensor.

    >>> erfinv(tensor([0.0, 0.5, -1.0]))
    tensor([0.0000, 0.4769,   -inf])
    """
    return apply_into(out, ErfinvBackward0(), input)


@public
def erfinv_(input: Tensor) -> Tensor:
    """`erfinv`, in place.

    >>> tensor([0.5]).erfinv_()
    tensor([0.4769])
    """
    return apply_(ErfinvBackward0(), input)


class LgammaBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        input = input.astype("float64")
        x = xp.where(input < 0, 1 - input, input)
        far = x + _SHIFT
        value = (far - 0.5) * xp.log(far) - far + math.log(2 * math.pi) / 2
        value = value + sum(number / (k * (k - 1)) * far ** (1 - k) for k, number in _BERNOULLI.items())
        value = value - sum(xp.log(x + step) for step in range(_SHIFT))
        reflected = xp.log(math.pi / abs(xp.sin(math.pi * (input - xp.rint(input))))) - value
        value = xp.where((x == 1) | (x == 2), 0, value)
        return xp.where(xp.isinf(input), math.inf, xp.where(input < 0, reflected, value))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * digamma(input)


@public
def lgamma(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The logarithm of the gamma function's size. `lgamma(n + 1)` is that of n factorial. A new tensor.

    >>> lgamma(tensor([1.0, 5.0]))
    tensor([0.0000, 3.1781])
    """
    return apply_into(out, LgammaBackward0(), input)


class PolygammaBackward0(Pointwise):
    """Derivative number `n` of digamma."""

    n: int
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        x = input.astype("float64")
        # The reflection formula has a term that repeats at every integer, so the fractional part can supply it.
        part, sign = x - xp.floor(x), (-1) ** self.n
        reflected = sign * (self.above_zero(xp, 1 - x) - self.above_zero(xp, 1 - part)) + self.above_zero(xp, part)
        at_poles = math.inf if self.n % 2 else math.nan
        return xp.where(x < 0, xp.where(part == 0, at_poles, reflected), self.above_zero(xp, x))

    def above_zero(self, xp: Namespace, x: Array) -> Array:
        n, far, factorial = self.n, x + _SHIFT, math.factorial
        total = factorial(n - 1) * far**-n if n else -xp.log(far)
        skipped = sum(((x + step) ** (-n - 1) for step in range(1, _SHIFT)), x ** (-n - 1))
        total = total + factorial(n) * (far ** (-n - 1) / 2 + skipped)
        for k, number in _BERNOULLI.items():
            total = total + number * factorial(k + n - 1) / factorial(k) * far ** (-k - n)
        return total if n % 2 else -total

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * apply(PolygammaBackward0(self.n + 1), input)


class DigammaBackward0(PolygammaBackward0):
    pass


@public
def digamma(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The derivative of `lgamma`. A new tensor.

    >>> digamma(tensor([1.0, 0.5]))
    tensor([-0.5772, -1.9635])
    """
    return apply_into(out, DigammaBackward0(0), input)


class SincBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.where(input == 0, 1, xp.sin(math.pi * input) / (math.pi * input))

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        return grad * ((math.pi * input).cos() - result) / input.masked_fill(input == 0, 1)


@public
def sinc(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`sin(pi * input) / (pi * input)`, which is 1 at 0. A new tensor.

    >>> sinc(tensor([0.0, 0.5]))
    tensor([1.0000, 0.6366])
    """
    return apply_into(out, SincBackward0(), input)


class XlogyBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.where((input == 0) & (other == other), 0, input * xp.log(other))

    def grad_input(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return xlogy(grad, other).masked_fill((input == 0) & (other <= 0), 0)

    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return grad * input / other


@public
def xlogy(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input * log(other)`, but 0 wherever `input` is, as an entropy needs. A new tensor.

    >>> p = tensor([0.0, 0.5])
    >>> xlogy(p, p)
    tensor([ 0.0000, -0.3466])
    """
    if not isinstance(input, Tensor):
        checks.tensor(other)
    return apply_into(out, XlogyBackward0(), input, other)
