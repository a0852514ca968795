"""Stochastic gradient descent."""

from __future__ import annotations

from ..core.tensor import Tensor
from .optimizer import Optimizer, Parameters, Settings, checked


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
        params: Parameters,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening):
            raise ValueError("Nesterov momentum requires a momentum and zero dampening")
        settings = checked(lr=lr, momentum=momentum, dampening=dampening, weight_decay=weight_decay, nesterov=nesterov)
        super().__init__(
            params, settings | {"maximize": maximize, "foreach": None, "differentiable": False, "fused": None}
        )

    def _update(self, param: Tensor, grad: Tensor, group: Settings) -> None:
        if group["weight_decay"]:
            grad = grad.add(param, alpha=group["weight_decay"])
        if momentum := group["momentum"]:
            velocity = self.state[param].get("momentum_buffer")
            if velocity is None:
                velocity = self.state[param]["momentum_buffer"] = grad.clone()
            else:
                velocity.mul_(momentum).add_(grad, alpha=1 - group["dampening"])
            grad = grad.add(velocity, alpha=momentum) if group["nesterov"] else velocity
        param.sub_(grad, alpha=float(group["lr"]))
