"""Stochastic gradient descent."""

from __future__ import annotations

from ..core.tensor import Tensor
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import descend


class SGD(Optimizer):
    """Steps against the gradient, `lr` times as far. With `momentum`, against a fading sum of past gradients.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.SGD([w], lr=0.1).step()
    >>> w
    tensor([0.7000], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening):
            raise ValueError("Nesterov momentum requires a momentum and zero dampening")
        defaults = checked(
            lr=lr,
            momentum=momentum,
            dampening=dampening,
            weight_decay=weight_decay,
            nesterov=nesterov,
            maximize=maximize,
            foreach=foreach,
            differentiable=differentiable,
            fused=fused,
        )
        super().__init__(params, defaults)

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        if group["weight_decay"]:
            grad = grad.add(param, alpha=group["weight_decay"])
        if momentum := group["momentum"]:
            state = self.state[param]
            if (velocity := state.get("momentum_buffer")) is None:
                velocity = state["momentum_buffer"] = grad.detach().clone()
            else:
                velocity.mul_(momentum).add_(grad, alpha=1 - group["dampening"])
            grad = grad.add(velocity, alpha=momentum) if group["nesterov"] else velocity
        descend(param, lr, grad)
