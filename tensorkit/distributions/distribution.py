"""What all distributions share."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from ..autograd.grad_mode import enable_grad, no_grad
from ..core.tensor import Tensor
from ..data_types.type_info import finfo
from ..hints import Operand
from ..ops.creation.from_data import tensor
from ..ops.views.broadcasting import broadcast_tensors
from ..shapes import Size


def alike(*values: Operand) -> Sequence[Tensor]:
    """Tensors of one shape. Numbers take the dtype and the device of the first tensor."""
    like = next((each for each in values if isinstance(each, Tensor)), tensor(0.0))
    tensors = [each if isinstance(each, Tensor) else like.new_tensor(each) for each in values]
    return tensors if len({each.shape for each in tensors}) == 1 else broadcast_tensors(*tensors)


def off_the_ends(probs: Tensor) -> Tensor:
    """Keep probabilities off 0 and 1, where a logarithm would not be finite."""
    return probs.clamp(finfo(probs.dtype).eps, 1 - finfo(probs.dtype).eps)


def computed_once(method: Callable[[Any], Tensor]) -> functools.cached_property[Tensor]:
    """The value is kept, so it gets its history even if it is first asked for under `no_grad`."""
    return functools.cached_property(enable_grad()(method))


class Distribution:
    """The base of the distributions. A draw has the shape `sample_shape + batch_shape + event_shape`.

    >>> distributions.Distribution(Size([3])).batch_shape
    torch.Size([3])
    """

    has_rsample: ClassVar[bool] = False
    has_enumerate_support: ClassVar[bool] = False
    event_shape = Size()
    _validate_args = True
    _shown: tuple[str, ...] = ()  # the parameters that were given

    def __init__(
        self, batch_shape: Sequence[int] = (), event_shape: Sequence[int] = (), validate_args: bool | None = None
    ) -> None:
        self.batch_shape, self.event_shape = Size(batch_shape), Size(event_shape)
        if validate_args is not None:
            self._validate_args = validate_args

    @staticmethod
    def set_default_validate_args(value: bool) -> None:
        """Whether distributions check their parameters, and the values that they are asked about."""
        if value not in (True, False):
            raise ValueError(f"validate_args is True or False, not {value!r}")
        Distribution._validate_args = value

    def _require(self, condition: Callable[[], Tensor], wanted: str) -> None:
        if self._validate_args and not ((holds := condition()).is_meta or holds.all()):
            raise ValueError(f"{type(self).__name__} expected {wanted}, but found invalid values")

    def _check_value(self, value: Tensor, is_possible: Callable[[], Tensor], wanted: str) -> None:
        if not self._validate_args:
            return
        if not isinstance(value, Tensor):
            raise ValueError(f"The value argument must be a Tensor, not {type(value).__name__}")
        shape, events = self._extended_shape(), value.shape[value.ndim - len(self.event_shape) :]
        sizes = zip(reversed(value.shape), reversed(shape), strict=False)
        if events != self.event_shape or any(ours != theirs and 1 not in (ours, theirs) for ours, theirs in sizes):
            raise ValueError(f"Value is not broadcastable: it is {list(value.shape)}, and one draw is {list(shape)}")
        self._require(is_possible, wanted)

    def _one_of(self, probs: object, logits: object) -> Any:
        """Whichever of the two was given."""
        if (probs is None) == (logits is None):
            raise ValueError("Either `probs` or `logits` must be specified, but not both.")
        self._shown = ("probs",) if logits is None else ("logits",)
        return probs if logits is None else logits

    def _extended_shape(self, sample_shape: Sequence[int] = ()) -> Size:
        return Size((*sample_shape, *self.batch_shape, *self.event_shape))

    def _lacks(self, what: str) -> NotImplementedError:
        return NotImplementedError(f"{type(self).__name__} has no {what}")

    def expand(self, batch_shape: Sequence[int], _instance: Self | None = None) -> Self:
        """The same distribution for a larger batch. Its parameters are views of these."""
        expanded = copy.copy(self) if _instance is None else _instance
        for name, each in vars(self).items():
            if isinstance(each, Tensor):
                each = each.expand((*batch_shape, *each.shape[len(self.batch_shape) :]))
            vars(expanded)[name] = each.expand(batch_shape) if isinstance(each, Distribution) else each
        expanded.batch_shape = Size(batch_shape)
        return expanded

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """A draw that gradients can pass through, to the parameters."""
        raise NotImplementedError(f"A draw from {type(self).__name__} has no derivative. Use sample().")

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """A draw with no history. `sample_shape` adds axes in front."""
        with no_grad():
            return self.rsample(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        """The logarithm of the probability, or of the density, at `value`."""
        raise self._lacks("log_prob")

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of a draw of at most `value`."""
        raise self._lacks("cdf")

    def icdf(self, value: Tensor) -> Tensor:
        """The inverse of `cdf`."""
        raise self._lacks("icdf")

    def enumerate_support(self, expand: bool = True) -> Tensor:
        """Each value that can be drawn, along a new first axis."""
        raise self._lacks("list of possible values")

    def _for_each_in_batch(self, values: Tensor, expand: bool) -> Tensor:
        values = values.view(-1, *[1] * len(self.batch_shape))
        return values.expand(-1, *self.batch_shape) if expand else values

    def entropy(self) -> Tensor:
        raise self._lacks("entropy")

    def perplexity(self) -> Tensor:
        return self.entropy().exp()

    @property
    def variance(self) -> Tensor:
        raise self._lacks("variance")

    @property
    def stddev(self) -> Tensor:
        return self.variance.sqrt()

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in self._shown}
        parts = [f"{name}: {each if each.numel() == 1 else each.shape}" for name, each in values.items()]
        return f"{type(self).__name__}({', '.join(parts)})"
