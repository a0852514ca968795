"""Checking an optimizer's settings."""

from __future__ import annotations

from typing import Any, TypeAlias

from ..core.tensor import Tensor

Settings: TypeAlias = dict[str, Any]
Rate: TypeAlias = Any  # A number, or a tensor with one element.

_NEVER_NEGATIVE = {
    "lr": "learning rate",
    "eps": "epsilon value",
    "momentum": "momentum value",
    "weight_decay": "weight_decay value",
    "lr_decay": "lr_decay value",
    "initial_accumulator_value": "initial_accumulator_value value",
    "momentum_decay": "momentum_decay value",
}


class _Required:
    def __repr__(self) -> str:
        return "<required parameter>"

    def __reduce__(self) -> str:
        return "required"


required = _Required()  # The default of a setting that each group has to give.


def checked(**settings: Any) -> Settings:
    """Refuse settings that make no sense. They keep the order that they are given in, which is PyTorch's."""
    if isinstance(lr := settings["lr"], Tensor) and lr.numel() != 1:
        raise ValueError(f"Tensor lr must be 1-element, but its shape is {list(lr.shape)}")
    for name, label in _NEVER_NEGATIVE.items():
        if not settings.get(name, 0) >= 0:
            raise ValueError(f"Invalid {label}: {settings[name]}")
    for index, beta in enumerate(settings.get("betas", ())):
        if not 0 <= beta < 1:
            raise ValueError(f"Invalid beta parameter at index {index}: {beta}")
    for name in ("foreach", "differentiable"):
        if settings.get("fused") and settings[name]:
            raise RuntimeError(f"`fused` and `{name}` cannot be `True` together.")
    return settings


def check_differentiable(group: Settings) -> None:
    for name in group.keys() - {"params", "lr", "initial_lr"}:
        values = group[name] if isinstance(group[name], tuple | list) else [group[name]]
        if any(isinstance(each, Tensor) and each.requires_grad for each in values):
            raise NotImplementedError(f"`{name}` requires grad, but of an optimizer's settings only `lr` can get one")
