"""Kingma and Ba, "Adam: A Method for Stochastic Optimization" (2015)."""

from __future__ import annotations

import math

from ..core.tensor import Tensor
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import average_in, average_in_square, count_step, descend, start_at_zero, with_weight_decay


class Adam(Optimizer):
    """Steps by the running average of the gradient over the root of the running average of its square.

    So the first step is `lr` long, however large the gradient.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.Adam([w], lr=0.1).step()
    >>> w
    tensor([0.9000], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        defaults = checked(
            lr=lr,
            betas=tuple(betas),
            eps=eps,
            weight_decay=weight_decay,
            amsgrad=amsgrad,
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=decoupled_weight_decay,
        )
        super().__init__(params, defaults)

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        state = self.state[param]
        step = count_step(state)
        start_at_zero(state, param, "exp_avg", "exp_avg_sq")
        beta1, beta2 = map(float, group["betas"])
        grad = with_weight_decay(grad, param, lr, group)
        mean = average_in(state["exp_avg"], grad, beta1)
        square = average_in_square(state["exp_avg_sq"], grad, beta2)
        if group["amsgrad"]:  # The largest so far, so that a step's size can never grow back.
            start_at_zero(state, param, "max_exp_avg_sq")
            square = state["max_exp_avg_sq"].clamp_(min=square)
        # Both averages began at 0, so early on they are too small, by the factor 1 - beta**step.
        size = square.sqrt() / math.sqrt(1 - beta2**step) + group["eps"]
        descend(param, lr / (1 - beta1**step), mean, size)
