"""The operations behind random tensors. They draw on the host, and fill a tensor in memory order."""

from __future__ import annotations

import functools
import weakref
from typing import Any, ClassVar, TypeAlias

import numpy as np

from ...core import dtypes, strides
from ...core.in_place import Overwrite
from ...core.metadata import Metadata
from ...core.op import plan_for
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...data_types import type_info
from ...devices import CPU, Backend
from ...errors import dtype_errors, write_errors
from ...hints import Array, Cast, Namespace, Number, Shape
from ...random import Generator, default_generator, gpu_generator
from ..creation.options import Factory
from . import transforms
from .transforms import DOUBLE, SINGLE, Precision

# Settings outlive the call, in the cache of plans. So a generator is held weakly, and None is the device's default.
GeneratorRef: TypeAlias = "weakref.ref[Generator] | None"

_PIECE = 2**16  # elements. Normals are drawn 16 at a time, so it must be a multiple of that.


def weakly(generator: Generator | None) -> GeneratorRef:
    if generator is None:
        return None
    if not isinstance(generator, Generator):
        raise TypeError(f"argument 'generator' must be torch.Generator, not {type(generator).__name__}")
    return weakref.ref(generator)


class Draw(Factory):
    generator: GeneratorRef

    floats_only: ClassVar[str] = ""  # Its name, if it cannot fill integers.
    is_divisible: ClassVar[bool] = True  # Drawing one piece after another gives the same numbers as drawing them all.

    def draw(self, *args: Any, **kwargs: Any) -> Array:
        """From a generator, a count and the distribution's parameters: a flat NumPy array."""
        raise NotImplementedError

    def rule(self, *parameters: Metadata) -> Metadata:
        result, device = self.metadata, self.backend.device.type
        if self.floats_only and not result.dtype.is_floating_point:
            raise NotImplementedError(
                f"\"{self.floats_only}\" not implemented for '{result.dtype._old_name}'\n"
                "For random integers, use randint()."
            )
        self.generator = self.generator or weakref.ref(default_generator if self.backend is CPU else gpu_generator)
        if (generator := self.generator()) and device not in (generator.device.type, "meta"):
            raise RuntimeError(
                f"Expected a '{device}' device type for generator but found '{generator.device.type}'\n"
                f"Make it with Generator(device='{device}')."
            )
        self.precision = DOUBLE if result.dtype is dtypes.float64 else SINGLE
        self.memory_order = strides.axes_by_stride(result.geometry)
        # Drawing takes several times the memory of what is drawn.
        self.in_pieces = self.is_divisible and result.is_contiguous and result.numel >= 2 * _PIECE
        self.in_one_go = result.is_contiguous and not self.in_pieces
        return result

    def cast_for(self, position: int) -> Cast | None:
        return None

    def forward(self, xp: Namespace, *parameters: Any) -> Array:
        result = self.result
        if self.in_one_go:
            return self.drawn(result.numel, result.shape, parameters)
        array = self.backend.empty(result)
        self.fill(array, parameters)
        return array

    def fill(self, array: Array, parameters: tuple[Any, ...]) -> None:
        if self.in_pieces:
            flat, last = array.reshape(-1), (array.size // _PIECE - 1) * _PIECE  # The last piece takes the remainder.
            pieces = [*(flat[start : start + _PIECE] for start in range(0, last, _PIECE)), flat[last:]]
        else:
            pieces = [array.transpose(self.memory_order)]
        for piece in pieces:
            piece[...] = self.drawn(piece.size, piece.shape, parameters)

    def drawn(self, count: int, shape: Shape, parameters: tuple[Any, ...]) -> Array:
        assert self.generator is not None, "The rule has chosen one."
        values = self.draw(self.generator(), count, *parameters).reshape(shape).astype(self.result.numpy_dtype)
        return values if self.backend is CPU else self.backend.from_host(values, "random")


class Uniform(Draw):
    scalars, floats_only = ("low", "high"), "uniform"

    def draw(self, generator: Generator, count: int, low: Number, high: Number) -> Array:
        values, dtype = transforms.uniforms(generator, count, self.precision), self.result.numpy_dtype
        width, start, may_reach_high = _interval(low, high, self.precision, dtype)
        if low != 0 or high != 1:
            values = values * width + start
        if may_reach_high:
            values = values.astype(dtype)
            values[values == np.array(high, dtype)] = np.array(low, dtype)
        return values


@functools.lru_cache(maxsize=256)
def _interval(low: Number, high: Number, precision: Precision, dtype: np.dtype[Any]) -> tuple[Array, Array, bool]:
    """Its width and its start in float64, and whether the largest draw would be rounded up to `high`."""
    start, stop = np.array([low, high], precision.dtype)
    width, shift = np.array(stop - start, "float64"), np.array(start, "float64")
    largest = (precision.one - precision.unit) * width + shift
    return width, shift, not np.array(largest).astype(dtype) < np.array(high, dtype)


class Normal(Draw):
    scalars, floats_only = ("mean", "std"), "normal"

    def draw(self, generator: Generator, count: int, mean: Number, std: Number) -> Array:
        if count >= 16 and self.result.is_contiguous:
            values = transforms.normals_in_blocks(generator, count, self.precision, self.result.dtype._is_half)
        else:
            values = transforms.normals_in_pairs(generator, count)
        if std != 1:
            values *= np.array(std, values.dtype)  # NumPy is slower to convert a number by itself.
        if mean != 0 or std == 0:  # Adding 0 turns -0.0 into 0.0.
            values += np.array(mean, values.dtype)
        return values


class Exponential(Draw):
    scalars = ("rate",)

    def draw(self, generator: Generator, count: int, rate: float) -> Array:
        return np.log1p(-transforms.uniforms(generator, count, DOUBLE)) / -rate


class Integers(Draw):
    """With no `high`, up to the last integer before the dtype starts to skip some."""

    @functools.cached_property
    def limits(self) -> tuple[Number, int]:
        dtype = self.result.dtype
        if dtype.is_floating_point:
            return -type_info.finfo(dtype).max, int(2 / type_info.finfo(dtype).eps)
        return (0, 1) if dtype is dtypes.bool_ else (type_info.iinfo(dtype).min, type_info.iinfo(dtype).max)

    def draw(self, generator: Generator, count: int, low: int, high: int | None = None) -> Array:
        dtype, (lowest, highest) = self.result.dtype, self.limits
        end = highest + 1 if high is None else high
        if low < lowest or (end - 1 > highest and not dtype.is_floating_point):
            raise RuntimeError(f"the range {low} to {end - 1} is out of bounds for {dtype._name}")
        is_wide = dtype.itemsize == 8 if high is None and not low else end - low >= 2**28
        values = transforms.words(generator, count, is_wide) % (end - low)
        return values.view(np.int64) + low if low else values


class Permutation(Draw):
    is_divisible = False

    def draw(self, generator: Generator, count: int) -> Array:
        return transforms.permutation(generator, count)


class Bernoulli(Draw):
    """With one probability for all the elements."""

    scalars = ("p",)

    def draw(self, generator: Generator, count: int, p: float) -> Array:
        return transforms.uniforms(generator, count, DOUBLE) < p


class BernoulliEach(Draw):
    """With a tensor of probabilities, of the result's shape."""

    is_divisible = False

    def rule(self, p: Metadata) -> Metadata:  # type: ignore[override]
        if not p.dtype.is_floating_point:
            raise dtype_errors.not_implemented("bernoulli", p.dtype)
        return super().rule(p)

    def draw(self, generator: Generator, count: int, p: Array) -> Array:
        given = self.inputs[0]
        precision = DOUBLE if given.dtype is dtypes.float64 else SINGLE
        p = given.backend.to_host(p, "random").transpose(self.memory_order).ravel().astype(precision.dtype, copy=False)
        check_probability(p.min(initial=0), p.max(initial=1))
        return transforms.uniforms(generator, count, precision) < p


def check_probability(lowest: float, highest: float) -> None:
    if not (lowest >= 0 and highest <= 1):
        raise RuntimeError("bernoulli expects p to be in [0, 1]: each element is a probability")


class Multinomial(Draw):
    """With replacement. The weights share out the line from 0 to 1, and each draw lands in one of the shares."""

    is_divisible = False

    def draw(self, generator: Generator, count: int, weights: Array) -> Array:
        totals = self.inputs[0].backend.to_host(weights, "random").reshape(-1, weights.shape[-1]).cumsum(-1)
        fractions = transforms.uniforms(generator, count, DOUBLE).reshape(-1, self.result.shape[-1])
        ends = totals / totals[:, -1:]
        if count * weights.shape[-1] <= 4096:  # Counting the shares that end too soon is quicker than a search per row.
            return np.add.reduce(ends[:, None] < fractions[:, :, None], -1)
        return np.array([row.searchsorted(each) for row, each in zip(ends, fractions, strict=True)])


# Draws that stay in the graph


class Redraw(Overwrite):
    """Replaces a tensor's values by a draw. The old ones have no effect on the new, so their gradient is 0."""

    metadata: Metadata
    generator: GeneratorRef
    input_names, distribution = ("input",), Draw

    def choose_backend(self) -> Backend:
        return self.inputs[0].backend

    def rule(self, input: Metadata, *parameters: Metadata) -> Metadata:
        if self.metadata.has_internal_overlap:
            raise write_errors.overlaps_itself(input)
        self.planned: Any = plan_for(self.distribution(self.metadata, self.generator), *parameters).op
        return self.metadata

    def forward(self, xp: Namespace, *arrays: Array) -> Array:
        return self.planned.forward(xp, *arrays[1:])

    def forward_(self, xp: Namespace, input: Array, *parameters: Any) -> None:
        planned = self.planned
        if planned.in_one_go and self.backend is CPU:
            input[...] = planned.draw(planned.generator(), input.size, *parameters).reshape(input.shape)
        else:
            planned.fill(input, parameters)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)


class UniformBackward0(Redraw):
    distribution = Uniform


class NormalBackward0(Redraw):
    distribution = Normal


class RandomBackward0(Redraw):
    distribution = Integers


class ExponentialBackward0(Redraw):
    distribution = Exponential


class BernoulliBackward0(Redraw):
    def rule(self, input: Metadata, *parameters: Metadata) -> Metadata:
        self.distribution = Bernoulli if parameters[0].is_number else BernoulliEach
        return super().rule(input, *parameters)


class NormalBackward1(Pointwise):
    """Scales and shifts normal `noise`, where a tensor is given for either. It passes back a gradient of 0."""

    def rule(self, *inputs: Metadata) -> Metadata:
        return inputs[-1]

    def forward(self, xp: Namespace, input: Array, std: Array, noise: Array) -> Array:
        return (noise * std).astype(self.result.numpy_dtype, copy=False) + input

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)

    grad_std = grad_input
