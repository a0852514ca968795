"""Random counts from the Poisson distribution. Each uses up a varying number of fractions, so they are drawn singly."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ...boundary import public
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array
from ...random import Generator
from .. import checks
from . import transforms
from .draws import Draw, weakly

__all__ = ["poisson"]

_LARGEST_RATE = 2.0**62  # so that every count fits int64


def _by_products(rate: float, fraction: Callable[[], float]) -> int:
    """Knuth's method: count the fractions that can be multiplied before the product falls to exp(-rate)."""
    count, product, limit = 0, fraction(), math.exp(-rate)
    while product > limit:
        count, product = count + 1, product * fraction()
    return count


def _by_rejection(rate: float, fraction: Callable[[], float]) -> int:
    """Hörmann's transformed rejection (1993), whose time does not grow with the rate. The constants are his."""
    b = 0.931 + 2.53 * math.sqrt(rate)
    a, scale, surely_below = -0.059 + 0.02483 * b, 1.1239 + 1.1328 / (b - 3.4), 0.9277 - 3.6224 / (b - 2)
    while True:
        across, height = fraction() - 0.5, fraction()
        margin = 0.5 - abs(across)
        count = math.floor((2 * a / margin + b) * across + rate + 0.43)
        if margin >= 0.07 and height <= surely_below:
            return count
        if count >= 0 and (margin >= 0.013 or height <= margin):
            log_probability = count * math.log(rate) - rate - math.lgamma(count + 1)
            if height * scale / (a / margin**2 + b) <= math.exp(min(log_probability, 0)):
                return count


class PoissonBackward0(Draw):
    """A count does not change with a small change of its rate, so the gradient is 0."""

    input_names, is_divisible = ("input",), False

    def rule(self, input: Metadata) -> Metadata:  # type: ignore[override]
        if not input.dtype.is_floating_point:
            raise dtype_errors.not_implemented("poisson", input.dtype)
        return super().rule(input)

    def draw(self, generator: Generator, count: int, input: Array) -> Array:
        def fraction() -> float:
            return float(transforms.uniforms(generator, 1, transforms.DOUBLE)[0])

        rates = self.backend.to_host(input, "random").astype(np.float64).ravel().tolist()
        for rate in rates:
            if not 0 <= rate <= _LARGEST_RATE:
                raise RuntimeError(f"invalid Poisson rate, expected rate to be non-negative and finite, not {rate}")
        return np.array([rate and (_by_products if rate < 10 else _by_rejection)(rate, fraction) for rate in rates])

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)


@public
def poisson(input: Tensor, generator: Generator | None = None) -> Tensor:
    """A new tensor of random counts, as floats. Each element of `input` is the mean of its count.

    >>> poisson(tensor([0.0, 2.0, 100.0]), generator=manual_seed(42))
    tensor([ 0.,  0., 80.])
    """
    return apply(PoissonBackward0(checks.tensor(input)._metadata.new(), weakly(generator)), input)
