"""Zeiler, "ADADELTA: An Adaptive Learning Rate Method" (2012)."""

from __future__ import annotations

from ..core.tensor import Tensor
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import average_in_square, count_step, descend, start_at_zero, with_weight_decay


class Adadelta(Optimizer):
    """Like RMSprop, but scaled by how large its own recent steps have been.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.Adadelta([w], lr=0.1).step()
    >>> w
    tensor([0.9997], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        if not 0 <= rho <= 1:
            raise ValueError(f"Invalid rho value: {rho}")
        defaults = checked(
            lr=lr,
            rho=rho,
            eps=eps,
            weight_decay=weight_decay,
            maximize=maximize,
            capturable=capturable,
            foreach=foreach,
            differentiable=differentiable,
        )
        super().__init__(params, defaults)

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        state = self.state[param]
        count_step(state)
        start_at_zero(state, param, "square_avg", "acc_delta")
        rho, eps = group["rho"], group["eps"]
        grad = with_weight_decay(grad, param, lr, group)
        square = average_in_square(state["square_avg"], grad, rho)
        delta = (state["acc_delta"] + eps).sqrt() / (square + eps).sqrt() * grad
        average_in_square(state["acc_delta"], delta, rho)
        descend(param, lr, delta)
