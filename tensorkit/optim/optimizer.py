"""What all optimisers share: groups of parameters with their settings, and some state for each parameter."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from ..autograd.grad_mode import enable_grad, no_grad
from ..boundary import public
from ..core.tensor import Tensor

Settings = dict[str, Any]
Parameters = Iterable[Tensor] | Iterable[Settings] | Iterable[tuple[str, Tensor]]


class Optimizer:
    """The base of every optimiser. For one of your own, override `step`.

    >>> w = zeros(2, requires_grad=True)
    >>> optim.Optimizer([w], {"lr": 0.1}).param_groups
    [{'params': [tensor([0., 0.], requires_grad=True)], 'lr': 0.1}]
    """

    @public
    def __init__(self, params: Parameters, defaults: Settings) -> None:
        if isinstance(params, Tensor) or not isinstance(params, Iterable):
            raise TypeError(
                "params argument given to the optimizer should be an iterable of Tensors or dicts, "
                f"but got {type(params).__name__}\n"
                "Pass model.parameters(), with the parentheses, or a list such as [w, b]."
            )
        self.defaults = defaults
        self.state: defaultdict[Tensor, Any] = defaultdict(dict)
        self.param_groups: list[Settings] = []
        given: list[Any] = list(params)
        if not given:
            raise ValueError(
                "optimizer got an empty parameter list\nA module registers only Parameters and Modules that are its "
                "attributes. Keep layers in an nn.ModuleList, not in a plain list."
            )
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: Settings) -> None:
        """Add parameters, under "params", with any settings that differ from the defaults."""
        params = param_group["params"]
        if isinstance(params, set):
            raise TypeError("optimizer parameters need to be organized in ordered collections. Use a list, not a set.")
        group = {**param_group, "params": [params] if isinstance(params, Tensor) else list(params)}
        if group["params"] and isinstance(group["params"][0], tuple):
            group["param_names"], group["params"] = map(list, zip(*group["params"], strict=True))
        for each in group["params"]:
            if not isinstance(each, Tensor):
                raise TypeError(f"optimizer can only optimize Tensors, but one of the params is {type(each).__name__}")
            if not each.is_leaf and not each.retains_grad:
                raise ValueError(
                    "can't optimize a non-leaf Tensor\n"
                    "It was computed from another tensor, by a scaling or a to() perhaps. "
                    "Make requires_grad_() the last step."
                )
        if set(group["params"]) & set(self._parameters()):
            raise ValueError("some parameters appear in more than one parameter group")
        self.param_groups.append(group | {name: value for name, value in self.defaults.items() if name not in group})

    def _parameters(self) -> list[Tensor]:
        return [each for group in self.param_groups for each in group["params"]]

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients, which would otherwise add up from step to step."""
        for each in self._parameters():
            each._grad = None if set_to_none or each._grad is None else each._grad.detach_().zero_()

    @public
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update, in place, each parameter that has a gradient. A `closure` is called first, and its loss returned."""
        loss = enable_grad()(closure)() if closure else None
        with no_grad():
            for group in self.param_groups:
                for each in group["params"]:
                    if (grad := each._grad) is not None:
                        self._update(each, -grad if group.get("maximize") else grad, group)
        return loss

    def _update(self, param: Tensor, grad: Tensor, group: Settings) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define step()")

    def state_dict(self) -> Settings:
        """The settings and state, with each parameter replaced by its number. The state shares memory."""
        numbers = {each: number for number, each in enumerate(self._parameters())}
        groups = [
            {name: value for name, value in group.items() if name != "params"}
            | {"params": [numbers[each] for each in group["params"]]}
            for group in self.param_groups
        ]
        return {"state": {numbers[each]: state for each, state in self.state.items()}, "param_groups": groups}

    @public
    def load_state_dict(self, state_dict: Settings) -> None:
        """Carry on from a `state_dict`. The parameters must be grouped and ordered as they were then."""
        saved = copy.deepcopy(state_dict["param_groups"])
        if len(saved) != len(self.param_groups):
            raise ValueError("loaded state dict has a different number of parameter groups")
        if [len(group["params"]) for group in saved] != [len(group["params"]) for group in self.param_groups]:
            raise ValueError(
                "loaded state dict contains a parameter group that doesn't match the size of optimizer's group"
            )
        params = dict(zip([number for group in saved for number in group["params"]], self._parameters(), strict=True))
        states = {
            params[number]: {name: _like(params[number], name, value) for name, value in state.items()}
            for number, state in state_dict["state"].items()
        }
        self.state = defaultdict(dict, states)
        self.param_groups = [
            self.defaults | theirs | {"params": ours["params"]}
            for ours, theirs in zip(self.param_groups, saved, strict=True)
        ]

    def __repr__(self) -> str:
        text = ""
        for number, group in enumerate(self.param_groups):
            text += f"\nParameter Group {number}\n"
            text += "".join(f"    {name}: {group[name]}\n" for name in sorted(group) if name != "params")
        return f"{type(self).__name__} ({text})"


def _like(param: Tensor, name: str, value: Any) -> Any:
    if not isinstance(value, Tensor):
        return copy.deepcopy(value)
    return value.clone() if name == "step" else value.to(param, copy=True)


def checked(**settings: Any) -> Settings:
    """Refuse settings that make no sense. Some, like `foreach`, are only there for PyTorch to find in a saved state."""
    for name, label in (
        ("lr", "learning rate"),
        ("eps", "epsilon value"),
        ("momentum", "momentum value"),
        ("weight_decay", "weight_decay value"),
    ):
        if not settings.get(name, 0) >= 0:
            raise ValueError(f"Invalid {label}: {settings[name]}")
    return settings
