"""Liu and others, "On the Variance of the Adaptive Learning Rate and Beyond" (2020)."""

from __future__ import annotations

import math

from ..core.tensor import Tensor
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import average_in, average_in_square, count_step, descend, start_at_zero, with_weight_decay


class RAdam(Optimizer):
    """Adam with a warm-up built in: it trusts the average of the squares only as far as it has seen enough of them.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.RAdam([w], lr=0.1).step()
    >>> w
    tensor([0.7000], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        defaults = checked(
            lr=lr,
            betas=betas,
            eps=eps,
            weight_decay=weight_decay,
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            decoupled_weight_decay=decoupled_weight_decay,
            differentiable=differentiable,
        )
        super().__init__(params, defaults)

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        state = self.state[param]
        step = count_step(state)
        start_at_zero(state, param, "exp_avg", "exp_avg_sq")
        beta1, beta2 = map(float, group["betas"])
        grad = with_weight_decay(grad, param, lr, group)
        mean = average_in(state["exp_avg"], grad, beta1) / (1 - beta1**step)
        square = average_in_square(state["exp_avg_sq"], grad, beta2)
        # How many squares the running average stands for: in the long run, and now.
        rho_inf = 2 / (1 - beta2) - 1
        rho = rho_inf - 2 * step * beta2**step / (1 - beta2**step)
        if rho <= 5:  # Too few, so this is a plain step with momentum. The paper has 4 here, and PyTorch 5.
            descend(param, lr, mean)
        else:
            rectifier = math.sqrt((rho - 4) * (rho - 2) * rho_inf / ((rho_inf - 4) * (rho_inf - 2) * rho))
            size = (square.sqrt() + group["eps"]) / math.sqrt(1 - beta2**step)
            descend(param, lr * rectifier, mean, size)
