"""Kingma and Ba, "Adam: A Method for Stochastic Optimization" (2015), section 7.1."""

from __future__ import annotations

from ..core.tensor import Tensor
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import average_in, count_step, descend, start_at_zero, with_weight_decay


class Adamax(Optimizer):
    """Adam that divides by a fading maximum of the gradient's size, in place of the root of its average square.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.Adamax([w], lr=0.1).step()
    >>> w
    tensor([0.9000], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        defaults = checked(
            lr=lr,
            betas=betas,
            eps=eps,
            weight_decay=weight_decay,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
            capturable=capturable,
        )
        super().__init__(params, defaults)

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        state = self.state[param]
        step = count_step(state)
        start_at_zero(state, param, "exp_avg", "exp_inf")
        beta1, beta2 = map(float, group["betas"])
        grad = with_weight_decay(grad, param, lr, group)
        mean = average_in(state["exp_avg"], grad, beta1)
        largest = state["exp_inf"].mul_(beta2).clamp_(min=grad.abs() + group["eps"])
        descend(param, lr / (1 - beta1**step), mean, largest)
