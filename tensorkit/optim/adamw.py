"""Loshchilov and Hutter, "Decoupled Weight Decay Regularization" (2019)."""

from __future__ import annotations

from typing import Any

from .adam import Adam
from .optimizer import ParamsT
from .settings import Rate


class AdamW(Adam):
    """Adam, with weight decay that shrinks the parameters directly instead of passing through the gradient.

    >>> optim.AdamW([zeros(1, requires_grad=True)]).defaults["weight_decay"]
    0.01
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(
            params,
            lr,
            betas,
            eps,
            weight_decay,
            amsgrad,
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=True,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        for group in self.param_groups:  # The state may be a plain Adam's.
            group["decoupled_weight_decay"] = True
