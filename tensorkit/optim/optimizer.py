"""What all optimizers share: groups of parameters with their settings, and some state for each parameter."""

from __future__ import annotations

import copy
import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from ..autograd.grad_mode import enable_grad
from ..autograd.handles import RemovableHandle
from ..boundary import public
from ..core import grad_mode
from ..core.tensor import Tensor
from ..errors.lines import warn
from .hooks import (
    Hook,
    OptimizerHooks,
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
    with_hooks,
)
from .settings import Rate, Settings, check_differentiable, required

__all__ = [
    "Optimizer",
    "ParamsT",
    "register_optimizer_step_post_hook",
    "register_optimizer_step_pre_hook",
    "required",
]

ParamsT = Iterable[Tensor] | Iterable[Settings] | Iterable[tuple[str, Tensor]]


class Optimizer:
    """The base of every optimizer. For one of your own, override `step`.

    `foreach`, `fused` and `capturable` choose how PyTorch computes a step. Here they are only kept, for checkpoints.

    >>> w = zeros(2, requires_grad=True)
    >>> optim.Optimizer([w], {"lr": 0.1}).param_groups
    [{'params': [tensor([0., 0.], requires_grad=True)], 'lr': 0.1}]
    """

    _has_stepped = False  # A scheduler warns if it is stepped first.

    @public
    def __init__(self, params: ParamsT, defaults: Settings) -> None:
        if isinstance(params, Tensor) or not isinstance(params, Iterable):
            raise TypeError(
                "params argument given to the optimizer should be an iterable of Tensors or dicts, "
                f"but got {type(params).__name__}\n"
                "Pass model.parameters(), with the parentheses, or a list such as [w, b]."
            )
        self._hook_step()
        self.defaults = defaults
        self.state: defaultdict[Any, Any] = defaultdict(dict)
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
        """Add parameters, under "params", with any settings that differ from the defaults.

        The optimizer keeps this very dict, and fills in the other settings.
        """
        if not isinstance(param_group, dict):
            raise TypeError(f"param_group must be a dict, such as {{'params': [w]}}, not {type(param_group).__name__}")
        params, names = _params_and_names(param_group["params"])
        self._check_new(params, is_named=bool(names) or "param_names" in param_group)
        param_group["params"] = params
        if names:
            param_group["param_names"] = names
        for name, default in self.defaults.items():
            if param_group.setdefault(name, default) is required:
                raise ValueError(f"parameter group didn't specify a value of required optimization parameter {name}")
        self.param_groups.append(param_group)

    def _check_new(self, params: list[Any], is_named: bool) -> None:
        for each in params:
            if not isinstance(each, Tensor):
                raise TypeError(f"optimizer can only optimize Tensors, but one of the params is {type(each).__name__}")
            if not (each.is_leaf or each.retains_grad or self.defaults.get("differentiable")):
                raise ValueError(
                    "can't optimize a non-leaf Tensor\n"
                    "It was computed from another tensor, by a scaling or a to() perhaps. "
                    "Make requires_grad_() the last step."
                )
        if self.param_groups and is_named != ("param_names" in self.param_groups[0]):
            raise ValueError("all optimizer param groups should be with/without names: name all of them, or none")
        if len(set(params)) < len(params):
            warn("optimizer contains a parameter group with duplicate parameters, which each step will update twice")
        if set(params) & set(self._all_params()):
            raise ValueError("some parameters appear in more than one parameter group")

    def _all_params(self) -> list[Tensor]:
        return [each for group in self.param_groups for each in group["params"]]

    # Training

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients, which would otherwise add up from step to step."""
        for group in self.param_groups:
            for param in group["params"]:
                if set_to_none:
                    param._grad = None
                elif (grad := param._grad) is not None:
                    (grad.detach_() if grad.requires_grad else grad).zero_()

    @with_hooks
    @public
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update, in place, each parameter that has a gradient. A `closure` is called first, and its loss returned."""
        loss = None if closure is None else enable_grad()(closure)()
        was_enabled, differentiable = grad_mode.state.grad_enabled, bool(self.defaults.get("differentiable"))
        try:
            grad_mode.state.grad_enabled = differentiable  # So, as a rule, this is a quick `no_grad`.
            for group in self.param_groups:
                lr, maximize = group.get("lr"), group.get("maximize")
                if differentiable:
                    self._prepare_to_record(group)
                elif type(lr) is not float and isinstance(lr, Tensor):
                    lr = lr.item()
                for param in group["params"]:
                    if (grad := param._grad) is not None:
                        self._update(param, -grad if maximize else grad, lr, group)
        finally:
            grad_mode.state.grad_enabled = was_enabled
        return loss

    def _update(self, param: Tensor, grad: Tensor, lr: Rate, group: Settings) -> None:
        """The algorithm: one step for one parameter."""
        raise NotImplementedError(f"{type(self).__name__} must define step()")

    def _prepare_to_record(self, group: Settings) -> None:
        """The graph of the last step has saved the state, so this step must write into a copy."""
        check_differentiable(group)
        for param in group["params"]:
            state = self.state.get(param, {})
            state.update({name: value.clone() for name, value in state.items() if isinstance(value, Tensor)})

    # Saving and loading

    def state_dict(self) -> Settings:
        """The settings and state, with each parameter replaced by its number. The state is shared, not copied."""
        for hook in self._optimizer_hooks.before_state_dict.snapshot():
            hook(self)
        numbers = {each: number for number, each in enumerate(self._all_params())}
        groups = [
            {name: value for name, value in group.items() if name != "params"}
            | {"params": [numbers[each] for each in group["params"]]}
            for group in self.param_groups
        ]
        state = {numbers[key] if isinstance(key, Tensor) else key: value for key, value in self.state.items()}
        state_dict = {"state": state, "param_groups": groups}
        return self._through(self._optimizer_hooks.after_state_dict.snapshot(), state_dict)

    @public
    def load_state_dict(self, state_dict: Settings) -> None:
        """Carry on from a `state_dict`. The parameters must be grouped and ordered as they were then.

        The settings are copied. The state's tensors are shared, unless they need another dtype or device.
        """
        state_dict = self._through(self._optimizer_hooks.before_load.snapshot(), dict(state_dict))
        groups = copy.deepcopy(state_dict["param_groups"])
        if len(groups) != len(self.param_groups):
            raise ValueError("loaded state dict has a different number of parameter groups")
        params: dict[int, Tensor] = {}
        for saved, own in zip(groups, self.param_groups, strict=True):
            if len(saved["params"]) != len(own["params"]):
                raise ValueError(
                    "loaded state dict contains a parameter group that doesn't match the size of optimizer's group"
                )
            params.update(zip(saved["params"], own["params"], strict=True))
            saved["params"] = own["params"]
            if "param_names" in own:
                saved.setdefault("param_names", own["param_names"])
        state: defaultdict[Any, Any] = defaultdict(dict)
        for key, value in state_dict["state"].items():
            state[params.get(key, key)] = _cast_like(params[key], value) if key in params else value
        self.__setstate__({"state": state, "param_groups": groups})
        for hook in self._optimizer_hooks.after_load.snapshot():
            hook(self)

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle has no hooks."""
        return {name: value for name, value in vars(self).items() if name != "_optimizer_hooks"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._hook_step()
        for name, default in getattr(self, "defaults", {}).items():
            if default is None or isinstance(default, bool):  # An old checkpoint lacks the newer switches.
                for group in self.param_groups:
                    group.setdefault(name, default)

    def __repr__(self) -> str:
        text = ""
        for number, group in enumerate(self.param_groups):
            text += f"\nParameter Group {number}\n"
            text += "".join(f"    {name}: {group[name]}\n" for name in sorted(group) if name != "params")
        return f"{type(self).__name__} ({text})"

    # Hooks

    def register_step_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Call `hook(optimizer, args, kwargs)` before each step. It may return new `(args, kwargs)`."""
        return self._optimizer_hooks.before_step.add(hook)

    def register_step_post_hook(self, hook: Hook) -> RemovableHandle:
        """Call `hook(optimizer, args, kwargs)` after each step."""
        return self._optimizer_hooks.after_step.add(hook)

    def register_state_dict_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Call `hook(optimizer)` before `state_dict`."""
        return self._optimizer_hooks.before_state_dict.add(hook, prepend)

    def register_state_dict_post_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Call `hook(optimizer, state_dict)` after `state_dict`. It may change the dict, or return another."""
        return self._optimizer_hooks.after_state_dict.add(hook, prepend)

    def register_load_state_dict_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Call `hook(optimizer, state_dict)` before `load_state_dict`. It may change the dict, or return another."""
        return self._optimizer_hooks.before_load.add(hook, prepend)

    def register_load_state_dict_post_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Call `hook(optimizer)` after `load_state_dict`."""
        return self._optimizer_hooks.after_load.add(hook, prepend)

    @functools.cached_property
    def _optimizer_hooks(self) -> OptimizerHooks:
        return OptimizerHooks()

    @classmethod
    def _hook_step(cls) -> None:
        """A subclass's own `step` must call the hooks too."""
        if not hasattr(cls.step, "calls_hooks"):
            cls.step = with_hooks(cls.step)  # type: ignore[method-assign]

    def _through(self, hooks: list[Hook], state_dict: Settings) -> Settings:
        for hook in hooks:
            if (replacement := hook(self, state_dict)) is not None:
                state_dict = replacement
        return state_dict


def _params_and_names(given: Any) -> tuple[list[Any], list[str]]:
    """Read one tensor, several, or pairs from `named_parameters()`."""
    if isinstance(given, set):
        raise TypeError("optimizer parameters need to be organized in ordered collections. Use a list, not a set.")
    items = [given] if isinstance(given, Tensor) else list(given)
    names = [each[0] for each in items if isinstance(each, tuple)]
    if names and len(names) < len(items):
        raise ValueError("all optimizer params should be with/without names: name all of them, or none")
    return [each[1] for each in items] if names else items, names


def _cast_like(param: Tensor, value: Any) -> Any:
    """A parameter's saved state, on its device and in its dtype. The count of steps stays as it is."""
    if isinstance(value, Tensor):
        return value.to(param.device, param.dtype if param.is_floating_point() else value.dtype)
    if isinstance(value, dict):
        return {name: each if name == "step" else _cast_like(param, each) for name, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_cast_like(param, each) for each in value)
    return value
