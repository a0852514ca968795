"""What all distributions share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..autograd.grad_mode import no_grad
from ..core.tensor import Tensor
from ..hints import Operand
from ..ops.creation.from_data import tensor
from ..ops.views.broadcasting import broadcast_tensors
from ..shapes import Size

TINY = 2.0**-23  # keeps a probability off 0 and 1, where its logarithm would not be finite


def alike(*values: Operand) -> Sequence[Tensor]:
    """Tensors of one shape. Numbers take the dtype and the device of the first tensor."""
    like = next((each for each in values if isinstance(each, Tensor)), tensor(0.0))
    return broadcast_tensors(*[each if isinstance(each, Tensor) else like.new_tensor(each) for each in values])


class Distribution:
    batch_shape: Size
    _shown: tuple[str, ...] = ()  # the attributes that are printed

    def _require(self, condition: Tensor, wanted: str) -> None:
        if not condition.all():
            raise ValueError(f"{type(self).__name__} expected {wanted}, but found invalid values")

    def _one_of(self, probs: object, logits: object) -> Any:
        """Whichever of the two was given."""
        if (probs is None) == (logits is None):
            raise ValueError("Either `probs` or `logits` must be specified, but not both.")
        self._shown = ("probs",) if logits is None else ("logits",)
        return probs if logits is None else logits

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """A draw that gradients can pass through, to the parameters."""
        raise NotImplementedError(f"A draw from {type(self).__name__} has no derivative. Use sample().")

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """A draw with no history. `sample_shape` adds axes in front."""
        with no_grad():
            return self.rsample(sample_shape)

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in self._shown}
        parts = [f"{name}: {each if each.numel() == 1 else each.shape}" for name, each in values.items()]
        return f"{type(self).__name__}({', '.join(parts)})"
