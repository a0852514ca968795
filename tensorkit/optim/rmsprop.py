"""Tieleman and Hinton, lecture 6.5 of "Neural Networks for Machine Learning" (2012)."""

from __future__ import annotations

from ..core.tensor import Tensor
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import average_in, average_in_square, count_step, descend, start_at_zero, with_weight_decay


class RMSprop(Optimizer):
    """Steps by the gradient over the root of the running average of its square.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.RMSprop([w], lr=0.05).step()
    >>> w
    tensor([0.5000], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        if alpha < 0:
            raise ValueError(f"Invalid alpha value: {alpha}")
        defaults = checked(
            lr=lr,
            momentum=momentum,
            alpha=alpha,
            eps=eps,
            centered=centered,
            weight_decay=weight_decay,
            capturable=capturable,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
        )
        super().__init__(params, defaults)

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        state = self.state[param]
        count_step(state)
        start_at_zero(state, param, "square_avg")
        if group["momentum"]:
            start_at_zero(state, param, "momentum_buffer")
        grad = with_weight_decay(grad, param, lr, group)
        square = average_in_square(state["square_avg"], grad, group["alpha"])
        if group["centered"]:  # The variance, in place of the mean square.
            start_at_zero(state, param, "grad_avg")
            square = square - average_in(state["grad_avg"], grad, group["alpha"]) ** 2
        size = square.sqrt() + group["eps"]
        if group["momentum"]:
            descend(param, lr, state["momentum_buffer"].mul_(group["momentum"]).addcdiv_(grad, size))
        else:
            descend(param, lr, grad, size)
