"""Optimisers that give each element its own step size, by dividing by how large its gradients have been."""

from __future__ import annotations

import math
from typing import Any

from ..core.tensor import Tensor
from ..ops.creation.factories import zeros, zeros_like
from .optimizer import Optimizer, Parameters, Settings, checked


def _with_decay(grad: Tensor, param: Tensor, group: Settings) -> Tensor:
    """Weight decay adds a pull towards 0 to the gradient."""
    return grad.add(param, alpha=group["weight_decay"]) if group["weight_decay"] else grad


def _blend_in_square(average: Tensor, latest: Tensor, keep: float) -> Tensor:
    """Update a running average of squares, in place."""
    return average.mul_(keep).addcmul_(latest, latest, value=1 - keep)


class _Adaptive(Optimizer):
    def _next_step(self, param: Tensor, **averages: object) -> tuple[dict[str, Any], float]:
        """The parameter's state and the number of this step. Those of the `averages` that are wanted start at 0."""
        state = self.state[param]
        if not state:
            state["step"] = zeros(())
            state.update({name: zeros_like(param) for name, wanted in averages.items() if wanted})
        return state, state["step"].add_(1.0).item()


class Adam(_Adaptive):
    """Steps by the running average of the gradient over the root of the running average of its square.

    So the first step is `lr` long, however large the gradient.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 300).backward()
    >>> optim.Adam([w], lr=0.1).step()
    >>> w
    tensor([0.9000], requires_grad=True)
    """

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        decoupled_weight_decay: bool = False,
    ) -> None:
        for index, beta in enumerate(betas):
            if not 0 <= beta < 1:
                raise ValueError(f"Invalid beta parameter at index {index}: {beta}")
        settings = checked(
            lr=lr, betas=tuple(betas), eps=eps, weight_decay=weight_decay, amsgrad=amsgrad, maximize=maximize
        )
        settings |= {"foreach": None, "capturable": False, "differentiable": False, "fused": None}
        super().__init__(params, settings | {"decoupled_weight_decay": decoupled_weight_decay})

    def _update(self, param: Tensor, grad: Tensor, group: Settings) -> None:
        state, step = self._next_step(param, exp_avg=True, exp_avg_sq=True, max_exp_avg_sq=group["amsgrad"])
        beta1, beta2 = group["betas"]
        lr = float(group["lr"])
        if group["weight_decay"] and group["decoupled_weight_decay"]:
            param.mul_(1 - lr * group["weight_decay"])
        else:
            grad = _with_decay(grad, param, group)
        mean = state["exp_avg"].add_(grad - state["exp_avg"], alpha=1 - beta1)
        square = _blend_in_square(state["exp_avg_sq"], grad, beta2)
        if group["amsgrad"]:
            square = state["max_exp_avg_sq"].clamp_(min=square)
        # Both averages began at 0, so early on they are too small, by the factor 1 - beta**step.
        size = square.sqrt() / math.sqrt(1 - beta2**step) + group["eps"]
        param.addcdiv_(mean, size, value=-lr / (1 - beta1**step))


class AdamW(Adam):
    """Adam, with weight decay that shrinks the parameters directly instead of passing through the gradient.

    >>> optim.AdamW([zeros(1, requires_grad=True)]).defaults["weight_decay"]
    0.01
    """

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay, amsgrad, maximize=maximize, decoupled_weight_decay=True)


class RMSprop(_Adaptive):
    """Steps by the gradient over the root of the running average of its square.

    >>> optim.RMSprop([zeros(1, requires_grad=True)]).defaults["alpha"]
    0.99
    """

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        if alpha < 0:
            raise ValueError(f"Invalid alpha value: {alpha}")
        settings = checked(lr=lr, momentum=momentum, alpha=alpha, eps=eps, centered=centered, weight_decay=weight_decay)
        super().__init__(
            params, settings | {"capturable": False, "foreach": None, "maximize": maximize, "differentiable": False}
        )

    def _update(self, param: Tensor, grad: Tensor, group: Settings) -> None:
        state, _ = self._next_step(
            param, square_avg=True, momentum_buffer=group["momentum"], grad_avg=group["centered"]
        )
        grad = _with_decay(grad, param, group)
        square = _blend_in_square(state["square_avg"], grad, group["alpha"])
        if group["centered"]:
            square = square - state["grad_avg"].lerp_(grad, 1 - group["alpha"]) ** 2
        direction = grad / (square.sqrt() + group["eps"])
        if group["momentum"]:
            direction = state["momentum_buffer"].mul_(group["momentum"]).add_(direction)
        param.sub_(direction, alpha=float(group["lr"]))


class Adagrad(_Adaptive):
    """Steps by the gradient over the root of the sum of all its squares so far, so the steps keep shrinking.

    >>> optim.Adagrad([zeros(1, requires_grad=True)]).defaults["lr"]
    0.01
    """

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        *,
        maximize: bool = False,
    ) -> None:
        if min(lr_decay, initial_accumulator_value) < 0:
            raise ValueError("lr_decay and initial_accumulator_value must not be negative")
        settings = checked(
            lr=lr,
            lr_decay=lr_decay,
            eps=eps,
            weight_decay=weight_decay,
            initial_accumulator_value=initial_accumulator_value,
        )
        super().__init__(
            params, settings | {"foreach": None, "maximize": maximize, "differentiable": False, "fused": None}
        )

    def _update(self, param: Tensor, grad: Tensor, group: Settings) -> None:
        state, step = self._next_step(param, sum=True)
        if step == 1:
            state["sum"].fill_(group["initial_accumulator_value"])
        grad = _with_decay(grad, param, group)
        lr = group["lr"] / (1 + (step - 1) * group["lr_decay"])
        squares = state["sum"].add_(grad * grad)
        param.sub_(lr * grad / (squares.sqrt() + group["eps"]))


class Adadelta(_Adaptive):
    """Like RMSprop, but scaled by how large its own recent steps have been.

    >>> optim.Adadelta([zeros(1, requires_grad=True)]).defaults["rho"]
    0.9
    """

    def __init__(
        self,
        params: Parameters,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        *,
        maximize: bool = False,
    ) -> None:
        if not 0 <= rho <= 1:
            raise ValueError(f"Invalid rho value: {rho}")
        settings = checked(lr=lr, rho=rho, eps=eps, weight_decay=weight_decay, maximize=maximize)
        super().__init__(params, settings | {"capturable": False, "foreach": None, "differentiable": False})

    def _update(self, param: Tensor, grad: Tensor, group: Settings) -> None:
        state, _ = self._next_step(param, square_avg=True, acc_delta=True)
        rho, eps = group["rho"], group["eps"]
        grad = _with_decay(grad, param, group)
        square = _blend_in_square(state["square_avg"], grad, rho)
        delta = (state["acc_delta"] + eps).sqrt() / (square + eps).sqrt() * grad
        _blend_in_square(state["acc_delta"], delta, rho)
        param.sub_(delta, alpha=float(group["lr"]))
