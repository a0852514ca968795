"""Polyak and Juditsky, "Acceleration of Stochastic Approximation by Averaging" (1992)."""

from __future__ import annotations

from ..core.tensor import Tensor
from ..ops.creation.factories import zeros_like
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import count_step, descend, scalar, with_weight_decay


class ASGD(Optimizer):
    """SGD with a rate that decays. From step `t0` on, the state's `ax` is the average of the parameter's values.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.ASGD([w], lr=0.1).step()
    >>> w
    tensor([0.7000], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1e-2,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        defaults = checked(
            lr=lr,
            lambd=lambd,
            alpha=alpha,
            t0=t0,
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
        if step == 1:
            state.update(eta=scalar(lr), mu=scalar(1), ax=zeros_like(param))
        eta, mu = state["eta"].item(), state["mu"].item()  # This step's rate, and its weight in the average.
        grad = with_weight_decay(grad, param, lr, group)
        descend(param.mul_(1 - group["lambd"] * eta), eta, grad)
        state["ax"].lerp_(param, mu)
        state["eta"].fill_(float(lr / (1 + group["lambd"] * lr * step) ** group["alpha"]))
        state["mu"].fill_(1 / max(1, step - group["t0"]))
