"""Riedmiller and Braun, "A Direct Adaptive Method for Faster Backpropagation Learning" (1993)."""

from __future__ import annotations

from ..core.tensor import Tensor
from ..ops.creation.factories import full_like, ones_like, zeros_like
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import count_step


class Rprop(Optimizer):
    """Uses only the gradient's sign. An element's step grows while the sign stays, and shrinks when it flips.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.Rprop([w], lr=0.1).step()
    >>> w
    tensor([0.9000], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1e-2,
        etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50),
        *,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        if not 0 < etas[0] < 1 < etas[1]:
            raise ValueError(f"Invalid eta values: {etas[0]}, {etas[1]}. One is below 1, and the next above.")
        defaults = checked(
            lr=lr,
            etas=etas,
            step_sizes=step_sizes,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
            capturable=capturable,
        )
        super().__init__(params, defaults)

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        state = self.state[param]
        if count_step(state) == 1:
            state.update(prev=zeros_like(param), step_size=full_like(param, float(lr)))
        shrink, grow = group["etas"]
        agreement = grad.detach() * state["prev"]
        stayed, flipped = agreement > 0, agreement < 0
        factor = ones_like(param).masked_fill_(stayed, grow).masked_fill_(flipped, shrink)
        step_size = state["step_size"].mul_(factor).clamp_(*group["step_sizes"])
        grad = grad.masked_fill(flipped, 0)  # The last step jumped over a minimum, so wait for one step.
        param.addcmul_(grad.sign(), step_size, value=-1)
        state["prev"].copy_(grad)
