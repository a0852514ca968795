"""Duchi, Hazan and Singer, "Adaptive Subgradient Methods for Online Learning and Stochastic Optimization" (2011)."""

from __future__ import annotations

from ..core.tensor import Tensor
from ..ops.creation.factories import full_like
from .optimizer import Optimizer, ParamsT
from .settings import Rate, Settings, checked
from .updates import count_step, descend, scalar, with_weight_decay


class Adagrad(Optimizer):
    """Steps by the gradient over the root of the sum of all its squares so far, so the steps keep shrinking.

    >>> w = tensor([1.0], requires_grad=True)
    >>> (w * 3).backward()
    >>> optim.Adagrad([w], lr=0.1).step()
    >>> w
    tensor([0.9000], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        defaults = checked(
            lr=lr,
            lr_decay=lr_decay,
            eps=eps,
            weight_decay=weight_decay,
            initial_accumulator_value=initial_accumulator_value,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
            fused=fused,
        )
        super().__init__(params, defaults)
        for param in self._all_params():  # Unlike the other optimizers, it has a state from the start.
            self.state[param] = {"step": scalar(0), "sum": self._first_sum(param)}

    def _first_sum(self, param: Tensor) -> Tensor:
        return full_like(param.data, self.defaults["initial_accumulator_value"])

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        state = self.state[param]
        step = count_step(state)
        if "sum" not in state or state["sum"].shape != param.shape:  # It was added later, or is a lazy layer's.
            state["sum"] = self._first_sum(param)
        elif step == 1:  # The model may have moved since.
            state["sum"] = state["sum"].to(param)
        grad = with_weight_decay(grad, param, lr, group)
        squares = state["sum"].addcmul_(grad, grad)
        descend(param, lr / (1 + (step - 1) * group["lr_decay"]), grad, squares.sqrt() + group["eps"])
