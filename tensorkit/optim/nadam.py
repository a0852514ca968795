"""Dozat, "Incorporating Nesterov Momentum into Adam" (2016)."""

from __future__ import annotations

from ..core.tensor import Tensor
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import average_in, average_in_square, count_step, descend, scalar, start_at_zero, with_weight_decay


class NAdam(Optimizer):
    """Adam that looks ahead: it steps by the gradient now, and by the momentum that the next step would use.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.NAdam([w], lr=0.1).step()
    >>> w
    tensor([0.8944], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum_decay: float = 4e-3,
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
            momentum_decay=momentum_decay,
            decoupled_weight_decay=decoupled_weight_decay,
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            differentiable=differentiable,
        )
        super().__init__(params, defaults)

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        state = self.state[param]
        step = count_step(state)
        if step == 1:
            state["mu_product"] = scalar(1)
        start_at_zero(state, param, "exp_avg", "exp_avg_sq")
        beta1, beta2 = map(float, group["betas"])
        grad = with_weight_decay(grad, param, lr, group)
        mean = average_in(state["exp_avg"], grad, beta1)
        square = average_in_square(state["exp_avg_sq"], grad, beta2)
        size = (square / (1 - beta2**step)).sqrt() + group["eps"]
        # The momentum, mu, warms up from half of beta1. The product of all so far takes the place of beta1**step.
        mu, next_mu = (beta1 * (1 - 0.5 * 0.96 ** (t * group["momentum_decay"])) for t in (step, step + 1))
        product = state["mu_product"].mul_(mu).item()
        descend(param, lr * (1 - mu) / (1 - product), grad, size)
        descend(param, lr * next_mu / (1 - product * next_mu), mean, size)
